#pragma once

#include <millrace/expr/column.hpp>
#include <millrace/nodes/pipeline.hpp>

namespace millrace {
namespace detail {

/// Computes column `Target` once, as each row passes, and carries it in the row's position.
template <class Base, std::size_t Target, class Formula>
struct computed_flow {
  struct position {
    position_t<Base> base;
    typename Formula::type value;
  };
  static constexpr bool dense = is_dense<Base>;

  Base base;
  held_t<Formula> formula;
  site where;

  std::size_t capacity() const { return base.capacity(); }
  template <std::size_t I>
  auto get(const position& at) const {
    if constexpr (I == Target) {
      return at.value;
    } else {
      return base.template get<I>(at.base);
    }
  }
  decltype(auto) record(const position& at) const
    requires has_records<Base>
  {
    return base.record(at.base);
  }
  template <class F>
  void for_each(F visit) const {
    base.for_each(
        [&](const position_t<Base>& at) { visit(position{at, where.evaluate(formula, base, at)}); });
  }
};

template <std::size_t Target, class Formula, class Next>
struct compute_sink : relay<Next> {
  Formula formula;

  void start() {
    prime(formula, this->step);
    this->next.start();
  }
  template <class Flow>
  void push(const Flow& flow, lane& here) {
    this->next.push(computed_flow<Flow, Target, Formula>{flow, formula, {this->step, here}}, here);
  }
};

/// Replaces column `Target`, or appends it as `Name::name`. A column that nothing reads is not computed.
template <class In, std::size_t Target, class Name, class Formula>
struct compute_plan {
  static constexpr bool appends = Target == width<In>;
  static constexpr bool stateful = In::stateful || Formula::traits.stateful;
  static constexpr std::string_view origin = In::origin;
  static constexpr std::string_view role = role_of<In>();
  using record_type = std::conditional_t<appends, typename In::record_type, void>;

  template <std::size_t I>
  using value = std::conditional_t<I == Target, typename Formula::type, value_at<In, I == Target ? 0 : I>>;

  static constexpr auto columns = [] {
    std::array<column, width<In> + (appends ? 1 : 0)> all{};
    for (std::size_t i = 0; i < width<In>; ++i) all[i] = In::columns[i];
    if (appends) all[Target] = {Name::name, {}, origin};
    all[Target].type = type_of<typename Formula::type>;
    all[Target].pooled = is_pooled<In, Formula>();
    return all;
  }();

  In input;
  Formula formula;

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    if constexpr (Needed.has(Target)) {
      auto& sink = step.run().make<compute_sink<Target, Formula, Next>>(relay<Next>{step, next}, formula);
      return input.template attach<Needed.without(Target) | Formula::traits.reads>(step, sink);
    } else {
      return input.template attach<Needed>(step, next);
    }
  }
};

/// Tells the report that a node neither drops nor adds rows.
template <class Plan>
struct all_rows_plan : Plan {
  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    step.passes_all();
    return Plan::template attach<Needed>(step, next);
  }
};

/// The column that an entry replaces, or else the place of a new one; or a mistake.
template <class In, class Entry>
auto target_column() {
  constexpr column_match match = find_column(In::columns, Entry::name);
  if constexpr (match.missing() || match.unique()) {
    return std::integral_constant<std::size_t, match.missing() ? width<In> : match.index>{};
  } else {
    return mistake<say("left of =, ", lookup_problem(In::columns, Entry::name), ", or a new name")>{};
  }
}

template <class In>
all_rows_plan<In> with_assignments(const In& input) {
  return {input};
}

template <class In, class Entry, class... Rest>
auto with_assignments(const In& input, const Entry& entry, const Rest&... rest) {
  if constexpr (!is_assignment<Entry>) {
    return unnamed_entry{};
  } else {
    using formula = bound_entry_t<In, Entry>;
    using target = decltype(target_column<In, Entry>());
    if constexpr (any_mistaken<formula, target>) {
      return first_mistake<formula, target>();
    } else {
      using plan = compute_plan<In, target::value, typename Entry::target, formula>;
      return with_assignments(plan{input, entry.value.template bind<In>()}, rest...);
    }
  }
}

template <class... Entries>
struct transform_stage {
  static constexpr std::string_view name = "transform";
  tuple<Entries...> entries;

  template <class In>
  auto after(const In& input) const {
    return unpack(entries, [&](const Entries&... each) { return with_assignments(input, each...); });
  }
};

}  // namespace detail

/// Adds or replaces columns: "Net"_col = expression. Later entries see earlier ones.
template <detail::entry First, detail::entry... Rest>
auto transform(const First& first, const Rest&... rest) {
  return detail::chain_of(detail::transform_stage<First, Rest...>{detail::tuple_of(first, rest...)});
}

}  // namespace millrace
