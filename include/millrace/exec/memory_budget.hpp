#pragma once

#include <millrace/record/config.hpp>

#include <algorithm>
#include <atomic>
#include <string>
#include <utility>

namespace millrace::detail {

/// Four fifths of the machine's memory, or of its container's.
std::size_t default_memory_limit();

/// What the nodes of one run may hold between them.
class memory_budget {
 public:
  /// A limit of 0 is the default, and an empty folder the system's temporary one.
  memory_budget(std::size_t limit, std::string folder, std::size_t threads);
  ~memory_budget();

  const std::string& folder() const { return folder_; }
  /// How much a node that has spilled works on at a time.
  std::size_t portion() const { return std::max(limit_ / 4, least); }
  /// From now to the run's end, little released memory is kept for reuse.
  void tighten();

 private:
  friend class holding;
  static constexpr std::size_t least = std::size_t{128} << 10;

  std::size_t limit_;
  std::string folder_;
  std::size_t threads_;
  std::atomic<std::size_t> held_ = 0;
  std::atomic<bool> is_tight_ = false;
};

/// One thread's part of what a node holds.
class holding {
 public:
  /// Notes that it now holds `bytes`, and says whether to spill them. The rest of the limit is for batches,
  /// readers and portions.
  bool is_too_much(std::size_t bytes, memory_budget& of) {
    if (bytes >> 14 != bytes_ >> 14) of.held_ += bytes - std::exchange(bytes_, bytes);
    return of.held_.load(std::memory_order_relaxed) > of.limit_ / 2
           && bytes * of.threads_ >= std::max(of.limit_ / 8, memory_budget::least);
  }

  void release(memory_budget& of) { of.held_ -= std::exchange(bytes_, 0); }

 private:
  std::size_t bytes_ = 0;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/exec/impl/memory_budget.ipp>
#endif
