#pragma once

#include <millrace/stream/tallies.hpp>

#include <cmath>

namespace millrace::detail {

// A digit's row is one byte: its place. Three places past any digit count the values that have none.
inline constexpr int digit_bits = 26;
inline constexpr int lowest_exponent = -1074;
inline constexpr char not_a_number = 100;
inline constexpr char above_all = 101;
inline constexpr char below_all = 102;

inline void add_digits(bag& to, uint128 number, char place, std::int64_t weight) {
  for (; number != 0; number >>= digit_bits, ++place)
    add_to(to, {&place, 1}, static_cast<std::int64_t>(number % (1U << digit_bits)) * weight);
}

MILLRACE_DEFINE void exact_sum::add(bag& to, int128 value, std::int64_t weight) {
  add_digits(to, magnitude(value), 0, value < 0 ? -weight : weight);
}

MILLRACE_DEFINE void exact_sum::add(bag& to, double value, std::int64_t weight) {
  if (!std::isfinite(value))
    return add_to(to, {value != value ? &not_a_number : value > 0 ? &above_all : &below_all, 1}, weight);
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(value));
  const std::uint64_t shift = std::max<std::uint64_t>(bits >> 52, 1) - 1;
  add_digits(to, uint128{bits - (shift << 52)} << shift % digit_bits, static_cast<char>(shift / digit_bits),
             value < 0 ? -weight : weight);
}

MILLRACE_DEFINE int128 exact_sum::whole_of(const bag& of) {
  int128 total = 0;
  for (char place = 5; place-- > 0;) {
    const auto digit = of.find(std::string_view(&place, 1));
    if (__builtin_mul_overflow(total, 1 << digit_bits, &total)
        || __builtin_add_overflow(total, digit == of.end() ? 0 : digit->second, &total))
      fail_overflow("sum");
  }
  return total;
}

MILLRACE_DEFINE double exact_sum::real_of(const bag& of) {
  const auto has = [&](const char& place) { return of.contains(std::string_view(&place, 1)); };
  if (has(not_a_number) || (has(above_all) && has(below_all)))
    return std::numeric_limits<double>::quiet_NaN();
  if (has(above_all) || has(below_all)) return has(above_all) ? HUGE_VAL : -HUGE_VAL;
  // From the highest place down, until lower digits are too small to matter.
  int128 total = 0;
  int place = 0;
  for (auto digit = of.rbegin(); digit != of.rend() && !digit->first.empty(); ++digit) {
    const int its_place = static_cast<unsigned char>(digit->first[0]);
    if (total == 0) place = its_place;
    for (; place > its_place && magnitude(total) >> 100 == 0; --place) total *= 1 << digit_bits;
    if (place > its_place) break;
    total += digit->second;
  }
  return std::ldexp(static_cast<double>(total), place * digit_bits + lowest_exponent);
}

}  // namespace millrace::detail
