#pragma once

// The parts of a date or time, in UTC. Each is an int32_t.

#include <millrace/expr/function.hpp>
#include <millrace/record/fixed_string.hpp>

namespace millrace {
namespace detail {

struct civil_date {
  int year;
  int month;
  int day;

  explicit constexpr civil_date(date when) : civil_date(std::chrono::year_month_day(when)) {}
  constexpr int months_since_year_zero() const { return year * 12 + month - 1; }

 private:
  explicit constexpr civil_date(std::chrono::year_month_day parts)
      : year(static_cast<int>(parts.year())),
        month(static_cast<int>(static_cast<unsigned>(parts.month()))),
        day(static_cast<int>(static_cast<unsigned>(parts.day()))) {}
};

constexpr date first_of(int year, int month) { return std::chrono::year{year} / month / 1; }
constexpr date monday_of(date when) { return when - (std::chrono::weekday(when) - std::chrono::Monday); }
constexpr date day_of(datetime time) { return std::chrono::floor<std::chrono::days>(time); }
constexpr auto clock_of(datetime time) { return std::chrono::hh_mm_ss(time - day_of(time)); }

constexpr int year_of(date when) { return civil_date(when).year; }
constexpr int quarter_of(date when) { return (civil_date(when).month + 2) / 3; }
constexpr int month_of(date when) { return civil_date(when).month; }
constexpr int day_of_month(date when) { return civil_date(when).day; }
constexpr int day_of_week(date when) { return static_cast<int>(std::chrono::weekday(when).c_encoding()) + 1; }
constexpr int day_of_year(date when) {
  return static_cast<int>((when - first_of(year_of(when), 1)).count()) + 1;
}
// An ISO week belongs to the year of its Thursday.
constexpr int iso_year_of(date when) { return year_of(monday_of(when) + std::chrono::days(3)); }
constexpr int iso_week_of(date when) { return (day_of_year(monday_of(when) + std::chrono::days(3)) + 6) / 7; }
constexpr int hour_of(datetime time) { return static_cast<int>(clock_of(time).hours().count()); }
constexpr int minute_of(datetime time) { return static_cast<int>(clock_of(time).minutes().count()); }
constexpr int second_of(datetime time) { return static_cast<int>(clock_of(time).seconds().count()); }

template <fixed_string Name, class Time, int (*Part)(Time)>
struct time_part {
  static constexpr std::string_view name = Name.view();
  std::int32_t operator()(Time when) const noexcept { return Part(when); }
};

template <bool Year>
struct fiscal_part {
  static constexpr std::string_view name = Year ? "fiscal_year" : "fiscal_quarter";
  int months_early;  // by how much the fiscal year begins before the calendar year of its name

  explicit fiscal_part(int first_month) : months_early((13 - first_month) % 12) {
    if (first_month < 1 || first_month > 12) fail({name, ": the first month is from 1 to 12"});
  }
  std::int32_t operator()(date when) const noexcept {
    const civil_date parts(when);
    const int month = parts.month - 1 + months_early;
    return Year ? parts.year + month / 12 : month % 12 / 3 + 1;
  }
};

}  // namespace detail

template <expression E>
constexpr auto year(const E& when) {
  return detail::invoked(detail::time_part<"year", date, detail::year_of>{}, when);
}

template <expression E>
constexpr auto quarter(const E& when) {
  return detail::invoked(detail::time_part<"quarter", date, detail::quarter_of>{}, when);
}

template <expression E>
constexpr auto month(const E& when) {
  return detail::invoked(detail::time_part<"month", date, detail::month_of>{}, when);
}

template <expression E>
constexpr auto day(const E& when) {
  return detail::invoked(detail::time_part<"day", date, detail::day_of_month>{}, when);
}

/// Sunday is 1.
template <expression E>
constexpr auto dayofweek(const E& when) {
  return detail::invoked(detail::time_part<"dayofweek", date, detail::day_of_week>{}, when);
}

template <expression E>
constexpr auto dayofyear(const E& when) {
  return detail::invoked(detail::time_part<"dayofyear", date, detail::day_of_year>{}, when);
}

/// The ISO 8601 week, which starts on Monday.
template <expression E>
constexpr auto weekofyear(const E& when) {
  return detail::invoked(detail::time_part<"weekofyear", date, detail::iso_week_of>{}, when);
}

/// The year that the ISO week belongs to.
template <expression E>
constexpr auto yearofweek(const E& when) {
  return detail::invoked(detail::time_part<"yearofweek", date, detail::iso_year_of>{}, when);
}

template <expression E>
constexpr auto hour(const E& when) {
  return detail::invoked(detail::time_part<"hour", datetime, detail::hour_of>{}, when);
}

template <expression E>
constexpr auto minute(const E& when) {
  return detail::invoked(detail::time_part<"minute", datetime, detail::minute_of>{}, when);
}

template <expression E>
constexpr auto second(const E& when) {
  return detail::invoked(detail::time_part<"second", datetime, detail::second_of>{}, when);
}

/// A fiscal year is named for the calendar year in which it ends.
template <expression E>
auto fiscal_year(const E& when, int first_month) {
  return detail::invoked(detail::fiscal_part<true>(first_month), when);
}

template <expression E>
auto fiscal_quarter(const E& when, int first_month) {
  return detail::invoked(detail::fiscal_part<false>(first_month), when);
}

}  // namespace millrace
