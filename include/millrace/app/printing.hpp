#pragma once

#include <millrace/record/format.hpp>

#include <nlohmann/json.hpp>

namespace millrace::detail {

using ordered_json = nlohmann::ordered_json;

inline void print_json(const ordered_json& value) {
  fmt::print("{}\n", value.dump(2, ' ', false, ordered_json::error_handler_t::replace));
}

/// `rows` is a list of objects with the same keys.
inline void print_rows(const ordered_json& rows, bool as_json) {
  if (as_json) return print_json(rows);
  if (rows.empty()) return fmt::print("none\n");
  std::vector<column> headings;
  for (auto each = rows[0].begin(); each != rows[0].end(); ++each)
    headings.push_back({each.key(), {each->is_number() ? kind::int64 : kind::text}});
  std::vector<std::string> cells;
  for (const ordered_json& row : rows) {
    for (const ordered_json& cell : row)
      cells.push_back(cell.is_string() ? cell.get<std::string>() : cell.is_null() ? "" : cell.dump());
  }
  fmt::print("{}", format_grid(headings, cells));
}

template <class T>
ordered_json json_or_null(const std::optional<T>& value) {
  return value ? ordered_json(display(to_value(*value))) : ordered_json();
}

}  // namespace millrace::detail
