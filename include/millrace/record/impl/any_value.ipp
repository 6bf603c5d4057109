#pragma once

#include <millrace/record/any_value.hpp>

namespace millrace::detail {

MILLRACE_DEFINE std::partial_ordering compare(const any_value& a, const any_value& b) {
  constexpr auto unordered = std::partial_ordering::unordered;
  if (!a || !b || !common_type(a.type, b.type)) return unordered;
  if (a.type.is(kind::text)) return a.bytes <=> b.bytes;
  if (a.type.is_floating() || b.type.is_floating()) {
    const auto real = [](const any_value& of) {
      return of.type.is_floating() ? of.real : static_cast<double>(of.units);
    };
    return a.type.is(kind::decimal) || b.type.is(kind::decimal) ? unordered : real(a) <=> real(b);
  }
  const int scale = std::max(a.type.shape.scale, b.type.shape.scale);
  const int128 x = shift_units(a.units, scale - a.type.shape.scale);
  const int128 y = shift_units(b.units, scale - b.type.shape.scale);
  return x == too_large || y == too_large ? unordered : x <=> y;
}

MILLRACE_DEFINE bool value_range::overlaps(const value_range& other) const {
  return !is_empty && !other.is_empty && !std::is_gt(compare(least, other.most))
         && !std::is_gt(compare(other.least, most));
}

MILLRACE_DEFINE void value_range::include(const value_range& other) {
  if (other.is_empty) return;
  if (is_empty) {
    *this = other;
    return;
  }
  const std::partial_ordering low = compare(least, other.least);
  const std::partial_ordering high = compare(most, other.most);
  if (!std::is_lteq(low)) least = std::is_gt(low) ? other.least : any_value{};
  if (!std::is_gteq(high)) most = std::is_lt(high) ? other.most : any_value{};
}

}  // namespace millrace::detail
