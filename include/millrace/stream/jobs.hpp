#pragma once

// Batch plans whose inputs are encoded rows.

#include <millrace/nodes/batching.hpp>
#include <millrace/nodes/computed_columns.hpp>
#include <millrace/nodes/feed.hpp>
#include <millrace/nodes/input.hpp>
#include <millrace/stream/circuit.hpp>

namespace millrace::detail {

/// Stands for an input whose columns `Present` are in a job's `inputs`.
template <class Schema, column_set Present>
struct replayed : same_schema<Schema> {
  static constexpr bool stateful = false;

  const row_views* rows;

  template <column_set Needed, class Deliver>
  void scan(node& step, const Deliver& deliver) const {
    replay(step, *rows, codec_of<Schema, Present>,
           [&](const batch& decoded, lane& here) { deliver(column_flow<Schema, Present>(decoded), here); });
  }

  template <column_set Needed, class Next>
  source_scan<replayed, Needed, Next> attach(node& step, Next& next) const {
    return {*this, step, next};
  }
};

/// The columns `Kept` of a flow, as a batch.
template <class Schema, column_set Kept, class Flow>
batch picked_batch(const Flow& flow, arena& scratch) {
  using picked = picked_schema<Schema, Kept>;
  return to_batch<picked>(flow, scratch, [](auto column, const Flow& rows, const position_t<Flow>& at) {
    return convert<value_at<picked, column>>(rows.template get<members_of<Kept>[column]>(at));
  });
}

template <class Schema, column_set Kept>
struct delivering_sink {
  node& step;
  function_ref<void(const batch&)> deliver;

  void start() {}
  void finish() {}
  template <class Flow>
  void push(const Flow& flow, lane& here) {
    deliver(picked_batch<Schema, Kept>(flow, here.scratch));
  }
};

template <class Plan, column_set Kept>
class plan_job final : public batch_job {
 public:
  template <class MakePlan>
  explicit plan_job(const MakePlan& make_plan) : plan_(make_plan(inputs)) {
    output = codec_of<Plan, Kept>;
  }

  void run(const run_settings& settings, function_ref<void(const batch&)> deliver) const override {
    run_state state(settings, true);
    delivering_sink<Plan, Kept> sink{state.add_root(label), deliver};
    plan_.template attach<Kept>(sink.step, sink)();
    state.commit();
  }

 private:
  Plan plan_;
};

/// A job that gives the columns `Kept` of `make_plan(its inputs)`.
template <column_set Kept, class MakePlan>
job_ptr job_of(std::string_view label, const MakePlan& make_plan) {
  job_ptr job = std::make_unique<plan_job<std::invoke_result_t<MakePlan, const row_views*>, Kept>>(make_plan);
  job->label = label;
  return job;
}

constexpr column_set columns_between(std::size_t first, std::size_t end) {
  column_set set;
  while (first < end) set.add(first++);
  return set;
}

/// A job that gives the values of bound expressions, for each row in order.
template <class In, column_set Present, class... Bound>
job_ptr computing_job(std::string_view label, const tuple<Bound...>& expressions) {
  return job_of<columns_between(width<In>, width<In> + sizeof...(Bound))>(
      label, [&](const row_views* inputs) {
        return unpack(expressions, [&](const Bound&... each) {
          return with_appended(replayed<In, Present>{{}, inputs}, each...);
        });
      });
}

/// The columns that `Plan`, which starts from a fed_plan, needs of it to give `Needed`.
template <class Plan, column_set Needed>
inline constexpr column_set needed_by = decltype(std::declval<const Plan&>().template attach<Needed>(
    std::declval<node&>(), std::declval<delivering_sink<Plan, Needed>&>()))::needed;

}  // namespace millrace::detail
