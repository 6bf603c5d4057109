#pragma once

#include <millrace/app/schedule.hpp>
#include <millrace/record/parse.hpp>

namespace millrace {
namespace detail {

/// A list of *, n and n-m, each perhaps with a /step. None if it is not that.
inline std::optional<std::bitset<60>> cron_field(text_reader& reader, int least, int most,
                                                 std::span<const std::string_view> names) {
  const auto take_value = [&](int& value) {
    if (reader.take_digits(2, value) > 0) return true;
    value = reader.take_name(names) - 1 + least;
    return value >= least;
  };
  std::bitset<60> values;
  do {
    int first = least;
    int last = most;
    int step = 1;
    if (!reader.take('*')) {
      if (!take_value(first)) return {};
      if (!reader.rest().starts_with('/')) last = first;
      if (reader.take('-') && !take_value(last)) return {};
    }
    if (reader.take('/')) reader.take_digits(2, step);
    if (first < least || last > most || first > last || step == 0) return {};
    for (; first <= last; first += step) values.set(static_cast<std::size_t>(first));
  } while (reader.take(','));
  return values;
}

}  // namespace detail

MILLRACE_DEFINE cron::cron(std::string_view expression, std::string_view zone)
    : zone_(zone), description_(detail::joined({expression, " ", zone})) {
  using namespace detail;
  constexpr std::string_view weekdays[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                           "Thursday", "Friday", "Saturday"};
  constexpr std::string_view parts[] = {"minute", "hour", "day", "month", "weekday"};
  constexpr std::pair<int, int> ranges[] = {{0, 59}, {0, 23}, {1, 31}, {1, 12}, {0, 7}};
  const auto refuse = [&](std::string_view why) { fail({"cron ", in_quotes(expression), ": ", why}); };
  text_reader reader(trimmed(expression));
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    if (i == 2) names_day_ = !reader.rest().starts_with('*');
    if (i == 4) names_weekday_ = !reader.rest().starts_with('*');
    const auto names = i == 3 ? std::span<const std::string_view>(month_names)
                              : std::span<const std::string_view>(weekdays).first(i == 4 ? 7 : 0);
    const std::optional<field> values = cron_field(reader, ranges[i].first, ranges[i].second, names);
    if (!values || !(reader.at_end() || reader.take_any(" \t")))
      refuse(fmt::format("the {} is *, or a list of numbers and ranges from {} to {}", parts[i],
                         ranges[i].first, ranges[i].second));
    fields_[i] = *values;
    reader = text_reader(trimmed(reader.rest()));
  }
  if (!reader.at_end()) refuse("it has five fields: minute, hour, day, month and weekday");
  if (fields_[4][7]) fields_[4].set(0);
  next_after(datetime{});
}

MILLRACE_DEFINE bool cron::has_day(date day) const {
  const std::chrono::year_month_day parts(day);
  const bool by_day = fields_[2][static_cast<unsigned>(parts.day())];
  const bool by_weekday = fields_[4][std::chrono::weekday(day).c_encoding()];
  return fields_[3][static_cast<unsigned>(parts.month())]
         && (names_day_ && names_weekday_ ? by_day || by_weekday : by_day && by_weekday);
}

MILLRACE_DEFINE datetime cron::next_after(datetime time) const {
  using namespace std::chrono;
  constexpr days longest_wait{366 * 40};  // for 29 February on a given weekday
  const bool is_hourly = fields_[1].count() == 24;
  const date first = floor<days>(zone_.to_local(time)) - days(1);
  for (date day = first; day < first + longest_wait; day += days(1)) {
    if (!has_day(day)) continue;
    datetime soonest = datetime::max();
    for (std::size_t minute = 0; minute < std::size_t{24} * 60; ++minute) {
      if (!fields_[1][minute / 60] || !fields_[0][minute % 60]) continue;
      const datetime local = day + minutes(minute);
      const datetime utc = zone_.to_utc(local);
      for (const datetime each : {utc, utc + minutes(30), utc + minutes(60)}) {
        if (each > time && (each == utc || (is_hourly && zone_.to_local(each) == local)))
          soonest = std::min(soonest, each);
      }
    }
    if (soonest != datetime::max()) return soonest;
  }
  detail::fail({"cron ", detail::in_quotes(description_), ": that day never comes"});
}

}  // namespace millrace
