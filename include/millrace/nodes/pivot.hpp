#pragma once

#include <millrace/expr/conditional.hpp>
#include <millrace/nodes/aggregate.hpp>

namespace millrace {
namespace detail {

template <class Key, class Function, class Operand, fixed_string Name, class Value>
auto pivot_entry(const Key& key, const aggregate_call<Function, Operand>& call,
                 const assignment<Name, Value>& listed) {
  return column_name<Name>{} = aggregated(call.function, case_when(key == listed.value, call.operand));
}

}  // namespace detail

/// Within aggregate: a column for each listed value of `key`, holding the aggregate over the rows with it.
///   pivot("Stage"_col, sum("Amount"_col), "Won"_col = "Closed Won", "Lost"_col = "Closed Lost")
template <expression Key, class Function, class Operand, class... Listed>
  requires(sizeof...(Listed) > 0 && (detail::is_assignment<Listed> && ...))
auto pivot(const Key& key, const detail::aggregate_call<Function, Operand>& call, const Listed&... listed) {
  return detail::entry_list<decltype(detail::pivot_entry(key, call, listed))...>{
      detail::tuple_of(detail::pivot_entry(key, call, listed)...)};
}

}  // namespace millrace
