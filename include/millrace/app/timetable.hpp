#pragma once

// Which jobs are due. It is told the time, and so can be tested without waiting.

#include <millrace/app/job_set.hpp>

#include <map>

namespace millrace::detail {

class timetable {
 public:
  /// `last_started(name)` is when a job last ran on its schedule, or else when it is to count from.
  timetable(const job_set& jobs, const std::function<datetime(const std::string&)>& last_started)
      : jobs_(jobs) {
    for (const ready_job& each : jobs.all()) {
      if (each.entry->schedule)
        due_[each.name()] = each.entry->schedule->next_after(last_started(each.name()));
    }
  }

  /// Calls `run(job, why)`, which says whether it succeeded, for each job that is due, once however many of
  /// its times have passed, and for those that follow them.
  void run_due(const std::function<datetime()>& now,
               const std::function<bool(const ready_job&, const std::string&)>& run) {
    const datetime start = now();
    std::set<std::string> succeeded;
    for (const ready_job& each : jobs_.all()) {
      const auto due = due_.find(each.name());
      const bool is_due = due != due_.end() && due->second <= start;
      if (!is_due && !succeeded.contains(each.entry->after)) continue;
      if (is_due) due->second = each.entry->schedule->next_after(now());
      if (run(each, is_due ? std::string(on_schedule) : "after " + each.entry->after))
        succeeded.insert(each.name());
    }
  }

  static constexpr std::string_view on_schedule = "schedule";

 private:
  const job_set& jobs_;
  std::map<std::string, datetime> due_;
};

}  // namespace millrace::detail
