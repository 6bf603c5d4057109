#pragma once

#include <millrace/record/list.hpp>

#include <utility>

namespace millrace::detail {

/// Converts between numbers, or between dates and times. Decimals round, integers truncate, and a value
/// that does not fit gives null.
template <class To, class From>
constexpr maybe<To> try_convert(const From& value) {
  if constexpr (std::same_as<To, From> || textual<To>) {
    return {To(value), true};
  } else if constexpr (type_of<To>.is_time()) {
    return {std::chrono::floor<typename To::duration>(value), true};
  } else if constexpr (std::floating_point<To>) {
    return {static_cast<To>(static_cast<double>(value)), true};
  } else if constexpr (std::same_as<To, bool>) {
    return {value != From{}, true};
  } else if constexpr (std::same_as<From, bool>) {
    return try_convert<To>(static_cast<int>(value));
  } else if constexpr (is_decimal<To> && widens(type_of<From>, type_of<To>)) {
    return {To(value), true};
  } else if constexpr (is_decimal<To>) {
    int128 units = 0;
    if constexpr (std::floating_point<From>) {
      units = double_to_units(static_cast<double>(value), To::scale);
    } else {
      units = units_at<To::scale>(value);
    }
    return fits_digits(units, To::precision) ? maybe<To>{To::from_units(units), true} : maybe<To>{};
  } else if constexpr (std::floating_point<From>) {
    constexpr auto past_highest = static_cast<double>(int128{std::numeric_limits<To>::max()} + 1);
    const double whole = __builtin_trunc(static_cast<double>(value));
    const bool fits = whole >= static_cast<double>(std::numeric_limits<To>::min()) && whole < past_highest;
    return {fits ? static_cast<To>(whole) : To{}, fits};
  } else {
    auto whole = units_of(value);
    if constexpr (is_decimal<From>) whole /= static_cast<decltype(whole)>(ten_to(From::scale));
    To result{};
    const bool overflows = __builtin_add_overflow(whole, 0, &result);
    return {result, !overflows};
  }
}

[[noreturn]] void fail_conversion(const data_type& to);

/// As try_convert, but a value that does not fit is an error. Null stays null.
template <class To, class From>
constexpr To convert(const From& value) {
  if constexpr (std::same_as<To, From>) {
    return value;
  } else {
    const maybe<plain_t<To>> result = try_convert<plain_t<To>>(plain(value));
    if (!result.valid && is_valid(value)) [[unlikely]]
      fail_conversion(type_of<To>);
    return with_validity<To>(result.value, is_valid(value));
  }
}

void assign_text(std::string& field, std::string_view value);

/// Whether assign() loses nothing of a `T` in a field whose value is a `Target`, null aside.
template <class T, class Target>
constexpr bool fills() {
  if constexpr (any_list<plain_t<T>> && any_list<plain_t<Target>>) {
    using item = item_t<plain_t<T>>;
    using target = item_t<plain_t<Target>>;
    return fills<item, target>() && (is_maybe<target> || !is_maybe<item>)
           && (std::same_as<plain_t<item>, plain_t<target>>
               || !std::same_as<plain_t<target>, std::string_view>);
  } else {
    return widens(type_of<T>, type_of<Target>);
  }
}

/// Stores a value in a record's field, reusing the room that the field already has.
template <class Field, class T>
void assign(Field& field, const T& value) {
  if constexpr (is_optional<Field>) {
    if (is_valid(value)) {
      assign(field ? *field : field.emplace(), plain(value));
    } else {
      field.reset();
    }
  } else if constexpr (std::same_as<Field, std::string>) {
    assign_text(field, value);
  } else if constexpr (any_list<T> && !std::same_as<T, value_t<Field>>) {
    field.resize(item_count(value));
    for (std::size_t i = 0; i < field.size(); ++i) {
      if constexpr (std::same_as<Field, std::vector<bool>>) {
        field[i] = item_at(value, i);
      } else {
        assign(field[i], item_at(value, i));
      }
    }
  } else if constexpr (textual<T> || is_carried<T>) {
    field = unwrapped(value);
  } else {
    field = convert<value_t<Field>>(value);
  }
}

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/record/impl/convert.ipp>
#endif
