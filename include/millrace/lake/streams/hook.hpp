#pragma once

// The typed part of job.refresh and job.stream.

#include <millrace/lake/object_output.hpp>
#include <millrace/lake/transform.hpp>
#include <millrace/stream/wiring.hpp>

namespace millrace::detail {

struct transform_request {
  std::string_view name;
  object_address target;
  column_span columns;
  write_settings writing;
  transform_settings settings;
  std::function<change_source&(circuit&)> wire;
};

/// A stream, until `should_stop`; without that, a refresh.
run_report run_transform(const transform_request& request, const std::function<bool()>& should_stop);

template <class Plan>
  requires requires { typename Plan::ends_job; }
struct transform_hook<Plan> {
  static auto problem() {
    return mistake<say(
        "it needs one output, to an object; give each of several its own name, or use materialize")>{};
  }
};

template <class In, class Key, class... Options>
struct transform_hook<output_plan<In, object_target<Key, Options...>>> {
  using whole_job = job<output_plan<In, object_target<Key, Options...>>>;
  static constexpr column_set all = column_set::first(width<In>);

  static auto problem() {
    if constexpr (mistaken<decltype(trial_wiring<all, In>())>) return trial_wiring<all, In>();
  }

  template <class... Given>
  static run_report refresh(const whole_job& work, std::string_view name, const Given&... options) {
    return stream(work, name, {}, options...);
  }

  template <class... Given>
  static run_report stream(const whole_job& work, std::string_view name,
                           const std::function<bool()>& should_stop, const Given&... options) {
    const auto& plan = work.plan();
    transform_request request{
        name,        plan.target.address,
        In::columns, plan.target.template settings<In>(),
        {},          [&](circuit& whole) -> change_source& { return *wire<all>(plan.input, "", whole); }};
    (apply_option(request.settings, options), ...);
    return run_transform(request, should_stop);
  }
};

}  // namespace millrace::detail
