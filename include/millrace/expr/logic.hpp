#pragma once

// Three-valued logic: null means unknown.

#include <millrace/expr/application.hpp>

namespace millrace::detail {

/// && and ||. One operand equal to `Decisive` settles the result, even if the other is null.
template <bool Decisive>
struct connective {
  using treats_nulls = void;
  static constexpr std::string_view name = Decisive ? "||" : "&&";
  static constexpr std::string_view needs = "two conditions";

  static constexpr data_type rule(data_type a, data_type b) {
    return {a.is(kind::boolean) && b.is(kind::boolean) ? kind::boolean : kind::none,
            a.nullable || b.nullable};
  }
  static constexpr bool is_total(data_type /*a*/, data_type /*b*/) { return true; }

  template <class R, class Row, class Left, class Right>
  static R evaluate(const Row& row, const Left& left, const Right& right) {
    const auto a = left(row);
    bool settled = both(is_valid(a), plain(a) == Decisive);
    // Evaluating a harmless right side is cheaper than a mispredicted branch around it.
    if (Right::traits.guarded && settled) return with_validity<R>(Decisive, true);
    const auto b = right(row);
    settled |= both(is_valid(b), plain(b) == Decisive);
    const bool known = both(is_valid(a), is_valid(b));
    return with_validity<R>(settled == Decisive, settled | known);
  }
};

struct logical_not {
  static constexpr std::string_view name = "!";
  static constexpr std::string_view needs = "a condition";

  static constexpr data_type rule(data_type a) { return {a.is(kind::boolean) ? kind::boolean : kind::none}; }
  static constexpr bool is_total(data_type /*a*/) { return true; }

  template <class R>
  static bool apply(bool a) {
    return !a;
  }
};

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator&&(const A& a, const B& b) {
  return applied(connective<false>{}, a, b);
}
template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator||(const A& a, const B& b) {
  return applied(connective<true>{}, a, b);
}
template <expression A>
constexpr auto operator!(const A& a) {
  return applied(logical_not{}, a);
}

/// The parts that && joins.
template <class Expression>
constexpr auto conjuncts(const Expression& condition) {
  return tuple_of(condition);
}
template <class A, class B>
constexpr auto conjuncts(const application<connective<false>, A, B>& both) {
  return concatenated(conjuncts(at<0>(both.operands)), conjuncts(at<1>(both.operands)));
}

/// Binds an expression that decides whether a row counts.
template <class Schema, class Expression>
auto bind_condition(const Expression& condition) {
  using bound = bound_t<Schema, Expression>;
  if constexpr (mistaken<bound>) {
    return bound{};
  } else if constexpr (!type_of<typename bound::type>.is(kind::boolean)) {
    return mistake<say("the condition must be true or false, but it is ",
                       describe_operand<Schema, bound>())>{};
  } else {
    return condition.template bind<Schema>();
  }
}

/// Calls `visit` for each of the parts that && joins.
template <class Condition, class Visit>
void for_each_conjunct(const Condition& condition, const Visit& visit) {
  visit(condition);
}

template <class A, class B, class Visit>
void for_each_conjunct(const bound_application<connective<false>, A, B>& both, const Visit& visit) {
  for_each_conjunct(at<0>(both.operands), visit);
  for_each_conjunct(at<1>(both.operands), visit);
}

}  // namespace millrace::detail
