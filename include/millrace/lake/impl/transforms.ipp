#pragma once

#include <millrace/lake/lake.hpp>
#include <millrace/lake/streams/runner.hpp>

namespace millrace {
namespace detail {
namespace streams {

/// Runs `work`, putting the transform's name on its errors.
template <class Work>
auto about(std::string_view name, const Work& work) {
  try {
    return work();
  } catch (const lost_place& lost) {
    fail({"transform ", name, ": ", lost.reason, "; call rebuild() on it to start afresh"});
  } catch (const std::exception& cause) {
    fail({"transform ", name, ": ", cause.what()});
  }
}

inline json registered(const registration& entry) {
  json held = entry.read();
  if (held.is_null()) fail({"the lake has none of that name"});
  return held;
}

/// Why it must start afresh before it has even begun; empty if it need not.
inline std::string enrol(const transform_request& request, const registration& entry, bool is_stream) {
  const json held = entry.read();
  const bool has_moved = !held.is_null() && entry.target_folder(held) != request.target.folder();
  const bool is_asked = delta::member(held, "rebuild") == true;
  if (has_moved && is_stream && !is_asked) throw lost_place{"its target has changed"};
  if (has_moved) fs::remove_all(entry.state_folder(entry.target_folder(held)));
  const bool was_dropped = !has_moved && delta::member(held, "has_run") == true
                           && !fs::exists(entry.state_folder(request.target.folder()));
  if (was_dropped && is_stream && !is_asked) throw lost_place{request.target.name + " was dropped"};
  entry.update({{"space", request.target.space}, {"target", request.target.name}});
  return is_asked      ? "a rebuild was asked for"
         : has_moved   ? "its target has changed"
         : was_dropped ? request.target.name + " was dropped"
                       : "";
}

inline run_report step_and_tell(runner& work, const transform_request& request, const registration& entry,
                                bool is_first) {
  run_report report = work.step();
  if (is_first) entry.update({{"has_run", true}, {"rebuild", nullptr}, {"error", nullptr}});
  if (request.settings.on_progress) request.settings.on_progress(report);
  return report;
}

inline run_report refresh(const transform_request& request, const registration& entry,
                          std::string fresh_start) {
  try {
    runner work(request, entry, fresh_start);
    if (work.reads_clock() && fresh_start.empty()) throw lost_place{"it reads the clock"};
    if (work.reads_clock()) work.fix_clock();
    return step_and_tell(work, request, entry, true);
  } catch (const lost_place& lost) {
    if (!fresh_start.empty()) throw;
    return refresh(request, entry, lost.reason);
  }
}

inline run_report stream(const transform_request& request, const registration& entry, std::string fresh_start,
                         const std::function<bool()>& should_stop) {
  runner work(request, entry, std::move(fresh_start));
  if (work.reads_clock()) fail({"a stream cannot read the clock; fix it with as_of(...)"});
  run_report last = step_and_tell(work, request, entry, true);
  for (std::size_t steps = 1; !should_stop();) {
    if (!work.has_news()) {
      std::this_thread::sleep_for(request.settings.poll_interval);
      continue;
    }
    last = step_and_tell(work, request, entry, false);
    if (++steps % 1000 == 0) data_object(request.target).vacuum();
  }
  return last;
}

}  // namespace streams

MILLRACE_DEFINE run_report run_transform(transform_request request,
                                         const std::function<bool()>& should_stop) {
  if (request.open_outlet) {
    if (!request.settings.progress_lake)
      fail({"transform ", request.name, ": its output is not an object, so pass progress_in(a lake)"});
    request.target = {request.settings.progress_lake, std::string(streams::own_folder),
                      std::string(request.name)};
  }
  const named_transform checks_its_name(request.target.lake, request.name);
  const streams::registration entry(request.target.lake, request.name);
  const file lock = streams::about(request.name, [&] { return entry.lock(); });
  try {
    return streams::about(request.name, [&] {
      if (request.writing.mode == write_mode::erase)
        fail({"write_mode::erase cannot be undone when a row leaves; use an anti_join"});
      const std::string fresh_start = streams::enrol(request, entry, static_cast<bool>(should_stop));
      return should_stop ? streams::stream(request, entry, fresh_start, should_stop)
                         : streams::refresh(request, entry, fresh_start);
    });
  } catch (const error& cause) {
    try {
      if (!entry.read().is_null()) entry.update({{"error", cause.what()}});
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first error is the one to tell
    }
    throw;
  }
}

}  // namespace detail

MILLRACE_DEFINE named_transform::named_transform(std::shared_ptr<const std::filesystem::path> lake,
                                                 std::string_view name)
    : lake_(std::move(lake)), name_(name) {
  detail::require_name("a transform's", name);
}

MILLRACE_DEFINE bool named_transform::exists() const {
  return detail::streams::about(
      name_, [&] { return !detail::streams::registration(lake_, name_).read().is_null(); });
}

MILLRACE_DEFINE transform_status named_transform::status() const {
  using namespace detail;
  return streams::about(name_, [&] {
    const streams::registration entry(lake_, name_);
    const delta::json held = streams::registered(entry);
    const auto [manifest, commits] = entry.progress(held);
    transform_status status{!entry.try_lock(), commits, {}, 0, held.value("error", "")};
    if (!manifest.is_null())
      status.last_commit =
          delta::timestamp(delta::timestamp::duration(manifest.at("time").get<std::int64_t>()));
    streams::for_each_position(entry, manifest, [&](const fs::path& table, std::int64_t version) {
      status.lag += std::max<std::int64_t>(delta::snapshot(table).version() - version, 0);
    });
    return status;
  });
}

MILLRACE_DEFINE void named_transform::rebuild() const {
  using namespace detail;
  streams::about(name_, [&] {
    const streams::registration entry(lake_, name_);
    streams::registered(entry);
    const file lock = entry.lock();
    entry.update({{"rebuild", true}});
  });
}

MILLRACE_DEFINE void named_transform::remove() const {
  using namespace detail;
  streams::about(name_, [&] {
    const streams::registration entry(lake_, name_);
    const fs::path state = entry.state_folder(entry.target_folder(streams::registered(entry)));
    const file lock = entry.lock();
    entry.update({{"rebuild", true}});  // or a kill could leave half of its state in use
    fs::remove_all(state);
    entry.erase();
  });
}

}  // namespace millrace
