#pragma once

#include <millrace/record/parse.hpp>

namespace millrace::detail {

MILLRACE_DEFINE bool text_reader::take_fraction(std::chrono::microseconds& fraction) {
  int micros = 0;
  const std::size_t places = take_digits(6, micros);
  for (std::size_t place = places; place < 6; ++place) micros *= 10;
  fraction = std::chrono::microseconds(micros);
  take_digits(6, micros);
  return places > 0;
}

MILLRACE_DEFINE bool text_reader::take_offset(std::chrono::minutes& offset) {
  offset = {};
  if (take_word("Z")) return true;
  if ((take_word("UTC") || take_word("GMT")) && at_end()) return true;
  const int sign = take('+') ? 1 : take('-') ? -1 : 0;
  int hours = 0;
  int minutes = 0;
  if (sign == 0 || take_digits(2, hours) != 2) return false;
  const bool has_colon = take(':');
  const std::size_t minute_digits = take_digits(2, minutes);
  offset = std::chrono::minutes(sign * (hours * 60 + minutes));
  return (minute_digits == 2 || (minute_digits == 0 && !has_colon)) && hours <= 18 && minutes < 60;
}

inline parsed_time take_date(text_reader& reader, std::optional<date_order> order) {
  struct part {
    int number = 0;
    std::size_t digits = 0;  // none for a month's name
  };
  part parts[3];
  for (part& each : parts) {
    if (&each != parts) {
      if (!reader.take_any("-/., ")) return {};
      reader.take(' ');
    }
    each.digits = reader.take_digits(4, each.number);
    if (each.digits == 0) each.number = reader.take_name(month_names);
    if (each.number == 0 && each.digits != 4) return {};
  }
  const auto from = [](const part& year, const part& month, const part& day) -> parsed_time {
    const std::optional<date> found = date_from(year.number, month.number, day.number);
    if (!found || year.digits != 4 || month.digits > 2 || day.digits == 0 || day.digits > 2) return {};
    return {parsed_time::outcome::valid, *found};
  };
  const auto& [first, second, third] = parts;
  if (first.digits == 4) return from(first, second, third);
  const parsed_time day_first = from(third, second, first);
  const parsed_time month_first = from(third, first, second);
  if (order && first.digits > 0 && second.digits > 0)
    return order == date_order::dmy ? day_first : month_first;
  if (day_first.result != parsed_time::outcome::valid) return month_first;
  if (month_first.result != parsed_time::outcome::valid || first.number == second.number) return day_first;
  return {parsed_time::outcome::ambiguous};
}

inline std::optional<std::chrono::microseconds> take_time_of_day(text_reader& reader) {
  int hour = 0;
  int minute = 0;
  int second = 0;
  std::chrono::microseconds fraction{};
  if (reader.take_digits(2, hour) == 0 || !reader.take(':') || reader.take_digits(2, minute) != 2) return {};
  if (reader.take(':')
      && (reader.take_digits(2, second) != 2 || (reader.take_any(".,") && !reader.take_fraction(fraction))))
    return {};
  reader.take(' ');
  if (const bool afternoon = reader.take_word("PM"); afternoon || reader.take_word("AM")) {
    if (hour < 1 || hour > 12) return {};
    hour = hour % 12 + (afternoon ? 12 : 0);
    reader.take(' ');
  }
  std::chrono::minutes offset{};
  if (hour > 23 || minute > 59 || second > 59 || (!reader.at_end() && !reader.take_offset(offset))) return {};
  return std::chrono::seconds(hour * 3600 + minute * 60 + second) + fraction - offset;
}

MILLRACE_DEFINE parsed_time parse_time(std::string_view source, std::optional<date_order> order) {
  text_reader reader(source);
  const parsed_time day = take_date(reader, order);
  if (day.result == parsed_time::outcome::invalid || reader.at_end()) return day;
  reader.take(',');
  const auto time = reader.take_any("Tt ") ? take_time_of_day(reader) : std::nullopt;
  return time && reader.at_end() ? parsed_time{day.result, day.value + *time} : parsed_time{};
}

MILLRACE_DEFINE std::optional<bool> parse_bool(std::string_view source) {
  if (source == "1" || source == "0") return source == "1";
  constexpr std::string_view words[] = {"false", "true", "no", "yes", "f", "t", "n", "y"};
  for (std::size_t i = 0; i < std::size(words); ++i) {
    if (source.size() == words[i].size() && text_reader(source).take_word(words[i])) return i % 2 == 1;
  }
  return {};
}

}  // namespace millrace::detail
