#pragma once

#include <millrace/nodes/projection.hpp>
#include <millrace/nodes/transform.hpp>

namespace millrace {
namespace detail {

constexpr column_set columns_but(column_span columns, std::initializer_list<std::string_view> names) {
  column_set kept = column_set::first(columns.size());
  for (const std::string_view name : names) {
    kept = kept.without(find_column(columns, name).index);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (answers_to(columns[i], name)) kept = kept.without(i);  // both of a pair of equated keys
    }
  }
  return kept;
}

template <class... Names>
struct drop_stage {
  static constexpr std::string_view name = "drop";

  template <class In>
  auto after(const In& input) const {
    if constexpr (any_mistaken<bound_t<In, Names>...>) {
      return first_mistake<bound_t<In, Names>...>();
    } else if constexpr (constexpr column_set kept = columns_but(In::columns, {Names::name...});
                         kept.size() == 0) {
      return mistake<say("no column would be left")>{};
    } else {
      return all_rows_plan<project_plan<In, subset_layout<kept>>>{{input}};
    }
  }
};

}  // namespace detail

/// Removes columns.
template <detail::fixed_string... Names>
  requires(sizeof...(Names) > 0)
auto drop(detail::column_name<Names>... /*columns*/) {
  return detail::chain_of(detail::drop_stage<detail::column_name<Names>...>{});
}

}  // namespace millrace
