#pragma once

// What finds, defines or removes objects, and reads no row.

#include <millrace/lake/delta/maintenance.hpp>
#include <millrace/lake/lake.hpp>
#include <millrace/lake/objects/mapped.hpp>
#include <millrace/lake/streams/registry.hpp>

#include <fmt/ranges.h>

namespace millrace {
namespace detail {

inline bool is_object_name(std::string_view name) {
  constexpr std::string_view allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
  return !name.empty() && name.size() <= 200 && name.find_first_not_of(allowed) == std::string_view::npos;
}

MILLRACE_DEFINE void require_name(std::string_view whose, std::string_view name) {
  if (!is_object_name(name))
    fail({whose, " name is 1 to 200 letters, digits, underscores and hyphens, not ", in_quotes(name)});
}

MILLRACE_DEFINE object_address address_in(const std::shared_ptr<const fs::path>& lake,
                                          std::optional<std::string_view> space, std::string_view name) {
  if (name.ends_with(space ? "__dlm" : "__dll")) name.remove_suffix(5);
  require_name("an object's", name);
  if (space) require_name("a data space's", *space);
  if (space && (space->ends_with("__dll") || *space == streams::own_folder))
    fail({"a data space cannot be called ", *space});
  return {lake, std::string(space.value_or("")), std::string(name)};
}

inline std::vector<data_object> objects_in(const std::shared_ptr<const fs::path>& lake) {
  std::vector<data_object> found;
  const auto folders_in = [](const fs::path& parent) {
    std::set<std::string> names;
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(parent, unreadable)) {
      if (entry.is_directory() && is_object_name(entry.path().filename().native().substr(0, 200)))
        names.insert(entry.path().filename());
    }
    return names;
  };
  const auto add_from = [&](const std::string& space) {
    for (const std::string& name : folders_in(*lake / space)) {
      if (!name.ends_with(space.empty() ? "__dll" : "__dlm")) continue;
      if (data_object object({lake, space, name.substr(0, name.size() - 5)}); object.exists())
        found.push_back(std::move(object));
    }
  };
  add_from("");
  for (const std::string& space : folders_in(*lake)) {
    if (!space.ends_with("__dll") && space != streams::own_folder) add_from(space);
  }
  return found;
}

/// Commits what `change` makes of an object's definition.
inline void redefine(const object_address& address, std::string_view operation,
                     function_ref<void(objects::definition&, const delta::snapshot&)> change) {
  objects::about(address, [&] {
    delta::snapshot table(address.folder());
    delta::commit_until_won(table, [&] {
      objects::definition defined(table);
      if (table.exists() && !defined.mappings) delta::require_writable(table);
      change(defined, table);
      delta::commit next(operation, delta::json::object());
      for (delta::json& action : defined.actions_for(table, address.name)) next.add(std::move(action));
      return next;
    });
  });
}

}  // namespace detail

MILLRACE_DEFINE lake::lake(const std::filesystem::path& folder) {
  if (folder.empty() || folder.native().find("://") != std::string::npos) {
    detail::fail(
        {"a lake is a folder on a local or mounted filesystem, not ", detail::in_quotes(folder.native())});
  }
  folder_ = std::make_shared<const std::filesystem::path>(std::filesystem::absolute(folder));
}

MILLRACE_DEFINE lake lake::temporary() {
  namespace fs = std::filesystem;
  const fs::path folder = fs::absolute(fs::temp_directory_path() / ("millrace-" + detail::random_id()));
  if (::mkdir(folder.c_str(), 0700) != 0) detail::fail_on("create", folder);
  lake scratch;
  scratch.folder_.reset(new fs::path(folder), [](const fs::path* doomed) {
    std::error_code ignored;
    fs::remove_all(*doomed, ignored);
    delete doomed;
  });
  return scratch;
}

MILLRACE_DEFINE std::vector<data_object> lake::objects() const { return detail::objects_in(folder_); }

MILLRACE_DEFINE std::vector<detail::table_description> lake::catalogue() const {
  using namespace detail;
  std::vector<table_description> tables;
  for (const data_object& each : objects()) {
    try {
      const objects::definition defined(objects::latest(each.address()));
      tables.push_back({each.address().table_name(), {}, defined.primary_key, defined.event_time});
      for (const delta::field& field : defined.fields)
        tables.back().columns.push_back({field.name, field.type});
    } catch (const error&) {
      continue;  // no statement can use this object, but others can be checked
    }
  }
  return tables;
}

MILLRACE_DEFINE bool data_object::exists() const {
  using namespace detail;
  return objects::about(address_, [&] { return delta::log_listing(address_.folder()).latest() >= 0; });
}

MILLRACE_DEFINE std::vector<version_info> data_object::history() const {
  using namespace detail;
  return objects::about(address_, [&] {
    const fs::path folder = objects::latest(address_).table();
    const delta::log_listing log(folder);
    std::vector<version_info> versions;
    for (auto version = log.entries.lower_bound(log.earliest()); version != log.entries.end(); ++version) {
      const std::vector<delta::json> actions = delta::read_entry(folder, *version);
      versions.push_back({*version, delta::commit_time(folder, *version, actions),
                          delta::commit_info(actions).value("operation", "")});
    }
    return versions;
  });
}

MILLRACE_DEFINE void data_object::create_like(const data_object& other) const {
  using namespace detail;
  redefine(address_, "CREATE TABLE", [&](objects::definition& defined, const delta::snapshot& table) {
    if (table.exists()) fail({"it exists already"});
    const objects::definition model(objects::latest(other.address_));
    defined.object_definition::operator=(model);
    defined.label = defined.description = "";
    for (const delta::field& each : model.fields) {
      if (!each.type) fail({"no field holds ", each.name, ", which is ", each.spelling});
      if (objects::is_system(each)) continue;
      defined.add_field(each.name, each.type);
      objects::set_type(defined.fields.back(), objects::type_of_field(each));
    }
  });
}

MILLRACE_DEFINE void data_object::add_field(std::string_view name, detail::data_type values,
                                            std::optional<field_type> type) const {
  using namespace detail;
  redefine(address_, "ADD COLUMNS", [&](objects::definition& defined, const delta::snapshot& table) {
    objects::require_exists(table, address_);
    defined.add_field(name, values);
    if (type) objects::set_type(defined.fields.back(), *type);
    defined.primary_key = defined.with_qualifiers(defined.primary_key);
  });
}

MILLRACE_DEFINE void data_object::map_from(const data_object& dlo, std::vector<field_pair> fields) const {
  using namespace detail;
  redefine(address_, "MAP", [&](objects::definition& defined, const delta::snapshot& table) {
    if (address_.space.empty() || !dlo.address_.space.empty() || *address_.lake != *dlo.address_.lake)
      fail({"only a DMO is mapped, and only from DLOs of its own lake"});
    if (table.exists() && !defined.mappings) fail({"it is stored, so it cannot also be mapped"});
    if (!defined.mappings) defined.mappings.emplace();
    objects::add_mapping(defined, dlo.address_.name, objects::definition(objects::latest(dlo.address_)),
                         fields);
  });
}

MILLRACE_DEFINE void data_object::unmap(const data_object& dlo) const {
  using namespace detail;
  redefine(address_, "UNMAP", [&](objects::definition& defined, const delta::snapshot& /*table*/) {
    if (!defined.mappings || defined.mappings->erase(dlo.address_.name) == 0)
      fail({"it is not mapped from ", dlo.address_.name});
  });
}

MILLRACE_DEFINE void data_object::drop() const {
  using namespace detail;
  objects::about(address_, [&] {
    if (!exists()) objects::latest(address_);
    for (const data_object& other : objects_in(address_.lake)) {
      if (!address_.space.empty() || other.address_.space.empty()) continue;
      const objects::definition dmo(objects::latest(other.address_));
      if (dmo.mappings && dmo.mappings->contains(address_.name))
        fail({"the DMO ", other.address_.name, " in the data space ", other.address_.space,
              " is mapped from it; unmap it first"});
    }
    const fs::path folder = address_.folder();
    const file lock = file::open(folder);
    if (!lock.try_lock()) fail({"it is being written"});
    // Renamed first, so that a kill leaves it whole or gone.
    const fs::path doomed = folder.parent_path() / fmt::format(".dropped-{}", random_id());
    fs::rename(folder, doomed);
    sync_folder(folder.parent_path());
    fs::remove_all(doomed);
  });
}

MILLRACE_DEFINE vacuum_result data_object::vacuum(std::chrono::milliseconds retention) const {
  using namespace detail;
  return objects::about(address_, [&]() -> vacuum_result {
    if (retention.count() < 0) fail({"the retention is negative"});
    const delta::snapshot table = objects::latest(address_);
    if (objects::definition(table).mappings) return {};
    const file lock = file::open(table.table());
    // A running writer's files are in no version yet.
    if (!lock.try_lock()) retention = std::max<std::chrono::milliseconds>(retention, delta::usual_retention);
    const auto [files, bytes] = delta::vacuum(table.table(), delta::now() - retention,
                                              streams::earliest_needed(table.table(), table.version()));
    return {files, bytes};
  });
}

MILLRACE_DEFINE std::string format_as(const object_info& object) {
  using namespace detail;
  std::vector<std::string> cells;
  for (const field_info& field : object.fields) {
    std::vector<std::string_view> roles;
    if (std::ranges::count(object.primary_key, field.name) > 0) roles.emplace_back("primary key");
    if (field.name == object.event_time) roles.emplace_back("event time");
    if (field.name == object.record_modified) roles.emplace_back("record modified");
    if (field.name == object.currency_field) roles.emplace_back("currency");
    cells.insert(cells.end(), {field.name, std::string(format_as(field.type)), field.stored_as,
                               fmt::to_string(fmt::join(roles, ", "))});
  }
  const auto if_any = [](std::string_view before, const std::string& value) {
    return value.empty() ? value : joined({before, value});
  };
  constexpr column headings[] = {{"field"}, {"type"}, {"stored as"}, {"role"}};
  return fmt::format("{}{}: {}{}{}, category {}{}\n{}version {}, {} rows in {} files of {} bytes\n{}",
                     object.name, object.label.empty() ? "" : " " + in_quotes(object.label),
                     format_as(object.kind), if_any(" in ", object.space),
                     if_any(" from ", fmt::to_string(fmt::join(object.mapped_from, ", "))),
                     format_as(object.category), if_any(", in ", object.currency),
                     object.description.empty() ? "" : fmt::format("{:?}\n", object.description),
                     object.version, object.rows, object.files, object.bytes, format_grid(headings, cells));
}

}  // namespace millrace
