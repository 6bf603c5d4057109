#pragma once

// The commands about jobs. Those that can fail in part say whether all went well.

#include <millrace/app/launcher.hpp>
#include <millrace/app/pictures.hpp>
#include <millrace/app/printing.hpp>
#include <millrace/app/timetable.hpp>
#include <millrace/io/files/replacement.hpp>

namespace millrace::detail {

struct job_commands {
  lake home;
  job_set jobs;
  launcher runs;
  bool as_json;

  static ordered_json json_of(const run_record& run) {
    return {{"job", run.Job},
            {"started", display(run.Started)},
            {"ended", json_or_null(run.Ended)},
            {"status", run.Status},
            {"mode", run.Mode},
            {"why", run.Why},
            {"rows_read", run.RowsRead},
            {"rows_written", run.RowsWritten},
            {"error", json_or_null(run.Error)}};
  }

  static std::string usual_mode(const ready_job& job) {
    return job.entry->is_stream || job.entry->is_incremental ? "refresh" : "run";
  }

  void list() const {
    ordered_json rows = ordered_json::array();
    for (const ready_job& each : jobs.all()) {
      const job_entry& entry = *each.entry;
      std::string when = entry.is_stream ? "stream" : entry.schedule ? entry.schedule->description() : "";
      if (!entry.after.empty()) when += (when.empty() ? "after " : ", and after ") + entry.after;
      rows.push_back({{"name", entry.name},
                      {"label", entry.label},
                      {"schedule", when},
                      {"description", entry.description}});
    }
    print_rows(rows, as_json);
  }

  /// The jobs before `job` whose results do not exist yet.
  std::vector<const ready_job*> missing_before(const ready_job& job) const {
    std::vector<const ready_job*> earlier = jobs.before(job);
    std::erase_if(earlier, [](const ready_job* each) {
      return std::ranges::all_of(each->writes, [](const fs::path& place) {
        return fs::is_regular_file(place) || fs::exists(place / "_delta_log");
      });
    });
    return earlier;
  }

  bool check() const {
    ordered_json rows = ordered_json::array();
    bool is_sound = true;
    for (const ready_job& each : jobs.all()) {
      const auto missing = missing_before(each);
      std::string result = missing.empty() ? "ok" : "not checked until " + missing[0]->name() + " has run";
      try {
        if (missing.empty()) each.work->check(runs.settings_for(each).run);
      } catch (const error& cause) {
        result = cause.what();
        is_sound = false;
      }
      rows.push_back({{"job", each.name()}, {"result", result}});
    }
    print_rows(rows, as_json);
    return is_sound;
  }

  void explain(const std::string& name, const std::string& format) const {
    const ready_job& job = jobs[name];
    fmt::print("{}", format == "dot"       ? as_graphviz(job.work->graph())
                     : format == "mermaid" ? as_mermaid(job.work->graph())
                                           : job.explanation);
  }

  /// The rows that reach its first output, or its branch.
  void preview(const std::string& name) const {
    const job_graph graph = jobs[name].work->graph();
    const graph_node& end = *std::ranges::find(graph, "ends", &graph_node::role);
    fmt::print("{}", graph[end.inputs[0]].first_rows(runs.settings_for(jobs[name]).run));
  }

  bool run(const std::string& name, const std::string& mode, bool with_inputs) const {
    std::vector<const ready_job*> chosen = with_inputs ? jobs.before(jobs[name]) : missing_before(jobs[name]);
    chosen.push_back(&jobs[name]);
    ordered_json rows = ordered_json::array();
    bool has_succeeded = true;
    for (auto each = chosen.begin(); each != chosen.end() && has_succeeded; ++each) {
      const bool is_asked = *each == chosen.back();
      const auto [record, report] =
          runs.launch(**each, is_asked ? mode : usual_mode(**each), is_asked ? "asked" : "needed by " + name);
      rows.push_back(json_of(record));
      has_succeeded = !record.Error;
      if (!has_succeeded) fmt::print(stderr, "{} {}: {}\n", record.Job, record.Status, *record.Error);
      if (has_succeeded && !as_json) fmt::print("{}\n{}{}", record.Job, report, is_asked ? "" : "\n");
    }
    if (as_json) print_json(rows);
    return has_succeeded;
  }

  void status() const {
    const std::vector<run_record> all = runs.history.read();
    ordered_json rows = ordered_json::array();
    for (const ready_job& each : jobs.all()) {
      const auto last = std::ranges::find(all.rbegin(), all.rend(), each.name(), &run_record::Job);
      const named_transform transform = home.transform(each.name());
      ordered_json& row = rows.emplace_back(ordered_json{{"job", each.name()},
                                                         {"status", "never run"},
                                                         {"started", nullptr},
                                                         {"next", nullptr},
                                                         {"lag", nullptr},
                                                         {"error", nullptr}});
      if (last != all.rend())
        row.update({{"status", last->Status},
                    {"started", display(last->Started)},
                    {"error", json_or_null(last->Error)}});
      if (each.entry->schedule) row["next"] = display(each.entry->schedule->next_after(clock_now()));
      if (transform.exists()) row["lag"] = transform.status().lag;
    }
    print_rows(rows, as_json);
  }

  void history(const std::string& name, std::size_t count) const {
    std::vector<run_record> all = runs.history.read();
    std::erase_if(all, [&](const run_record& each) { return !name.empty() && each.Job != name; });
    ordered_json rows = ordered_json::array();
    for (const run_record& each : std::span(all).last(std::min(count, all.size())))
      rows.push_back(json_of(each));
    print_rows(rows, as_json);
  }

  /// It runs the job, but commits nothing.
  void report(const std::string& name, const fs::path& path) const {
    const ready_job& job = jobs[name];
    file_replacement page(path);
    run_monitor monitor{is_interrupted};
    run_settings settings = runs.settings_for(job).run;
    settings.monitor = &monitor;
    settings.rehearsing = true;
    const run_report ran = job.work->run(settings);
    const job_graph graph = job.work->graph();
    page.contents().write(
        report_page(graph, ran)
            .html(job.entry->label.empty() ? name : job.entry->label, job.entry->description, settings));
    page.stage();
    page.commit();
  }

  void serve() {
    using namespace std::chrono_literals;
    runs.shows_progress = false;
    const auto launch = [&](const ready_job& job, const std::string& mode, const std::string& why) {
      try {
        const run_record record = runs.launch(job, mode, why).record;
        fmt::print("{} {} {}{}{}\n", display(clock_now()), job.name(), record.Status,
                   record.Error ? ": " : "", record.Error.value_or(""));
        std::fflush(stdout);
        return !record.Error;
      } catch (const error& cause) {
        fmt::print(stderr, "{} {}: {}\n", display(clock_now()), job.name(), cause.what());
        return false;
      }
    };
    const auto goes_on_after = [](std::chrono::milliseconds pause) {
      for (; pause > 0ms && !is_interrupted; pause -= 50ms) std::this_thread::sleep_for(50ms);
      return !is_interrupted;
    };
    const std::vector<run_record> past = runs.history.read();
    timetable table(jobs, [&](const std::string& name) {
      const auto last = std::ranges::find_if(past.rbegin(), past.rend(), [&](const run_record& each) {
        return each.Job == name && each.Why.starts_with(timetable::on_schedule);
      });
      return last == past.rend() ? clock_now() : last->Started;
    });
    std::vector<std::jthread> streams;
    for (const ready_job& each : jobs.all()) {
      if (!each.entry->is_stream) continue;
      streams.emplace_back([&] {
        for (std::chrono::milliseconds pause = 0s; goes_on_after(pause);
             pause = std::clamp<std::chrono::milliseconds>(2 * pause, 1s, 5min)) {
          if (missing_before(each).empty()) launch(each, "stream", "serve");
        }
      });
    }
    do
      table.run_due(clock_now, [&](const ready_job& job, const std::string& why) {
        return !is_interrupted && launch(job, usual_mode(job), why);
      });
    while (goes_on_after(200ms));
  }
};

}  // namespace millrace::detail
