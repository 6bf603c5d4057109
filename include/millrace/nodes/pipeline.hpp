#pragma once

// A plan is a schema (see record_schema) that can run. It has:
//   stateful                     whether it holds a callable that threads must not share
//   attach<Needed>(node, next)   builds its sink in front of `next`, which reads only the columns `Needed`,
//                                and attaches its input to that. The source returns the scan to run.
// A stage is what stands right of a `|`. It has a `name`, and `after(input)`, which gives a plan or a
// mistake. `holds_rows` marks one that needs all of its input, and so has no place in prepare().

#include <millrace/nodes/diagnostics.hpp>
#include <millrace/nodes/flow.hpp>
#include <millrace/nodes/plan_handle.hpp>
#include <millrace/record/tuple.hpp>

namespace millrace {
namespace detail {

/// The base of a plan whose rows look as its input's do.
template <class In>
struct same_schema {
  using record_type = typename In::record_type;
  template <std::size_t I>
  using value = value_at<In, I>;
  static constexpr std::string_view origin = In::origin;
  static constexpr const auto& columns = In::columns;
};

/// A schema whose text is all pooled, or none of it.
template <class In, bool Pooled>
struct pooled_schema : same_schema<In> {
  static constexpr auto columns = [] {
    auto all = In::columns;
    for (column& each : all) each.pooled = Pooled;
    return all;
  }();
};

/// What a plan does to the loop, for explain.
template <class Plan>
constexpr std::string_view role_of() {
  if constexpr (requires { Plan::role; }) {
    return Plan::role;
  } else {
    return "fused";
  }
}

inline constexpr std::string_view breaks_loop = "ends one, starts another";

/// Whether a sink has all the rows that it wants.
template <class Sink>
bool is_satisfied(const Sink& sink) {
  if constexpr (requires { sink.satisfied(); }) {
    return sink.satisfied();
  } else {
    return false;
  }
}

/// The base of a sink that passes rows on.
template <class Next>
struct relay {
  node& step;
  Next& next;

  void start() { next.start(); }
  void finish() { next.finish(); }
  bool satisfied() const { return is_satisfied(next); }
};

template <class T>
concept is_job = requires { typename T::is_job; };

}  // namespace detail

/// A source and the nodes after it. It is a value: copying it copies no data, and nothing runs until it is
/// collected or given an output and run.
template <class Plan>
struct pipeline : detail::same_schema<Plan> {
  static constexpr bool stateful = Plan::stateful;
  detail::plan_handle handle;

  const Plan& plan() const { return *static_cast<const Plan*>(handle.plan()); }

  template <detail::column_set Needed, class Next>
  decltype(auto) attach(detail::node& consumer, Next& next) const {
    return attach_as<Needed>(consumer.add_input(handle.label()), next);
  }

  template <detail::column_set Needed, class Next>
  decltype(auto) attach_as(detail::node& step, Next& next) const {
    static constexpr detail::column_set needed = Needed;
    if (step.run().settings().explaining) step.describe(Plan::columns, needed, detail::role_of<Plan>());
    return plan().template attach<Needed>(step, next);
  }

  template <class... Options>
  run_report run(const Options&... /*options*/) const {
    static_assert(detail::never<Plan>,
                  "millrace: run: this pipeline has no output; end it with | output(...), or pass it to "
                  "collect or to_table");
    return {};
  }
};

template <class Plan>
struct job;

/// Nodes without an input, to be put after any pipeline that has their columns.
template <class... Stages>
struct chain {
  detail::tuple<Stages...> stages;

  template <class... Options>
  run_report run(const Options&... /*options*/) const {
    static_assert(detail::never<chain>, "millrace: run: these nodes have no input; start with input(...) |");
    return {};
  }
};

namespace detail {

template <class T>
inline constexpr bool is_pipeline = std::same_as<T, poisoned>;
template <class Plan>
inline constexpr bool is_pipeline<pipeline<Plan>> = true;

template <class T>
concept any_pipeline = is_pipeline<T>;

template <class Plan>
pipeline<Plan> pipeline_of(const Plan& plan, std::string_view label) {
  return {{}, {new Plan(plan), label}};
}

template <class Stage>
chain<Stage> chain_of(Stage stage) {
  return {tuple<Stage>(std::move(stage))};
}

template <class Stage>
auto label_of(const Stage& stage) {
  if constexpr (requires { stage.label(); }) {
    return stage.label();
  } else {
    return Stage::name;
  }
}

/// The pipeline or job that the stages make of `input`, or their first mistake.
template <class In>
In extended(const In& input) {
  return input;
}

template <class In, class Stage, class... Rest>
auto extended(const In& input, const Stage& stage, const Rest&... rest) {
  if constexpr (mistaken<In>) {
    return input;
  } else if constexpr (is_job<In>) {
    return mistake<say(Stage::name, ": nothing can follow an output")>{};
  } else {
    using plan = decltype(stage.after(input));
    if constexpr (mistaken<plan>) {
      return std::conditional_t<plan::complaint.empty(), poisoned,
                                mistake<say(Stage::name, ": ", plan::complaint)>>{};
    } else if constexpr (width<plan> > max_columns) {
      return mistake<say(Stage::name, ": a row has at most ", max_columns, " columns")>{};
    } else if constexpr (requires { stage.ahead_of(input, label_of(stage)); }) {
      return extended(stage.ahead_of(input, label_of(stage)), rest...);
    } else if constexpr (requires { typename plan::ends_job; }) {
      return extended(job<plan>{{new plan(stage.after(input)), label_of(stage)}}, rest...);
    } else {
      return extended(pipeline_of(stage.after(input), label_of(stage)), rest...);
    }
  }
}

template <class In, class... Stages>
auto extended_by(const In& input, const chain<Stages...>& nodes) {
  return unpack(nodes.stages, [&](const Stages&... stages) { return extended(input, stages...); });
}

/// A stage that is wrong whatever comes before it.
template <fixed_string Name, message Complaint>
struct mistaken_stage {
  static constexpr std::string_view name = Name.view();

  template <class In>
  mistake<Complaint> after(const In& /*input*/) const {
    return {};
  }
};

template <class Stage>
struct named_stage : Stage {
  std::string given;
  std::string_view label() const { return given; }
};

}  // namespace detail

MILLRACE_BEGIN_COMPLAINTS

template <class In, class... Stages>
  requires detail::any_pipeline<In> || detail::is_job<In>
[[nodiscard]] auto operator|(const In& input, const chain<Stages...>& nodes) {
  using result = decltype(detail::extended_by(input, nodes));
  if constexpr (detail::mistaken<result>) {
    constexpr bool valid = detail::is_reported<result>;
    static_assert(valid, MILLRACE_COMPLAINT(result));
    return detail::poisoned{};
  } else {
    return detail::extended_by(input, nodes);
  }
}

MILLRACE_END_COMPLAINTS

template <class... First, class... Second>
[[nodiscard]] chain<First..., Second...> operator|(const chain<First...>& first,
                                                   const chain<Second...>& second) {
  return {detail::concatenated(first.stages, second.stages)};
}

/// Gives nodes the label that reports and run-time errors show.
template <class... Stages>
chain<detail::named_stage<Stages>...> named(std::string_view label, const chain<Stages...>& nodes) {
  return {detail::unpack(nodes.stages, [&](const Stages&... stages) {
    return detail::tuple_of(detail::named_stage<Stages>{stages, std::string(label)}...);
  })};
}

/// Labels a pipeline's last node, such as its input.
template <class Plan>
pipeline<Plan> named(std::string_view label, pipeline<Plan> rows) {
  rows.handle.relabel(label);
  return rows;
}

}  // namespace millrace
