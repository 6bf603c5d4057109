#pragma once

#include <millrace/expr/application.hpp>
#include <millrace/record/convert.hpp>

namespace millrace {
namespace detail {

struct null_test {
  using treats_nulls = void;
  static constexpr std::string_view name = "is_null";
  static constexpr std::string_view needs = "a value";

  static constexpr data_type rule(data_type /*a*/) { return {kind::boolean}; }
  static constexpr bool is_total(data_type /*a*/) { return true; }

  template <class R, class Row, class Operand>
  static bool evaluate(const Row& row, const Operand& operand) {
    return !is_valid(operand(row));
  }
};

constexpr data_type common_type_of(std::initializer_list<data_type> types) {
  data_type common = *types.begin();
  for (const data_type type : types) common = common_type(common, type);
  return common;
}

struct first_valid {
  using treats_nulls = void;
  static constexpr std::string_view name = "coalesce";
  static constexpr bool picks_text = true;
  static constexpr std::string_view needs = "values of one kind";

  static constexpr data_type rule(std::same_as<data_type> auto... types) {
    return common_type_of({types...}).or_null((types.nullable && ...));
  }
  static constexpr bool is_total(std::same_as<data_type> auto... types) {
    return (widens(types, rule(types...)) && ...);
  }

  template <class R, class Row, class First, class... Rest>
  static R evaluate(const Row& row, const First& first, const Rest&... rest) {
    const auto value = first(row);
    if constexpr (sizeof...(Rest) > 0 && is_maybe<typename First::type>) {
      if (!value.valid) return evaluate<R>(row, rest...);
    }
    return convert<R>(value);
  }
};

}  // namespace detail

template <expression E>
constexpr auto is_null(const E& value) {
  return detail::applied(detail::null_test{}, value);
}

/// The first value that is not null. It cannot be null if any of them cannot.
template <expression First, class... Rest>
constexpr auto coalesce(const First& first, const Rest&... rest) {
  return detail::applied(detail::first_valid{}, first, rest...);
}

}  // namespace millrace
