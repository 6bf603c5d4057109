#pragma once

#include <millrace/expr/math.hpp>

#include <charconv>

namespace millrace::detail {

MILLRACE_DEFINE double round_printed(double value, int places, rounding mode) {
  char letters[64];
  const scanned_number number = scan_number(
      {letters, std::to_chars(letters, std::end(letters), value, std::chars_format::scientific).ptr});
  const int dropped = -places - number.exponent;
  if (!number.valid || dropped <= 0) return value;
  const int128 step = ten_to(std::min(dropped, max_precision));
  const int128 steps = mode == rounding::nearest ? round_to_step<rounding::nearest>(number.digits, step)
                       : mode == rounding::up    ? round_to_step<rounding::up>(number.digits, step)
                       : mode == rounding::down  ? round_to_step<rounding::down>(number.digits, step)
                                                 : number.digits / step;
  char* end = write_units(letters, steps, 0);
  *end++ = 'e';
  if (std::from_chars(letters, std::to_chars(end, std::end(letters), -places).ptr, value).ec != std::errc{})
    fail_overflow("rounding");
  return value;
}

}  // namespace millrace::detail
