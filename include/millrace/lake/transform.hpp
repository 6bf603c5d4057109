#pragma once

// A job that runs on changes, under a name: its options, and what can be asked of it from outside.

#include <millrace/lake/object.hpp>
#include <millrace/record/setting.hpp>

#include <functional>

namespace millrace {

struct transform_status {
  bool is_running = false;
  std::int64_t commits = 0;
  std::optional<datetime> last_commit;
  std::int64_t lag = 0;  // how many versions of its source objects it has yet to apply
  std::string last_error;
};

/// Refers to a refresh or stream by its name.
class named_transform {
 public:
  named_transform(std::shared_ptr<const std::filesystem::path> lake, std::string_view name);

  bool exists() const;
  transform_status status() const;
  /// Makes its next run start afresh, under whatever definition it then has.
  void rebuild() const;
  /// Forgets it and its state. Its target keeps its rows.
  void remove() const;

 private:
  std::shared_ptr<const std::filesystem::path> lake_;
  std::string name_;
};

namespace detail {

struct transform_settings {
  run_settings run;
  std::string trigger;
  std::string version;
  std::optional<object_address> rejects;
  std::shared_ptr<const std::filesystem::path> progress_lake;
  std::function<void(const run_report&)> on_progress;
  std::chrono::microseconds poll_interval{10'000};
};

inline void apply_option(transform_settings& settings, const transform_settings& whole) { settings = whole; }
template <run_option Option>
void apply_option(transform_settings& settings, const Option& option) {
  option.apply_to(settings.run);
}

}  // namespace detail

/// Only changes to this object give results. A join's other side is read as it stands when a row arrives.
inline detail::sets<&detail::transform_settings::trigger> triggered_by(std::string object) {
  return {std::move(object)};
}

/// Part of the definition. Change it when a callable, a model or an index in the pipeline changes.
inline detail::sets<&detail::transform_settings::version> definition_version(std::string version) {
  return {std::move(version)};
}

/// Rows that an expression fails on go to this object, for as long as they are in their source.
inline detail::sets<&detail::transform_settings::rejects> rejects_to(const data_object& object) {
  return {object.address()};
}

/// Called after each commit. A kill may come between the two.
inline detail::sets<&detail::transform_settings::on_progress> on_progress(
    std::function<void(const run_report&)> callback) {
  return {std::move(callback)};
}

/// How long an idle stream waits before it looks again.
inline detail::sets<&detail::transform_settings::poll_interval> poll_every(
    std::chrono::microseconds interval) {
  return {interval};
}

}  // namespace millrace
