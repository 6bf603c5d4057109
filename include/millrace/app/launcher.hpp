#pragma once

// Runs one job: alone, on the record, in sight, and only until a signal.

#include <millrace/app/history.hpp>
#include <millrace/app/job_set.hpp>
#include <millrace/io/files/utf8.hpp>

#include <indicators/block_progress_bar.hpp>

#include <condition_variable>
#include <csignal>
#include <thread>

namespace millrace::detail {

inline std::atomic<bool> is_interrupted = false;

/// The first signal cancels; a second one kills.
inline void cancel_on_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { is_interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int number : {SIGINT, SIGTERM}) ::sigaction(number, &action, nullptr);
}

/// Appears once a run has taken half a second. It is full at the rows that the last run read.
inline void show_progress(const std::stop_token& stop, const std::string& job, const run_monitor& monitor,
                          std::int64_t expected) {
  using namespace indicators;
  std::mutex unused;
  std::unique_lock lock(unused);
  const auto goes_on = [&](int milliseconds) {
    return !std::condition_variable_any().wait_for(lock, stop, std::chrono::milliseconds(milliseconds),
                                                   [&] { return stop.stop_requested(); });
  };
  if (!goes_on(500)) return;
  BlockProgressBar bar{option::BarWidth{30}, option::PrefixText{job + " "},
                       option::ShowPercentage{expected > 0}, option::ShowElapsedTime{true},
                       option::Stream{std::cerr}};
  for (std::size_t ticks = 0; goes_on(100); ++ticks) {
    const std::int64_t rows = monitor.rows_read;
    bar.set_option(option::PostfixText{fmt::format("{} rows", rows)});
    bar.set_progress(static_cast<float>(
        expected > 0 ? std::min<std::size_t>(static_cast<std::size_t>(100 * rows / expected), 99)
                     : 4 * ticks % 100));
  }
  std::cerr << "\r\x1b[K" << std::flush;
}

struct launch_result {
  run_record record;
  run_report report;
};

class launcher {
 public:
  launcher(const lake& home, std::vector<run_settings::argument> arguments, std::size_t threads)
      : history(home), home_(home), arguments_(std::move(arguments)), threads_(threads) {}

  run_history history;
  bool shows_progress = ::isatty(STDERR_FILENO) != 0;

  transform_settings settings_for(const ready_job& job) const {
    transform_settings settings = job.entry->settings;
    for (const run_settings::argument& given : arguments_) {
      std::erase_if(settings.run.arguments,
                    [&](const run_settings::argument& usual) { return usual.name == given.name; });
      settings.run.arguments.push_back(given);
    }
    if (threads_ > 0) settings.run.threads = threads_;
    return settings;
  }

  /// A job's own failure is in the record. This throws only if there can be no record.
  launch_result launch(const ready_job& job, const std::string& mode, const std::string& why) const {
    const std::optional<file> lock = history.try_lock(job.name());
    if (!lock) fail({job.name(), " is running already"});
    launch_result result{{random_id(), job.name(), mode, why, "running", clock_now()}, {}};
    run_record& record = result.record;
    history.save(record);
    run_monitor monitor{is_interrupted};
    try {
      std::jthread bar;
      if (shows_progress && mode != "stream")
        bar = std::jthread(show_progress, job.name(), std::cref(monitor), last_rows_read(record));
      result.report = run(job, monitor, record);
      record.Status = "succeeded";
    } catch (const std::exception& cause) {
      record.Status = is_interrupted ? "cancelled" : "failed";
      record.Error = fmt::format("{:?}", std::string_view(cause.what()));
      if (is_utf8(cause.what())) record.Error = cause.what();
    }
    record.Ended = clock_now();
    history.save(record);
    return result;
  }

 private:
  std::int64_t last_rows_read(const run_record& like) const {
    std::int64_t rows = 0;
    for (const run_record& each : history.read()) {
      if (each.Job == like.Job && each.Mode == like.Mode && each.Status == "succeeded") rows = each.RowsRead;
    }
    return rows;
  }

  run_report run(const ready_job& job, run_monitor& monitor, run_record& record) const {
    transform_settings settings = settings_for(job);
    settings.run.monitor = &monitor;
    apply_option(settings, progress_in(home_));
    settings.on_progress = [&, users = settings.on_progress](const run_report& step) {
      for (const node_report& each : step.nodes) {
        (&each == &step.nodes.back() ? record.RowsWritten : record.RowsRead) += each.rows_out;
        if (!each.notes.empty() && each.notes[0].starts_with("recomputed"))
          record.Why += "; " + each.notes[0];
      }
      if (users) users(step);
    };
    if (record.Mode != "run")
      return job.work->transform(
          job.name(), settings,
          record.Mode == "stream" ? std::function<bool()>([] { return is_interrupted.load(); }) : nullptr);
    run_report report = job.work->run(settings.run);
    record.RowsRead = monitor.rows_read;
    for (const node_report& each : report.nodes) record.RowsWritten += each.is_output ? each.rows_out : 0;
    return report;
  }

  lake home_;
  std::vector<run_settings::argument> arguments_;
  std::size_t threads_;
};

}  // namespace millrace::detail
