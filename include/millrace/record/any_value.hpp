#pragma once

#include <millrace/record/batch.hpp>

#include <compare>

namespace millrace::detail {

/// One value whose type is known only at run time. The default is null.
struct any_value {
  data_type type{};
  int128 units = 0;  // of a bool, an integer or a decimal; of a date or a time, microseconds
  double real = 0;
  std::string bytes{};

  explicit operator bool() const { return static_cast<bool>(type); }

  template <class Cell>
  static any_value of_cell(const Cell& cell, const data_type& type) {
    if constexpr (textual<Cell>) {
      return {type, 0, 0, std::string(cell)};
    } else if constexpr (std::floating_point<Cell>) {
      return {type, 0, cell};
    } else if constexpr (type_of<Cell>.is_time()) {
      return {type, int128{cell.time_since_epoch().count()}
                        * datetime::duration(typename Cell::duration(1)).count()};
    } else {
      return {type, cell};
    }
  }

  /// `Cell` holds the cells of `type`. Text points into this value.
  template <class Cell>
  Cell as_cell() const {
    if constexpr (textual<Cell>) {
      return Cell(bytes);
    } else if constexpr (std::floating_point<Cell>) {
      return static_cast<Cell>(real);
    } else if constexpr (type_of<Cell>.is_time()) {
      return std::chrono::floor<typename Cell::duration>(
          datetime(datetime::duration(static_cast<std::int64_t>(units))));
    } else {
      return static_cast<Cell>(units);
    }
  }
};

/// Unordered if either is null or NaN, or if the answer would depend on rounding.
std::partial_ordering compare(const any_value& a, const any_value& b);

/// Every value that matters lies from `least` to `most`. A null end is open.
struct value_range {
  any_value least{};
  any_value most{};
  bool is_empty = false;

  bool overlaps(const value_range& other) const;
  /// Grows to hold `other` too.
  void include(const value_range& other);
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/record/impl/any_value.ipp>
#endif
