#pragma once

#include <millrace/expr/application.hpp>
#include <millrace/record/convert.hpp>

namespace millrace::detail {

/// Integers and floating numbers meet in their common type; decimals grow as `grow` says.
constexpr data_type arithmetic_type(data_type a, data_type b,
                                    decimal_shape (*grow)(decimal_shape, decimal_shape)) {
  const data_type common = common_type(a, b);
  if (!common.is_number()) return {};
  return common.is(kind::decimal) ? decimal_type(grow(a.shape, b.shape)) : common;
}

/// + - and *, which differ only in `Operation`.
template <class Operation>
struct checked_arithmetic : Operation {
  static constexpr std::string_view needs = "two numbers (decimals keep at most 38 places)";

  static constexpr data_type rule(data_type a, data_type b) { return arithmetic_type(a, b, Operation::grow); }
  static constexpr bool is_total(data_type a, data_type b) {
    const data_type result = rule(a, b);
    return result.is_floating() || (result.is(kind::decimal) && result.shape.precision < max_precision);
  }

  template <class R, class A, class B>
  static R apply(A a, B b) {
    if constexpr (integer<R>) {
      R result;
      if (Operation::overflows(a, b, &result)) [[unlikely]]
        fail_overflow(Operation::name);
      return result;
    } else if constexpr (std::floating_point<R>) {
      return Operation::compute(convert<R>(a), convert<R>(b));
    } else {
      return Operation::compute(a, b);
    }
  }
};

struct addition {
  static constexpr std::string_view name = "+";
  static constexpr auto grow = sum_shape;
  static auto compute(auto a, auto b) { return a + b; }
  static bool overflows(auto a, auto b, auto* result) { return __builtin_add_overflow(a, b, result); }
};

struct subtraction {
  static constexpr std::string_view name = "-";
  static constexpr auto grow = sum_shape;
  static auto compute(auto a, auto b) { return a - b; }
  static bool overflows(auto a, auto b, auto* result) { return __builtin_sub_overflow(a, b, result); }
};

struct multiplication {
  static constexpr std::string_view name = "*";
  static constexpr auto grow = product_shape;
  static auto compute(auto a, auto b) { return a * b; }
  static bool overflows(auto a, auto b, auto* result) { return __builtin_mul_overflow(a, b, result); }
};

struct division {
  static constexpr std::string_view name = "/";
  static constexpr std::string_view needs = "two numbers";

  static constexpr data_type rule(data_type a, data_type b) {
    const data_type type = arithmetic_type(a, b, quotient_shape);
    return (!type || type.is(kind::decimal) ? type : data_type{kind::float64}).or_null();
  }
  static constexpr bool is_total(data_type a, data_type b) { return rule(a, b).is_floating(); }

  template <class R, class A, class B>
  static maybe<R> apply(A a, B b) {
    if constexpr (is_decimal<R>) {
      return b == 0 ? maybe<R>{} : maybe<R>{a / b, true};
    } else {
      const auto divisor = convert<double>(b);
      return {convert<double>(a) / (divisor == 0 ? 1 : divisor), divisor != 0};
    }
  }
};

/// Takes the sign of the dividend.
struct remainder_of {
  static constexpr std::string_view name = "%";
  static constexpr std::string_view needs = "two numbers";

  static constexpr data_type rule(data_type a, data_type b) {
    return (a.is_number() ? common_type(a, b) : data_type{}).or_null();
  }

  std::uint64_t reciprocal = 0;  // of a constant divisor, since multiplying is several times faster

  template <class A, integer T>
  void meet(const tuple<A, literal<T>>& operands) {
    if (const T divisor = at<1>(operands).value; divisor > 0)
      reciprocal = ~std::uint64_t{0} / static_cast<std::uint64_t>(divisor);
  }

  template <class R, class A, class B>
  maybe<R> apply(A a, B b) const {
    const R x = convert<R>(a);
    const R y = convert<R>(b);
    if constexpr (std::signed_integral<R>) {
      if (reciprocal != 0 && x >= 0) [[likely]] {
        const auto whole = static_cast<std::uint64_t>(std::int64_t{x});
        const auto divisor = static_cast<std::uint64_t>(std::int64_t{y});
        // The quotient may be one too low.
        const std::uint64_t rest =
            whole - static_cast<std::uint64_t>(uint128{whole} * reciprocal >> 64) * divisor;
        return {static_cast<R>(std::min(rest, rest - divisor)), true};
      }
    }
    if (y == 0) return {};
    if constexpr (std::floating_point<R>) {
      return {static_cast<R>(__builtin_fmod(static_cast<double>(x), static_cast<double>(y))), true};
    } else if constexpr (is_decimal<R>) {
      return {R(known_to_fit{}, x.units() % y.units()), true};
    } else {
      return {std::cmp_equal(y, -1) ? R{} : static_cast<R>(x % y), true};  // the lowest integer % -1 traps
    }
  }
};

struct negation {
  static constexpr std::string_view name = "-";
  static constexpr std::string_view needs = "a number";

  static constexpr data_type rule(data_type a) {
    return a.is_integer() ? common_type(a, integer_type(8)) : a.is_number() ? a.or_null(false) : data_type{};
  }
  static constexpr bool is_total(data_type a) { return !a.is_integer(); }

  template <class R, class A>
  static R apply(A a) {
    if constexpr (integer<R>) {
      return checked_arithmetic<subtraction>::apply<R>(0, a);
    } else {
      return -a;
    }
  }
};

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator+(const A& a, const B& b) {
  return applied(checked_arithmetic<addition>{}, a, b);
}
template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator-(const A& a, const B& b) {
  return applied(checked_arithmetic<subtraction>{}, a, b);
}
template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator*(const A& a, const B& b) {
  return applied(checked_arithmetic<multiplication>{}, a, b);
}
template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator/(const A& a, const B& b) {
  return applied(division{}, a, b);
}
template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator%(const A& a, const B& b) {
  return applied(remainder_of{}, a, b);
}
template <expression A>
constexpr auto operator-(const A& a) {
  return applied(negation{}, a);
}

}  // namespace millrace::detail
