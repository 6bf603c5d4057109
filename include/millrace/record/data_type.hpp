#pragma once

// Types as values. The rules over them are constexpr, so the compiler and run-time checks share them.

#include <millrace/record/decimal_math.hpp>
#include <millrace/record/message.hpp>

namespace millrace::detail {

enum class kind : std::uint8_t {
  none,  // what a rule answers when its operands do not fit
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  decimal,
  float32,
  float64,
  text,
  date,
  datetime,
  other,  // carried along in memory, never stored
};

struct data_type {
  kind id = kind::none;
  bool nullable = false;
  decimal_shape shape{0, 0};       // of an integer or decimal
  std::string_view spelling = "";  // of kind::other

  constexpr explicit operator bool() const { return id != kind::none; }
  constexpr bool is(kind other) const { return id == other; }
  constexpr bool is_signed_integer() const { return id >= kind::int8 && id <= kind::int64; }
  constexpr bool is_integer() const { return id >= kind::int8 && id <= kind::uint64; }
  constexpr bool is_exact() const { return id >= kind::int8 && id <= kind::decimal; }
  constexpr bool is_floating() const { return id == kind::float32 || id == kind::float64; }
  constexpr bool is_number() const { return is_exact() || is_floating(); }
  constexpr bool is_time() const { return id == kind::date || id == kind::datetime; }

  constexpr int integer_bits() const {
    return 8 << (static_cast<int>(id) - static_cast<int>(kind::int8)) % 4;
  }

  constexpr data_type or_null(bool may_be_null = true) const { return {id, may_be_null, shape, spelling}; }

  /// Equal but for nullability.
  constexpr bool same_values(const data_type& other) const {
    return id == other.id && shape.precision == other.shape.precision && shape.scale == other.shape.scale
           && spelling == other.spelling;
  }
};

constexpr data_type integer_type(int bits, bool is_signed = true) {
  const int step = bits <= 8 ? 0 : bits <= 16 ? 1 : bits <= 32 ? 2 : 3;
  constexpr int digits[] = {3, 5, 10, 19};
  const auto id = static_cast<kind>(static_cast<int>(is_signed ? kind::int8 : kind::uint8) + step);
  return {id, false, {id == kind::uint64 ? 20 : digits[step], 0}};
}

constexpr data_type decimal_type(decimal_shape shape) {
  return shape.scale <= max_precision ? data_type{kind::decimal, false, shape} : data_type{};
}

/// The type in which two values meet, or none.
constexpr data_type common_type(data_type a, data_type b) {
  if (a.same_values(b)) return a.or_null(false);
  if (a.is_time() && b.is_time()) return {kind::datetime};
  if (!a.is_number() || !b.is_number()) return {};
  if (a.is_floating() || b.is_floating()) return {kind::float64};
  if (!a.is_integer() || !b.is_integer()) return decimal_type(common_shape(a.shape, b.shape));
  const bool is_signed = a.is_signed_integer() || b.is_signed_integer();
  const auto bits = [&](data_type type) {
    return type.integer_bits() * (is_signed && !type.is_signed_integer() ? 2 : 1);
  };
  return integer_type(std::max(bits(a), bits(b)), is_signed);
}

/// Whether every value of `from`, null aside, is also a value of `to`.
constexpr bool widens(data_type from, data_type to) {
  if (from.same_values(to)) return true;
  if (from.is_exact() && to.is(kind::decimal)) {
    return from.shape.scale <= to.shape.scale && from.shape.whole_digits() <= to.shape.whole_digits();
  }
  if (from.is_integer() && to.is_integer()) {
    return from.integer_bits() < to.integer_bits() && (to.is_signed_integer() || !from.is_signed_integer());
  }
  if (from.is_integer() && to.is_floating()) return from.integer_bits() <= (to.is(kind::float64) ? 32 : 16);
  return (from.is(kind::float32) && to.is(kind::float64)) || (from.is(kind::date) && to.is(kind::datetime));
}

/// Whether a number converts without having its fraction cut, though it may be too large.
constexpr bool keeps_fraction(data_type from, data_type to) {
  return (from.is_number() && to.is_floating())
         || (from.is_exact() && to.is_exact() && from.shape.scale <= to.shape.scale);
}

constexpr message name_of(data_type type) {
  constexpr std::string_view names[] = {"nothing", "bool",     "int8_t",   "int16_t",  "int32_t", "int64_t",
                                        "uint8_t", "uint16_t", "uint32_t", "uint64_t", "decimal", "float",
                                        "double",  "text",     "date",     "datetime"};
  if (type.is(kind::other)) return say(type.spelling);
  if (!type.is(kind::decimal)) return say(names[static_cast<std::size_t>(type.id)]);
  return say("decimal<", static_cast<std::size_t>(type.shape.precision), ", ",
             static_cast<std::size_t>(type.shape.scale), ">");
}

}  // namespace millrace::detail
