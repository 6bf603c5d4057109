#pragma once

#include <millrace/record/calendar.hpp>
#include <millrace/record/error.hpp>

namespace millrace::detail {

inline char* write_padded(char* out, std::int64_t number, int width) {
  for (int i = width; i-- > 0; number /= 10) out[i] = static_cast<char>('0' + number % 10);
  return out + width;
}

MILLRACE_DEFINE char* write_date(char* out, date day) {
  if (day < date(std::chrono::year{0} / 1 / 1) || day > date(std::chrono::year{9999} / 12 / 31)) {
    fail({"a date outside the years 0 to 9999 cannot be written as text"});
  }
  const std::chrono::year_month_day parts(day);
  out = write_padded(out, static_cast<int>(parts.year()), 4);
  *out++ = '-';
  out = write_padded(out, static_cast<unsigned>(parts.month()), 2);
  *out++ = '-';
  return write_padded(out, static_cast<unsigned>(parts.day()), 2);
}

MILLRACE_DEFINE char* write_datetime(char* out, datetime time) {
  const date day = std::chrono::floor<std::chrono::days>(time);
  out = write_date(out, day);
  const std::chrono::hh_mm_ss clock(time - day);
  *out++ = 'T';
  out = write_padded(out, clock.hours().count(), 2);
  *out++ = ':';
  out = write_padded(out, clock.minutes().count(), 2);
  *out++ = ':';
  out = write_padded(out, clock.seconds().count(), 2);
  if (const std::int64_t micros = clock.subseconds().count(); micros != 0) {
    *out++ = '.';
    out = micros % 1000 == 0 ? write_padded(out, micros / 1000, 3) : write_padded(out, micros, 6);
  }
  *out++ = 'Z';
  return out;
}

}  // namespace millrace::detail
