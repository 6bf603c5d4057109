#pragma once

// The nodes that take each row alone. Each says what its input is, and how to be the same node on another.

#include <millrace/nodes/computed_columns.hpp>
#include <millrace/nodes/explode.hpp>
#include <millrace/nodes/filter.hpp>
#include <millrace/nodes/join.hpp>
#include <millrace/nodes/projection.hpp>
#include <millrace/stream/definition.hpp>

namespace millrace::detail {

template <class In, class Schema, class... Features>
struct predict_plan;

/// A specialisation has input(plan), on(plan, new input), `traits`, and define(plan, definer).
template <class Plan>
struct row_local_node;

template <class Plan>
concept is_row_local = requires { sizeof(row_local_node<Plan>); };

struct node_with_input {
  static constexpr expression_traits traits{};
  static const auto& input(const auto& plan) { return plan.input; }
};

template <class In, class Condition>
struct row_local_node<filter_plan<In, Condition>> : node_with_input {
  static constexpr expression_traits traits = Condition::traits;
  template <class New>
  static filter_plan<New, Condition> on(const auto& plan, const New& input) {
    return {{}, input, plan.condition};
  }
  static void define(const auto& plan, definer add) { add('f', plan.condition); }
};

template <class In, std::size_t Target, class Name, class Formula>
struct row_local_node<compute_plan<In, Target, Name, Formula>> : node_with_input {
  static constexpr expression_traits traits = Formula::traits;
  template <class New>
  static compute_plan<New, Target, Name, Formula> on(const auto& plan, const New& input) {
    return {input, plan.formula};
  }
  static void define(const auto& plan, definer add) { add('c', Target, plan.formula); }
};

template <class In, class... Formulas>
struct row_local_node<extended_plan<In, Formulas...>> : node_with_input {
  static constexpr expression_traits traits = traits_of<Formulas...>;
  template <class New>
  static extended_plan<New, Formulas...> on(const auto& plan, const New& input) {
    return {input, plan.formulas};
  }
  static void define(const auto& plan, definer add) { add('x', plan.formulas); }
};

template <class In, class Layout>
struct row_local_node<project_plan<In, Layout>> : node_with_input {
  template <class New>
  static project_plan<New, Layout> on(const auto& /*plan*/, const New& input) {
    return {input};
  }
  static void define(const auto& /*plan*/, definer add) {
    for (const pick& each : Layout::picks) add('p', each.source);
  }
};

template <class In, std::size_t Target, class Name, class List, bool Outer>
struct row_local_node<explode_plan<In, Target, Name, List, Outer>> : node_with_input {
  static constexpr expression_traits traits = List::traits;
  template <class New>
  static explode_plan<New, Target, Name, List, Outer> on(const auto& plan, const New& input) {
    return {{}, input, plan.formula};
  }
  static void define(const auto& plan, definer add) { add('e', Target, Outer, plan.formula); }
};

template <class In, class Schema, class... Features>
struct row_local_node<predict_plan<In, Schema, Features...>> : node_with_input {
  static constexpr expression_traits traits = traits_of<Features...>;
  template <class New>
  static predict_plan<New, Schema, Features...> on(const auto& plan, const New& input) {
    return {{}, input, plan.model, plan.features};
  }
  static void define(const auto& plan, definer add) { add('m', plan.model, plan.features); }
};

template <class Join>
void define_join(const Join& plan, definer add) {
  add('j', Join::kind, Join::has_checks, plan.keys, plan.rules.where, plan.rules.choice);
}

template <class Join>
inline constexpr expression_traits join_traits =
    traits_of<decltype(Join::keys.left), decltype(Join::keys.right)> | Join::where_traits
    | Join::choice_traits;

/// An index never changes.
template <class Join>
  requires is_index<decltype(Join::right)> && (!keeps_unmatched_right(Join::kind))
struct row_local_node<Join> {
  static constexpr expression_traits traits = join_traits<Join>;
  static const auto& input(const Join& plan) { return plan.left; }
  static auto on(const Join& plan, const auto& input) { return plan.with(input, plan.right); }
  static void define(const Join& plan, definer add) { define_join(plan, add); }
};

// Two wrappers, which are as row-local as what they hold.

template <is_row_local Plan>
struct row_local_node<all_rows_plan<Plan>> : row_local_node<Plan> {};

template <is_row_local Plan>
struct row_local_node<pipeline<Plan>> {
  using inner = row_local_node<Plan>;
  static constexpr expression_traits traits = inner::traits;
  static const auto& input(const pipeline<Plan>& rows) { return inner::input(rows.plan()); }
  static auto on(const pipeline<Plan>& rows, const auto& input) {
    return pipeline_of(inner::on(rows.plan(), input), rows.handle.label());
  }
  static void define(const pipeline<Plan>& rows, definer add) { inner::define(rows.plan(), add); }
};

/// The first node below that is not row-local.
template <class Plan>
const auto& base_of(const Plan& plan) {
  if constexpr (is_row_local<Plan>) {
    return base_of(row_local_node<Plan>::input(plan));
  } else {
    return plan;
  }
}

template <class Plan>
using base_t = std::remove_cvref_t<decltype(base_of(std::declval<const Plan&>()))>;

/// The row-local nodes of `plan`, on another base.
template <class Plan, class Base>
auto rebased(const Plan& plan, const Base& base) {
  if constexpr (is_row_local<Plan>) {
    return row_local_node<Plan>::on(plan, rebased(row_local_node<Plan>::input(plan), base));
  } else {
    return base;
  }
}

template <class Plan>
constexpr expression_traits chain_traits() {
  if constexpr (is_row_local<Plan>) {
    return row_local_node<Plan>::traits
           | chain_traits<
               std::remove_cvref_t<decltype(row_local_node<Plan>::input(std::declval<const Plan&>()))>>();
  } else {
    return {};
  }
}

/// Defines the row-local nodes, and returns the label that their base goes by.
template <class Plan>
std::string_view define_chain(const Plan& plan, std::string_view label, circuit& whole) {
  if constexpr (is_pipeline<Plan>) label = plan.handle.label();
  if constexpr (is_row_local<Plan>) {
    if constexpr (!row_local_node<Plan>::traits.runs_pipeline) row_local_node<Plan>::define(plan, {whole});
    return define_chain(row_local_node<Plan>::input(plan), label, whole);
  } else {
    return label;
  }
}

}  // namespace millrace::detail
