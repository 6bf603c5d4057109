#pragma once

#include <millrace/exec/row_store.hpp>
#include <millrace/exec/scheduler.hpp>

namespace millrace::detail {

/// Finds stored rows by hash. Rows with one key form a chain, in input order.
class row_index {
 public:
  /// Rows whose hash is `unkeyed` have a null in their key; they are stored but never found.
  static constexpr std::uint64_t unkeyed = 0;
  static std::uint64_t keyed(std::uint64_t hash) { return hash | 0x800; }

  void build(const row_store& rows, scheduler& threads, function_ref<bool(row_id, row_id)> same_key);

  /// For integer keys that fill much of their range, the rows' hashes are their places in it, plus one.
  void build_direct(const row_store& rows, std::size_t range, scheduler& threads);

  /// Empty unless built so. The last entry is no_row, for any key out of range.
  std::span<const row_id> direct() const { return direct_; }
  const hash_directory& directory() const { return directory_; }
  bool is_unique() const { return repeated_ == no_row; }
  /// The first row whose key comes again.
  row_id first_repeated() const { return repeated_; }
  row_id next(row_id id) const { return is_unique() ? no_row : next_[id]; }

 private:
  void link(row_id from, row_id to, const row_store& rows);

  plain_vector<row_id> direct_;
  hash_directory directory_;
  plain_vector<row_id> next_;
  row_id repeated_ = no_row;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/exec/impl/row_index.ipp>
#endif
