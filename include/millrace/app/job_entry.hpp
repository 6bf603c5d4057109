#pragma once

// A named job, without its type.

#include <millrace/app/graph.hpp>
#include <millrace/app/schedule.hpp>
#include <millrace/lake/lake.hpp>

namespace millrace {

/// How an app shows and serves a job. By default it runs only when asked.
struct job_options {
  std::string label{};
  std::string description{};
  std::optional<cron> schedule{};
  std::string after{};  // a job whose every success it follows
  bool is_stream = false;
  bool is_incremental = false;  // serve refreshes it, where it would run it in full
};

namespace detail {

class any_job {
 public:
  virtual ~any_job() = default;
  virtual run_report run(const run_settings& settings) const = 0;
  virtual void check(const run_settings& settings) const = 0;
  /// A stream, until `should_stop`; without that, a refresh.
  virtual run_report transform(std::string_view name, const transform_settings& settings,
                               const std::function<bool()>& should_stop) const = 0;
  /// Attaches it to a run that is only explaining.
  virtual void explain(run_state& run) const = 0;
  virtual job_graph graph() const = 0;
};

template <class Plan>
class job_of_type final : public any_job {
 public:
  explicit job_of_type(const job<Plan>& work) : work_(work) {}

  run_report run(const run_settings& settings) const override { return work_.run(given_settings{settings}); }
  void check(const run_settings& settings) const override { work_.check(given_settings{settings}); }
  void explain(run_state& run) const override { work_.plan().attach(run.add_root(work_.handle.label())); }

  run_report transform(std::string_view name, const transform_settings& settings,
                       const std::function<bool()>& should_stop) const override {
    using problem = decltype(transform_problem<Plan>());
    if constexpr (mistaken<problem>) {
      fail({"it cannot run on changes: ", problem::complaint.view()});
    } else {
      return transform_hook<Plan>::stream(work_, name, should_stop, settings);
    }
  }

  job_graph graph() const override {
    graph_builder builder;
    builder.add(work_);
    return builder.nodes;
  }

 private:
  job<Plan> work_;
};

struct job_entry : job_options {
  std::string name;
  transform_settings settings;
  std::function<std::unique_ptr<any_job>(const lake&)> make;
};

}  // namespace detail
}  // namespace millrace
