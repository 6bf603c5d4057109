#pragma once

// An aggregate function has a name, needs and rule as any function does, and a state<T, R>, where T is its
// operand's plain type and R its result. A state is trivially copyable, starts as zero bytes, and has:
//   add(value, counts, arena)   a row; `counts` is false for a null, whose value means nothing
//   add_among_few(value, counts)   optional: the same without a branch, for an aggregate with keys
//   merge(other, arena)         the same group's state from later rows or another thread
//   prefetch(value)             optional: asks for the memory that adding it will touch
//   relocate(mover)             if it points to anything: shows that, so that a copy from disk can be merged
//   result()                    the answer so far

#include <millrace/expr/application.hpp>
#include <millrace/record/fixed_string.hpp>

namespace millrace::detail {

/// A call whose value comes from several rows. `Function::node` names the node that can compute it.
template <class Function, class Operand>
struct aggregate_call {
  using is_expression = void;
  using function_type = Function;

  [[no_unique_address]] Function function;
  Operand operand;

  template <class Schema>
  auto bind() const {
    return mistake<say(Function::name, "(...) belongs directly inside ", Function::node, "(...)")>{};
  }
};

template <class Function, class Operand>
constexpr aggregate_call<Function, expression_t<Operand>> aggregated(Function function,
                                                                     const Operand& operand) {
  return {std::move(function), to_expression(operand)};
}

struct aggregate_function {
  static constexpr std::string_view node = "aggregate";
  static constexpr bool null_if_empty = true;
};

struct no_state {};

template <class Function, class T, class R>
auto state_for() {
  if constexpr (requires { typename Function::template state<T, R>; }) {
    return std::type_identity<typename Function::template state<T, R>>{};
  } else {
    return std::type_identity<no_state>{};
  }
}
template <class Function, class T, class R>
using state_of = typename decltype(state_for<Function, T, R>())::type;

template <class Function, class T>
constexpr auto call_result() {
  if constexpr (requires { typename Function::template own_call_type<T>; }) {
    return std::type_identity<typename Function::template own_call_type<T>>{};
  } else {
    return result_value<result_type<Function, T>, T>();
  }
}

/// Whether a result costs as much as the rows that it covers.
template <class Function>
concept has_slow_result = requires { Function::slow_result; };

/// `MayBeEmpty`: a group may have no rows at all.
template <class Function, class Operand, bool MayBeEmpty>
struct bound_aggregate {
  using input = typename Operand::type;
  static constexpr const data_type& result = result_type<Function, input>;
  using plain_type = typename decltype(call_result<Function, input>())::type;
  using type =
      maybe_if<plain_type, result.nullable || (Function::null_if_empty && (MayBeEmpty || is_maybe<input>))>;
  using function_type = Function;
  using state = state_of<Function, plain_t<input>, type>;
  static constexpr expression_traits traits = Operand::traits;

  [[no_unique_address]] Function function;
  Operand operand;

  template <class Context>
  void prime(Context& context) {
    detail::prime(operand, context);
  }

  static constexpr bool looks_ahead =
      !traits.guarded
      && !is_carried<plain_t<input>> && requires(const state& of, input value) { of.prefetch(plain(value)); };

  template <class Row>
  void prefetch([[maybe_unused]] const state& of, [[maybe_unused]] const Row& row) const {
    if constexpr (looks_ahead) of.prefetch(plain(operand(row)));
  }

  template <class Row>
  void add(state& to, const Row& row, [[maybe_unused]] arena& memory) const {
    input value = operand(row);
    if constexpr (!MayBeEmpty && requires { to.add_among_few(plain(value), true); }) {
      to.add_among_few(plain(value), is_valid(value));
    } else {
      to.add(plain(value), is_valid(value), memory);
    }
  }
};

/// Any node takes plain aggregates; `Node` also takes its own functions.
template <class Schema, fixed_string Node, bool MayBeEmpty, class Function, class Operand>
auto bind_aggregate(const aggregate_call<Function, Operand>& call) {
  using bound = bound_t<Schema, Operand>;
  if constexpr (mistaken<bound>) {
    return bound{};
  } else if constexpr (Function::node != "aggregate" && Function::node != Node.view()) {
    return call.template bind<Schema>();
  } else if constexpr (!accepts<Function, typename bound::type>()) {
    return mistake<say(Function::name, " needs ", Function::needs, ", but got ",
                       describe_operand<Schema, bound>())>{};
  } else {
    return bound_aggregate<Function, bound, MayBeEmpty>{call.function, call.operand.template bind<Schema>()};
  }
}

// An expression over aggregates is split in two: the calls, which a node computes into columns, and the
// rest, which reads those columns.

template <class Expression>
constexpr tuple<> calls_in(const Expression& /*leaf*/) {
  return {};
}
template <class Function, class Operand>
constexpr auto calls_in(const aggregate_call<Function, Operand>& call) {
  return tuple_of(call);
}
template <class Function, class... Operands>
constexpr auto calls_in(const application<Function, Operands...>& whole) {
  return unpack(whole.operands, [](const Operands&... each) { return concatenated(calls_in(each)...); });
}

template <class Expression>
inline constexpr std::size_t call_count = decltype(calls_in(std::declval<const Expression&>()))::size_;

/// How many calls the first `count` expressions hold.
template <class... Expressions>
constexpr std::size_t calls_before(std::size_t count) {
  std::size_t calls = 0;
  std::size_t index = 0;
  ((calls += index++ < count ? call_count<Expressions> : 0), ...);
  return calls;
}

template <std::size_t Index>
struct column_number {
  using is_expression = void;

  template <class Schema>
  column_at<Index, value_at<Schema, Index>> bind() const {
    return {};
  }
};

/// The expression with its calls replaced by the columns from `First` on.
template <std::size_t First, class Expression>
constexpr Expression without_calls(const Expression& leaf) {
  return leaf;
}
template <std::size_t First, class Function, class Operand>
constexpr column_number<First> without_calls(const aggregate_call<Function, Operand>& /*call*/) {
  return {};
}
template <std::size_t First, class Function, class... Operands>
constexpr auto without_calls(const application<Function, Operands...>& whole) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return applied(whole.function,
                   without_calls<First + calls_before<Operands...>(I)>(at<I>(whole.operands))...);
  }(std::index_sequence_for<Operands...>{});
}

}  // namespace millrace::detail
