#pragma once

// What each version changed: its change files if it has any, and otherwise the files it added and removed.

#include <millrace/lake/delta/data_reader.hpp>
#include <millrace/lake/delta/protocol.hpp>

namespace millrace::detail::delta {

inline constexpr std::string_view change_column = "_change_type";

/// The columns that a change has beyond its row's.
inline std::span<const field> change_fields() {
  static const field fields[] = {{std::string(change_column), {kind::text}, "string"},
                                 {"_commit_version", integer_type(64), "long"},
                                 {"_commit_timestamp", {kind::datetime}, "timestamp"}};
  return fields;
}

struct changed_file {
  json file;
  std::string_view change;                 // empty where the file says it for each row
  std::optional<row_numbers> only_rows{};  // where only its deletion vector changed
  std::int64_t version = 0;
  timestamp time{};
};

/// The changes that `actions` make to `before`, deletions first.
inline std::vector<changed_file> changes_by(std::span<const json> actions, const snapshot& before) {
  std::vector<changed_file> written;
  std::map<std::string, json> removed;
  std::map<std::string, json> added;
  for (const json& action : actions) {
    const auto changes_data = [&](std::string_view kind) {
      return member(member(action, kind), "dataChange") == true;
    };
    if (action.contains("cdc")) written.push_back({action["cdc"], ""});
    if (changes_data("add")) added[action["add"].at("path")] = action["add"];
    if (!changes_data("remove")) continue;
    // The add action has the partition values and the vector, which a remove may leave out.
    if (const auto live = before.files().find(action["remove"].at("path")); live != before.files().end())
      removed.insert(*live);
  }
  if (!written.empty()) return written;
  std::vector<changed_file> insertions;
  for (const auto& [path, file] : added) {
    const auto earlier = before.files().find(path);
    if (earlier == before.files().end()) {
      insertions.push_back({file, "insert"});
      continue;
    }
    const row_numbers was = deleted_rows(before.table(), earlier->second);
    const row_numbers is = deleted_rows(before.table(), file);
    std::ranges::set_difference(
        is, was, std::back_inserter(written.emplace_back(changed_file{file, "delete"}).only_rows.emplace()));
    std::ranges::set_difference(
        was, is,
        std::back_inserter(insertions.emplace_back(changed_file{file, "insert"}).only_rows.emplace()));
    removed.erase(path);
  }
  for (const auto& [path, file] : removed) written.push_back({file, "delete"});
  written.insert(written.end(), insertions.begin(), insertions.end());
  return written;
}

/// Advances `table` to version `last`, and returns the changes on the way.
inline std::vector<changed_file> advance_listing_changes(snapshot& table, std::int64_t last) {
  std::vector<changed_file> all;
  while (table.version() < last) {
    const std::int64_t version = table.version() + 1;
    if (!table.has_next())
      fail({table.table().native(), " no longer has the changes of version ", std::to_string(version)});
    std::vector<json> actions = read_entry(table.table(), version);
    const timestamp time = commit_time(table.table(), version, actions);
    for (changed_file& each :
         reading(entry_path(table.table(), version), [&] { return changes_by(actions, table); })) {
      each.version = version;
      each.time = time;
      all.push_back(std::move(each));
    }
    table.apply_next(std::move(actions));
    require_readable(table);
  }
  return all;
}

/// `origins` may name change_fields().
inline void scan_changes(const snapshot& table, std::span<const changed_file> changes,
                         std::vector<origin> origins, node& step, const scan_request& request) {
  const auto open = [&](std::size_t index) {
    const changed_file& each = changes[index];
    const std::string spellings[] = {std::string(each.change), std::to_string(each.version),
                                     display(datetime(each.time))};
    for (std::size_t i = 0; i < origins.size(); ++i) {
      for (std::size_t extra = 0; extra < change_fields().size(); ++extra) {
        if (origins[i].stored == &change_fields()[extra])
          origins[i].constant = parse_value(spellings[extra], request.columns[i].type);
      }
    }
    std::vector<origin> in_file = origins;
    for (origin& from : in_file) {
      // Spark leaves a column of this name, all null, in some data files.
      if (from.stored == change_fields().data() && !each.change.empty()) from.stored = nullptr;
    }
    auto reader = open_data_file(table, each.file, request.columns, in_file);
    if (each.only_rows) reader->select({*each.only_rows, true});
    return reader;
  };
  pq::scan_files(step, changes.size(), open, request);
}

}  // namespace millrace::detail::delta
