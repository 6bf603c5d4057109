#pragma once

// The rows that replace a table's: written straight to files, then made unique by key. Rows are read back and
// compared only where their keys' hashes repeat.

#include <millrace/lake/delta/commit.hpp>
#include <millrace/lake/objects/hash_spool.hpp>
#include <millrace/lake/objects/keyed_rows.hpp>

namespace millrace::detail::objects {

class replacement {
 public:
  replacement(const fs::path& table, const field_mapping& layout, std::size_t threads)
      : table_(table),
        layout_(layout),
        shares_(threads, table, layout.stored()),
        runs_(threads),
        hashes_(table, threads) {}

  void write(const batch& rows, lane& here) {
    shares_[here].write(rows);
    std::vector<run>& runs = runs_[here];
    if (runs.empty() || runs.back().sequence != here.sequence)
      runs.push_back({here.sequence, runs.empty() ? 0 : runs.back().end});
    runs.back().end += rows.size;
    hash_rows(rows, layout_.stored(), layout_.key(), hashes_.extend(rows.size, here));
  }

  /// Syncs the files, leaves one row for each key and returns how many it dropped.
  std::size_t finish(scheduler& threads, bool keep_last) {
    for_each_share(threads, [&](std::size_t share, lane& /*here*/) { shares_[share].close(); });
    const hash_set suspects = hashes_.repeated(threads);
    if (suspects.empty()) return 0;
    keyed_rows rivals(layout_, shares_.size());
    const per_thread<delta::staged_files> rewritten(shares_.size(), table_, layout_.stored());
    for_each_share(threads, [&](std::size_t share, lane& here) {
      take_out(suspects, share, rivals, rewritten[here], here);
    });
    const std::size_t dropped = rivals.settle(keep_last);
    rivals.scan_winners(
        threads, [](row_id) { return true; },
        [&](const batch& rows, lane& here) { rewritten[here].write(rows); });
    for (std::size_t share = 0; share < shares_.size(); ++share) {
      rewritten[share].close();
      std::ranges::move(rewritten[share].files, std::back_inserter(shares_[share].files));
    }
    return dropped;
  }

  void add_to(delta::commit& next) const {
    for (std::size_t share = 0; share < shares_.size(); ++share) next.add(shares_[share]);
  }

 private:
  /// One morsel's rows among those of the thread that wrote them.
  struct run {
    std::size_t sequence;
    std::size_t end;
  };

  /// A small table is not worth a thread.
  void for_each_share(scheduler& threads, function_ref<void(std::size_t, lane&)> work) const {
    std::vector<std::size_t> used;
    for (std::size_t share = 0; share < shares_.size(); ++share) {
      if (!runs_[share].empty()) used.push_back(share);
    }
    threads.scan(used.size(), [&](lane& here) { work(used[here.morsel], here); });
  }

  /// Moves the suspects from one thread's files to `rivals`, and the other rows of those files to `rest`.
  void take_out(const hash_set& suspects, std::size_t share, keyed_rows& rivals, delta::staged_files& rest,
                lane& here) const {
    const column_span columns = layout_.stored();
    const auto split = [&](const batch& rows, row_list& taken, row_list& left) {
      std::uint64_t hashes[batch_rows];
      hash_rows(rows, columns, layout_.key(), hashes);
      for (std::size_t i = 0; i < rows.size; ++i) (suspects.contains(hashes[i]) ? taken : left).add(i);
    };
    auto from = runs_[share].begin();
    std::size_t first = 0;
    for (auto& file : shares_[share].files) {
      const std::size_t before = rivals.added_by(share);
      file->read_back(here, [&](const batch& rows) {
        row_list taken;
        row_list left;
        split(rows, taken, left);
        for (const std::uint32_t* next = taken.begin(); next != taken.end();) {
          while (from->end <= first + *next) ++from;
          row_list of_run;
          while (next != taken.end() && first + *next < from->end) of_run.add(*next++);
          rivals.add(take_rows(rows, of_run, columns, here.scratch), share, from->sequence);
        }
        first += rows.size;
      });
      if (rivals.added_by(share) == before) continue;
      file->read_back(here, [&](const batch& rows) {
        row_list taken;
        row_list left;
        split(rows, taken, left);
        rest.write(take_rows(rows, left, columns, here.scratch));
      });
      file.reset();
    }
    std::erase(shares_[share].files, nullptr);
  }

  fs::path table_;
  const field_mapping& layout_;
  per_thread<delta::staged_files> shares_;
  per_thread<std::vector<run>> runs_;
  hash_spool hashes_;
};

}  // namespace millrace::detail::objects
