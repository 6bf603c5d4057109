#pragma once

#include <millrace/expr/comparison.hpp>
#include <millrace/expr/nulls.hpp>

namespace millrace {
namespace detail {

/// The common type of every second operand from `first` on, nullable if one of them is.
constexpr data_type common_type_of_alternate(std::span<const data_type> types, std::size_t first) {
  data_type common = types[first];
  for (std::size_t i = first; i < types.size(); i += 2)
    common = common_type(common, types[i]).or_null(common.nullable || types[i].nullable);
  return common;
}

struct first_case {
  using treats_nulls = void;
  static constexpr std::string_view name = "case_when";
  static constexpr bool picks_text = true;
  static constexpr std::string_view needs = "conditions, each followed by a value, and values of one kind";

  static constexpr data_type rule(std::same_as<data_type> auto... operands) {
    const std::array types{operands...};
    for (std::size_t i = 0; i + 1 < types.size(); i += 2) {
      if (!types[i].is(kind::boolean)) return {};
    }
    const data_type values = common_type_of_alternate(types, 1);
    return types.size() % 2 == 0
               ? values.or_null()
               : common_type(values, types.back()).or_null(values.nullable || types.back().nullable);
  }
  static constexpr bool is_total(std::same_as<data_type> auto... operands) {
    return ((operands.is(kind::boolean) || widens(operands, rule(operands...))) && ...);
  }

  template <class R, class Row>
  static R evaluate(const Row& /*row*/) {
    return {};
  }
  template <class R, class Row, class Otherwise>
  static R evaluate(const Row& row, const Otherwise& otherwise) {
    return convert<R>(otherwise(row));
  }
  template <class R, class Row, class Condition, class Value, class... Rest>
  static R evaluate(const Row& row, const Condition& condition, const Value& value, const Rest&... rest) {
    if constexpr (traits_of<Value, Rest...>.guarded
                  || !(widens(type_of<typename Value::type>, type_of<R>) && ...
                       && (type_of<typename Rest::type>.is(kind::boolean)
                           || widens(type_of<typename Rest::type>, type_of<R>)))) {
      return is_true(condition(row)) ? convert<R>(value(row)) : evaluate<R>(row, rest...);
    } else {
      return chosen(is_true(condition(row)), convert<R>(value(row)), evaluate<R>(row, rest...));
    }
  }
};

/// A value, then labels with the lower end of each range between them.
struct range_label {
  using treats_nulls = void;
  static constexpr std::string_view name = "bucket";
  static constexpr bool picks_text = true;
  static constexpr std::string_view needs =
      "a value, then labels of one kind with comparable bounds between them";

  static constexpr data_type rule(std::same_as<data_type> auto... operands) {
    const std::array types{operands...};
    const data_type bounds = common_type_of_alternate(types, 0);
    const data_type labels = common_type_of_alternate(types, 1);
    return bounds && !bounds.is(kind::other) ? labels.or_null(bounds.nullable || labels.nullable)
                                             : data_type{};
  }

  template <class R, class Row, class Value, class... Rest>
  static R evaluate(const Row& row, const Value& operand, const Rest&... rest) {
    auto value = operand(row);
    return chosen(is_valid(value), label<R>(row, plain(value), rest...), R{});
  }

 private:
  template <class R, class Row, class T, class Label>
  static R label(const Row& row, const T& /*value*/, const Label& last) {
    return convert<R>(last(row));
  }
  template <class R, class Row, class T, class Label, class Bound, class... Rest>
  static R label(const Row& row, const T& value, const Label& below, const Bound& bound,
                 const Rest&... rest) {
    auto limit = bound(row);
    return chosen(is_valid(limit),
                  chosen(comparison<relation::less>::apply<bool>(value, plain(limit)), convert<R>(below(row)),
                         label<R>(row, value, rest...)),
                  R{});
  }
};

/// The base of functions whose operands are all compared with the first.
struct compares_operands {
  static constexpr std::string_view needs = "values of one kind that can be compared";
  static constexpr bool is_total(data_type first, std::same_as<data_type> auto... /*rest*/) {
    return !first.is(kind::other);
  }

  template <class A, class B>
  static bool equal(const A& a, const B& b) {
    if (is_carried<plain_t<A>> && !(is_valid(a) && is_valid(b))) return false;
    return both(both(is_valid(a), is_valid(b)), comparison<relation::equal>::apply<bool>(plain(a), plain(b)));
  }
};

struct membership : compares_operands {
  using treats_nulls = void;
  static constexpr std::string_view name = "in";
  static constexpr data_type rule(std::same_as<data_type> auto... types) {
    return {common_type_of({types...}) ? kind::boolean : kind::none, (types.nullable || ...)};
  }

  template <class R, class Row, class Value, class... Options>
  static R evaluate(const Row& row, const Value& operand, const Options&... options) {
    auto value = operand(row);
    bool found = false;
    bool known = is_valid(value);
    const auto consider = [&](const auto& option) {
      found |= equal(value, option);
      known &= is_valid(option);
    };
    (consider(options(row)), ...);
    return with_validity<R>(found, found | known);
  }
};

struct within : compares_operands {
  using treats_nulls = void;
  static constexpr std::string_view name = "between";
  static constexpr data_type rule(data_type a, data_type low, data_type high) {
    return a.is(kind::other) ? data_type{} : membership::rule(a, low, high);
  }

  template <class R, class Row, class Value, class Low, class High>
  static R evaluate(const Row& row, const Value& operand, const Low& lower, const High& upper) {
    auto value = operand(row);
    auto low = lower(row);
    auto high = upper(row);
    const bool below = both(is_valid(low), comparison<relation::less>::apply<bool>(plain(value), plain(low)));
    const bool above =
        both(is_valid(high), comparison<relation::greater>::apply<bool>(plain(value), plain(high)));
    const bool has_bounds = both(is_valid(low), is_valid(high));
    return with_validity<R>(!(below | above), both(is_valid(value), below | above | has_bounds));
  }
};

struct null_if_equal : compares_operands {
  using treats_nulls = void;
  static constexpr std::string_view name = "nullif";
  static constexpr data_type rule(data_type a, data_type b) {
    return common_type(a, b) ? a.or_null() : data_type{};
  }

  template <class R, class Row, class A, class B>
  static R evaluate(const Row& row, const A& a, const B& b) {
    auto value = a(row);
    return {plain(value), both(is_valid(value), !equal(value, b(row)))};
  }
};

template <bool Greatest>
struct extreme_operand {
  using treats_nulls = void;
  static constexpr std::string_view name = Greatest ? "greatest" : "least";
  static constexpr std::string_view needs = compares_operands::needs;
  static constexpr data_type rule(std::same_as<data_type> auto... types) {
    return (types.is(kind::other) || ...) ? data_type{} : first_valid::rule(types...);
  }

  template <class R, class Row, class... Operands>
  static R evaluate(const Row& row, const Operands&... operands) {
    maybe<plain_t<R>> best;
    const auto consider = [&](maybe<plain_t<R>> next) {
      const bool beats = Greatest ? less_values(best.value, next.value) : less_values(next.value, best.value);
      best = chosen(both(next.valid, beats | !best.valid), next, best);
    };
    (consider(convert<maybe<plain_t<R>>>(operands(row))), ...);
    return with_validity<R>(best.value, best.valid);
  }
};

}  // namespace detail

/// case_when(condition, value, ..., otherwise): the value after the first true condition. Without an
/// `otherwise`, null.
template <expression Condition, class Value, class... Rest>
constexpr auto case_when(const Condition& condition, const Value& value, const Rest&... rest) {
  return detail::applied(detail::first_case{}, condition, value, rest...);
}

/// bucket(amount, "Small", 1'000, "Medium", 50'000, "Large"): the label of the range that holds the value.
/// Bounds ascend, and each belongs to the range above it.
template <expression E, class... LabelsAndBounds>
  requires(sizeof...(LabelsAndBounds) % 2 == 1)
constexpr auto bucket(const E& value, const LabelsAndBounds&... ranges) {
  return detail::applied(detail::range_label{}, value, ranges...);
}

template <expression E, class First, class... Rest>
constexpr auto in(const E& value, const First& first, const Rest&... rest) {
  return detail::applied(detail::membership{}, value, first, rest...);
}

/// Includes both ends.
template <class E, class Low, class High>
  requires detail::some_expression<E, Low, High>
constexpr auto between(const E& value, const Low& low, const High& high) {
  return detail::applied(detail::within{}, value, low, high);
}

template <expression E, class Other>
constexpr auto nullif(const E& value, const Other& other) {
  return detail::applied(detail::null_if_equal{}, value, other);
}

/// Skips nulls.
template <class... E>
  requires detail::some_expression<E...>
constexpr auto greatest(const E&... values) {
  return detail::applied(detail::extreme_operand<true>{}, values...);
}

template <class... E>
  requires detail::some_expression<E...>
constexpr auto least(const E&... values) {
  return detail::applied(detail::extreme_operand<false>{}, values...);
}

}  // namespace millrace
