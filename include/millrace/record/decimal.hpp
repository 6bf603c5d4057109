#pragma once

#include <millrace/record/decimal_math.hpp>

#include <compare>
#include <concepts>
#include <limits>
#include <type_traits>

namespace millrace {

template <int Precision, int Scale>
  requires(Precision >= 1 && Precision <= detail::max_precision && Scale >= 0 && Scale <= Precision)
class decimal;

namespace detail {

template <class T>
concept integer = std::integral<T> && sizeof(T) <= 8 && !std::same_as<T, bool> && !std::same_as<T, char>;

template <class T>
inline constexpr bool is_decimal = false;
template <int P, int S>
inline constexpr bool is_decimal<decimal<P, S>> = true;

template <class T>
concept exact_number = integer<T> || is_decimal<T>;

template <class A, class B>
concept decimal_operands = exact_number<A> && exact_number<B> && (is_decimal<A> || is_decimal<B>);

template <exact_number T>
inline constexpr decimal_shape shape_of{std::numeric_limits<T>::digits10 + 1, 0};
template <int P, int S>
inline constexpr decimal_shape shape_of<decimal<P, S>>{P, S};

template <int Digits>
using units_for = std::conditional_t<Digits <= max_narrow_precision, std::int64_t, int128>;

template <exact_number T>
constexpr auto units_of(T value) {
  if constexpr (is_decimal<T>) {
    return value.units();
  } else {
    return value;
  }
}

/// The units of `value` at another scale: rounded, or too_large. Only what can overflow is checked.
template <int Scale, exact_number T>
constexpr auto units_at(T value) {
  constexpr int places = Scale - shape_of<T>.scale;
  constexpr int digits = shape_of<T>.precision + std::max(places, 0);
  using units = units_for<digits>;
  if constexpr (places < 0) {
    return divide_rounded<units>(units_of(value), static_cast<units>(ten_to(-places)));
  } else if constexpr (digits <= max_precision) {
    return static_cast<units>(units_of(value)) * static_cast<units>(ten_to(places));
  } else {
    return shift_units(units_of(value), places);
  }
}

/// Vouches that units are within a decimal's precision.
struct known_to_fit {};

}  // namespace detail

/// An exact number of `Precision` digits, `Scale` of them after the point. Overflow throws millrace::error.
template <int Precision, int Scale>
  requires(Precision >= 1 && Precision <= detail::max_precision && Scale >= 0 && Scale <= Precision)
class decimal {
 public:
  using units_type = detail::units_for<Precision>;
  static constexpr int precision = Precision;
  static constexpr int scale = Scale;

  constexpr decimal() = default;
  constexpr decimal(detail::known_to_fit /*unused*/, units_type units) : units_(units) {}

  /// From an integer or another decimal; explicit where it rounds.
  template <detail::exact_number T>
  constexpr explicit(detail::shape_of<T>.scale > Scale) decimal(T value) {
    constexpr detail::decimal_shape from = detail::shape_of<T>;
    const auto units = detail::units_at<Scale>(value);
    constexpr bool always_fits = from.whole_digits() + (from.scale > Scale ? 1 : 0) <= Precision - Scale;
    units_ = always_fits ? static_cast<units_type>(units) : from_units(units).units_;
  }

  template <std::floating_point T>
  explicit decimal(T value)
      : decimal(from_units(detail::double_to_units(static_cast<double>(value), Scale))) {}

  /// From text such as "12.50" or "4.0E7", which must be exact at this scale.
  constexpr explicit decimal(std::string_view digits) {
    const detail::scanned_number number = detail::scan_number(digits);
    if (!number.valid || !number.is_exact_at(Scale)) {
      detail::fail({detail::in_quotes(digits), " is not a number of this decimal's scale"});
    }
    units_ = from_units(number.units(Scale)).units_;
  }

  /// The decimal `units` / 10^Scale: from_units(1250) is 12.50 at scale 2.
  static constexpr decimal from_units(detail::int128 units) {
    if (!detail::fits_digits(units, Precision)) [[unlikely]]
      detail::fail_overflow("a decimal");
    return {detail::known_to_fit{}, static_cast<units_type>(units)};
  }
  constexpr units_type units() const { return units_; }

  constexpr explicit operator double() const {
    // One division rounds correctly while both of its operands are exact.
    constexpr std::int64_t exact = std::int64_t{1} << 53;
    if (Scale > 22 || units_ > exact || units_ < -exact) [[unlikely]]
      return detail::units_to_double(units_, Scale);
    return static_cast<double>(static_cast<std::int64_t>(units_))
           / static_cast<double>(detail::ten_to(Scale));
  }

  constexpr decimal operator-() const { return {detail::known_to_fit{}, -units_}; }

  template <detail::exact_number T>
  constexpr decimal& operator+=(T other) {
    return *this = *this + other;
  }
  template <detail::exact_number T>
  constexpr decimal& operator-=(T other) {
    return *this = *this - other;
  }

  template <detail::integer T>
  constexpr decimal& operator*=(T other) {
    return *this = *this * other;
  }

 private:
  units_type units_ = 0;
};

template <class A, class B>
  requires detail::decimal_operands<A, B>
constexpr auto operator+(A a, B b) {
  using namespace detail;
  constexpr decimal_shape shape = sum_shape(shape_of<A>, shape_of<B>);
  using result = decimal<shape.precision, shape.scale>;
  if constexpr (shape.precision < max_precision) {
    return result(known_to_fit{}, result(a).units() + result(b).units());
  } else {
    int128 units = 0;
    if (__builtin_add_overflow(result(a).units(), result(b).units(), &units)) fail_overflow("a decimal");
    return result::from_units(units);
  }
}

template <class A, class B>
  requires detail::decimal_operands<A, B>
constexpr auto operator-(A a, B b) {
  return a + -decimal<detail::shape_of<B>.precision, detail::shape_of<B>.scale>(b);
}

template <class A, class B>
  requires detail::decimal_operands<A, B>
constexpr auto operator*(A a, B b) {
  using namespace detail;
  constexpr decimal_shape shape = product_shape(shape_of<A>, shape_of<B>);
  using result = decimal<shape.precision, shape.scale>;
  using units = typename result::units_type;
  if constexpr (shape_of<A>.precision + shape_of<B>.precision <= max_precision) {
    return result(known_to_fit{}, static_cast<units>(units_of(a)) * static_cast<units>(units_of(b)));
  } else {
    int128 product = 0;
    if (__builtin_mul_overflow(int128{units_of(a)}, int128{units_of(b)}, &product))
      fail_overflow("a decimal");
    return result::from_units(product);
  }
}

/// Throws if `b` is zero; in a pipeline that gives null instead.
template <class A, class B>
  requires detail::decimal_operands<A, B>
auto operator/(A a, B b) {
  using namespace detail;
  constexpr decimal_shape shape = quotient_shape(shape_of<A>, shape_of<B>);
  if (units_of(b) == 0) fail({"division by zero"});
  constexpr int places = shape.scale - shape_of<A>.scale + shape_of<B>.scale;
  return decimal<shape.precision, shape.scale>::from_units(divide_units(units_of(a), units_of(b), places));
}

template <class A, class B>
  requires detail::decimal_operands<A, B>
constexpr std::strong_ordering operator<=>(A a, B b) {
  using namespace detail;
  constexpr decimal_shape shape = common_shape(shape_of<A>, shape_of<B>);
  const auto x = units_at<shape.scale>(a);
  const auto y = units_at<shape.scale>(b);
  if constexpr (shape.precision == max_precision) {
    if (x == too_large) return int128{units_of(a)} <=> 0;
    if (y == too_large) return 0 <=> int128{units_of(b)};
  }
  return x <=> y;
}

template <class A, class B>
  requires detail::decimal_operands<A, B>
constexpr bool operator==(A a, B b) {
  return std::is_eq(a <=> b);
}

inline namespace literals {

/// 0.06_dec is exactly 0.06, as a decimal<2, 2>.
template <char... Letters>
constexpr auto operator""_dec() {
  constexpr detail::scanned_number number = [] {
    char digits[sizeof...(Letters)]{};
    std::size_t size = 0;
    for (const char letter : {Letters...}) {
      if (letter != '\'') digits[size++] = letter;
    }
    return detail::scan_number({digits, size});
  }();
  constexpr int scale = std::clamp(-number.exponent, 0, detail::max_precision);
  static_assert(number.valid && number.is_exact_at(scale) && number.units(scale) != detail::too_large,
                "millrace: a _dec literal is a base-ten number of at most 38 digits");
  constexpr int precision = [&] {
    int digits = std::max(scale, 1);
    while (digits < detail::max_precision && !detail::fits_digits(number.units(scale), digits)) ++digits;
    return digits;
  }();
  return decimal<precision, scale>::from_units(number.units(scale));
}

}  // namespace literals
}  // namespace millrace

template <int P, int S>
struct std::hash<millrace::decimal<P, S>> {  // NOLINT(bugprone-std-namespace-modification)
  std::size_t operator()(millrace::decimal<P, S> value) const noexcept {
    const millrace::detail::int128 units = value.units();
    return static_cast<std::size_t>(units) + 31 * static_cast<std::size_t>(units >> 64);
  }
};
