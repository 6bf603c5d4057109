#pragma once

// Values as text, for people and for files.

#include <millrace/record/batch.hpp>
#include <millrace/record/list.hpp>

#include <fmt/format.h>

#include <charconv>
#include <iosfwd>

/// Prints a decimal at its scale. Fill, alignment and width apply; like other numbers it aligns right.
template <int P, int S>
struct fmt::formatter<millrace::decimal<P, S>> : fmt::formatter<fmt::string_view> {
  constexpr auto parse(fmt::format_parse_context& context) {
    const auto* first = context.begin();
    const auto* last = formatter<fmt::string_view>::parse(context);
    const std::string_view spec(first, last);
    if (spec.find('.', spec.find_first_of("<>^") + 1) != std::string_view::npos) {
      fmt::report_error("a decimal prints at its scale; convert it to print other places");
    }
    if (!spec.empty() && spec.find_first_not_of("0123456789") == std::string_view::npos) {
      for (const char digit : spec) bare_width_ = bare_width_ * 10 + static_cast<std::size_t>(digit - '0');
    }
    return last;
  }

  template <class Context>
  auto format(millrace::decimal<P, S> value, Context& context) const {
    char digits[millrace::detail::max_decimal_chars];
    const std::string_view number(digits, millrace::detail::write_units(digits, value.units(), S));
    if (bare_width_ > 0) return fmt::format_to(context.out(), "{:>{}}", number, bare_width_);
    return formatter<fmt::string_view>::format(number, context);
  }

 private:
  std::size_t bare_width_ = 0;
};

namespace millrace {

template <class Traits, int P, int S>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, decimal<P, S> value) {
  return out << fmt::to_string(value);
}

namespace detail {

inline constexpr std::size_t max_cell_chars = 48;

/// Writes any cell but text, so that it reads back as the same value. Returns the end.
template <class Cell>
char* write_cell(char* out, Cell cell, const data_type& type) {
  if constexpr (std::same_as<Cell, bool>) {
    const std::string_view word = cell ? "true" : "false";
    return out + word.copy(out, word.size());
  } else if constexpr (std::same_as<Cell, date>) {
    return write_date(out, cell);
  } else if constexpr (std::same_as<Cell, datetime>) {
    return write_datetime(out, cell);
  } else if constexpr (std::floating_point<Cell>) {
    return std::to_chars(out, out + max_cell_chars, cell).ptr;
  } else {
    return write_units(out, cell, type.shape.scale);
  }
}

/// A value for people to read.
template <class T>
std::string display(const T& value) {
  if constexpr (is_maybe<T>) {
    return value.valid ? display(value.value) : "null";
  } else if constexpr (textual<T>) {
    return std::string(value);
  } else if constexpr (any_list<T>) {
    std::string items;
    for (std::size_t i = 0; i < item_count(value); ++i)
      items += (i == 0 ? "" : ", ") + display(item_at(value, i));
    return joined({"[", items, "]"});
  } else if constexpr (!type_of<T>.is(kind::other)) {
    char letters[max_cell_chars];
    return {letters, write_cell(letters, to_cell(value), type_of<T>)};
  } else if constexpr (fmt::is_formattable<decltype(unwrapped(value))>::value) {
    return fmt::format("{}", unwrapped(value));
  } else if constexpr (std::is_enum_v<T>) {
    return fmt::to_string(fmt::underlying(value));
  } else {
    return "?";
  }
}

std::string display_cell(const column_view& cells, std::size_t row, const data_type& type);

/// Lays out cells, given row by row, under the columns' names. Numbers align right.
std::string format_grid(column_span columns, std::span<const std::string> cells);

}  // namespace detail
}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/record/impl/format.ipp>
#endif
