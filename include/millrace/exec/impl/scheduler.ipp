#pragma once

#include <millrace/exec/impl/crew.ipp>
#include <millrace/exec/scheduler.hpp>

#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

namespace millrace::detail {

/// Hands out one scan's morsels, and runs their ordered actions in order.
class morsel_queue {
 public:
  morsel_queue(scheduler::claim_step claim, scheduler::work_step work, std::size_t threads,
               std::size_t first_sequence)
      : claim_(claim),
        work_(work),
        first_sequence_(first_sequence),
        parked_(threads == 1 ? 1 : 64 * threads) {}

  std::size_t claimed() const { return claimed_; }
  bool is_turn_of(const lane& here) const { return turn_.load(std::memory_order_acquire) == here.morsel; }

  /// Takes one morsel through the loop; false if there is none.
  bool step(lane& here) {
    here.queue_ = this;
    bool found = false;
    try {
      found = claim(here);
      if (found) {
        const arena::scope scope(here.scratch);
        work_(here);
        finish(here);
      }
    } catch (const enough_rows&) {
      record_failure(here.morsel, nullptr);  // which also silences failures in later morsels
      found = false;
    } catch (const abandoned_morsel&) {
      found = false;
    } catch (...) {
      record_failure(here.morsel, std::current_exception());
      found = false;
    }
    here.pending_.clear();
    here.queue_ = nullptr;
    return found;
  }

  /// Waits until the turn is at most `distance` morsels behind.
  void await(const lane& here, std::size_t distance) const {
    for (unsigned spins = 0; turn_.load(std::memory_order_acquire) + distance < here.morsel; ++spins) {
      if (failed_.load() < here.morsel) throw abandoned_morsel{};
      spins < 1000 ? std::this_thread::yield() : std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  static constexpr std::size_t none = static_cast<std::size_t>(-1);

  struct parked_morsel {
    bool finished = false;
    lane::deferred_list actions;
  };

  /// Sleeping on a mutex costs more than most claims take.
  static std::unique_lock<std::mutex> acquire(std::mutex& mutex) {
    for (int spins = 0; spins < 1000; ++spins) {
      if (mutex.try_lock()) return {mutex, std::adopt_lock};
      std::this_thread::yield();
    }
    return std::unique_lock(mutex);
  }

  bool claim(lane& here) {
    const auto lock = acquire(claim_mutex_);
    if (exhausted_ || failed_.load() != none) return false;
    here.morsel = claimed_;
    here.sequence = first_sequence_ + claimed_;
    exhausted_ = true;  // stays so if claim_ throws
    exhausted_ = !claim_(here);
    if (!exhausted_) ++claimed_;
    return !exhausted_;
  }

  /// Parks the morsel's actions. The thread that holds the turn runs all that are ready.
  void finish(lane& here) {
    // A morsel with output may not run as far ahead, since that output waits in memory.
    await(here, here.pending_.empty() ? parked_.size() - 1 : parked_.size() / 16);
    auto lock = acquire(turn_mutex_);
    parked_[here.morsel % parked_.size()] = {true, std::move(here.pending_)};
    if (!is_turn_of(here)) return;
    while (parked_[here.morsel % parked_.size()].finished) {
      const parked_morsel next = std::exchange(parked_[here.morsel % parked_.size()], {});
      if (!next.actions.empty()) {
        lock.unlock();
        for (const auto& action : next.actions) action->run();
        lock.lock();
      }
      turn_.store(++here.morsel, std::memory_order_release);
    }
  }

  void record_failure(std::size_t morsel, const std::exception_ptr& failure) {
    const auto lock = acquire(turn_mutex_);
    if (morsel > failed_.load()) return;
    failure_ = failure;
    failed_.store(morsel);
  }

  scheduler::claim_step claim_;
  scheduler::work_step work_;
  std::size_t first_sequence_;

  std::mutex claim_mutex_;
  std::size_t claimed_ = 0;
  bool exhausted_ = false;

  std::mutex turn_mutex_;
  std::atomic<std::size_t> turn_ = 0;  // the earliest unfinished morsel
  std::vector<parked_morsel> parked_;
  std::atomic<std::size_t> failed_ = none;
  std::exception_ptr failure_;
};

MILLRACE_DEFINE bool lane::has_turn() {
  if (queue_ != nullptr && !queue_->is_turn_of(*this)) return false;
  for (const auto& action : pending_) action->run();
  pending_.clear();
  return true;
}

MILLRACE_DEFINE void lane::await_turn() {
  if (queue_ != nullptr) queue_->await(*this, 0);
  has_turn();
}

MILLRACE_DEFINE void lane::defer(std::unique_ptr<deferred> action) {
  constexpr std::size_t most_pending = 128;
  pending_.push_back(std::move(action));
  if (pending_.size() > most_pending) await_turn();
  has_turn();
}

MILLRACE_DEFINE scheduler::scheduler(std::size_t threads) : lanes_(threads) {}
MILLRACE_DEFINE scheduler::~scheduler() {}

MILLRACE_DEFINE std::size_t available_cores() {
  static const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  return cores;
}

MILLRACE_DEFINE void scheduler::scan(claim_step claim, work_step work, std::size_t threads,
                                     std::size_t morsels_alone) {
  morsel_queue queue(claim, work, threads, morsels_done_);
  bool more = true;
  for (std::size_t i = 0; more && i < morsels_alone; ++i) more = queue.step(lanes_[0]);
  if (more) {
    const auto drain = [&](std::size_t thread) {
      lanes_[thread].thread = thread;
      while (queue.step(lanes_[thread])) {
      }
    };
    if (threads == 1) {
      drain(0);
    } else {
      if (!crew_) crew_ = std::make_unique<crew>();
      threads_used_ = std::max(threads_used_, crew_->share(threads - 1, drain));
    }
  }
  morsels_done_ += queue.claimed();
  queue.rethrow();
}

MILLRACE_DEFINE void scheduler::scan(claim_step claim, work_step work) { scan(claim, work, threads(), 2); }

MILLRACE_DEFINE void scheduler::scan(std::size_t most, claim_step claim, work_step work) {
  if (most > 0) scan(claim, work, std::min(most, threads()), 0);
}

MILLRACE_DEFINE void scheduler::scan(std::size_t morsels, work_step work) {
  scan(morsels, [&](lane& here) { return here.morsel < morsels; }, work);
}

MILLRACE_DEFINE void scheduler::scan_rows(std::size_t rows,
                                          function_ref<void(std::size_t, std::size_t, lane&)> work,
                                          std::size_t per_batch, std::size_t batches_per_morsel) {
  const std::size_t per_morsel = per_batch * batches_per_morsel;
  const std::size_t morsels = std::max<std::size_t>(1, rows / per_morsel);  // the last takes the remainder
  scan(morsels, [&](lane& here) {
    const std::size_t end = here.morsel + 1 == morsels ? rows : (here.morsel + 1) * per_morsel;
    for (std::size_t first = here.morsel * per_morsel; first < end; first += per_batch) {
      const arena::scope scope(here.scratch);
      work(first, std::min(per_batch, end - first), here);
    }
  });
}

}  // namespace millrace::detail
