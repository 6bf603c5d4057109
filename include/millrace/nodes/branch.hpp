#pragma once

#include <millrace/nodes/feed.hpp>
#include <millrace/nodes/output.hpp>

namespace millrace {
namespace detail {

template <class... Entries>
struct branch_sink {
  node& step;
  tuple<Entries...> arms;

  void start() {
    unpack(arms, [](Entries&... arm) { (arm.sink.start(), ...); });
  }
  void finish() {
    unpack(arms, [](Entries&... arm) { (arm.sink.finish(), ...); });
  }
  bool satisfied() const {
    return unpack(arms, [](const Entries&... arm) { return (is_satisfied(arm.sink) && ...); });
  }

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    const listed_flow<Flow> rows = list_rows(flow, {step, here});
    const auto feed = [&](auto& arm) {
      const arena::scope scope(here.scratch);
      arm.step.count(here, rows.size);
      arm.sink.push(rows, here);
    };
    unpack(arms, [&](Entries&... arm) { (feed(arm), ...); });
  }
};

template <class In, class... Jobs>
struct branch_plan : same_schema<In> {
  using ends_job = void;
  static constexpr bool stateful = In::stateful || (Jobs::stateful || ...);
  In input;
  tuple<Jobs...> jobs;

  decltype(auto) attach(node& step) const {
    step.passes_all();
    return unpack(jobs, [&](const Jobs&... each) {
      // Braces, so that the arms are attached, and later committed, from left to right.
      return attach_arms(step, tuple<decltype(each.attach_to(step))...>{each.attach_to(step)...});
    });
  }

 private:
  template <class... Entries>
  decltype(auto) attach_arms(node& step, const tuple<Entries...>& arms) const {
    constexpr column_set needed = (Entries::needed | ...);
    if (step.run().settings().explaining) step.describe(In::columns, needed, "cut, to feed each arm");
    return input.template attach<needed>(step, step.run().make<branch_sink<Entries...>>(step, arms));
  }
};

template <class... Chains>
struct branch_stage {
  static constexpr std::string_view name = "branch";
  tuple<Chains...> arms;

  template <class In>
  auto after(const In& input) const {
    const auto together = [&]<class... Jobs>(const Jobs&... jobs) {
      if constexpr (any_mistaken<Jobs...>) {
        return first_mistake<Jobs...>();
      } else if constexpr (!(is_job<Jobs> && ...)) {
        return mistake<say("each arm must end in an output")>{};
      } else {
        return branch_plan<In, Jobs...>{{}, input, tuple_of(jobs...)};
      }
    };
    return unpack(arms,
                  [&](const Chains&... each) { return together(fed_through<In>(each, "from branch")...); });
  }
};

template <class T>
inline constexpr bool is_chain = false;
template <class... Stages>
inline constexpr bool is_chain<chain<Stages...>> = true;

}  // namespace detail

/// Feeds several chains, each ending in an output, from one scan. All are staged before any commits.
template <class... Chains>
  requires(sizeof...(Chains) > 0 && (detail::is_chain<Chains> && ...))
auto branch(const Chains&... arms) {
  return detail::chain_of(detail::branch_stage<Chains...>{detail::tuple_of(arms...)});
}

}  // namespace millrace
