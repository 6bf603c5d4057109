#pragma once

#include <millrace/exec/keys.hpp>
#include <millrace/expr/application.hpp>
#include <millrace/record/convert.hpp>
#include <millrace/record/parse.hpp>

namespace millrace {
namespace detail {

constexpr bool casts(data_type from, data_type to) {
  const auto is_numeric = [](data_type type) { return type.is_number() || type.is(kind::boolean); };
  if (from.is(kind::other) || to.is(kind::other)) return false;
  return from.is(kind::text) || to.is(kind::text) || (is_numeric(from) && is_numeric(to))
         || (from.is_time() && to.is_time());
}

/// Reads a value as programs write it; blanks around it are ignored.
template <class To>
maybe<To> from_text(std::string_view source) {
  source = trimmed(source, " \t\r\n");
  if constexpr (std::same_as<To, bool>) {
    const std::optional<bool> truth = parse_bool(source);
    return {truth.value_or(false), truth.has_value()};
  } else if constexpr (type_of<To>.is_time()) {
    const parsed_time time = parse_time(source, {});
    return {convert<To>(time.value), time.result == parsed_time::outcome::valid};
  } else if constexpr (is_decimal<To>) {
    const scanned_number number = scan_number(source);
    const int128 units = number.units(To::scale);
    return number.valid && fits_digits(units, To::precision) ? maybe<To>{To::from_units(units), true}
                                                             : maybe<To>{};
  } else {
    if (source.starts_with('+') && !source.starts_with("+-")) source.remove_prefix(1);
    To number{};
    const auto [stop, failure] = std::from_chars(source.data(), source.data() + source.size(), number);
    return {number, failure == std::errc{} && stop == source.data() + source.size()};
  }
}

template <class T>
text to_text(const T& value, arena& scratch) {
  if constexpr (textual<T>) {
    return value;
  } else {
    char* letters = scratch.array<char>(max_cell_chars);
    char* end = write_cell(letters, to_cell(value), type_of<T>);
    scratch.shrink_to(end);
    return {letters, static_cast<std::size_t>(end - letters)};
  }
}

/// `Strict`: a value that cannot be cast is an error, where otherwise it gives null.
template <class To, bool Strict>
struct cast_to {
  using uses_arena = void;
  static constexpr std::string_view name = Strict ? "cast" : "try_cast";
  static constexpr message wanted = say("a value that converts to ", name_of(type_of<To>));
  static constexpr std::string_view needs = wanted.view();

  static constexpr data_type rule(data_type from) {
    return casts(from, type_of<To>) ? type_of<To>.or_null(!Strict) : data_type{};
  }
  static constexpr bool is_total(data_type from) {
    return widens(from, type_of<To>) || (from.is_number() && type_of<To>.is(kind::float64));
  }

  template <class R, class From>
  static maybe_if<To, !Strict> apply(arena& scratch, const From& value) {
    maybe<To> result;
    if constexpr (textual<To>) {
      result = {to_text(value, scratch), true};
    } else if constexpr (textual<From>) {
      result = from_text<To>(value);
    } else {
      result = try_convert<To>(value);
    }
    if (Strict && !result.valid) [[unlikely]]
      refuse(value);
    return with_validity<maybe_if<To, !Strict>>(result.value, result.valid);
  }

 private:
  template <class From>
  [[noreturn, gnu::noinline]] static void refuse(From value) {
    fail({"cannot cast ", display_quoted(value), " to ", name_of(type_of<To>).view()});
  }
};

template <class T>
concept storable =
    !is_optional<T> && !std::same_as<T, std::string_view> && !type_of<value_t<T>>.is(kind::other);

}  // namespace detail

/// Converts to a field type. Decimals round half away from zero and integers truncate; a value that does not
/// fit or parse is an error.
template <detail::storable To, expression E>
constexpr auto cast(const E& value) {
  return detail::applied(detail::cast_to<detail::value_t<To>, true>{}, value);
}

/// As cast, but gives null where that fails.
template <detail::storable To, expression E>
constexpr auto try_cast(const E& value) {
  return detail::applied(detail::cast_to<detail::value_t<To>, false>{}, value);
}

}  // namespace millrace
