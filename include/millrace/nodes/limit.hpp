#pragma once

#include <millrace/nodes/pipeline.hpp>

#include <atomic>

namespace millrace {
namespace detail {

template <class Next>
struct limit_sink : relay<Next> {
  std::atomic<std::size_t> wanted;  // only the thread whose turn it is changes it

  bool satisfied() const { return wanted.load(std::memory_order_relaxed) == 0 || is_satisfied(this->next); }

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    listed_flow<Flow> rows = list_rows(flow, {this->step, here});
    if (rows.size == 0) return;
    here.await_turn();
    rows.size = std::min(rows.size, wanted.load());
    wanted -= rows.size;
    this->step.count(here, rows.size);
    if (rows.size > 0) this->next.push(rows, here);
  }
};

template <class In>
struct limit_plan : same_schema<In> {
  static constexpr bool stateful = In::stateful;
  static constexpr std::string_view role = "cut; stops the source";
  In input;
  std::size_t count;

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    return input.template attach<Needed>(step,
                                         step.run().make<limit_sink<Next>>(relay<Next>{step, next}, count));
  }
};

/// After order_by, which then does all the work.
template <class In>
struct top_plan : same_schema<In> {
  static constexpr bool stateful = In::stateful;
  In input;

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    step.passes_all();
    return input.template attach<Needed>(step, next);
  }
};

struct limit_stage {
  static constexpr std::string_view name = "limit";
  static constexpr bool holds_rows = true;
  std::size_t count;

  template <class In>
  auto after(const In& input) const {
    if constexpr (requires { input.plan().top(count); }) {
      auto sorted = pipeline_of(input.plan().top(count), input.handle.label());
      return top_plan<decltype(sorted)>{{}, sorted};
    } else {
      return limit_plan<In>{{}, input, count};
    }
  }
};

}  // namespace detail

/// The first `count` rows. The source stops once they have passed, and an order_by just before it keeps only
/// the rows that can be among them.
template <detail::integer Count>
auto limit(Count count) {
  if (std::cmp_less(count, 0)) detail::fail({"limit: the count cannot be negative"});
  return detail::chain_of(detail::limit_stage{static_cast<std::size_t>(count)});
}

}  // namespace millrace
