#pragma once

#include <millrace/record/decimal.hpp>

#include <utility>

namespace millrace {
namespace detail {

struct run_settings {
  std::size_t threads = 0;  // 0 leaves it to the plan
};

struct thread_limit {
  std::size_t count;
  void apply_to(run_settings& settings) const { settings.threads = count; }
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

namespace detail {

template <run_option... Options>
run_settings settings_from(const Options&... options) {
  run_settings settings;
  (options.apply_to(settings), ...);
  return settings;
}

}  // namespace detail
}  // namespace millrace
