#pragma once

#include <millrace/nodes/collect.hpp>
#include <millrace/nodes/limit.hpp>
#include <millrace/nodes/output.hpp>

namespace millrace {
namespace detail {

/// Keeps every row as text.
template <class Schema>
struct display_sink {
  node& step;
  std::vector<std::string>& cells;

  void start() {}
  void finish() {}

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    std::vector<std::string> part;
    flow.for_each([&](const position_t<Flow>& at) {
      for_each_index<width<Schema>>([&](auto i) { part.push_back(display(flow.template get<i>(at))); });
    });
    append_in_order(cells, part, here);
  }
};

inline run_settings explaining() {
  run_settings settings;
  settings.explaining = true;
  return settings;
}

}  // namespace detail

/// A table of the nodes as they will run, what each does to the loop, and the columns that it passes on.
/// Nothing is read or written.
template <class Plan>
std::string explain(const job<Plan>& work) {
  detail::run_state run(detail::explaining(), true);
  work.plan().attach(run.add_root(work.handle.label()));
  return run.explanation();
}

template <class Plan>
std::string explain(const pipeline<Plan>& rows) {
  detail::run_state run(detail::explaining(), true);
  std::vector<std::string> unused;
  detail::display_sink<Plan> sink{run.add_root(rows.handle.label()), unused};
  rows.template attach_as<detail::column_set::first(detail::width<Plan>)>(sink.step, sink);
  return run.explanation();
}

/// The first rows of a pipeline, as a table to print.
template <class Plan, run_option... Options>
std::string preview(const pipeline<Plan>& rows, std::size_t count = 20, const Options&... options) {
  const auto first = rows | limit(count);
  detail::run_state run(detail::settings_from(options...), Plan::stateful);
  std::vector<std::string> cells;
  detail::display_sink<Plan> sink{run.add_root("preview"), cells};
  first.template attach<detail::column_set::first(detail::width<Plan>)>(sink.step, sink)();
  return detail::format_grid(detail::output_columns(run, Plan::columns), cells);
}

template <std::same_as<detail::poisoned> Mistaken>
std::string explain(const Mistaken& /*rows*/) {
  return {};
}

template <std::same_as<detail::poisoned> Mistaken, class... Rest>
std::string preview(const Mistaken& /*rows*/, const Rest&... /*rest*/) {
  return {};
}

}  // namespace millrace
