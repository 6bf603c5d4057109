#pragma once

// A cell's text as the file spells it, and as it is.

#include <millrace/io/csv/scanner.hpp>
#include <millrace/record/arena.hpp>

#include <array>

namespace millrace::detail::csv {

/// The last cell of a row, less the rest of its line ending.
constexpr std::string_view without_line_end(std::string_view cell) {
  while (cell.ends_with('\r')) cell.remove_suffix(1);
  return cell;
}

constexpr bool is_quoted(std::string_view cell) {
  return cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
}

inline text unquoted(std::string_view cell, arena& scratch) {
  if (!is_quoted(cell)) return cell;
  cell = cell.substr(1, cell.size() - 2);
  if (cell.find('"') == std::string_view::npos) return cell;
  char* letters = scratch.array<char>(cell.size());
  std::size_t size = 0;
  for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2U : 1U) letters[size++] = cell[i];
  return {letters, size};
}

/// Whether a spreadsheet would run this text, were its leading apostrophes gone.
constexpr bool looks_like_formula(std::string_view value) {
  while (value.starts_with('\'')) value.remove_prefix(1);
  if (value.empty()) return false;
  const char first = value[0];
  return first == '=' || first == '+' || first == '-' || first == '@' || first == '\t' || first == '\r';
}

constexpr text without_formula_escape(text value) {
  return value.starts_with('\'') && looks_like_formula(value) ? value.substr(1) : value;
}

/// The most bytes that write_text takes.
constexpr std::size_t written_size_limit(std::string_view value) { return 2 * value.size() + 3; }

/// Quotes only where reading needs it: empty or blank text, and any character that some dialect splits on.
inline char* write_text(char* out, std::string_view value, bool escape_formulas) {
  static constexpr auto is_special = [] {
    std::array<bool, 256> table{};
    for (const char letter : std::string_view("\",;\t|\r\n"))
      table[static_cast<unsigned char>(letter)] = true;
    return table;
  }();
  bool quote = value.empty() || value[0] == ' ';
  for (const char letter : value) quote |= is_special[static_cast<unsigned char>(letter)];
  if (quote) *out++ = '"';
  if (escape_formulas && looks_like_formula(value)) *out++ = '\'';
  if (!quote) {
    copy_text(out, value);
    return out + value.size();
  }
  for (const char letter : value) {
    if (letter == '"') *out++ = '"';
    *out++ = letter;
  }
  *out++ = '"';
  return out;
}

inline void append_text(plain_vector<char>& line, std::string_view value, char after,
                        bool escape_formulas = true) {
  char* end = write_text(line.extend(written_size_limit(value) + 1), value, escape_formulas);
  *end++ = after;
  line.resize(static_cast<std::size_t>(end - line.data()));
}

}  // namespace millrace::detail::csv
