#pragma once

// Each run's row in the object Run_History.

#include <millrace/io/files/file.hpp>
#include <millrace/lake/lake.hpp>
#include <millrace/millrace.hpp>

#include <ranges>
#include <set>

namespace millrace::detail {

struct run_record {
  std::string RunId;
  std::string Job;
  std::string Mode;  // run, refresh or stream
  std::string Why;
  std::string Status;  // running, succeeded, failed or cancelled
  datetime Started;
  std::optional<datetime> Ended{};
  std::int64_t RowsRead = 0;
  std::int64_t RowsWritten = 0;
  std::optional<std::string> Error{};
};

inline datetime clock_now() {
  return std::chrono::floor<datetime::duration>(std::chrono::system_clock::now());
}

class run_history {
 public:
  explicit run_history(lake home) : home_(std::move(home)) {}

  /// Held while a job runs, by whichever process; none if another has it.
  std::optional<file> try_lock(const std::string& job) const {
    const fs::path folder = home_.path() / "_millrace/jobs";
    create_folders(folder);
    return file::try_lock_soon(folder / (job + ".lock"));
  }

  void save(const run_record& row) const {
    (input(std::span(&row, 1))
     | output(object(), primary_key("RunId"_col), write_mode::upsert, labelled("Run history")))
        .run();
  }

  /// Oldest first. Only a job's latest run can be running, and only while it holds the lock; others were
  /// killed.
  std::vector<run_record> read() const {
    std::set<std::string> idle;
    for (const run_record& row : stored()) {
      if (row.Status == "running" && try_lock(row.Job)) idle.insert(row.RunId);
    }
    std::vector<run_record> rows = stored();  // again, as one may have ended meanwhile
    std::set<std::string> seen;
    for (run_record& row : std::views::reverse(rows)) {
      const bool is_latest = seen.insert(row.Job).second;
      if (row.Status != "running" || (is_latest && !idle.contains(row.RunId))) continue;
      row.Status = "failed";
      row.Error = "it was killed";
      save(row);
    }
    return rows;
  }

 private:
  lake_object<run_record> object() const { return home_.dlo<run_record>("Run_History"); }

  std::vector<run_record> stored() const {
    if (!object().exists()) return {};
    std::vector<run_record> rows = collect<run_record>(input(object()));
    std::ranges::sort(rows, {}, &run_record::Started);
    return rows;
  }

  lake home_;
};

}  // namespace millrace::detail
