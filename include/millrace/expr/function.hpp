#pragma once

// The short way to write a function: a struct with a `name` and one operator(), whose signature is its rule.
// A parameter of type text takes text, int64_t any integer, double any number, and date or datetime either.
// An arena& may come first. A maybe<> result can be null; noexcept means that it cannot fail.

#include <millrace/expr/application.hpp>
#include <millrace/record/convert.hpp>

namespace millrace::detail {

constexpr bool passes_as(data_type operand, data_type parameter) {
  if (parameter.is_integer()) return operand.is_integer();
  if (parameter.is_floating()) return operand.is_number();
  return parameter.is_time() ? operand.is_time() : operand.same_values(parameter);
}

constexpr std::string_view parameter_name(data_type type) {
  return type.is_integer()     ? "an integer"
         : type.is_floating()  ? "a number"
         : type.is_time()      ? "a date or time"
         : type.is(kind::text) ? "text"
                               : "a condition";
}

template <class Body, bool Total, class Result, class... Parameters>
struct function_of {
  static constexpr std::string_view name = Body::name;
  static constexpr message listed_needs = [] {
    message all;
    ((all.add(all.empty() ? "" : ", "), all.add(parameter_name(type_of<Parameters>))), ...);
    return all;
  }();
  static constexpr std::string_view needs = listed_needs.view();
  static constexpr bool picks_text = detail::picks_text<Body>;
  using uses_arena = void;
  using own_type = plain_t<Result>;

  [[no_unique_address]] Body body;

  static constexpr data_type rule(std::conditional_t<true, data_type, Parameters>... operands) {
    return (passes_as(operands, type_of<Parameters>) && ...) ? type_of<Result> : data_type{};
  }
  static constexpr bool is_total(std::conditional_t<true, data_type, Parameters>... operands) {
    return Total && !(operands.is(kind::uint64) || ...);
  }

  template <class Context>
  void prime(Context& context) {
    detail::prime(body, context);
  }

  template <class R, class... T>
  Result apply([[maybe_unused]] arena& scratch, const T&... values) const {
    if constexpr (std::invocable<const Body&, Parameters...>) {
      return body(convert<Parameters>(values)...);
    } else {
      return body(scratch, convert<Parameters>(values)...);
    }
  }
};

template <class Body, bool Total, class Result, class... Parameters>
function_of<Body, Total, Result, Parameters...> function_for(Result (Body::*)(Parameters...)
                                                                 const noexcept(Total));
template <class Body, bool Total, class Result, class... Parameters>
function_of<Body, Total, Result, Parameters...> function_for(Result (Body::*)(arena&, Parameters...)
                                                                 const noexcept(Total));

template <class Body, class... Operands>
constexpr auto invoked(Body body, const Operands&... operands) {
  return applied(decltype(function_for(&Body::operator())){std::move(body)}, operands...);
}

}  // namespace millrace::detail
