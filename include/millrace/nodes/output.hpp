#pragma once

#include <millrace/expr/call.hpp>
#include <millrace/nodes/batching.hpp>
#include <millrace/nodes/pipeline.hpp>
#include <millrace/nodes/record_filler.hpp>
#include <millrace/nodes/storage.hpp>

namespace millrace {
namespace detail {

/// How a job runs on changes. lake/streams/ specialises it, so that batch programs do not pay for it.
template <class Plan>
struct transform_hook;

template <class Plan>
concept has_transform_hook = requires { sizeof(transform_hook<Plan>); };

template <class Plan>
auto transform_problem() {
  if constexpr (has_transform_hook<Plan>) {
    return transform_hook<Plan>::problem();
  } else {
    return mistake<say("include <millrace/lake/lake.hpp>, since a lake keeps its progress")>{};
  }
}

}  // namespace detail

/// A pipeline with an output. It is a value, and can run any number of times.
template <class Plan>
struct job {
  using is_job = void;
  static constexpr bool stateful = Plan::stateful;
  detail::plan_handle handle;

  const Plan& plan() const { return *static_cast<const Plan*>(handle.plan()); }

  auto attach_to(detail::node& feeder) const { return plan().attach(feeder.add_follower(handle.label())); }

  /// If it throws, every file and object that it writes is as it was.
  template <run_option... Options>
  run_report run(const Options&... options) const {
    detail::run_state state(detail::settings_from(options...), Plan::stateful);
    plan().attach(state.add_root(handle.label()))();
    state.commit();
    return state.report();
  }

  /// Throws what run() would for a missing source, column or target, or a type that does not fit. It reads no
  /// row and changes nothing.
  template <run_option... Options>
  void check(const Options&... options) const {
    detail::run_settings settings = detail::settings_from(options...);
    settings.checking = true;
    detail::run_state state(settings, true);
    plan().attach(state.add_root(handle.label()));
  }

  MILLRACE_BEGIN_COMPLAINTS
  /// Applies what has changed in the sources since the last refresh or stream of this name, then returns.
  template <class... Options>
  auto refresh(std::string_view name, const Options&... options) const {
    using problem = decltype(detail::transform_problem<Plan>());
    if constexpr (detail::mistaken<problem>) {
      using reported = detail::mistake_in<problem, "refresh">;
      constexpr bool valid = detail::is_reported<reported>;
      static_assert(valid, MILLRACE_COMPLAINT(reported));
      return run_report{};
    } else {
      return detail::transform_hook<Plan>::refresh(*this, name, options...);
    }
  }

  /// Catches up as refresh does, then follows the sources until `stop`, a std::stop_token, asks it to end.
  template <class StopToken, class... Options>
    requires requires(const StopToken& stop) { stop.stop_requested(); }
  auto stream(std::string_view name, const StopToken& stop, const Options&... options) const {
    using problem = decltype(detail::transform_problem<Plan>());
    if constexpr (detail::mistaken<problem>) {
      using reported = detail::mistake_in<problem, "stream">;
      constexpr bool valid = detail::is_reported<reported>;
      static_assert(valid, MILLRACE_COMPLAINT(reported));
      return run_report{};
    } else {
      return detail::transform_hook<Plan>::stream(
          *this, name, [&] { return stop.stop_requested(); }, options...);
    }
  }

  MILLRACE_END_COMPLAINTS
};

namespace detail {

/// `Target::open<Schema>(node)` gives the last sink, and `Target::reads<Schema>` the columns that it takes.
template <class In, class Target>
struct output_plan : same_schema<In> {
  using ends_job = void;
  static constexpr bool stateful = In::stateful || Target::stateful;
  In input;
  Target target;

  decltype(auto) attach(node& step) const {
    step.is_output();
    if (step.run().settings().explaining) {
      step.describe(In::columns, Target::template reads<In>, "ends");
      if (std::string place = target.place(); !place.empty())
        step.run().places().emplace_back(std::move(place), true);
    }
    return input.template attach<Target::template reads<In>>(step, target.template open<In>(step));
  }
};

/// `Target::check<Schema>()` gives a mistake, or void.
template <class Target>
struct output_stage {
  static constexpr std::string_view name = "output";
  Target target;

  std::string label() const { return joined({"output ", target.name()}); }

  template <class In>
  auto after(const In& input) const {
    using problem = decltype(Target::template check<In>());
    if constexpr (mistaken<problem>) {
      return problem{};
    } else {
      return output_plan<In, Target>{{}, input, target};
    }
  }
};

/// Writers see all text alike.
template <class Schema>
struct written_schema : same_schema<Schema> {
  template <std::size_t I>
  using value = std::conditional_t<textual<plain_t<value_at<Schema, I>>>,
                                   maybe_if<text, is_maybe<value_at<Schema, I>>>, value_at<Schema, I>>;
};

template <class Schema>
struct writer_sink {
  node& step;
  std::unique_ptr<batch_writer> writer;

  void start() {}
  void finish() {
    step.guard([&] { writer->stage(); });
  }

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    using written = written_schema<Schema>;
    const auto value_of = [](auto column, const Flow& rows, const position_t<Flow>& at) {
      return convert<value_at<written, column>>(rows.template get<column>(at));
    };
    write(to_batch<written>(flow, here.scratch, value_of), here);
  }

  /// Rows that are columns already need no loop.
  template <class Source, column_set Present>
  void push(const column_flow<Source, Present>& flow, lane& here) {
    write({flow.size, flow.views}, here);
  }

  void write(const batch& rows, lane& here) {
    if (rows.size > 0) step.guard([&] { writer->write(rows, here); });
  }
};

constexpr message unwritable_column(column_span columns) {
  for (const column& each : columns) {
    if (each.type.is(kind::other))
      return say("\"", each.name, "\" is a ", name_of(each.type),
                 ", which no file or object holds; convert or drop it");
  }
  return {};
}

/// The base of files and objects.
struct every_column_target {
  static constexpr bool stateful = false;
  template <class Schema>
  static constexpr column_set reads = column_set::first(width<Schema>);

  template <class Schema>
  static auto check() {
    if constexpr (!unwritable_column(Schema::columns).empty())
      return mistake<unwritable_column(Schema::columns)>{};
  }

  /// The sink that feeds the writer which `open(columns)` gives.
  template <class Schema, class Open>
  static writer_sink<Schema>& writing(node& step, const Open& open) {
    if (step.run().settings().explaining) return step.run().make<writer_sink<Schema>>(step, nullptr);
    return step.run().make<writer_sink<Schema>>(
        step, step.guard([&] { return open(output_columns(step.run(), Schema::columns)); }));
  }
};

struct file_target : every_column_target {
  std::shared_ptr<const batch_target> target;

  std::string name() const { return target->name(); }
  std::string place() const { return target->place(); }

  template <class Schema>
  auto& open(node& step) const {
    return writing<Schema>(step, [&](column_span columns) { return target->open(step, columns); });
  }
};

template <class Schema, class Out, class F>
struct callback_sink {
  node& step;
  const shared_callable<F>& callback;

  void start() {}
  void finish() {}

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    step.guard([&] {
      const auto listed = list_rows(flow, {step, here});
      if (here.has_turn() || holds_views) {
        here.await_turn();
        Out row{};
        listed.for_each([&](const position_t<Flow>& at) {
          record_filler<Schema, Out>::fill(row, flow, at);
          callback(std::as_const(row));
        });
      } else {
        std::vector<Out> rows;
        append_records<Schema>(rows, listed);
        here.in_order([this, rows = std::move(rows)] {
          step.guard([&] {
            for (const Out& row : rows) callback(row);
          });
        });
      }
    });
  }

 private:
  /// Such records cannot be set aside for later: their text lasts only for the batch.
  static constexpr bool holds_views = mistaken<decltype(record_filler<Schema, Out>::template check<true>())>;
};

template <class F>
struct callback_target {
  template <class Schema>
  using out = record_parameter_t<F, typename Schema::record_type>;

  static constexpr bool stateful = shared_callable<F>::stateful;
  template <class Schema>
  static constexpr column_set reads = record_filler<Schema, out<Schema>>::reads();

  shared_callable<F> callback;

  static std::string name() { return "callback"; }
  static std::string place() { return {}; }

  template <class Schema>
  static auto check() {
    if constexpr (record<out<Schema>>) {
      return filling_problem<Schema, out<Schema>, false>();
    } else {
      return mistake<say(
          "the callback must name the struct that it takes, as in [](const Out& row) { ... }")>{};
    }
  }

  template <class Schema>
  auto& open(node& step) const {
    return step.run().make<callback_sink<Schema, out<Schema>, F>>(step, callback);
  }
};

}  // namespace detail

/// Writes every column to a file, replacing it whole when the run succeeds.
template <class R>
auto output(const detail::stored_file<R>& file) {
  return detail::chain_of(detail::output_stage<detail::file_target>{{{}, file.target}});
}

/// Calls `callback(const Out&)` for each row: one call at a time, in order.
template <detail::row_callable F>
auto output(F callback) {
  return detail::chain_of(
      detail::output_stage<detail::callback_target<F>>{{detail::shared_callable<F>(std::move(callback))}});
}

}  // namespace millrace
