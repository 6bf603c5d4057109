#pragma once

// Sorting more rows than memory holds. They go to disk as they come; a sample then cuts their range into
// parts that fit, and each part in turn is sorted as any other rows are.

#include <millrace/exec/sort.hpp>
#include <millrace/exec/spill.hpp>

namespace millrace::detail {

class external_sort {
 public:
  /// Negative if the first row belongs in an earlier part than the second.
  using comparison = int (*)(const void*, const void*);

  /// With `splits_ties`, rows that compare equal may be in different parts, which keeps those even under any
  /// skew.
  external_sort(memory_budget& budget, const row_format& format, comparison compare, bool splits_ties);
  ~external_sort();

  /// Takes one thread's rows out of the store.
  void take(row_store& rows, std::size_t thread);

  /// Refills the store with each part, until `visit` says to stop.
  void for_each_part(row_store& rows, const sort_keys& keys, scheduler& threads,
                     function_ref<bool(sorted_rows)> visit);

 private:
  bool is_before(const tagged_row& a, const tagged_row& b) const;
  std::vector<tagged_row> choose_bounds(arena& memory) const;

  memory_budget& budget_;
  comparison compare_;
  bool splits_ties_;
  std::unique_ptr<row_bins> unsorted_;  // all rows, then a sample of them
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/exec/impl/external_sort.ipp>
#endif
