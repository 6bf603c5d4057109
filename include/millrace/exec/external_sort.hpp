#pragma once

// Sorting more rows than memory holds. They go to disk as they come; a sample then cuts their range into
// parts that fit, and each part in turn is sorted as any other rows are.

#include <millrace/exec/sort.hpp>
#include <millrace/exec/sorted_pages.hpp>

namespace millrace::detail {

/// For rows of which none need to be in one part.
inline constexpr std::size_t any_cut = static_cast<std::size_t>(-1);

class external_sort {
 public:
  /// The number, from 1, of the first key in which two rows differ; negated if the first row comes first.
  using comparison = int (*)(const void*, const void*);

  /// Rows that tie in their first `together` keys are given in one part. If too many do, that part is all of
  /// the rows, and is on disk.
  external_sort(memory_budget& budget, const row_format& format, comparison compare, std::size_t together);
  ~external_sort();

  /// Takes one thread's rows out of the store.
  void take(row_store& rows, std::size_t thread);

  /// Refills the store with each part, until `visit` says to stop.
  void for_each_part(row_store& rows, const sort_keys& keys, scheduler& threads,
                     function_ref<bool(sorted_rows)> visit);

 private:
  bool is_before(const tagged_row& a, const tagged_row& b) const;
  std::vector<tagged_row> choose_bounds(arena& memory) const;
  bool belong_together(const tagged_row& a, const tagged_row& b) const;
  std::unique_ptr<row_bins> cut(std::span<const tagged_row> bounds, bool cuts_anywhere, scheduler& threads);

  memory_budget& budget_;
  comparison compare_;
  std::size_t together_;
  std::unique_ptr<row_bins> unsorted_;  // all rows, then a sample of them
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/exec/impl/external_sort.ipp>
#endif
