#pragma once

// The start of nodes whose rows are pushed to them by other code: a branch, or a prepared chain.

#include <millrace/nodes/pipeline.hpp>

namespace millrace::detail {

/// Where to push rows that have the columns `needed`.
template <column_set Needed, class Sink>
struct entry_point {
  static constexpr column_set needed = Needed;
  node& step;
  Sink& sink;
};

template <class Schema>
struct fed_plan : same_schema<Schema> {
  static constexpr bool stateful = false;
  static constexpr std::string_view role = "starts";

  template <column_set Needed, class Next>
  entry_point<Needed, Next> attach(node& step, Next& next) const {
    return {step, next};
  }
};

template <class Schema, class... Stages>
auto fed_through(const chain<Stages...>& nodes, std::string_view label) {
  return extended_by(pipeline_of(fed_plan<Schema>{}, label), nodes);
}

}  // namespace millrace::detail
