#pragma once

// Rows as columns, without their C++ types: what readers give to the loop, and the loop to writers.

#include <millrace/record/column.hpp>
#include <millrace/record/value.hpp>

namespace millrace::detail {

/// How a column holds a value: as it is, but a decimal as its units.
template <class T>
constexpr auto to_cell(const T& value) {
  if constexpr (is_decimal<T>) {
    return value.units();
  } else {
    return value;
  }
}
template <class T>
using cell_t = decltype(to_cell(std::declval<plain_t<T>>()));

inline constexpr auto all_valid = [] {
  std::array<bool, batch_rows> flags{};
  for (bool& flag : flags) flag = true;
  return flags;
}();

/// Up to batch_rows cells and a flag for each. The cell of a null is readable but means nothing.
struct column_view {
  const void* cells = nullptr;
  const bool* valid = all_valid.data();

  template <class Cell>
  const Cell* as() const {
    return static_cast<const Cell*>(cells);
  }

  template <class T>
  T get(std::size_t row) const {
    if constexpr (is_maybe<T>) {
      return {get<plain_t<T>>(row), valid[row]};
    } else if constexpr (is_decimal<T>) {
      return {known_to_fit{}, as<cell_t<T>>()[row]};
    } else {
      return as<T>()[row];
    }
  }
};

struct batch {
  std::size_t size = 0;
  std::span<const column_view> columns;
};

/// Calls `visitor` with a value of the type that holds the cells of `type`, which is not kind::other.
template <class Visitor>
decltype(auto) visit_cell_type(const data_type& type, Visitor visitor) {
  switch (type.id) {
    case kind::boolean: return visitor(bool{});
    case kind::int8: return visitor(std::int8_t{});
    case kind::int16: return visitor(std::int16_t{});
    case kind::int32: return visitor(std::int32_t{});
    case kind::int64: return visitor(std::int64_t{});
    case kind::uint8: return visitor(std::uint8_t{});
    case kind::uint16: return visitor(std::uint16_t{});
    case kind::uint32: return visitor(std::uint32_t{});
    case kind::uint64: return visitor(std::uint64_t{});
    case kind::float32: return visitor(float{});
    case kind::float64: return visitor(double{});
    case kind::date: return visitor(date{});
    case kind::datetime: return visitor(datetime{});
    case kind::decimal:
      return type.shape.precision <= max_narrow_precision ? visitor(std::int64_t{}) : visitor(int128{});
    default: return visitor(text{});
  }
}

inline std::size_t cell_size(const data_type& type) {
  return visit_cell_type(type, [](auto cell) { return sizeof cell; });
}

}  // namespace millrace::detail
