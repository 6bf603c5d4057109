#pragma once

#include <millrace/exec/lane.hpp>
#include <millrace/record/function_ref.hpp>

namespace millrace::detail {

/// Enough rows to make the hand-over free, few enough to keep threads level.
inline constexpr std::size_t morsel_rows = 16 * batch_rows;

std::size_t available_cores();

class crew;

/// Runs scans for one run. Threads start only when a scan proves long enough, and end with the run.
/// If several morsels throw, the earliest one's exception wins, as it would on one thread.
class scheduler {
 public:
  using claim_step = function_ref<bool(lane&)>;
  using work_step = function_ref<void(lane&)>;

  explicit scheduler(std::size_t threads);
  ~scheduler();

  std::size_t threads() const { return lanes_.size(); }
  std::size_t threads_used() const { return threads_used_; }

  /// `claim` takes the next morsel, one thread at a time and in order, and answers false at the end.
  /// `work` then runs in parallel.
  void scan(claim_step claim, work_step work);

  /// The same for large morsels, of which there are at most `most`: threads start at once.
  void scan(std::size_t most, claim_step claim, work_step work);

  void scan(std::size_t morsels, work_step work);

  /// Calls `work(first, count, lane)` for each batch of [0, rows).
  void scan_rows(std::size_t rows, function_ref<void(std::size_t, std::size_t, lane&)> work,
                 std::size_t per_batch = batch_rows,
                 std::size_t batches_per_morsel = morsel_rows / batch_rows);

 private:
  void scan(claim_step claim, work_step work, std::size_t threads, std::size_t morsels_alone);

  per_thread<lane> lanes_;
  std::unique_ptr<crew> crew_;
  std::size_t morsels_done_ = 0;
  std::size_t threads_used_ = 1;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/exec/impl/scheduler.ipp>
#endif
