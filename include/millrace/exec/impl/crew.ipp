#pragma once

#include <millrace/exec/scheduler.hpp>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace millrace::detail {

/// The threads that help with a run's scans. One scan often follows another within microseconds, so they
/// look out for the next for a while before they sleep.
class crew {
 public:
  crew() = default;
  crew(const crew&) = delete;
  crew& operator=(const crew&) = delete;
  ~crew() {
    offer(dismissed);
    for (std::thread& each : threads_) each.join();
  }

  /// Calls `work(0)` here, and `work(1)` up to `work(helpers)` on the threads that come before that returns.
  /// Returns how many threads there are. `work` must not throw.
  std::size_t share(std::size_t helpers, function_ref<void(std::size_t)> work) {
    work_ = &work;
    finished_ = 0;
    offer(helpers);
    try {
      while (threads_.size() < helpers) threads_.emplace_back([this] { help(); });
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the threads we have do the work
    }
    work(0);
    const std::size_t taken = helpers - seats_.exchange(0);
    await([&] { return finished_ == taken; });
    return std::min(helpers, threads_.size()) + 1;
  }

 private:
  static constexpr std::size_t dismissed = static_cast<std::size_t>(-1);

  void offer(std::size_t seats) {
    seats_ = seats;
    wake();
  }

  void help() {
    for (;;) {
      await([&] { return seats_ != 0; });
      std::size_t seat = seats_;
      if (seat == dismissed) return;
      if (seat == 0 || !seats_.compare_exchange_strong(seat, seat - 1)) continue;
      (*work_)(seat);
      ++finished_;
      wake();
    }
  }

  void wake() {
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
  }

  template <class Condition>
  void await(const Condition& holds) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
    while (!holds()) {
      if (std::chrono::steady_clock::now() < end) {
        std::this_thread::yield();
      } else {
        std::unique_lock lock(mutex_);
        return changed_.wait(lock, holds);
      }
    }
  }

  const function_ref<void(std::size_t)>* work_ = nullptr;
  std::atomic<std::size_t> seats_ = 0;
  std::atomic<std::size_t> finished_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::thread> threads_;
};

}  // namespace millrace::detail
