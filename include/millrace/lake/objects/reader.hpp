#pragma once

// An object as a source: its rows, those of the DLOs that it maps, or its changes.

#include <millrace/lake/delta/change_feed.hpp>
#include <millrace/lake/objects/conversion.hpp>

namespace millrace::detail::objects {

/// One version of an object.
struct opened_object {
  opened_object(object_address where, const version_choice& version)
      : address(std::move(where)), table(chosen(address.folder(), version)), defined(table) {
    require_exists(table, address);
  }

  /// The one that all of a run shares.
  static const opened_object& in(run_state& run, const object_address& address,
                                 const version_choice& version) {
    const std::string folder = address.folder();
    enter_space(run, address);
    const auto time = version.time.value_or(datetime::min()).time_since_epoch().count();
    // Reading an earlier version is how a job restores one.
    if (!version.number && !version.time) run.will_read(folder);
    const std::string key = fmt::format("{} {} {}", folder, version.number.value_or(-2), time);
    source_agreement* const agreement = run.settings().agreement;
    if (agreement == nullptr) return run.once<opened_object>(key, address, version);
    const std::int64_t number =
        agreed_version(*agreement, key, [&] { return opened_object(address, version).table.version(); });
    const auto& agreed = run.once<opened_object>(key, address, version_choice{number});
    for (const auto& [path, file] : agreed.table.files())
      agreement->bytes += file.at("size").get<std::size_t>();
    return agreed;
  }

  object_address address;
  delta::snapshot table;
  definition defined;

 private:
  static delta::snapshot chosen(const fs::path& folder, const version_choice& version) {
    if (version.number < 0 && version.number) fail({"versions are numbered from 0"});
    if (version.number) return {folder, *version.number};
    if (!version.time) return delta::snapshot(folder);
    const delta::log_listing log(folder);
    const std::int64_t number =
        log.version_at(folder, std::chrono::floor<delta::timestamp::duration>(*version.time));
    if (number < 0 && log.latest() >= 0)
      fail({folder.native(), " has no version as early as ", display(*version.time)});
    return {folder, number};
  }
};

inline std::span<const delta::field> unstored_system_fields() {
  static const delta::field fields[] = {system_field(system_fields[0]), system_field(system_fields[1])};
  return fields;
}

/// Which field each column of a record reads. The object's own come before the system fields and `extras`.
inline std::vector<const delta::field*> fields_for(const definition& object, column_span columns,
                                                   std::span<const delta::field> extras) {
  std::vector<const delta::field*> found;
  const std::vector<std::string> names = delta::names_of(object.fields);
  const field_matches matches = match_fields(columns, names);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const delta::field* stored =
        matches.columns[i] == no_column ? nullptr : &object.fields[matches.columns[i]];
    for (const std::span<const delta::field> others : {unstored_system_fields(), extras}) {
      if (stored != nullptr) break;
      if (const std::size_t place = match_fields({&columns[i], 1}, delta::names_of(others)).columns[0];
          place != no_column)
        stored = &others[place];
    }
    if (!matches.problem.empty() && (stored == nullptr || matches.columns[i] != no_column)) {
      if (const std::string problem = match_fields({&columns[i], 1}, names).problem; !problem.empty())
        fail({problem});
    }
    if (!stored->type || !is_readable_as(stored->type, columns[i].type))
      fail({type_mismatch(stored->name, stored->type ? name_of(stored->type).view() : stored->spelling,
                          columns[i])});
    found.push_back(stored);
  }
  return found;
}

/// A table with rows, and where in it each column of a record is.
struct table_reading {
  const opened_object* object;
  std::vector<delta::origin> origins;

  /// Rows that were written without data_source(...) are the library's own.
  void add(const delta::field* stored) {
    origins.push_back({stored});
    if (stored == nullptr || !is_system(*stored)) return;
    origins.back().constant = any_value::of_cell(
        text(stored->name == system_fields[0] ? "Millrace" : std::string_view(object->address.name)),
        {kind::text});
  }

  /// Calls `scan(origins, request)`, converting amounts if the run has a currency.
  template <class Scan>
  void read(node& step, const scan_request& request, const Scan& scan) const {
    const auto& rates = step.run().settings().currency;
    if (!rates || (object->defined.currency_field.empty() && object->defined.currency.empty()))
      return scan(origins, request);
    std::vector<delta::origin> with_code = origins;
    const currency_conversion conversion(*rates, object->defined, with_code, request);
    scan(with_code, conversion.request());
  }
};

class object_source final : public batch_source {
 public:
  object_source(object_address address, version_choice version)
      : address_(std::move(address)), version_(version) {}

  std::string name() const override { return address_.name; }
  std::string place() const override { return address_.folder(); }
  bool has_parts() const override { return true; }
  const object_address& address() const { return address_; }
  bool is_latest() const { return !version_.number && !version_.time && !version_.changes_from; }

  void check(node& step, column_span fields) const override { tables(step, fields); }

  std::vector<found_column> columns() const override {
    const opened_object object(address_, version_);
    std::vector<found_column> columns;
    for (const delta::field& each : object.defined.fields)
      columns.push_back({each.name, each.type, each.type ? "" : "no field holds " + each.spelling});
    for (const delta::field& each : extras()) columns.push_back({each.name, each.type});
    return columns;
  }

  void scan(node& step, const scan_request& request) const override {
    for (const table_reading& each : tables(step, request.columns)) {
      const delta::snapshot& table = each.object->table;
      each.read(step, request, [&](const std::vector<delta::origin>& origins, const scan_request& asked) {
        if (!version_.changes_from) return delta::scan_files(table, origins, step, asked);
        delta::snapshot earlier(table.table(), std::min(*version_.changes_from, table.version() + 1) - 1);
        delta::scan_changes(table, delta::advance_listing_changes(earlier, table.version()), origins, step,
                            asked);
      });
    }
  }

  /// The object itself, or each DLO that it maps.
  std::vector<table_reading> tables(node& step, column_span columns) const {
    const opened_object& object = opened_object::in(step.run(), address_, version_);
    const std::vector<const delta::field*> fields = fields_for(object.defined, columns, extras());
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (object.defined.qualifier_of(fields[i]->name) != nullptr) step.run().will_read_qualified(columns[i]);
    }
    std::vector<table_reading> all;
    if (!object.defined.mappings) {
      all.push_back({&object, {}});
      for (const delta::field* each : fields) all.back().add(each);
      return all;
    }
    if (version_.number || version_.changes_from)
      fail({address_.name, " is mapped, and only its DLOs have versions"});
    for (const auto& [dlo, names] : *object.defined.mappings) {
      const object_address address{address_.lake, {}, dlo};
      const opened_object& from = opened_object::in(step.run(), address, version_);
      all.push_back({&from, {}});
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const auto mapped = names.find(fields[i]->name);
        const column wanted{mapped == names.end() ? fields[i]->name : mapped->second, columns[i].type};
        all.back().add(mapped == names.end() && !is_system(*fields[i])
                           ? nullptr
                           : fields_for(from.defined, {&wanted, 1}, {})[0]);
      }
    }
    return all;
  }

 private:
  std::span<const delta::field> extras() const {
    return delta::change_fields().first(version_.changes_from ? 3 : 0);
  }

  object_address address_;
  version_choice version_;
};

}  // namespace millrace::detail::objects
