#pragma once

// A run's rows on their way into a table: written straight to files, then made unique by key.
// Only a hash of each key stays in memory. Rows are read back and compared only where hashes repeat.

#include <millrace/exec/partitions.hpp>
#include <millrace/lake/objects/row_keys.hpp>
#include <millrace/lake/objects/staged_file.hpp>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

namespace millrace::detail::objects {

class keyed_files {
 public:
  keyed_files(fs::path table, column_span columns, std::vector<std::size_t> key, std::size_t threads)
      : table_(std::move(table)), columns_(columns), key_(std::move(key)), shares_(threads) {}

  void write(const batch& rows, lane& here) {
    std::vector<part>& mine = shares_[here];
    if (mine.empty() || mine.back().file->is_full()) {
      if (!mine.empty()) mine.back().file->close();
      create_folders(table_);
      mine.emplace_back().file = std::make_unique<staged_file>(table_, columns_);
    }
    part& open = mine.back();
    open.runs.push_back({here.sequence, open.hashes.size()});
    hash_rows(rows, columns_, key_, open.hashes.extend(rows.size));
    open.file->write(rows, here.scratch);
  }

  /// Syncs the files and leaves one row for each key: any of those that are the same, or else the last if
  /// `keep_last`. Returns how many rows it dropped.
  std::size_t finish(scheduler& threads, bool keep_last) {
    for (std::size_t thread = 0; thread < shares_.size(); ++thread) {
      for (part& each : shares_[thread]) parts_.push_back(std::move(each));
    }
    threads.scan(parts_.size(), [&](lane& here) { parts_[here.morsel].file->close(); });
    const hash_set suspects = repeated_hashes(threads);
    if (suspects.empty()) return 0;
    threads.scan(1, [&](lane& here) { find_losers(suspects, keep_last, here); });
    threads.scan(parts_.size(), [&](lane& here) { drop_losers(parts_[here.morsel], here); });
    std::erase_if(parts_, [](const part& each) { return each.file->rows() == 0; });
    return dropped_;
  }

  void for_each_file(function_ref<void(staged_file&)> visit) const {
    for (const part& each : parts_) visit(*each.file);
  }

 private:
  using hash_set = boost::unordered_flat_set<std::uint64_t>;

  struct run {
    std::size_t sequence;
    std::size_t first_row;
  };
  struct part {
    std::unique_ptr<staged_file> file;
    plain_vector<std::uint64_t> hashes;  // of each row's key
    plain_vector<run> runs;              // where each batch came from in the input
    std::vector<bool> losers;            // empty if there are none

    std::size_t sequence_of(std::size_t row) const {
      return std::partition_point(runs.begin(), runs.end(),
                                  [&](const run& each) { return each.first_row <= row; })[-1]
          .sequence;
    }
  };

  hash_set repeated_hashes(scheduler& threads) const {
    std::vector<std::span<const std::uint64_t>> hashes;
    for (const part& each : parts_) hashes.emplace_back(each.hashes);
    const hash_partitions partitions(hashes, threads);
    const per_thread<hash_set> seen(threads.threads());
    hash_set repeated;
    threads.scan(partitions.count(), [&](lane& here) {
      std::vector<std::uint64_t> found;
      seen[here].clear();
      for (std::size_t i = 0; i < hashes.size(); ++i) {
        const std::span<const row_id> rows = partitions.members(i, here.morsel);
        for (const row_id row : rows) __builtin_prefetch(&hashes[i][row]);
        for (const row_id row : rows) {
          if (!seen[here].insert(hashes[i][row]).second) found.push_back(hashes[i][row]);
        }
      }
      if (!found.empty())
        here.in_order([&repeated, found = std::move(found)] { repeated.insert(found.begin(), found.end()); });
    });
    return repeated;
  }

  void find_losers(const hash_set& suspects, bool keep_last, lane& here) {
    struct holder {
      part* where;
      std::size_t row;
      std::string cells;
    };
    boost::unordered_flat_map<std::string, holder> holders;
    const std::vector<std::size_t> all = every_column(columns_);
    for (part& each : parts_) {
      each.file->read_back(here, [&](const batch& rows, std::size_t first) {
        for (std::size_t i = 0; i < rows.size; ++i) {
          if (!suspects.contains(each.hashes[first + i])) continue;
          holder rival{&each, first + i, keep_last ? std::string() : encode_row(rows, i, columns_, all)};
          const auto [entry, is_new] = holders.try_emplace(encode_row(rows, i, columns_, key_), rival);
          if (is_new) continue;
          holder& winner = entry->second;
          if (winner.cells != rival.cells) {
            fail({"two different rows have the key ", display_row(rows, i, columns_, key_),
                  "; pass keep_last() to let the later one win"});
          }
          // One thread wrote all of a morsel, and its files are read in order, so ties go to the rival.
          if (each.sequence_of(rival.row) >= winner.where->sequence_of(winner.row)) std::swap(winner, rival);
          rival.where->losers.resize(rival.where->hashes.size());
          rival.where->losers[rival.row] = true;
          ++dropped_;
        }
      });
    }
  }

  void drop_losers(part& from, lane& here) const {
    if (from.losers.empty()) return;
    auto rewritten = std::make_unique<staged_file>(table_, columns_);
    from.file->read_back(here, [&](const batch& rows, std::size_t first) {
      auto* kept = here.scratch.array<std::uint32_t>(rows.size);
      std::size_t count = 0;
      for (std::uint32_t i = 0; i < rows.size; ++i) {
        if (!from.losers[first + i]) kept[count++] = i;
      }
      if (count > 0) rewritten->write(take_rows(rows, {kept, count}, columns_, here.scratch), here.scratch);
    });
    rewritten->close();
    from.file = std::move(rewritten);
  }

  fs::path table_;
  column_span columns_;
  std::vector<std::size_t> key_;
  per_thread<std::vector<part>> shares_;
  std::vector<part> parts_;
  std::size_t dropped_ = 0;
};

}  // namespace millrace::detail::objects
