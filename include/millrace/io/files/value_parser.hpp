#pragma once

// Values as people and spreadsheets write them. A value with one reading is accepted, one with two refused.

#include <millrace/io/text_options.hpp>
#include <millrace/record/batch.hpp>
#include <millrace/record/parse.hpp>

#include <charconv>

namespace millrace::detail {

enum class misread : std::uint8_t { none, empty, malformed, out_of_range, inexact, ambiguous };

/// Completes "the value ...".
inline std::string explain(misread problem, const data_type& type) {
  const message name = name_of(type);
  switch (problem) {
    case misread::empty:
      return type.is(kind::boolean)
                 ? "is empty; if that means false, as in Salesforce exports, pass blank_is_false()"
                 : "is empty or null, but the field is not a std::optional";
    case misread::out_of_range: return joined({"does not fit ", name.view()});
    case misread::inexact:
      return joined({type.is(kind::date) ? "has a time of day, which would be lost in a "
                                         : "has digits that would be lost in ",
                     name.view()});
    case misread::ambiguous:
      return type.is_time() ? "could have the day or the month first; pass date_order::dmy or date_order::mdy"
                            : "could be a fraction or have a thousands separator; pass decimal_point('.') or "
                              "decimal_point(',')";
    default:
      return joined({"is not a ", type.is_number() ? "number" : name.view(),
                     type.is_time() ? " such as 2025-03-04, with a four-digit year" : ""});
  }
}

/// Scales a number to the cell of an integer or decimal column.
template <class Cell>
misread to_exact_cell(const scanned_number& number, const data_type& type, Cell& cell) {
  if (!number.valid) return misread::malformed;
  const int128 units = number.units(type.shape.scale);
  if (!fits_digits(units, type.shape.precision) || __builtin_add_overflow(units, 0, &cell))
    return misread::out_of_range;
  return number.is_exact_at(type.shape.scale) ? misread::none : misread::inexact;
}

class value_parser {
 public:
  /// `commas_may_be_points`: the file is of a kind that locales with a decimal comma write.
  value_parser(const text_settings& settings, const data_type& type, bool commas_may_be_points)
      : type_(type),
        order_(settings.order),
        point_(settings.decimal_point),
        dots_may_group_(commas_may_be_points) {}

  /// `source` is not empty.
  template <class Cell>
  misread parse(std::string_view source, Cell& cell) const {
    if constexpr (std::same_as<Cell, bool>) {
      const std::optional<bool> truth = parse_bool(trimmed(source));
      cell = truth.value_or(false);
      return truth ? misread::none : misread::malformed;
    } else if constexpr (type_of<Cell>.is_time()) {
      if (const std::optional<date> day = plain_date(source)) {
        cell = *day;
        return misread::none;
      }
      const parsed_time time = parse_time(trimmed(source), order_);
      cell = std::chrono::floor<typename Cell::duration>(time.value);
      if (time.result == parsed_time::outcome::valid)
        return cell == time.value ? misread::none : misread::inexact;
      return time.result == parsed_time::outcome::ambiguous ? misread::ambiguous : misread::malformed;
    } else {
      return parse_plain_number(source, cell) ? misread::none : parse_any_number(trimmed(source), cell);
    }
  }

 private:
  /// The common case: 2025-03-04.
  static std::optional<date> plain_date(std::string_view source) {
    if (source.size() != 10 || source[4] != '-' || source[7] != '-') return {};
    bool are_digits = true;
    const auto pair_at = [&](std::size_t i) {
      const auto tens = static_cast<unsigned char>(source[i] - '0');
      const auto units = static_cast<unsigned char>(source[i + 1] - '0');
      are_digits &= both(tens < 10, units < 10);
      return 10 * tens + units;
    };
    const std::optional<date> day = date_from(100 * pair_at(0) + pair_at(2), pair_at(5), pair_at(8));
    return are_digits ? day : std::nullopt;
  }

  bool dot_is_point(std::size_t places) const {
    return point_ == '.' || (point_ == 0 && (!dots_may_group_ || places != 3));
  }

  /// The common case: a sign, digits and perhaps a point. False leaves the verdict to parse_any_number.
  template <class Cell>
  bool parse_plain_number(std::string_view source, Cell& cell) const {
    const char* at = source.data();
    const char* const end = at + source.size();
    if constexpr (std::floating_point<Cell>) {
      const auto [stop, failure] = std::from_chars(at, end, cell);
      return point_ != ',' && !dots_may_group_ && stop == end && failure == std::errc{};
    } else {
      if (source.size() > max_narrow_precision) return false;
      const bool negative = *at == '-';
      at += negative;
      std::int64_t digits = 0;
      const auto take_digits = [&] {
        const char* first = at;
        for (; at != end && static_cast<unsigned char>(*at - '0') < 10; ++at)
          digits = digits * 10 + (*at - '0');
        return static_cast<int>(at - first);
      };
      const int whole = take_digits();
      int places = 0;
      if (at != end && *at == '.') {
        ++at;
        places = take_digits();
        if (!dot_is_point(static_cast<std::size_t>(places))) return false;
      }
      if (at != end || whole == 0 || places > type_.shape.scale || whole > type_.shape.whole_digits())
        return false;
      return !__builtin_mul_overflow(negative ? -digits : digits, ten_to(type_.shape.scale - places), &cell);
    }
  }

  template <class Cell>
  [[gnu::noinline]] misread parse_any_number(std::string_view source, Cell& cell) const {
    std::string plain_form;
    if (const misread problem = normalise(source, plain_form); problem != misread::none) return problem;
    if constexpr (std::floating_point<Cell>) {
      const char* const end = plain_form.data() + plain_form.size();
      const auto [stop, failure] = std::from_chars(plain_form.data(), end, cell);
      if (stop != end || failure == std::errc::invalid_argument) return misread::malformed;
      return failure == std::errc{} ? misread::none : misread::out_of_range;
    } else {
      return to_exact_cell(scan_number(plain_form), type_, cell);
    }
  }

  /// Whether `whole` is digits in groups of three, or of two and a last three as in India.
  static bool is_grouped(std::string_view whole, char separator) {
    const std::size_t first = whole.find(separator);
    if (first < 1 || first > 3 || whole[0] == '0') return false;
    const std::size_t last = whole.rfind(separator);
    const std::size_t step = last == first ? 4 : whole.find(separator, first + 1) - first;
    for (std::size_t i = 0; i < whole.size(); ++i) {
      const bool is_gap = i >= first && i <= last && (i - first) % step == 0;
      if (is_gap ? whole[i] != separator : whole[i] < '0' || whole[i] > '9') return false;
    }
    return whole.size() == last + 4 && (step == 4 || (step == 3 && first < 3));
  }

  /// Rewrites a number with '.' for its point and nothing between its digits.
  misread normalise(std::string_view source, std::string& out) const {
    std::string number;
    for (std::string_view rest = source; !rest.empty();) {
      const auto take = [&](std::string_view spelling, char meaning) {
        if (!rest.starts_with(spelling)) return false;
        rest.remove_prefix(spelling.size());
        number += meaning;
        return true;
      };
      // No-break spaces, the apostrophes of Switzerland and the true minus sign.
      if (!(take("\u00a0", ' ') || take("\u202f", ' ') || take("'", ' ') || take("\u2019", ' ')
            || take("\u2212", '-')))
        take(rest.substr(0, 1), rest[0]);
    }
    std::string_view body = number;
    if (body.starts_with('-')) out = "-";
    if (body.starts_with('-') || body.starts_with('+')) body.remove_prefix(1);
    if (body.starts_with('-') || body.starts_with('+')) return misread::malformed;

    char point = point_;
    if (const std::size_t last = body.find_last_of(".,"); point == 0 && last != std::string_view::npos) {
      point = body[last];
      if (body.find(point) != last) {
        point = point == '.' ? ',' : '.';  // a mark that repeats is no point
      } else if ((point == ',' || dots_may_group_) && is_grouped(body, point)) {
        return misread::ambiguous;
      }
    }
    const std::string_view whole = body.substr(0, body.find(point == 0 ? '.' : point));
    if (const std::size_t gap = whole.find_first_of("., ");
        gap != std::string_view::npos && !is_grouped(whole, whole[gap]))
      return misread::malformed;
    for (const char letter : whole) {
      if (letter != '.' && letter != ',' && letter != ' ') out += letter;
    }
    if (whole.size() < body.size()) out.append(".").append(body.substr(whole.size() + 1));
    return misread::none;
  }

  data_type type_;
  std::optional<date_order> order_;
  char point_;
  bool dots_may_group_;
};

}  // namespace millrace::detail
