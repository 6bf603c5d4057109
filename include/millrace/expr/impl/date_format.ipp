#pragma once

#include <millrace/expr/date_format.hpp>
#include <millrace/expr/date_parts.hpp>
#include <millrace/record/text_builder.hpp>

namespace millrace::detail {

inline constexpr std::string_view weekday_names[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                                     "Thursday", "Friday", "Saturday"};

struct time_pattern::fields {
  struct field {
    char letter;  // 0 for literal text
    std::size_t count;
    std::string literal;
  };
  std::string pattern;
  std::vector<field> all;

  /// What a parse has read so far.
  struct reading {
    int year = 1970;
    int month = 1;
    int day = 1;
    int hour = 0;
    int minute = 0;
    int second = 0;
    int weekday = 0;
    bool afternoon = false;
    std::chrono::microseconds fraction{};
    std::chrono::minutes offset{};
  };

  static void write_number(text_builder& out, std::int64_t number, std::size_t width) {
    if (number < 0) out.append("-");
    auto rest = static_cast<std::uint64_t>(number < 0 ? -number : number);
    while (rest >= static_cast<std::uint64_t>(ten_to(static_cast<int>(width)))) ++width;
    char* digits = out.extend(width);
    for (; width-- > 0; rest /= 10) digits[width] = static_cast<char>('0' + rest % 10);
  }

  static void write(text_builder& out, const field& part, datetime time, const civil_date& civil) {
    const auto number = [&](std::int64_t value) { write_number(out, value, part.count); };
    const auto word = [&](std::string_view whole) {
      out.append(part.count >= 4 ? whole : whole.substr(0, 3));
    };
    switch (part.letter) {
      case 'y': return number(part.count == 2 ? civil.year % 100 : civil.year);
      case 'Q': return number((civil.month + 2) / 3);
      case 'M': return part.count >= 3 ? word(month_names[civil.month - 1]) : number(civil.month);
      case 'd': return number(civil.day);
      case 'D': return number(day_of_year(day_of(time)));
      case 'E': return word(weekday_names[day_of_week(day_of(time)) - 1]);
      case 'a': return out.append(hour_of(time) < 12 ? "AM" : "PM");
      case 'H': return number(hour_of(time));
      case 'h': return number((hour_of(time) + 11) % 12 + 1);
      case 'm': return number(minute_of(time));
      case 's': return number(second_of(time));
      case 'S':
        return number(clock_of(time).subseconds().count() * 1000
                      / static_cast<std::int64_t>(ten_to(9 - static_cast<int>(part.count))));
      case 'X': return out.append("Z");
      case 'Z': return out.append("+0000");
      default: return out.append(part.literal);
    }
  }

  static bool read(text_reader& in, const field& part, reading& into) {
    const auto number = [&](int& value) {
      return in.take_digits(part.count > 1 ? part.count : part.letter == 'y' ? 4 : 2, value) >= part.count;
    };
    switch (part.letter) {
      case 'y': {
        const bool found = number(into.year);
        into.year += part.count == 2 ? 2000 : 0;
        return found;
      }
      case 'M':
        if (part.count < 3) return number(into.month);
        into.month = in.take_name(month_names);
        return into.month != 0;
      case 'd': return number(into.day);
      case 'E': into.weekday = in.take_name(weekday_names); return into.weekday != 0;
      case 'a': into.afternoon = in.take_word("PM"); return into.afternoon || in.take_word("AM");
      case 'H': return number(into.hour);
      case 'h': {
        const bool found = number(into.hour) && into.hour >= 1 && into.hour <= 12;
        into.hour %= 12;
        return found;
      }
      case 'm': return number(into.minute);
      case 's': return number(into.second);
      case 'S': return in.take_fraction(into.fraction);
      case 'X':
      case 'Z': return in.take_offset(into.offset);
      default:
        return std::all_of(part.literal.begin(), part.literal.end(),
                           [&](char letter) { return in.take(letter); });
    }
  }
};

MILLRACE_DEFINE time_pattern::time_pattern(std::string_view pattern, bool to_parse)
    : digest(hash_text(pattern)) {
  const auto refuse = [&](std::string_view why) { fail({"date pattern ", in_quotes(pattern), ": ", why}); };
  const std::string_view known = to_parse ? "yMdEaHhmsSXZ" : "yMdEaHhmsSXZQD";
  fields parsed{std::string(pattern), {}};
  bool quoted = false;
  for (std::string_view rest = pattern; !rest.empty();) {
    const char letter = rest[0];
    std::size_t count = 1;
    if (letter == '\'' && !rest.starts_with("''")) {
      quoted = !quoted;
    } else if (quoted || (letter != '[' && static_cast<unsigned char>((letter | 0x20) - 'a') >= 26)) {
      count = letter == '\'' ? 2 : 1;
      if (parsed.all.empty() || parsed.all.back().letter != 0) parsed.all.push_back({0, 0, {}});
      parsed.all.back().literal += letter;
    } else {
      count = std::min(rest.find_first_not_of(letter), rest.size());
      if (known.find(letter) == text::npos || count > (letter == 'S' ? 9U : 4U)) {
        refuse(joined({rest.substr(0, count), " is not supported; the letters are ", known,
                       ", and other text goes in single quotes"}));
      }
      parsed.all.push_back({letter, count, {}});
    }
    rest.remove_prefix(count);
  }
  const auto has = [&](char letter) {
    return std::any_of(parsed.all.begin(), parsed.all.end(),
                       [&](const fields::field& each) { return each.letter == letter; });
  };
  if (quoted) refuse("a quote is not closed");
  if (to_parse && has('h') != has('a'))
    refuse("h is a 12-hour clock and goes with a; the 24-hour clock is H");
  fields_ = std::make_shared<const fields>(std::move(parsed));
}

MILLRACE_DEFINE text time_pattern::format(arena& scratch, datetime time) const {
  text_builder out(scratch, fields_->pattern.size() + 12);
  const civil_date civil(day_of(time));
  for (const fields::field& part : fields_->all) fields::write(out, part, time, civil);
  return out.finish();
}

MILLRACE_DEFINE datetime time_pattern::parse(std::string_view source) const {
  text_reader in(source);
  fields::reading got;
  const bool fits = std::all_of(fields_->all.begin(), fields_->all.end(),
                                [&](const fields::field& part) { return fields::read(in, part, got); });
  const std::optional<date> when = date_from(got.year, got.month, got.day);
  if (!fits || !in.at_end() || !when || got.hour > 23 || got.minute > 59 || got.second > 59
      || (got.weekday != 0 && got.weekday != day_of_week(*when))) {
    fail({in_quotes(source), " is not a date of the form ", in_quotes(fields_->pattern)});
  }
  return *when
         + std::chrono::seconds((got.hour + (got.afternoon ? 12 : 0)) * 3600 + got.minute * 60 + got.second)
         + got.fraction - got.offset;
}

}  // namespace millrace::detail
