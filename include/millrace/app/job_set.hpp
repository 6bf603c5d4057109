#pragma once

#include <ranges>
// An app's jobs on one lake, in the order that their objects imply.

#include <millrace/app/job_entry.hpp>

#include <set>

namespace millrace::detail {

struct ready_job {
  const job_entry* entry;
  std::unique_ptr<any_job> work;
  std::string explanation;
  std::vector<std::string> reads;  // folders and files
  std::vector<std::string> writes;

  const std::string& name() const { return entry->name; }

  bool follows(const ready_job& other) const {
    return &other != this
           && (entry->after == other.name()
               || std::ranges::find_first_of(reads, other.writes) != reads.end());
  }
};

class job_set {
 public:
  job_set(std::span<const job_entry> entries, const lake& home) {
    std::vector<ready_job> waiting;
    for (const job_entry& each : entries) {
      require_name("a job's", each.name);
      if (std::ranges::count(entries, each.name, &job_entry::name) > 1)
        fail({"two jobs are called ", each.name});
      if (!each.after.empty() && std::ranges::count(entries, each.after, &job_entry::name) == 0)
        fail({each.name, " is to run after ", each.after, ", which is no job"});
      if (each.is_stream && (each.schedule || !each.after.empty()))
        fail({each.name, " is a stream, so it has no schedule"});
      waiting.push_back(prepared(each, home));
    }
    while (!waiting.empty()) {
      const auto next = std::ranges::find_if(waiting, [&](const ready_job& each) {
        return std::ranges::none_of(waiting, [&](const ready_job& other) { return each.follows(other); });
      });
      if (next == waiting.end())
        fail({"jobs depend on one another in a circle, at or before ", waiting[0].name()});
      jobs_.push_back(std::move(*next));
      waiting.erase(next);
    }
  }

  std::span<const ready_job> all() const { return jobs_; }

  const ready_job& operator[](std::string_view name) const {
    return *std::ranges::find(jobs_, name, &ready_job::name);
  }

  /// The jobs whose results `last` needs, in order.
  std::vector<const ready_job*> before(const ready_job& last) const {
    std::vector<const ready_job*> needed{&last};
    for (const ready_job& each : std::views::reverse(jobs_)) {
      if (std::ranges::any_of(needed, [&](const ready_job* later) { return later->follows(each); }))
        needed.push_back(&each);
    }
    return {needed.rbegin(), needed.rend() - 1};
  }

 private:
  static ready_job prepared(const job_entry& entry, const lake& home) {
    ready_job job{&entry, entry.make(home), {}, {}, {}};
    run_state run(explaining(), true);
    job.work->explain(run);
    job.explanation = run.explanation();
    for (const auto& [place, is_written] : run.places())
      (is_written ? job.writes : job.reads).push_back(place);
    for (const data_object& each : home.objects()) {
      if (each.address().space.empty()
          || std::ranges::count(job.reads, each.address().folder().native()) == 0)
        continue;
      for (const std::string& dlo : each.describe().mapped_from)
        job.reads.push_back(home.dlo(dlo).address().folder());
    }
    return job;
  }

  std::vector<ready_job> jobs_;
};

}  // namespace millrace::detail
