#pragma once

// What reads or writes an object's rows.

#include <millrace/lake/object_output.hpp>
#include <millrace/lake/objects/reader.hpp>
#include <millrace/lake/objects/writer.hpp>

namespace millrace {
namespace detail {

MILLRACE_DEFINE std::shared_ptr<const batch_source> object_source_at(const object_address& address,
                                                                     const version_choice& version) {
  if (version.changes_from < 0 && version.changes_from) fail({"versions are numbered from 0"});
  return std::make_shared<objects::object_source>(address, version);
}

MILLRACE_DEFINE std::unique_ptr<batch_writer> open_object(node& step, const object_address& address,
                                                          column_span columns,
                                                          const write_settings& settings) {
  return std::make_unique<objects::writer>(step, address, columns, settings);
}

}  // namespace detail

MILLRACE_DEFINE object_info data_object::describe() const {
  using namespace detail;
  return objects::about(address_, [&] {
    const objects::opened_object object(address_, {});
    const objects::definition& defined = object.defined;
    const object_kind kind = address_.space.empty() ? object_kind::dlo
                             : defined.mappings     ? object_kind::mapped_dmo
                                                    : object_kind::stored_dmo;
    object_info info{defined, address_.name, address_.space, kind, {}, {}, object.table.version()};
    for (const delta::field& each : defined.fields)
      info.fields.push_back({each.name, objects::type_of_field(each), each.spelling});
    const auto count = [&](const delta::snapshot& table) {
      for (const auto& [path, file] : table.files()) {
        info.rows += delta::live_rows(table, file);
        info.files += 1;
        info.bytes += file.at("size").get<std::int64_t>();
      }
    };
    count(object.table);
    if (!defined.mappings) return info;
    for (const auto& [dlo, fields] : *defined.mappings) {
      info.mapped_from.push_back(dlo);
      count(objects::opened_object({address_.lake, {}, dlo}, {}).table);
    }
    return info;
  });
}

MILLRACE_DEFINE std::vector<std::string> data_object::suggestions(std::string_view field,
                                                                  std::string_view prefix,
                                                                  std::size_t most) const {
  using namespace detail;
  std::set<std::string, std::less<>> values;
  const auto collect = [&](const batch& rows, lane& /*here*/) {
    for (std::size_t i = 0; i < rows.size && most > 0; ++i) {
      const auto [value, valid] = rows.columns[0].get<maybe<text>>(i);
      if (!valid || !value.starts_with(prefix) || (values.size() == most && value >= *values.rbegin())
          || values.contains(value))
        continue;
      values.emplace(value);
      if (values.size() > most) values.erase(std::prev(values.end()));
    }
  };
  const column wanted[] = {{field, {kind::text, true}}};
  run_state run(settings_from(threads(1)), false);
  node& step = run.add_root(address_.name);
  step.guard(
      [&] { objects::object_source(address_, {}).scan(step, {wanted, every_column(wanted), collect}); });
  return {values.begin(), values.end()};
}

MILLRACE_DEFINE std::size_t data_object::compact() const {
  using namespace detail;
  return objects::about(address_, [&] {
    const objects::writer_presence presence(address_.folder());
    scheduler threads(available_cores());
    for (;;) {
      objects::opened_object object(address_, {});
      const std::vector<delta::json> small = delta::files_to_compact(object.table, 2);
      if (small.empty() || delta::compact(object.table, small, threads)) return small.size();
    }
  });
}

}  // namespace millrace
