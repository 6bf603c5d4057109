#pragma once

#include <millrace/record/decimal_math.hpp>

#include <charconv>
#include <utility>

namespace millrace::detail {

MILLRACE_DEFINE int128 divide_units(int128 dividend, int128 divisor, int places) {
  const uint128 by = magnitude(divisor);
  const bool fits = places <= max_precision && fits_digits(dividend, max_precision - places);
  const uint128 top = magnitude(fits ? dividend * ten_to(places) : dividend);
  uint128 quotient = top / by;
  uint128 rest = top - quotient * by;
  // Long division, by additions because ten times the rest may need 130 bits.
  for (int place = fits ? places : 0; place < places; ++place) {
    if (quotient >= magnitude(too_large / 10)) return too_large;
    quotient *= 10;
    const uint128 step = std::exchange(rest, 0);
    for (int i = 0; i < 10; ++i) {
      rest += step;
      if (rest >= by) {
        rest -= by;
        ++quotient;
      }
    }
  }
  const auto rounded = static_cast<int128>(quotient + (rest >= by - rest ? 1 : 0));
  return (dividend < 0) == (divisor < 0) ? rounded : -rounded;
}

MILLRACE_DEFINE double units_to_double(int128 units, int scale) {
  char digits[max_decimal_chars];
  double value = 0;
  std::from_chars(digits, write_units(digits, units, scale), value);
  return value;
}

MILLRACE_DEFINE int128 double_to_units(double value, int scale) {
  char digits[32];
  const scanned_number number = scan_number({digits, std::to_chars(digits, std::end(digits), value).ptr});
  return number.valid ? number.units(scale) : too_large;
}

MILLRACE_DEFINE char* write_units(char* out, int128 units, int scale) {
  char digits[max_decimal_chars];
  char* first = std::end(digits);
  const auto write_digits = [&](auto rest) {
    for (int place = 0; rest != 0 || place <= scale; ++place, rest /= 10) {
      if (place == scale && scale > 0) *--first = '.';
      *--first = static_cast<char>('0' + static_cast<int>(rest % 10));
    }
  };
  const uint128 size = magnitude(units);
  size >> 64 == 0 ? write_digits(static_cast<std::uint64_t>(size)) : write_digits(size);
  if (units < 0) *out++ = '-';
  return std::copy(first, std::end(digits), out);
}

}  // namespace millrace::detail
