#pragma once

#include <millrace/expr/arithmetic.hpp>
#include <millrace/expr/function.hpp>

namespace millrace {
namespace detail {

struct absolute {
  static constexpr std::string_view name = "abs";
  static constexpr std::string_view needs = "a number";
  static constexpr data_type rule(data_type a) { return a.is_number() ? a.or_null(false) : data_type{}; }
  static constexpr bool is_total(data_type a) { return !a.is_signed_integer(); }

  template <class R>
  static R apply(R a) {
    if constexpr (std::floating_point<R>) {
      return static_cast<R>(__builtin_fabs(static_cast<double>(a)));
    } else if constexpr (std::is_unsigned_v<R>) {
      return a;
    } else {
      if constexpr (integer<R>) {
        if (a == std::numeric_limits<R>::min()) [[unlikely]]
          fail_overflow(name);
      }
      return a < 0 ? static_cast<R>(-a) : a;
    }
  }
};

enum class rounding : std::uint8_t { nearest, up, down, toward_zero };

/// The multiple of `step`, which is positive, that `units` rounds to.
template <rounding Mode, class Units>
constexpr Units round_to_step(Units units, Units step) {
  if constexpr (Mode == rounding::nearest) return divide_rounded(units, step);
  const Units rest = units % step;
  return units / step + (Mode == rounding::up && rest > 0 ? 1 : 0)
         - (Mode == rounding::down && rest < 0 ? 1 : 0);
}

/// Rounds the number that `value` prints as, so 2.675 is a tie although its double lies just below.
double round_printed(double value, int places, rounding mode);

template <rounding Mode>
double round_double(double value, int places) {
  if (places >= 0 && places <= 15) {
    const auto scale = static_cast<double>(static_cast<std::int64_t>(ten_to(places)));
    const double size = __builtin_fabs(value) * scale;
    if (size < 1e12) {
      const auto whole = static_cast<double>(static_cast<std::int64_t>(size));
      const double rest = size - whole;
      // Away from the edge, the error of the multiplication cannot change the answer.
      const double to_edge =
          Mode == rounding::nearest ? __builtin_fabs(rest - 0.5) : std::min(rest, 1 - rest);
      if (places == 0 || to_edge > 1e-3
          || (Mode != rounding::nearest && whole / scale == __builtin_fabs(value))) {
        const bool grows = Mode == rounding::nearest ? rest >= 0.5
                                                     : Mode != rounding::toward_zero
                                                           && both(whole / scale != __builtin_fabs(value),
                                                                   (value > 0) == (Mode == rounding::up));
        return __builtin_copysign((whole + grows) / scale, value) + 0.0;
      }
    }
  }
  return round_printed(value, places, Mode);
}

template <rounding Mode>
inline constexpr std::string_view rounding_name =
    std::array{"round", "ceil", "floor", "trunc"}[static_cast<std::size_t>(Mode)];

/// To a whole number. As in Spark, ceil and floor of a floating number are integers.
template <rounding Mode>
struct rounded_whole {
  static constexpr std::string_view name = rounding_name<Mode>;
  static constexpr std::string_view needs = "a number";
  static constexpr data_type rule(data_type a) {
    if (a.is(kind::decimal))
      return decimal_type(shape_with(a.shape.whole_digits() + (a.shape.scale > 0 ? 1 : 0), 0));
    return a.is_floating() && (Mode == rounding::up || Mode == rounding::down) ? integer_type(64)
                                                                               : absolute::rule(a);
  }

  template <class R, class A>
  static R apply(A a) {
    if constexpr (is_decimal<A>) {
      using units = typename A::units_type;
      return {known_to_fit{}, static_cast<typename R::units_type>(
                                  round_to_step<Mode>(a.units(), static_cast<units>(ten_to(A::scale))))};
    } else if constexpr (std::floating_point<A>) {
      return convert<R>(round_double<Mode>(static_cast<double>(a), 0));
    } else {
      return a;
    }
  }
};

/// To a number of places that is known only at run time, so a decimal keeps its scale.
template <rounding Mode>
struct rounded {
  static constexpr std::string_view name = rounding_name<Mode>;
  static constexpr std::string_view needs = "a number and an integer";
  static constexpr data_type rule(data_type a, data_type places) {
    if (!places.is_integer()) return {};
    // ceil and floor to negative places can give any power of ten.
    const int extra_digits = Mode == rounding::nearest       ? 1
                             : Mode == rounding::toward_zero ? 0
                                                             : max_precision;
    return a.is(kind::decimal)
               ? decimal_type(shape_with(a.shape.whole_digits() + extra_digits, a.shape.scale))
               : absolute::rule(a);
  }

  template <class R, class A, class Places>
  static R apply(A a, Places wanted) {
    const int places = std::clamp(convert<int>(wanted), -400, 400);
    if constexpr (std::floating_point<R>) {
      return static_cast<R>(round_double<Mode>(static_cast<double>(a), places));
    } else {
      const int dropped = shape_of<R>.scale - places;
      if (dropped <= 0) return a;
      const int128 steps =
          sizeof(R) <= 8 && !std::is_unsigned_v<R> && dropped <= max_narrow_precision
              ? round_to_step<Mode>(static_cast<std::int64_t>(units_of(a)),
                                    static_cast<std::int64_t>(ten_to(dropped)))
              : round_to_step<Mode, int128>(dropped > max_precision ? (a > 0) - (a < 0) : int128{units_of(a)},
                                            ten_to(std::min(dropped, max_precision)));
      return convert<R>(decimal<max_precision, shape_of<R>.scale>::from_units(shift_units(steps, dropped)));
    }
  }
};

struct exponential {
  static constexpr std::string_view name = "exp";
  double operator()(double x) const noexcept { return __builtin_exp(x); }
};

struct square_root {
  static constexpr std::string_view name = "sqrt";
  double operator()(double x) const noexcept { return __builtin_sqrt(x); }
};

struct raised {
  static constexpr std::string_view name = "power";
  double operator()(double base, double exponent) const noexcept {
    return exponent == 2 ? base * base : __builtin_pow(base, exponent);
  }
};

struct natural_logarithm {
  static constexpr std::string_view name = "log";
  maybe<double> operator()(double x) const noexcept {
    return x <= 0 ? maybe<double>() : maybe(__builtin_log(x), true);
  }
};

struct logarithm {
  static constexpr std::string_view name = "log";
  maybe<double> operator()(double base, double x) const noexcept {
    if (x <= 0 || base <= 0 || base == 1) return {};
    return {base == 10 ? __builtin_log10(x) : __builtin_log2(x) / __builtin_log2(base), true};
  }
};

template <rounding Mode, class E, class... Places>
constexpr auto round_with(const E& value, const Places&... places) {
  return applied(std::conditional_t<sizeof...(Places) == 0, rounded_whole<Mode>, rounded<Mode>>{}, value,
                 places...);
}

/// At most one optional argument.
template <class... T>
concept at_most_one = sizeof...(T) <= 1;

}  // namespace detail

template <expression E>
constexpr auto abs(const E& value) {
  return detail::applied(detail::absolute{}, value);
}

/// Half away from zero, to a whole number or to `places`, which may be negative.
template <expression E, class... Places>
  requires detail::at_most_one<Places...>
constexpr auto round(const E& value, const Places&... places) {
  return detail::round_with<detail::rounding::nearest>(value, places...);
}

template <expression E, class... Places>
  requires detail::at_most_one<Places...>
constexpr auto ceil(const E& value, const Places&... places) {
  return detail::round_with<detail::rounding::up>(value, places...);
}

template <expression E, class... Places>
  requires detail::at_most_one<Places...>
constexpr auto floor(const E& value, const Places&... places) {
  return detail::round_with<detail::rounding::down>(value, places...);
}

/// Toward zero.
template <expression E, class... Places>
  requires(detail::at_most_one<Places...> && !(std::convertible_to<const Places&, std::string_view> || ...))
constexpr auto trunc(const E& value, const Places&... places) {
  return detail::round_with<detail::rounding::toward_zero>(value, places...);
}

template <expression E>
constexpr auto exp(const E& value) {
  return detail::invoked(detail::exponential{}, value);
}

/// NaN for a negative number.
template <expression E>
constexpr auto sqrt(const E& value) {
  return detail::invoked(detail::square_root{}, value);
}

/// The natural logarithm; null unless the value is positive.
template <expression E>
constexpr auto log(const E& value) {
  return detail::invoked(detail::natural_logarithm{}, value);
}

template <class Base, class E>
  requires detail::some_expression<Base, E>
constexpr auto log(const Base& base, const E& value) {
  return detail::invoked(detail::logarithm{}, base, value);
}

template <class Base, class Exponent>
  requires detail::some_expression<Base, Exponent>
constexpr auto power(const Base& base, const Exponent& exponent) {
  return detail::invoked(detail::raised{}, base, exponent);
}

template <class A, class B>
  requires detail::some_expression<A, B>
constexpr auto mod(const A& dividend, const B& divisor) {
  return detail::applied(detail::remainder_of{}, dividend, divisor);
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/expr/impl/math.ipp>
#endif
