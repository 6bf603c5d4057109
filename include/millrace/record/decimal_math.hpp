#pragma once

// Arithmetic on a decimal's units (its value times 10^scale), for any precision and scale.

#include <millrace/record/error.hpp>

#include <algorithm>
#include <array>

namespace millrace::detail {

inline constexpr int max_precision = 38;
inline constexpr int max_narrow_precision = 18;  // what 64 bits hold

inline constexpr auto powers_of_ten = [] {
  std::array<int128, max_precision + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

constexpr int128 ten_to(int exponent) { return powers_of_ten[static_cast<std::size_t>(exponent)]; }
constexpr bool fits_digits(int128 units, int digits) {
  return units < ten_to(digits) && units > -ten_to(digits);
}
constexpr uint128 magnitude(int128 units) {
  return units < 0 ? -static_cast<uint128>(units) : static_cast<uint128>(units);
}

/// Stands for any result of more than 38 digits; it fits no decimal.
inline constexpr int128 too_large = ten_to(max_precision);

struct decimal_shape {
  int precision;
  int scale;

  constexpr int whole_digits() const { return precision - scale; }
};

constexpr decimal_shape shape_with(int whole_digits, int scale) {
  return {std::clamp(whole_digits + scale, 1, max_precision), scale};
}
constexpr decimal_shape common_shape(decimal_shape a, decimal_shape b, int extra_digits = 0) {
  return shape_with(std::max(a.whole_digits(), b.whole_digits()) + extra_digits, std::max(a.scale, b.scale));
}
constexpr decimal_shape sum_shape(decimal_shape a, decimal_shape b) { return common_shape(a, b, 1); }
constexpr decimal_shape product_shape(decimal_shape a, decimal_shape b) {
  return shape_with(a.whole_digits() + b.whole_digits() + 1, a.scale + b.scale);
}
/// Spark's rule: places give way to whole digits, but six always stay.
constexpr decimal_shape quotient_shape(decimal_shape a, decimal_shape b) {
  const int whole_digits = a.whole_digits() + b.scale;
  return shape_with(whole_digits,
                    std::max(6, std::min(a.scale + b.precision + 1, max_precision - whole_digits)));
}

/// Rounds half away from zero. The divisor is positive.
template <class Units>
constexpr Units divide_rounded(Units units, Units divisor) {
  const Units rest = units % divisor;
  const Units size = rest < 0 ? -rest : rest;
  return units / divisor + (size >= divisor - size ? (units < 0 ? -1 : 1) : 0);
}

/// units * 10^places, rounded, or too_large.
constexpr int128 shift_units(int128 units, int places) {
  if (units == 0 || places < -max_precision) return 0;
  if (places < 0) return divide_rounded(units, ten_to(-places));
  return places <= max_precision && fits_digits(units, max_precision - places) ? units * ten_to(places)
                                                                               : too_large;
}

/// dividend * 10^places / divisor, rounded, or too_large. The divisor is not zero.
int128 divide_units(int128 dividend, int128 divisor, int places);

/// The nearest double.
double units_to_double(int128 units, int scale);

/// Rounds the shortest decimal form of `value`, so 2.675 gives 2.68. NaN and infinity give too_large.
int128 double_to_units(double value, int scale);

inline constexpr std::size_t max_decimal_chars = 41;

/// Writes the value at its scale and returns the end.
char* write_units(char* out, int128 units, int scale);

/// A number as digits * 10^exponent.
struct scanned_number {
  int128 digits = 0;
  int exponent = 0;
  bool valid = false;
  bool truncated = false;  // it has non-zero digits past the 38th

  constexpr int128 units(int scale) const { return shift_units(digits, exponent + scale); }
  constexpr bool is_exact_at(int scale) const {
    const int dropped = -(exponent + scale);
    return !truncated
           && (dropped <= 0 || digits == 0 || (dropped <= max_precision && digits % ten_to(dropped) == 0));
  }
};

/// Reads [sign] digits [. digits] [e [sign] digits].
constexpr scanned_number scan_number(std::string_view source) {
  const auto take = [&](char letter) {
    const bool found = source.starts_with(letter);
    if (found) source.remove_prefix(1);
    return found;
  };
  const auto take_sign = [&] { return !take('+') && take('-') ? -1 : 1; };
  const auto take_digits = [&](auto use) {
    std::size_t count = 0;
    for (; count < source.size() && source[count] >= '0' && source[count] <= '9'; ++count)
      use(source[count] - '0');
    source.remove_prefix(count);
    return count > 0;
  };

  scanned_number number;
  const auto add_digit = [&](int digit) {
    if (number.digits < ten_to(max_precision - 1)) {
      number.digits = number.digits * 10 + digit;
    } else {
      ++number.exponent;
      number.truncated = number.truncated || digit != 0;
    }
  };
  const int sign = take_sign();
  number.valid = take_digits(add_digit);
  if (take('.')) {
    number.valid |= take_digits([&](int digit) {
      add_digit(digit);
      --number.exponent;
    });
  }
  if (take('e') || take('E')) {
    const int exponent_sign = take_sign();
    int exponent = 0;
    number.valid &= take_digits([&](int digit) { exponent = std::min(exponent * 10 + digit, 100'000'000); });
    number.exponent += exponent_sign * exponent;
  }
  number.digits *= sign;
  number.valid &= source.empty();
  return number;
}

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/record/impl/decimal_math.ipp>
#endif
