#pragma once

// Values from text, for files and casts alike.

#include <millrace/record/calendar.hpp>

#include <span>

namespace millrace::detail {

struct parsed_time {
  enum class outcome : std::uint8_t { valid, invalid, ambiguous };
  outcome result = outcome::invalid;
  datetime value{};
};

/// Reads a date, with or without a time and an offset. The year has four digits and comes first or last;
/// the month is a number or an English name. Digits past the microsecond are dropped.
parsed_time parse_time(std::string_view source, std::optional<date_order> order);

/// Reads text from left to right.
class text_reader {
 public:
  explicit text_reader(std::string_view source) : rest_(source) {}

  bool at_end() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  bool take(char letter) { return rest_.starts_with(letter) && skip(1); }
  bool take_any(std::string_view letters) {
    return !at_end() && letters.find(rest_[0]) != std::string_view::npos && skip(1);
  }

  /// Takes an ASCII word in any case.
  bool take_word(std::string_view word) {
    if (rest_.size() < word.size()) return false;
    for (std::size_t i = 0; i < word.size(); ++i) {
      if ((rest_[i] | 0x20) != (word[i] | 0x20)) return false;
    }
    return skip(word.size());
  }

  /// Takes up to `most` digits and returns how many.
  std::size_t take_digits(std::size_t most, int& number) {
    std::size_t count = 0;
    for (number = 0; count < most && count < rest_.size() && rest_[count] >= '0' && rest_[count] <= '9';
         ++count) {
      number = number * 10 + (rest_[count] - '0');
    }
    skip(count);
    return count;
  }

  /// Takes one of `names`, whole or as its first three letters, and returns its number from 1; else 0.
  int take_name(std::span<const std::string_view> names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (take_word(names[i]) || take_word(names[i].substr(0, 3))) return static_cast<int>(i) + 1;
    }
    return 0;
  }

  /// Takes the digits after a second's point.
  bool take_fraction(std::chrono::microseconds& fraction);

  /// Takes Z, UTC, +05, +0530 or +05:30.
  bool take_offset(std::chrono::minutes& offset);

 private:
  bool skip(std::size_t count) {
    rest_.remove_prefix(count);
    return true;
  }

  std::string_view rest_;
};

inline constexpr std::string_view month_names[] = {"January",   "February", "March",    "April",
                                                   "May",       "June",     "July",     "August",
                                                   "September", "October",  "November", "December"};

constexpr std::optional<date> date_from(int year, int month, int day) {
  if (year < -32767 || year > 32767 || month < 1 || month > 12 || day < 1 || day > 31) return {};
  const auto parts = std::chrono::year{year} / month / day;
  return parts.ok() ? std::optional<date>(parts) : std::nullopt;
}

constexpr std::string_view trimmed(std::string_view value, std::string_view blanks = " \t") {
  value.remove_prefix(std::min(value.find_first_not_of(blanks), value.size()));
  return value.substr(0, value.find_last_not_of(blanks) + 1);
}

/// true, yes, t, y or 1, or their opposites, in any case.
std::optional<bool> parse_bool(std::string_view source);

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/record/impl/parse.ipp>
#endif
