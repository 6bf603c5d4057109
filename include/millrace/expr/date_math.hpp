#pragma once

#include <millrace/expr/date_parts.hpp>
#include <millrace/record/parse.hpp>

namespace millrace {
namespace detail {

constexpr std::int64_t floor_divide(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
constexpr date month_start(std::int64_t months_since_year_zero) {
  const std::int64_t year = floor_divide(months_since_year_zero, 12);
  return first_of(static_cast<int>(year), static_cast<int>(months_since_year_zero - year * 12) + 1);
}
constexpr date month_end(int months_since_year_zero) {
  return month_start(months_since_year_zero + 1) - std::chrono::days(1);
}

/// Adding further than this leaves the calendar.
inline void require_in_calendar(int128 days, std::string_view function) {
  if (days < -11'000'000 || days > 11'000'000) [[unlikely]]
    fail_overflow(function);
}

struct days_added {
  static constexpr std::string_view name = "date_add";
  date operator()(date when, std::int64_t days) const {
    require_in_calendar(int128{when.time_since_epoch().count()} + days, name);
    return when + std::chrono::days(days);
  }
};

struct days_between {
  static constexpr std::string_view name = "datediff";
  std::int32_t operator()(date end, date start) const noexcept {
    return static_cast<std::int32_t>((end - start).count());
  }
};

struct months_added {
  static constexpr std::string_view name = "add_months";
  date operator()(date when, std::int64_t months) const {
    require_in_calendar(when.time_since_epoch().count() + int128{months} * 31, name);
    const civil_date parts(when);
    const int target = parts.months_since_year_zero() + static_cast<int>(months);
    const date same_day = month_start(target) + std::chrono::days(parts.day - 1);
    return parts.day <= 28 ? same_day : std::min(same_day, month_end(target));
  }
};

struct last_of_month {
  static constexpr std::string_view name = "last_day";
  date operator()(date when) const noexcept { return month_end(civil_date(when).months_since_year_zero()); }
};

struct months_apart {
  static constexpr std::string_view name = "months_between";
  double operator()(datetime end, datetime start, bool round_off) const noexcept {
    const civil_date a(day_of(end));
    const civil_date b(day_of(start));
    const double months = a.months_since_year_zero() - b.months_since_year_zero();
    if (a.day == b.day
        || (last_of_month{}(day_of(end)) == day_of(end) && last_of_month{}(day_of(start)) == day_of(start)))
      return months;
    const auto into_month = [](datetime time, int day) {
      return std::chrono::floor<std::chrono::seconds>(time - day_of(time)).count()
             + std::int64_t{day} * 86'400;
    };
    const double exact =
        months + static_cast<double>(into_month(end, a.day) - into_month(start, b.day)) / (31 * 86'400.0);
    return round_off ? __builtin_floor(exact * 1e8 + 0.5) / 1e8 : exact;
  }
};

struct date_of_parts {
  static constexpr std::string_view name = "make_date";
  date operator()(std::int64_t year, std::int64_t month, std::int64_t day) const {
    const std::optional<date> found = date_from(convert<int>(year), convert<int>(month), convert<int>(day));
    if (!found)
      fail({"make_date: there is no date ", std::to_string(year), "-", std::to_string(month), "-",
            std::to_string(day)});
    return *found;
  }
};

/// A unit of the calendar, which numbers its periods.
class time_unit {
 public:
  explicit time_unit(std::string_view name);

  std::int64_t period_of(datetime time) const {
    if (months_ > 0) {
      const int months = civil_date(day_of(time)).months_since_year_zero();
      return months_ == 1 ? months : months_ == 3 ? floor_divide(months, 3) : floor_divide(months, 12);
    }
    return floor_divide(time.time_since_epoch().count() + offset_, microseconds_);
  }
  datetime start_of(datetime time) const {
    const std::int64_t period = period_of(time);
    return months_ > 0 ? month_start(period * months_)
                       : datetime(std::chrono::microseconds(period * microseconds_ - offset_));
  }

 private:
  std::int64_t months_ = 0;
  std::int64_t microseconds_ = 0;
  std::int64_t offset_ = 0;  // from the start of a week to the epoch, a Thursday
};

template <class Time>
struct truncated {
  static constexpr std::string_view name = std::same_as<Time, date> ? "trunc" : "date_trunc";
  time_unit unit;
  Time operator()(datetime time) const noexcept { return convert<Time>(unit.start_of(time)); }
};

/// "Now", which a run reads once.
template <class Time>
struct current {
  using is_expression = void;
  using type = Time;
  static constexpr expression_traits traits{};
  Time value{};

  template <class Schema>
  current bind() const {
    return *this;
  }
  template <class Context>
  void prime(Context& context) {
    value = convert<Time>(context.run().now());
  }
  template <class Row>
  Time operator()(const Row& /*row*/) const {
    return value;
  }
};

struct periods_apart {
  static constexpr std::string_view name = "periods_from_now";
  time_unit unit;
  std::int64_t operator()(datetime time, datetime now) const noexcept {
    return unit.period_of(time) - unit.period_of(now);
  }
};

}  // namespace detail

template <class When, class Days>
  requires detail::some_expression<When, Days>
constexpr auto date_add(const When& when, const Days& days) {
  return detail::invoked(detail::days_added{}, when, days);
}

/// Days from `start` to `end`.
template <class End, class Start>
  requires detail::some_expression<End, Start>
constexpr auto datediff(const End& end, const Start& start) {
  return detail::invoked(detail::days_between{}, end, start);
}

/// A day that the month lacks becomes its last.
template <class When, class Months>
  requires detail::some_expression<When, Months>
constexpr auto add_months(const When& when, const Months& months) {
  return detail::invoked(detail::months_added{}, when, months);
}

/// Whole if both are the same day of their months, or both the last. Otherwise the rest counts in months of
/// 31 days, to eight places unless `round_off` is false.
template <class End, class Start>
  requires detail::some_expression<End, Start>
constexpr auto months_between(const End& end, const Start& start, bool round_off = true) {
  return detail::invoked(detail::months_apart{}, end, start, round_off);
}

template <expression When>
constexpr auto last_day(const When& when) {
  return detail::invoked(detail::last_of_month{}, when);
}

template <class Year, class Month, class Day>
  requires detail::some_expression<Year, Month, Day>
constexpr auto make_date(const Year& year, const Month& month, const Day& day) {
  return detail::invoked(detail::date_of_parts{}, year, month, day);
}

/// The start of the year, quarter, month, week, day, hour, minute, second or millisecond, as a datetime.
template <expression When>
auto date_trunc(std::string_view unit, const When& when) {
  return detail::invoked(detail::truncated<datetime>{detail::time_unit(unit)}, when);
}

/// The same as a date.
template <expression When>
auto trunc(const When& when, std::string_view unit) {
  return detail::invoked(detail::truncated<date>{detail::time_unit(unit)}, when);
}

/// When the run began, or the time given to as_of().
template <std::same_as<void> = void>
constexpr detail::current<datetime> current_timestamp() {
  return {};
}

template <std::same_as<void> = void>
constexpr detail::current<date> current_date() {
  return {};
}

/// For relative dates: 0 in this month (or other unit), -1 in the last, 1 in the next.
template <expression When>
auto periods_from_now(const When& when, std::string_view unit) {
  return detail::invoked(detail::periods_apart{detail::time_unit(unit)}, when, current_timestamp());
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/expr/impl/date_math.ipp>
#endif
