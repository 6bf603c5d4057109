#pragma once

#include <millrace/expr/cast.hpp>
#include <millrace/nodes/run_state.hpp>
#include <millrace/record/fixed_string.hpp>

namespace millrace {
namespace detail {

template <class T>
struct parameter {
  using is_expression = void;
  using type = T;
  static constexpr expression_traits traits{};

  std::string name;
  T value{};

  template <class Schema>
  parameter bind() const {
    return *this;
  }

  void prime(node& step) {
    const run_settings::argument& given = step.argument(name);
    maybe<T> read;
    if constexpr (textual<T>) {
      read = {text(given.value), !given.type || given.type.is(kind::text)};
    } else if (!given.type || widens(given.type, type_of<T>)
               || (given.type.is_number() && type_of<T>.is_number())) {
      read = from_text<T>(given.value);
      if constexpr (is_decimal<T>) read.valid &= scan_number(given.value).is_exact_at(T::scale);
    }
    if (!read.valid)
      step.fail({"parameter ", name, " is ", name_of(type_of<T>).view(), ", which cannot hold the ",
                 given.type ? name_of(given.type).view() : "value", " ", in_quotes(given.value)});
    value = read.value;
  }

  template <class Row>
  T operator()(const Row& /*row*/) const {
    return value;
  }
};

struct given_parameter {
  run_settings::argument argument;
  void apply_to(run_settings& settings) const { settings.arguments.push_back(argument); }
};

template <fixed_string Name>
struct argument_name {
  template <class T, class Value = typename expression_t<T>::type>
    requires(!is_maybe<Value> && !type_of<Value>.is(kind::other))
  given_parameter operator=(const T& value) const {  // NOLINT(misc-unconventional-assign-operator)
    return {{Name.view(), type_of<Value>, display(to_expression(value)(nullptr))}};
  }
};

}  // namespace detail

/// A value that each run supplies, as in job.run("since"_param = day).
template <detail::storable T>
detail::parameter<detail::value_t<T>> param(std::string name) {
  return {std::move(name)};
}

inline namespace literals {

template <detail::fixed_string Name>
constexpr detail::argument_name<Name> operator""_param() {
  return {};
}

}  // namespace literals
}  // namespace millrace
