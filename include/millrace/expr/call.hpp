#pragma once

// Users' own code inside expressions: call(function, columns...) and lambdas over a whole row.

#include <millrace/expr/application.hpp>
#include <millrace/record/convert.hpp>
#include <millrace/record/signature.hpp>

#include <memory>

namespace millrace {
namespace detail {

/// Holds a user's callable so that copying a pipeline never copies what it has captured.
template <class F>
class shared_callable {
 public:
  static constexpr bool stateful = !std::is_empty_v<F>;

  explicit shared_callable(F function) : held_(hold(std::move(function))) {}

  template <class... Args>
  decltype(auto) operator()(Args&&... args) const {
    if constexpr (is_shared) {
      return (*held_)(std::forward<Args>(args)...);
    } else {
      return held_(std::forward<Args>(args)...);
    }
  }

 private:
  static constexpr bool is_shared = stateful && !std::is_pointer_v<F>;

  static auto hold(F function) {
    if constexpr (is_shared) {
      return std::make_shared<F>(std::move(function));
    } else {
      return function;
    }
  }

  mutable std::conditional_t<is_shared, std::shared_ptr<F>, F> held_;
};

/// What a user's function returned, as a value that lasts for the batch.
template <class Result>
auto adopt_result(const Result& result, arena& scratch) {
  if constexpr (is_optional<Result>) {
    using value = maybe<decltype(adopt_result(*result, scratch))>;
    return result ? value{adopt_result(*result, scratch), true} : value{};
  } else if constexpr (std::convertible_to<const Result&, std::string_view>) {
    return scratch.copy(result);
  } else {
    return keep(to_value(result), scratch);
  }
}
template <class Result>
using adopted_t =
    decltype(adopt_result(std::declval<const std::remove_cvref_t<Result>&>(), std::declval<arena&>()));

/// Whether a column can be passed for a parameter. Narrowing is checked when it runs; a fraction is never
/// dropped.
template <class Parameter, class T>
constexpr bool passes_for() {
  return fills<T, value_t<Parameter>>() || keeps_fraction(type_of<T>, type_of<value_t<Parameter>>);
}

template <class Parameter, class T>
decltype(auto) to_argument(const T& value) {
  if constexpr (std::is_void_v<Parameter> || (is_carried<plain_t<T>> && !is_optional<Parameter>)) {
    return unwrapped(plain(value));
  } else {
    Parameter argument{};
    if constexpr (is_optional<Parameter>) {
      assign(argument, value);
    } else {
      assign(argument, plain(value));
    }
    return argument;
  }
}

/// A null goes to a std::optional parameter; for any other the result is null and the function is not called.
template <class F, class Parameters, class... Operands>
struct bound_call;

template <class F, class... Parameters, class... Operands>
struct bound_call<F, type_list<Parameters...>, Operands...> {
  using result = adopted_t<std::invoke_result_t<F&, decltype(to_argument<Parameters>(
                                                        std::declval<typename Operands::type>()))...>>;
  using type = maybe_if<result, ((is_maybe<typename Operands::type> && !is_optional<Parameters>) || ...)>;
  static constexpr expression_traits traits =
      traits_of<Operands...> | expression_traits{.guarded = true, .stateful = shared_callable<F>::stateful};

  shared_callable<F> function;
  tuple<Operands...> operands;

  template <class Context>
  void prime(Context& context) {
    detail::prime(operands, context);
  }

  template <class Row>
  type operator()(const Row& row) const {
    const auto invoke = [&](const auto&... values) -> type {
      if (!((is_optional<Parameters> || is_valid(values)) && ...)) return {};
      return convert<type>(adopt_result(function(to_argument<Parameters>(values)...), row.scratch));
    };
    return unpack(operands, [&](const Operands&... each) { return invoke(each(row)...); });
  }
};

template <class F, class... T, class... Parameters>
constexpr bool is_callable_with(type_list<Parameters...> /*unused*/) {
  if constexpr (sizeof...(Parameters) != sizeof...(T)) {
    return false;
  } else if constexpr (has_signature<F>) {
    return (passes_for<Parameters, T>() && ...) && !std::is_void_v<std::invoke_result_t<F&, Parameters...>>;
  } else {
    return std::invocable<F&, decltype(to_argument<void>(std::declval<T>()))...>;
  }
}

/// A generic function's parameters are void: they take values as they come.
template <class F, class... Bound>
auto parameters_for() {
  if constexpr (has_signature<F>) {
    return parameters_of<F>{};
  } else {
    return type_list<std::conditional_t<true, void, Bound>...>{};
  }
}

template <class F>
struct user_function {
  using binds_itself = void;
  shared_callable<F> function;

  template <class Schema, class... Bound>
  auto bind(const Bound&... operands) const {
    using parameters = decltype(parameters_for<F, Bound...>());
    if constexpr (is_callable_with<F, typename Bound::type...>(parameters{})) {
      return bound_call<F, parameters, Bound...>{function, tuple_of(operands...)};
    } else {
      return mistake<say("call: the function must return a value and take ",
                         describe_operands<Schema, Bound...>())>{};
    }
  }
};

template <class F, class R>
struct bound_row_function {
  using type = adopted_t<std::invoke_result_t<F&, const R&>>;
  static constexpr expression_traits traits{column_set::first(fields<R>::count), true,
                                            shared_callable<F>::stateful};

  shared_callable<F> function;

  template <class Row>
  type operator()(const Row& row) const {
    return adopt_result(function(row.template as<R>()), row.scratch);
  }
};

template <class F>
struct row_function {
  using is_expression = void;
  shared_callable<F> function;

  template <class Schema>
  auto bind() const {
    using row = typename Schema::record_type;
    if constexpr (std::is_void_v<row>) {
      return mistake<say(
          "a lambda can take the row only while it is still your struct; here, use call(function, "
          "columns...). Columns: ",
          list_columns(Schema::columns))>{};
    } else if constexpr (!std::invocable<F&, const row&>) {
      return mistake<say("the lambda must take the row as a const ", unqualified(spelling_of<row>()), "&")>{};
    } else {
      return bound_row_function<F, row>{function};
    }
  }
};

/// A function or a lambda. A generic lambda cannot be probed without compiling its body, so it is known as a
/// class that is not comparable, as a constant would be.
template <class T>
concept row_callable =
    !expression<T>
    && (has_signature<std::decay_t<T>>
        || (std::is_class_v<T> && !std::is_aggregate_v<T> && !requires(const T& value) { value == value; }));

/// As to_expression, but a callable is applied to the row.
template <class T>
constexpr auto to_formula(const T& value) {
  if constexpr (row_callable<T>) {
    return row_function<std::decay_t<T>>{shared_callable<std::decay_t<T>>(value)};
  } else {
    return to_expression(value);
  }
}
template <class T>
using formula_t = decltype(to_formula(std::declval<const T&>()));

}  // namespace detail

/// Applies your function to columns. It takes text as std::string_view or std::string.
template <std::move_constructible F, class... Operands>
  requires(!expression<F>)
auto call(F function, const Operands&... operands) {
  return detail::applied(detail::user_function<F>{detail::shared_callable<F>(std::move(function))},
                         operands...);
}

}  // namespace millrace
