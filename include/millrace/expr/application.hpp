#pragma once

// Every operator and function is an application of a function object, which has:
//   name, needs   for the message when operands do not fit
//   rule          constexpr, from the operands' types to the result's, or none
//   apply<R>      the result for non-null values; a null operand gives null without it.
//                 With `uses_arena`, an arena& comes first, for the text or list that it makes.
//   evaluate<R>   instead of apply, where it treats nulls itself or skips operands
//   is_total      optional, constexpr: whether it is cheap and cannot fail, whatever the values

#include <millrace/expr/expression.hpp>

namespace millrace::detail {

template <class Function, class... T>
inline constexpr data_type result_type = Function::rule(type_of<T>...);

/// The plain value type that the rule describes. A rule can pass on, but not invent, a user's own type.
template <const data_type& Type, class First = void, class... Rest>
constexpr auto result_value() {
  if constexpr (!Type.is(kind::other)) {
    return std::type_identity<described_t<Type>>{};
  } else if constexpr (type_of<First>.same_values(Type)) {
    return std::type_identity<plain_t<First>>{};
  } else {
    return result_value<Type, Rest...>();
  }
}

/// A function whose result no rule can describe, such as a list, names the type itself.
template <class Function, class... T>
constexpr auto result_of() {
  if constexpr (requires { typename Function::own_type; }) {
    return std::type_identity<typename Function::own_type>{};
  } else if constexpr (requires { typename Function::template own_type_for<plain_t<T>...>; }) {
    return std::type_identity<typename Function::template own_type_for<plain_t<T>...>>{};
  } else {
    return result_value<result_type<Function, T...>, T...>();
  }
}

template <class Function, class... T>
constexpr bool is_total() {
  if constexpr (requires { Function::is_total(type_of<T>...); }) {
    return Function::is_total(type_of<T>...);
  } else {
    return false;
  }
}

template <class Function>
concept treats_nulls = requires { typename Function::treats_nulls; };

/// Any text that it gives is an operand, whole, or a constant of its own.
template <class Function>
concept picks_text = requires { requires Function::picks_text; };

template <class Function, class... Operands>
struct bound_application {
  static constexpr const data_type& result = result_type<Function, typename Operands::type...>;
  using plain_type = typename decltype(result_of<Function, typename Operands::type...>())::type;
  using type =
      maybe_if<plain_type,
               result.nullable || (!treats_nulls<Function> && (is_maybe<typename Operands::type> || ...))>;
  static constexpr bool total = is_total<Function, typename Operands::type...>();
  static constexpr expression_traits traits = traits_of<Operands...> | expression_traits{.guarded = !total};

  template <class Schema>
  static constexpr bool pooled = picks_text<Function> && (is_pooled<Schema, Operands>() && ...);

  [[no_unique_address]] Function function;
  tuple<Operands...> operands;

  template <class Context>
  void prime(Context& context) {
    detail::prime(operands, context);
    detail::prime(function, context);
    if constexpr (requires { function.meet(operands); }) function.meet(operands);
  }

  template <class Row>
  type operator()(const Row& row) const {
    return evaluate(row, std::index_sequence_for<Operands...>{});
  }

 private:
  template <class Row, std::size_t... I>
  type evaluate(const Row& row, std::index_sequence<I...> /*unused*/) const {
    if constexpr (treats_nulls<Function>) {
      return function.template evaluate<type>(row, at<I>(operands)...);
    } else {
      return apply(row.scratch, at<I>(operands)(row)...);
    }
  }

  template <class... T>
  type apply(arena& scratch, const T&... values) const {
    bool valid = true;
    ((valid &= is_valid(values)), ...);
    if (!total && !valid) return {};
    const auto answer = [&] {
      if constexpr (requires { typename Function::uses_arena; }) {
        return function.template apply<plain_type>(scratch, plain(values)...);
      } else {
        return function.template apply<plain_type>(plain(values)...);
      }
    }();
    return with_validity<type>(plain(answer), both(valid, is_valid(answer)));
  }
};

/// A rule sees only that two user's types are the same; a function may ask more of them.
template <class Function, class... T>
constexpr bool accepts() {
  if constexpr (requires { Function::template accepts<T...>; }) {
    if (!Function::template accepts<T...>) return false;
  }
  return static_cast<bool>(result_type<Function, T...>);
}

template <class Schema, class Function, class... Bound>
auto bind_function(const Function& function, const Bound&... operands) {
  if constexpr (any_mistaken<Bound...>) {
    return first_mistake<Bound...>();
  } else if constexpr (requires { typename Function::binds_itself; }) {
    return function.template bind<Schema>(operands...);
  } else if constexpr (!accepts<Function, typename Bound::type...>()) {
    return mistake<say(Function::name, " needs ", Function::needs, ", but got ",
                       describe_operands<Schema, Bound...>())>{};
  } else {
    return bound_application<Function, Bound...>{function, tuple_of(operands...)};
  }
}

template <class Function, class... Operands>
struct application {
  using is_expression = void;

  [[no_unique_address]] Function function;
  tuple<Operands...> operands;

  template <class Schema>
  auto bind() const {
    return unpack(operands, [&](const Operands&... each) {
      return bind_function<Schema>(function, each.template bind<Schema>()...);
    });
  }
};

template <class Function, class... Operands>
constexpr application<Function, expression_t<Operands>...> applied(Function function,
                                                                   const Operands&... operands) {
  return {std::move(function), tuple_of(to_expression(operands)...)};
}

/// Operands of which at least one is an expression, so that our overloads never claim plain values.
template <class... T>
concept some_expression = (expression<T> || ...);

}  // namespace millrace::detail
