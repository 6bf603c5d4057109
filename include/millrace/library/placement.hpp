#pragma once

// Which rows a split plan has brought together already, so that they need not travel again.

#include <millrace/nodes/aggregate.hpp>
#include <millrace/nodes/filter.hpp>
#include <millrace/nodes/transform.hpp>

namespace millrace::detail {

/// Whether rows that are equal in the columns `equal` are sure to be in one task.
template <class Plan>
constexpr bool meet_already(const Plan* /*other*/, const column_set& /*equal*/) {
  return false;
}

template <class Plan>
constexpr const Plan* a_plan = nullptr;

template <class Plan>
constexpr bool meet_already(const pipeline<Plan>* /*plan*/, const column_set& equal) {
  return meet_already(a_plan<Plan>, equal);
}

template <class Plan>
constexpr bool meet_already(const all_rows_plan<Plan>* /*plan*/, const column_set& equal) {
  return meet_already(a_plan<Plan>, equal);
}

template <class In, class Condition>
constexpr bool meet_already(const filter_plan<In, Condition>* /*plan*/, const column_set& equal) {
  return meet_already(a_plan<In>, equal);
}

template <class In, class... Formulas>
constexpr bool meet_already(const extended_plan<In, Formulas...>* /*plan*/, const column_set& equal) {
  return meet_already(a_plan<In>, equal.slice(0, width<In>));
}

template <class In, class Layout>
constexpr bool meet_already(const project_plan<In, Layout>* /*plan*/, const column_set& equal) {
  column_set sources;
  for (std::size_t i = 0; i < Layout::picks.size(); ++i) {
    if (equal.has(i)) sources.add(Layout::picks[i].source);
  }
  return meet_already(a_plan<In>, sources);
}

template <class In, class Keys, class Calls>
constexpr bool meet_already(const group_plan<In, Keys, Calls>* /*plan*/, const column_set& equal) {
  return equal.rank(Keys::size_) == Keys::size_;
}

}  // namespace millrace::detail
