#pragma once

// The parameter types of a callable that has exactly one signature.

#include <millrace/record/value.hpp>

namespace millrace::detail {

template <class Result, class... Args>
type_list<std::remove_cvref_t<Args>...> parameters(Result (*)(Args...));
template <class Result, class Class, class... Args>
type_list<std::remove_cvref_t<Args>...> parameters(Result (Class::*)(Args...));
template <class Result, class Class, class... Args>
type_list<std::remove_cvref_t<Args>...> parameters(Result (Class::*)(Args...) const);
template <class F>
auto parameters(const F&) -> decltype(parameters(&F::operator()));

template <class F>
using parameters_of = decltype(parameters(std::declval<F>()));

template <class F>
concept has_signature = requires { typename parameters_of<F>; };

template <class Only>
Only only_type(type_list<Only>);

/// The record that a callable of one parameter takes, or `Otherwise` for a generic one.
template <class F, class Otherwise>
constexpr auto record_parameter() {
  if constexpr (requires { only_type(parameters_of<F>{}); }) {
    return std::type_identity<decltype(only_type(parameters_of<F>{}))>{};
  } else {
    return std::type_identity<Otherwise>{};
  }
}
template <class F, class Otherwise>
using record_parameter_t = typename decltype(record_parameter<F, Otherwise>())::type;

}  // namespace millrace::detail
