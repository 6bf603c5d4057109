#pragma once

// What makes a Delta table a data lake object: table properties, so the lake needs no second catalogue.

#include <millrace/lake/delta/commit.hpp>

namespace millrace::detail::objects {

inline constexpr int format_version = 1;
inline constexpr std::string_view format_property = "millrace.formatVersion";
inline constexpr std::string_view key_property = "millrace.primaryKey";  // a JSON list of names

inline void require_known_format(const delta::snapshot& table) {
  const std::string version = table.property(format_property);
  if (!version.empty() && version != std::to_string(format_version)) {
    fail({table.table().native(), " is in format ", version, ", which needs a later Millrace"});
  }
}

/// Empty for a table that another program made.
inline std::vector<std::string> primary_key_of(const delta::snapshot& table) {
  const std::string key = table.property(key_property);
  return key.empty() ? std::vector<std::string>() : delta::json::parse(key).get<std::vector<std::string>>();
}

/// The actions that create the table, or that give a table made by another program its key.
inline std::vector<delta::json> defining_actions(const delta::snapshot& table, std::string_view name,
                                                 std::span<const delta::field> fields,
                                                 const std::vector<std::string>& key) {
  using delta::json;
  if (!primary_key_of(table).empty()) return {};
  std::vector<json> actions;
  json metadata = table.metadata();
  if (!table.exists()) {
    actions.push_back({{"protocol", {{"minReaderVersion", 1}, {"minWriterVersion", 2}}}});
    metadata = {{"id", random_id()},
                {"name", name},
                {"format", {{"provider", "parquet"}, {"options", json::object()}}},
                {"schemaString", delta::format_schema(fields)},
                {"partitionColumns", json::array()},
                {"createdTime", delta::now_in_milliseconds()}};
  }
  metadata["configuration"][format_property] = std::to_string(format_version);
  metadata["configuration"][key_property] = json(key).dump();
  actions.push_back({{"metaData", metadata}});
  return actions;
}

}  // namespace millrace::detail::objects
