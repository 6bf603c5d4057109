#pragma once

// The record is known, so nothing is guessed: the header is the first line that, under some delimiter, names
// the record's fields.

#include <millrace/io/csv/cells.hpp>
#include <millrace/io/files/field_matching.hpp>
#include <millrace/io/files/utf8.hpp>
#include <millrace/io/text_options.hpp>

namespace millrace::detail::csv {

struct header {
  dialect format;
  std::vector<std::string> names;
  std::vector<std::size_t> field_columns;
  bool all_quoted = true;
  std::size_t lines_above = 0;
  std::size_t end = 0;  // where the rows begin
};

inline constexpr char delimiters[] = {',', ';', '\t', '|'};
inline constexpr std::size_t most_header_bytes = std::size_t{1} << 20;
inline constexpr std::size_t most_title_lines = 100;

/// Reads the row at `start` as names.
inline header names_at(std::string_view source, std::size_t start, char delimiter,
                       const text_settings& settings) {
  // The row ends with the first line that leaves no quote open.
  std::size_t end = start;
  for (bool inside = false; end < source.size() && (inside || (source[end] != '\n' && source[end] != '\r'));
       ++end) {
    if (source[end] == '"'
        && (inside || end == start || source[end - 1] == delimiter || source[end - 1] == '"'))
      inside = !inside;
  }
  const std::size_t after = std::min(source.find_first_not_of('\r', end), source.size());
  const bool is_classic_mac = after > end && !source.substr(after).starts_with('\n');

  header found;
  found.format = {delimiter, is_classic_mac ? '\r' : '\n'};
  found.end = std::min((is_classic_mac ? end : after) + 1, source.size());
  const std::string_view row = source.substr(start, end - start);
  structure marks;
  scan(row, found.format, true, marks);
  plain_vector<std::uint32_t> starts;
  list_starts(marks.separators, row.size(), starts);
  starts.push_back(static_cast<std::uint32_t>(row.size() + 1));
  arena scratch;
  for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
    const std::string_view cell = row.substr(starts[i], starts[i + 1] - starts[i] - 1);
    const text name = unquoted(cell, scratch);
    // A name that needs its quotes says nothing of the writer's habits.
    found.all_quoted &= is_quoted(cell) && name.find_first_of("\",;\t|\r\n") == std::string_view::npos;
    found.names.emplace_back(settings.escape_formulas ? without_formula_escape(name) : name);
  }
  return found;
}

/// Searches the start of a file. Errors begin with `path`.
inline header find_header(std::string_view source, std::size_t start, column_span fields,
                          const text_settings& settings, std::string_view path) {
  if (source.find_first_not_of(" \t\r\n", start) == std::string_view::npos)
    fail({path, " is empty: it has no header"});
  field_matches best;
  std::size_t best_line = 0;
  std::size_t best_width = 0;
  for (std::size_t line = 0; line <= most_title_lines && start < source.size() && best.named < fields.size();
       ++line) {
    const std::size_t line_end = std::min(source.find_first_of("\r\n", start), source.size());
    const std::string_view letters = source.substr(start, line_end - start);
    if (!is_utf8(letters) || letters.find('\0') != std::string_view::npos) {
      if (best.named == 0) fail({path, ", line ", std::to_string(line + 1), ": ", not_utf8});
      break;
    }
    for (const char delimiter : delimiters) {
      header found = names_at(source, start, delimiter, settings);
      field_matches matches = match_fields(fields, found.names);
      if (matches.problem.empty()) {
        found.field_columns = std::move(matches.columns);
        found.lines_above = line;
        return found;
      }
      if (matches.named > best.named
          || (matches.named == best.named && best_line == line && found.names.size() > best_width)) {
        best = std::move(matches);
        best_line = line;
        best_width = found.names.size();
      }
    }
    start = line_end + (source.substr(line_end).starts_with("\r\n") ? 2 : 1);
  }
  fail({path, best.named == 0 ? " has no header that names the record's fields; line " : ", line ",
        std::to_string(best_line + 1), ": ", best.problem});
}

}  // namespace millrace::detail::csv
