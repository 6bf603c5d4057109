#pragma once

// Values in flight. Whatever a record's field is, the loop sees a small, trivially copyable value.

#include <millrace/record/arena.hpp>
#include <millrace/record/calendar.hpp>
#include <millrace/record/data_type.hpp>
#include <millrace/record/decimal.hpp>

#include <bit>
#include <optional>
#include <string>

namespace millrace::detail {

/// A nullable value. Unlike std::optional's, `value` can always be read, so loops need not branch on nulls.
template <class T>
struct maybe {
  // Constructors, because GCC zeroes an aggregate's padding through memory and then stalls reading it back.
  constexpr maybe() : value(), valid(false) {}
  constexpr maybe(const T& held, bool is_valid) : value(held), valid(is_valid) {}

  T value;
  bool valid;
};

/// A user's object that is too rich to copy from loop to loop.
template <class T>
struct carried {
  using object_type = T;
  const T* object = nullptr;  // only a null has none
};

/// Values in an arena.
template <class T>
struct list {
  const T* first = nullptr;
  std::size_t count = 0;

  std::size_t size() const { return count; }
};

template <class T>
inline constexpr bool is_list = false;
template <class T>
inline constexpr bool is_list<list<T>> = true;
template <class T>
inline constexpr bool is_maybe = false;
template <class T>
inline constexpr bool is_maybe<maybe<T>> = true;
template <class T>
inline constexpr bool is_carried = false;
template <class T>
inline constexpr bool is_carried<carried<T>> = true;
template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class T>
concept textual = std::derived_from<T, std::string_view>;

template <class T>
constexpr const T& plain(const T& value) {
  return value;
}
template <class T>
constexpr const T& plain(const maybe<T>& value) {
  return value.value;
}
template <class T>
constexpr bool is_valid(const T& value) {
  if constexpr (is_maybe<T>) {
    return value.valid;
  } else {
    return true;
  }
}
template <class T>
constexpr bool is_true(const T& condition) {
  return both(is_valid(condition), plain(condition));
}

template <class T>
using plain_t = std::remove_cvref_t<decltype(plain(std::declval<T>()))>;
template <class T, bool Nullable = true>
using maybe_if = std::conditional_t<Nullable, maybe<plain_t<T>>, T>;

/// A `T` from its two parts; `valid` is dropped where `T` cannot be null.
template <class T>
constexpr T with_validity(const plain_t<T>& value, bool valid) {
  if constexpr (is_maybe<T>) {
    return {value, valid};
  } else {
    return value;
  }
}

/// Assigns member by member. GCC would build the whole value on the stack and stall copying it from there.
template <class T>
void set_value(T& to, const T& from) {
  if constexpr (is_maybe<T>) {
    set_value(to.value, from.value);
    to.valid = from.valid;
  } else if constexpr (textual<T>) {
    ::new (&to) T(from.data(), from.size());
  } else {
    to = from;
  }
}

/// `condition ? a : b`, without a branch to mispredict.
template <class T>
T chosen(bool condition, const T& a, const T& b) {
  if constexpr (is_maybe<T>) {
    return {chosen(condition, a.value, b.value), chosen(condition, a.valid, b.valid)};
  } else if constexpr (textual<T>) {
    return {chosen(condition, a.data(), b.data()), chosen(condition, a.size(), b.size())};
  } else if constexpr (sizeof(T) == 1 || sizeof(T) == 4 || sizeof(T) == 8) {
    using word = std::conditional_t<sizeof(T) == 1, std::uint8_t,
                                    std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;
    const auto other = std::bit_cast<word>(b);
    return std::bit_cast<T>(static_cast<word>(
        other ^ ((std::bit_cast<word>(a) ^ other) & -static_cast<std::uint64_t>(condition))));
  } else {
    return condition ? a : b;
  }
}

template <class... T>
struct type_list {};

template <std::size_t I, class T>
struct indexed_type {
  using type = T;
};
template <class Indices, class... T>
struct indexed_types;
template <std::size_t... I, class... T>
struct indexed_types<std::index_sequence<I...>, T...> : indexed_type<I, T>... {};
template <std::size_t I, class T>
indexed_type<I, T> pick_type(const indexed_type<I, T>&);

template <std::size_t I, class... T>
using type_at = typename decltype(pick_type<I>(indexed_types<std::index_sequence_for<T...>, T...>{}))::type;

/// The type of the values that a rule describes.
template <kind Id, int Precision, int Scale>
constexpr auto value_of_kind() {
  if constexpr (Id == kind::decimal) {
    return decimal<Precision, Scale>{};
  } else {
    return type_at<static_cast<std::size_t>(Id), void, bool, std::int8_t, std::int16_t, std::int32_t,
                   std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, void, float,
                   double, text, date, datetime>{};
  }
}
template <const data_type& Type>
using described_t = decltype(value_of_kind<Type.id, Type.shape.precision, Type.shape.scale>());

template <class T>
constexpr std::string_view spelling_of() {
  const std::string_view signature = __PRETTY_FUNCTION__;
  const std::size_t first = signature.find("T = ") + 4;
  return signature.substr(first, std::min(signature.find(';', first), signature.size() - 1) - first);
}

template <class T>
constexpr data_type describe();

template <class List>
inline constexpr message list_spelling = [] {
  const data_type item = describe<std::remove_cvref_t<decltype(*List{}.first)>>();
  return say("list of ", item.nullable ? "nullable " : "", name_of(item));
}();

template <class T>
constexpr data_type describe() {
  if constexpr (is_maybe<T>) {
    return describe<plain_t<T>>().or_null();
  } else if constexpr (std::same_as<T, bool>) {
    return {kind::boolean};
  } else if constexpr (integer<T>) {
    return integer_type(sizeof(T) * 8, std::is_signed_v<T>);
  } else if constexpr (is_decimal<T>) {
    return decimal_type(shape_of<T>);
  } else if constexpr (std::same_as<T, float> || std::same_as<T, double>) {
    return {std::same_as<T, float> ? kind::float32 : kind::float64};
  } else if constexpr (textual<T>) {
    return {kind::text};
  } else if constexpr (std::same_as<T, date> || std::same_as<T, datetime>) {
    return {std::same_as<T, date> ? kind::date : kind::datetime};
  } else if constexpr (is_list<T>) {
    return {.id = kind::other, .spelling = list_spelling<T>.view()};
  } else if constexpr (is_carried<T>) {
    return describe<typename T::object_type>();
  } else {
    return {.id = kind::other, .spelling = spelling_of<T>()};
  }
}
template <class T>
inline constexpr data_type type_of = describe<T>();

/// The value that a field gives to the loop. It may point into the field.
template <class Field>
constexpr auto to_value(const Field& field) {
  if constexpr (is_optional<Field>) {
    using result = maybe<decltype(to_value(*field))>;
    return field ? result{to_value(*field), true} : result{};
  } else if constexpr (std::same_as<Field, std::string>) {
    return text(field.data(), field.size());
  } else if constexpr (integer<Field>) {
    return static_cast<described_t<type_of<Field>>>(field);  // long and long long are one type here
  } else if constexpr (std::is_trivially_copyable_v<Field> && std::default_initializable<Field>
                       && sizeof(Field) <= 32) {
    return field;
  } else {
    return carried<Field>{&field};
  }
}
template <class Field>
using value_t = decltype(to_value(std::declval<const Field&>()));

/// A value as users' code expects it.
template <class T>
constexpr decltype(auto) unwrapped(const T& value) {
  if constexpr (is_carried<T>) {
    return *value.object;
  } else if constexpr (textual<T>) {
    return std::string_view(value);
  } else {
    return value;
  }
}

/// A copy of `value` that lasts as long as `memory`.
template <class T>
T keep(const T& value, arena& memory) {
  if constexpr (is_maybe<T>) {
    if constexpr (std::same_as<plain_t<T>, text> || is_carried<plain_t<T>> || is_list<plain_t<T>>) {
      return value.valid ? T{keep(value.value, memory), true} : T{};
    } else {
      return value;
    }
  } else if constexpr (std::same_as<T, text>) {
    return memory.copy(value);
  } else if constexpr (is_list<T>) {
    auto* items = memory.array<std::remove_cvref_t<decltype(*value.first)>>(value.count);
    for (std::size_t i = 0; i < value.count; ++i) items[i] = keep(value.first[i], memory);
    return {items, value.count};
  } else if constexpr (is_carried<T>) {
    return {&memory.own<typename T::object_type>([&] { return *value.object; })};
  } else {
    return value;
  }
}

}  // namespace millrace::detail
