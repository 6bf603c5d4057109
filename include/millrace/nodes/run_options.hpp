#pragma once

#include <millrace/record/value.hpp>

#include <atomic>
#include <memory>
#include <utility>

namespace millrace {
namespace detail {

struct currency_rates;
struct source_agreement;

/// Lets another thread watch a run, and cancel it.
struct run_monitor {
  const std::atomic<bool>& is_cancelled;
  std::atomic<std::int64_t> rows_read = 0;

  void add_rows(std::size_t count) {
    rows_read.fetch_add(static_cast<std::int64_t>(count), std::memory_order_relaxed);
    if (is_cancelled) fail({"it was cancelled"});
  }
};

struct run_settings {
  struct argument {
    std::string_view name;
    data_type type;     // none for one from a command line
    std::string value;  // as text, which is exact and the same for every type
  };

  std::size_t threads = 0;  // 0 leaves it to the plan
  std::size_t memory = 0;   // and to the machine
  std::string spill_folder;
  std::optional<datetime> now;
  std::vector<argument> arguments;
  std::shared_ptr<const currency_rates> currency;
  run_monitor* monitor = nullptr;
  source_agreement* agreement = nullptr;  // where several processes share the run
  bool rehearsing = false;                // outputs are staged, but not committed
  bool checking = false;                  // sources and targets are opened, but no row is read
  bool explaining = false;                // plans are attached, but nothing is opened or run
  bool hot = false;                       // nothing may allocate once the first batch has passed
};

struct thread_limit {
  std::size_t count;
  void apply_to(run_settings& settings) const { settings.threads = count; }
};

struct memory_cap {
  std::size_t bytes;
  void apply_to(run_settings& settings) const { settings.memory = bytes; }
};

struct spill_place {
  std::string folder;
  void apply_to(run_settings& settings) const { settings.spill_folder = folder; }
};

struct fixed_now {
  datetime time;
  void apply_to(run_settings& settings) const { settings.now = time; }
};

}  // namespace detail

template <class T>
concept run_option = requires(const T& option, detail::run_settings& settings) { option.apply_to(settings); };

/// Runs on at most `count` threads, and lets that many call your callables at once.
template <detail::integer Count>
detail::thread_limit threads(Count count) {
  if (count < 1 || std::cmp_greater(count, 4096)) detail::fail({"threads: the count must be from 1 to 4096"});
  return {static_cast<std::size_t>(count)};
}

/// Joins, aggregates, sorts, windows and upserts set rows aside on disk to stay within this many bytes.
template <detail::integer Count>
detail::memory_cap memory_limit(Count bytes) {
  if (bytes < 1) detail::fail({"memory_limit: it must be at least one byte"});
  return {static_cast<std::size_t>(bytes)};
}

/// Where they do so. By default it is $TMPDIR, or /tmp.
template <std::convertible_to<std::string> Path>
detail::spill_place spill_folder(const Path& folder) {
  return {folder};
}

/// Sets what the run takes "now" to be.
template <std::convertible_to<datetime> Time>
detail::fixed_now as_of(Time time) {
  return {time};
}

namespace detail {

struct given_settings {
  const run_settings& settings;
  void apply_to(run_settings& to) const { to = settings; }
};

template <run_option... Options>
run_settings settings_from(const Options&... options) {
  run_settings settings;
  (options.apply_to(settings), ...);
  return settings;
}

}  // namespace detail
}  // namespace millrace
