#pragma once

#include <millrace/nodes/batching.hpp>
#include <millrace/nodes/input.hpp>

namespace millrace {
namespace detail {

template <class Schema>
struct own_values {
  using input = Schema;

  template <std::size_t I>
  static constexpr std::size_t source = I;

  template <std::size_t I, class T>
  static auto keep(const T& value, value_heap& heap) {
    return heap.keep<is_pooled_at<Schema, I>>(value, I);
  }
};

template <class Rows>
struct cache_source {
  struct contents {
    column_store store{stored_layout_of<Rows>};
    bool filled = false;
  };

  Rows rows;

  decltype(auto) filler(node& step, column_store& store) const {
    auto& sink = step.run().make<store_sink<Rows, own_values<Rows>>>(step, store);
    return rows.template attach<column_set::first(width<Rows>)>(step, sink);
  }

  template <column_set Needed, class Deliver>
  void scan(node& step, const Deliver& deliver) const {
    run_state& run = step.run();
    const void* identity = rows.handle.plan();  // copies of a pipeline share their plan
    auto& held = run.once<contents>({reinterpret_cast<const char*>(&identity), sizeof identity});
    if (!std::exchange(held.filled, true)) filler(step, held.store)();
    scan_store<Rows, Needed>(held.store, step, deliver);
  }
};

template <class Rows>
struct cache_plan : same_schema<Rows> {
  static constexpr bool stateful = Rows::stateful;
  static constexpr std::string_view role = "starts, from rows held for the run";
  cache_source<Rows> source;

  template <column_set Needed, class Next>
  source_scan<cache_source<Rows>, Needed, Next> attach(node& step, Next& next) const {
    if (step.run().settings().checking || step.run().settings().explaining)
      source.filler(step, step.run().make<typename cache_source<Rows>::contents>().store);
    return {source, step, next};
  }
};

}  // namespace detail

/// A pipeline that runs at most once in each run, however often it is used there. Its rows, with all their
/// columns, stay in memory until the run ends.
template <detail::any_pipeline Rows>
auto cache(const Rows& rows) {
  if constexpr (detail::mistaken<Rows>) {
    return rows;
  } else {
    return detail::pipeline_of(detail::cache_plan<Rows>{{}, {rows}}, "cache");
  }
}

}  // namespace millrace
