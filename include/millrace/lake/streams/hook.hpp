#pragma once

// The typed part of job.refresh and job.stream.

#include <millrace/lake/object_output.hpp>
#include <millrace/lake/transform.hpp>
#include <millrace/nodes/messages.hpp>
#include <millrace/stream/wiring.hpp>

namespace millrace::detail {

struct transform_request {
  std::string_view name;
  object_address target;
  column_span columns;
  write_settings writing;
  transform_settings settings;
  std::function<change_source&(circuit&)> wire;
  /// For an output that is no object. The target is then an empty table, which only marks the commits.
  std::function<std::unique_ptr<outlet>(column_span)> open_outlet{};
  std::string outlet_name{};
};

/// A stream, until `should_stop`; without that, a refresh.
run_report run_transform(transform_request request, const std::function<bool()>& should_stop);

template <class Plan>
  requires requires { typename Plan::ends_job; }
struct transform_hook<Plan> {
  static auto problem() {
    return mistake<say(
        "it needs one output, to an object, a topic or a callback; give each of several its own name")>{};
  }
};

template <class Schema, class F>
class callback_outlet final : public outlet {
  using out = typename callback_target<F>::template out<Schema>;

 public:
  explicit callback_outlet(const shared_callable<F>& callback) : callback_(callback) {}

  leaving_rows leaving() const override { return leaving_rows::ignored; }

  void put(const batch& rows) override {
    const column_flow<Schema, callback_target<F>::template reads<Schema>> flow(rows);
    out row{};
    flow.for_each([&](std::uint32_t at) {
      record_filler<Schema, out>::fill(row, flow, at);
      callback_(std::as_const(row));
    });
  }

 private:
  const shared_callable<F>& callback_;
};

template <class In, class Key, class... Options>
void aim(transform_request& request, const object_target<Key, Options...>& target) {
  request.target = target.address;
  request.writing = target.template settings<In>();
}

template <class In, class F>
void aim(transform_request& request, const callback_target<F>& target) {
  request.outlet_name = target.name();
  request.open_outlet = [&](column_span) {
    return std::make_unique<callback_outlet<In, F>>(target.callback);
  };
}

template <class In, class Target>
  requires requires { Target::template key<In>; }
void aim(transform_request& request, const Target& target) {
  request.outlet_name = target.name();
  request.writing.key.assign(Target::template key<In>.begin(), Target::template key<In>.end());
  request.open_outlet = [&](column_span columns) { return target.template outlet_for<In>(columns); };
}

template <class In, class Target>
  requires requires(transform_request& request, const Target& target) { aim<In>(request, target); }
struct transform_hook<output_plan<In, Target>> {
  using whole_job = job<output_plan<In, Target>>;
  static constexpr column_set all = Target::template reads<In>;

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
        name, {}, In::columns,
        {},   {}, [&](circuit& whole) -> change_source& { return *wire<all>(plan.input, "", whole); }};
    aim<In>(request, plan.target);
    (apply_option(request.settings, options), ...);
    return run_transform(std::move(request), should_stop);
  }
};

}  // namespace millrace::detail
