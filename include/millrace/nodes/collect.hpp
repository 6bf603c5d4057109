#pragma once

#include <millrace/nodes/batching.hpp>
#include <millrace/nodes/pipeline.hpp>
#include <millrace/nodes/record_filler.hpp>
#include <millrace/record/table.hpp>

namespace millrace {
namespace detail {

template <class Out>
[[gnu::noinline]] void append_in_order(std::vector<Out>& rows, std::vector<Out>& later, lane& here) {
  here.in_order([&rows, part = std::move(later)]() mutable {
    for (Out& row : part) new_record(rows) = std::move(row);
  });
}

template <class Schema, class Out>
struct vector_sink {
  node& step;
  std::vector<Out>& rows;

  void start() {}
  void finish() {}

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    step.guard([&] {
      std::vector<Out> part;
      append_records<Schema>(here.has_turn() ? rows : part, flow);
      if (!part.empty()) append_in_order(rows, part, here);
    });
  }
};

template <class Schema, class Out>
struct field_values {
  using input = Schema;

  template <std::size_t I>
  static constexpr std::size_t source = field_source<Schema, Out, I>.index;

  template <std::size_t I, class T>
  static auto keep(const T& value, value_heap& heap) {
    if constexpr (any_list<plain_t<T>>) {
      auto& field = heap.memory.make<field_t<Out, I>>();
      assign(field, value);
      return to_value(field);
    } else {
      return heap.keep<is_pooled_at<Schema, source<I>>>(convert<value_t<field_t<Out, I>>>(value), I);
    }
  }
};

template <class Schema, class Out>
struct table_sink : store_sink<record_schema<Out>, field_values<Schema, Out>> {
  table_sink(node& owner, table<Out>& rows) : table_sink::store_sink(owner, store_of(rows)) {}
};

template <template <class, class> class Sink, class Result, class Rows>
Result gather(const Rows& rows, std::string_view label, const run_settings& settings) {
  using out = typename Result::value_type;
  Result result;
  run_state run(settings, Rows::stateful);
  node& step = run.add_root(label);
  Sink<Rows, out> sink{step, result};
  rows.template attach<record_filler<Rows, out>::reads()>(step, sink)();
  run.commit();
  return result;
}

}  // namespace detail

MILLRACE_BEGIN_COMPLAINTS

/// Runs a pipeline and returns its rows, filling each field of `Out` from the column of that name.
template <record Out, detail::any_pipeline Rows, run_option... Options>
[[nodiscard]] std::vector<Out> collect(const Rows& rows, const Options&... options) {
  using namespace detail;
  using problem = decltype(filling_problem<Rows, Out, true>());
  if constexpr (mistaken<problem>) {
    using reported = mistake_in<problem, "collect">;
    constexpr bool valid = detail::is_reported<reported>;
    static_assert(valid, MILLRACE_COMPLAINT(reported));
    return {};
  } else {
    return gather<vector_sink, std::vector<Out>>(rows, "collect", settings_from(options...));
  }
}

/// As collect, into columns.
template <record Out, detail::any_pipeline Rows, run_option... Options>
[[nodiscard]] table<Out> to_table(const Rows& rows, const Options&... options) {
  using namespace detail;
  using problem = decltype(filling_problem<Rows, Out, true>());
  if constexpr (mistaken<problem>) {
    using reported = mistake_in<problem, "to_table">;
    constexpr bool valid = detail::is_reported<reported>;
    static_assert(valid, MILLRACE_COMPLAINT(reported));
    return {};
  } else {
    return gather<table_sink, table<Out>>(rows, "to_table", settings_from(options...));
  }
}

MILLRACE_END_COMPLAINTS

}  // namespace millrace
