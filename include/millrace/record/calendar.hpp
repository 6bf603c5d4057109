#pragma once

#include <millrace/record/config.hpp>

#include <chrono>
#include <optional>
#include <string_view>

namespace millrace {

using date = std::chrono::sys_days;
using datetime = std::chrono::sys_time<std::chrono::microseconds>;  // UTC

/// Which comes first in a date such as 04/07/2025.
enum class date_order : std::uint8_t { dmy, mdy };

namespace detail {

inline constexpr std::size_t max_datetime_chars = 32;

/// Writes 2025-03-04 and returns the end.
char* write_date(char* out, date day);

/// Writes 2025-03-04T05:06:07Z, with three or six places of a second where it has a fraction.
char* write_datetime(char* out, datetime time);

}  // namespace detail
}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/record/impl/calendar.ipp>
#endif
