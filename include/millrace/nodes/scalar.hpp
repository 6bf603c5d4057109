#pragma once

#include <millrace/nodes/pipeline.hpp>

namespace millrace {
namespace detail {

template <class T>
struct scalar_sink {
  node& step;
  T& value;
  bool seen = false;

  void start() {}
  void finish() {}

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    const listed_flow<Flow> rows = list_rows(flow, {step, here});
    if (rows.size == 0) return;
    here.await_turn();
    if (rows.size > 1 || std::exchange(seen, true)) step.fail({"scalar(...) got more than one row"});
    value = keep(convert<T>(flow.template get<0>(rows.rows[0])), step.run().memory());
  }
};

template <class Rows>
struct bound_scalar {
  using type = maybe_if<value_at<Rows, 0>>;
  static constexpr expression_traits traits{.stateful = Rows::stateful, .runs_pipeline = true};

  Rows rows;
  type value;

  void prime(node& step) {
    scalar_sink<type> sink{step, value};
    rows.template attach_as<column_set::of(0)>(step.add_helper(rows.handle.label()), sink)();
  }

  template <class Row>
  type operator()(const Row& /*row*/) const {
    return value;
  }
};

template <class Rows>
struct scalar_of {
  using is_expression = void;
  Rows rows;

  template <class Schema>
  auto bind() const {
    if constexpr (mistaken<Rows>) {
      return rows;
    } else if constexpr (width<Rows> != 1) {
      return mistake<say("scalar(...) needs a pipeline of one column, but got ",
                         list_columns(Rows::columns))>{};
    } else {
      return bound_scalar<Rows>{rows, {}};
    }
  }
};

}  // namespace detail

/// The value of a pipeline of one column, computed once in each run. It is null if there is no row, and an
/// error if there are several.
template <detail::any_pipeline Rows>
detail::scalar_of<Rows> scalar(const Rows& rows) {
  return {rows};
}

}  // namespace millrace
