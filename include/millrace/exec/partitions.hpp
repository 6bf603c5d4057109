#pragma once

#include <millrace/exec/hash_directory.hpp>
#include <millrace/exec/scheduler.hpp>

namespace millrace::detail {

/// Splits the rows of several tables by hash, so that equal keys meet in a partition that fits the cache.
class hash_partitions {
 public:
  using hashes_by_table = std::span<const std::span<const std::uint64_t>>;

  /// False if merging the other tables into the largest is less work.
  static bool are_worthwhile(hashes_by_table tables);

  hash_partitions(hashes_by_table tables, scheduler& threads);
  ~hash_partitions();

  std::size_t count() const { return count_; }
  std::size_t typical_size() const { return typical_size_; }

  /// One table's rows in one partition, ascending.
  std::span<const row_id> members(std::size_t table, std::size_t partition) const {
    const sorted_table& sorted = tables_[table];
    return {sorted.ids.data() + sorted.starts[partition], sorted.ids.data() + sorted.starts[partition + 1]};
  }

 private:
  struct sorted_table {
    plain_vector<row_id> ids;
    plain_vector<std::size_t> starts;
  };

  per_thread<sorted_table> tables_;
  std::size_t count_ = 0;
  std::size_t typical_size_ = 0;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/exec/impl/partitions.ipp>
#endif
