#pragma once

// The type that struct_for suggests for a column of text. Where in doubt it is text, which loses nothing.

#include <millrace/io/files/field_matching.hpp>
#include <millrace/io/files/value_parser.hpp>
#include <millrace/nodes/storage.hpp>

namespace millrace::detail {

/// Whether the last word of a name says that its digits are a label, not a quantity.
inline bool names_a_label(std::string_view name) {
  if (name.ends_with("__c")) name.remove_suffix(3);
  const auto is_lower = [&](std::size_t i) { return name[i] >= 'a' && name[i] <= 'z'; };
  const auto is_upper = [&](std::size_t i) { return name[i] >= 'A' && name[i] <= 'Z'; };
  std::size_t start = name.size();
  while (start > 0 && is_lower(start - 1)) --start;
  const std::size_t most_capitals = start == name.size() ? start : 1;
  for (std::size_t i = 0; i < most_capitals && start > 0 && is_upper(start - 1); ++i) --start;
  constexpr std::string_view labels[] = {"id",  "key",    "code", "zip", "zipcode", "postcode", "phone",
                                         "fax", "mobile", "sku",  "ssn", "number",  "no"};
  return std::ranges::count(labels, loosened(name.substr(start))) > 0;
}

class type_guess {
 public:
  type_guess(const text_settings& settings, bool commas_may_be_points)
      : exact_(settings, decimal_type({max_precision, most_places}), commas_may_be_points),
        other_(settings, {}, commas_may_be_points) {}

  void see(std::string_view value) {
    value = trimmed(value);
    if (value.empty()) return;
    has_values_ = true;
    is_bool_ = is_bool_ && value.size() > 3 && parse_bool(value);  // "no" and "N" may be codes
    is_number_ = is_number_ && see_number(value);
    is_time_ = is_time_ && see_time(value);
  }

  void rule_out_numbers() { is_number_ = false; }

  /// Always optional: the next file may lack a value that this one has.
  found_column result(std::string name) const {
    const auto as = [&](data_type type, std::string note = {}) {
      return found_column{std::move(name), type.or_null(), std::move(note)};
    };
    if (!has_values_) return as({kind::text}, "no values seen");
    if (is_bool_) return as({kind::boolean});
    if (is_time_ && is_ambiguous_) return as({kind::text}, "dates, given date_order::dmy or date_order::mdy");
    if (is_time_) return as({has_time_of_day_ ? kind::datetime : kind::date});
    if (!is_number_) return as({kind::text});
    if (is_ambiguous_) return as({kind::text}, "numbers, given decimal_point('.') or decimal_point(',')");
    if (is_inexact_) return as({kind::float64});
    const auto whole_digits_fit = [&](int digits) { return fits_digits(largest_, digits + most_places); };
    // A long run of digits is an id or a card number.
    if (!has_point_) return as(whole_digits_fit(15) ? integer_type(64) : data_type{kind::text});
    return as(decimal_type({whole_digits_fit(18 - places_) ? 18 : max_precision, places_}));
  }

 private:
  static constexpr int most_places = 9;

  bool see_number(std::string_view value) {
    const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
    const std::string_view digits = value.substr(value.starts_with('-') ? 1 : 0);
    const bool is_padded = digits.size() > 1 && digits[0] == '0' && is_digit(digits[1]);
    const bool has_point = value.find_first_of(".,") != std::string_view::npos;
    if (is_padded || (!has_point && !std::ranges::all_of(digits, is_digit))) return false;  // +1 555, 12E4

    int128 units = 0;
    const misread problem = exact_.parse(value, units);
    if (problem == misread::ambiguous) return is_ambiguous_ = true;
    if (double real = 0; problem != misread::none)
      return is_inexact_ = has_point && other_.parse(value, real) == misread::none;
    has_point_ |= has_point;
    largest_ = std::max(largest_, units < 0 ? -units : units);
    while (units % ten_to(most_places - places_) != 0) ++places_;
    return true;
  }

  bool see_time(std::string_view value) {
    datetime time;
    const misread problem = other_.parse(value, time);
    has_time_of_day_ |= value.find(':') != std::string_view::npos;
    is_ambiguous_ |= problem == misread::ambiguous;
    return problem == misread::none || problem == misread::ambiguous;
  }

  value_parser exact_;
  value_parser other_;
  bool has_values_ = false;
  bool is_bool_ = true;
  bool is_number_ = true;
  bool is_time_ = true;
  bool is_ambiguous_ = false;
  bool is_inexact_ = false;
  bool has_point_ = false;
  bool has_time_of_day_ = false;
  int places_ = 2;
  int128 largest_ = 0;
};

}  // namespace millrace::detail
