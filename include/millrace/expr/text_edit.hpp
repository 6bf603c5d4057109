#pragma once

// Functions that make text. They count code points, from 1.

#include <millrace/expr/cast.hpp>
#include <millrace/expr/text_search.hpp>
#include <millrace/record/text_builder.hpp>

namespace millrace {
namespace detail {

/// Joins the parts that are not null.
text join_texts(arena& scratch, std::span<const maybe<text>> parts, text separator);

struct concatenation {
  using uses_arena = void;
  static constexpr std::string_view name = "concat";
  static constexpr std::string_view needs = "text, numbers or dates";
  static constexpr data_type rule(std::same_as<data_type> auto... types) {
    return {(types.is(kind::other) || ...) ? kind::none : kind::text};
  }

  template <class R, class... T>
  static text apply(arena& scratch, const T&... values) {
    return [&](auto... parts) {
      const std::size_t size = (parts.size() + ...);
      char* const first = text_room(scratch, size);
      char* out = first;
      ((copy_text(out, parts), out += parts.size()), ...);
      return text(first, size);
    }(to_text(values, scratch)...);
  }
};

struct separated_concatenation {
  using treats_nulls = void;
  static constexpr std::string_view name = "concat_ws";
  static constexpr std::string_view needs = concatenation::needs;
  static constexpr data_type rule(data_type separator, std::same_as<data_type> auto... types) {
    return separator.is(kind::text) ? concatenation::rule(types...).or_null(separator.nullable) : data_type{};
  }

  template <class R, class Row, class Separator, class... Parts>
  static R evaluate(const Row& row, const Separator& separator, const Parts&... operands) {
    const auto as_text = [&](const auto& value) {
      return is_valid(value) ? maybe(to_text(plain(value), row.scratch), true) : maybe<text>();
    };
    const maybe<text> between = as_text(separator(row));
    const std::array<maybe<text>, sizeof...(Parts)> parts{as_text(operands(row))...};
    return with_validity<R>(join_texts(row.scratch, parts, between.value), between.valid);
  }
};

struct text_length {
  static constexpr std::string_view name = "length";
  std::int32_t operator()(text value) const noexcept {
    return static_cast<std::int32_t>(character_count(value));
  }
};

struct text_part {
  static constexpr std::string_view name = "substr";
  text operator()(text value, std::int64_t start, std::int64_t count) const noexcept;
};

template <bool Left, bool Right>
struct trimming {
  static constexpr std::string_view name = Left && Right ? "trim" : Left ? "ltrim" : "rtrim";

  text operator()(text value, text letters) const noexcept {
    const auto is_listed = [&](std::string_view letter) {
      return letters.size() == 1 ? letter == letters : letters.find(letter) != text::npos;
    };
    while (Left && !value.empty()) {
      std::size_t size = 1;
      while (size < value.size() && continues_character(value[size])) ++size;
      if (!is_listed(value.substr(0, size))) break;
      value.remove_prefix(size);
    }
    while (Right && !value.empty()) {
      std::size_t start = value.size() - 1;
      while (start > 0 && continues_character(value[start])) --start;
      if (!is_listed(value.substr(start))) break;
      value.remove_suffix(value.size() - start);
    }
    return value;
  }
};

struct replacement {
  static constexpr std::string_view name = "replace";
  text operator()(arena& scratch, text value, text sought, text with) const;
};

text pad_text(arena& scratch, text value, std::int64_t length, text filler, bool on_left);

template <bool Left>
struct padding_of {
  static constexpr std::string_view name = Left ? "lpad" : "rpad";
  text operator()(arena& scratch, text value, std::int64_t length, text filler) const {
    return pad_text(scratch, value, length, filler, Left);
  }
};

struct delimited_part {
  static constexpr std::string_view name = "split_part";
  text operator()(text value, text delimiter, std::int64_t number) const;
};

struct long_id {
  static constexpr std::string_view name = "case_safe_id";
  text operator()(arena& scratch, text id) const;
};

text group_digits(arena& scratch, int128 units, int scale, std::int64_t places);
text group_digits(arena& scratch, double value, std::int64_t places);

struct number_format {
  using uses_arena = void;
  static constexpr std::string_view name = "format_number";
  static constexpr std::string_view needs = "a number and an integer";
  static constexpr data_type rule(data_type a, data_type places) {
    return {a.is_number() && places.is_integer() ? kind::text : kind::none};
  }

  template <class R, class A, class Places>
  static text apply(arena& scratch, A a, Places places) {
    if constexpr (std::floating_point<A>) {
      return group_digits(scratch, static_cast<double>(a), convert<std::int64_t>(places));
    } else {
      return group_digits(scratch, units_of(a), shape_of<A>.scale, convert<std::int64_t>(places));
    }
  }
};

}  // namespace detail

/// Null if any part is. Numbers and dates are written as cast writes them.
template <class... Parts>
  requires detail::some_expression<Parts...>
constexpr auto concat(const Parts&... parts) {
  return detail::applied(detail::concatenation{}, parts...);
}

/// The parts that are not null, with `separator` between them.
template <class Separator, class... Parts>
  requires detail::some_expression<Separator, Parts...>
constexpr auto concat_ws(const Separator& separator, const Parts&... parts) {
  return detail::applied(detail::separated_concatenation{}, separator, parts...);
}

template <expression Text>
constexpr auto length(const Text& value) {
  return detail::invoked(detail::text_length{}, value);
}

/// A negative start counts from the end.
template <expression Text, class Start, class Count = std::int64_t>
constexpr auto substr(const Text& value, const Start& start,
                      const Count& count = std::numeric_limits<std::int32_t>::max()) {
  return detail::invoked(detail::text_part{}, value, start, count);
}

/// Removes spaces, or any of `letters`, from both ends.
template <expression Text, class Letters = std::string_view>
constexpr auto trim(const Text& value, const Letters& letters = " ") {
  return detail::invoked(detail::trimming<true, true>{}, value, letters);
}

template <expression Text, class Letters = std::string_view>
constexpr auto ltrim(const Text& value, const Letters& letters = " ") {
  return detail::invoked(detail::trimming<true, false>{}, value, letters);
}

template <expression Text, class Letters = std::string_view>
constexpr auto rtrim(const Text& value, const Letters& letters = " ") {
  return detail::invoked(detail::trimming<false, true>{}, value, letters);
}

template <expression Text, class Sought, class With = std::string_view>
constexpr auto replace(const Text& value, const Sought& sought, const With& with = "") {
  return detail::invoked(detail::replacement{}, value, sought, with);
}

/// Pads to `length`, or cuts to it.
template <expression Text, class Length, class Filler = std::string_view>
constexpr auto lpad(const Text& value, const Length& length, const Filler& filler = " ") {
  return detail::invoked(detail::padding_of<true>{}, value, length, filler);
}

template <expression Text, class Length, class Filler = std::string_view>
constexpr auto rpad(const Text& value, const Length& length, const Filler& filler = " ") {
  return detail::invoked(detail::padding_of<false>{}, value, length, filler);
}

/// Part `number`, from 1, or from the end if negative; empty if there are fewer.
template <expression Text, class Delimiter, class Number>
constexpr auto split_part(const Text& value, const Delimiter& delimiter, const Number& number) {
  return detail::invoked(detail::delimited_part{}, value, delimiter, number);
}

/// 12,332.1235: commas between thousands, and `places` rounded half away from zero.
template <expression Number, class Places>
constexpr auto format_number(const Number& value, const Places& places) {
  return detail::applied(detail::number_format{}, value, places);
}

/// The 18-character form of a 15-character Salesforce id; one of 18 passes unchanged.
template <expression Text>
constexpr auto case_safe_id(const Text& id) {
  return detail::invoked(detail::long_id{}, id);
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/expr/impl/text_edit.ipp>
#endif
