#pragma once

// An aggregate as two: each task's groups give their states, and the groups that those meet in merge them.

#include <millrace/nodes/aggregate.hpp>

namespace millrace::detail {

/// The value of an aggregate call that is not finished.
template <class Call>
struct unfinished {
  const typename Call::state* state;
};

template <class T>
inline constexpr bool is_unfinished = false;
template <class Call>
inline constexpr bool is_unfinished<unfinished<Call>> = true;

template <class Call>
struct partial_call : Call {
  using type = unfinished<Call>;
  struct state : Call::state {
    type result() const { return {this}; }
  };
};

/// Merges the states in the column `Index`.
template <class Call, std::size_t Index>
struct merging_call {
  using input = typename Call::input;
  using type = typename Call::type;
  using function_type = typename Call::function_type;
  using state = typename Call::state;
  static constexpr expression_traits traits{column_set::of(Index)};
  static constexpr bool looks_ahead = false;

  template <class Row>
  void prefetch(const state& /*of*/, const Row& /*row*/) const {}

  template <class Row>
  void add(state& to, const Row& row, arena& memory) const {
    to.merge(*row.template get<Index>().state, memory);
  }
};

template <class New, class In, class Keys, class... Calls>
auto partial_groups(const group_plan<In, Keys, tuple<Calls...>>& plan, const New& input) {
  const auto calls =
      unpack(plan.aggregates, [](const Calls&... each) { return tuple_of(partial_call<Calls>{each}...); });
  return group_plan<New, Keys, tuple<partial_call<Calls>...>>{input, plan.keys, calls};
}

/// `partial` has the columns of partial_groups(plan).
template <class Partial, class In, class... Keys, class... Calls>
auto merged_groups(const group_plan<In, tuple<Keys...>, tuple<Calls...>>& /*plan*/, const Partial& partial) {
  return [&]<std::size_t... K, std::size_t... C>(std::index_sequence<K...>, std::index_sequence<C...>) {
    return grouped(partial, tuple_of(selected<unnamed, column_at<K, value_at<Partial, K>>>{}...),
                   tuple_of(merging_call<Calls, sizeof...(Keys) + C>{}...));
  }(std::index_sequence_for<Keys...>{}, std::index_sequence_for<Calls...>{});
}

}  // namespace millrace::detail
