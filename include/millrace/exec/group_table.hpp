#pragma once

#include <millrace/exec/key_memo.hpp>

namespace millrace::detail {

/// One thread's groups, each a key and its aggregate state, in order of first appearance.
template <class Key, class State>
class group_table {
 public:
  struct group {
    stored_key<Key> key;
    [[no_unique_address]] State state;
  };

  group_table() { reset(0); }

  /// Empties the table and sizes it for `expected` groups. What `memory` holds stays valid.
  void reset(std::size_t expected) {
    groups_.clear();
    hashes_.clear();
    groups_.reserve(expected);
    rehash(expected);
  }

  std::size_t size() const { return groups_.size(); }
  group* groups() const { return groups_.data(); }
  std::span<const std::uint64_t> hashes() const { return hashes_; }

  /// The group of each key, adding those that are new. It reads the table in stages, as a join does.
  [[gnu::flatten, gnu::noinline]] const row_id* find_or_add(const Key* keys, std::size_t count, arena& scratch) {
    auto* ids = scratch.array<row_id>(count);
    auto* hashes = scratch.array<std::uint64_t>(count);
    for (std::size_t i = 0; i < count; ++i) directory_.prefetch(hashes[i] = hash_key(keys[i]));
    for (std::size_t i = 0; i < count; ++i) {
      ids[i] = directory_.candidate(hashes[i]);
      if (ids[i] != no_row) prefetch(groups_[ids[i]]);
    }
    for (std::size_t i = 0; i < count; ++i) ids[i] = confirm(ids[i], keys[i], hashes[i]);
    return ids;
  }

  /// The same, by way of the memo where that helps. `Pooled`: any text in the keys is.
  template <bool Pooled>
  [[gnu::flatten, gnu::noinline]] const row_id* recall_or_add(const Key* keys, std::size_t count, arena& scratch) {
    if constexpr (is_memorable<Key>) {
      if (memo_.is_active()) {
        auto* ids = scratch.array<row_id>(count);
        memo_.find_all(
            count, [&](std::size_t i) -> const Key& { return keys[i]; },
            [&](row_id id, const Key& key) { return Pooled || groups_[id].key.equals(key); }, [&](const Key& key) { return find_or_add(key); },
            [&](std::size_t i, row_id id) { ids[i] = id; });
        return ids;
      }
    }
    return find_or_add(keys, count, scratch);
  }

  [[gnu::noinline]] row_id find_or_add(const Key& key) { return find_or_add(key, hash_key(key)); }

  [[gnu::noinline]] row_id find_or_add(const Key& key, std::uint64_t hash) {
    if (size() >= room_) rehash(2 * size() + 16);
    row_id& slot = *directory_.find_or_add(hash, [&](row_id id) { return groups_[id].key.equals(key); });
    if (slot == no_row) {
      if (size() == no_row) fail({"more than 4 billion groups cannot be held in memory"});
      slot = static_cast<row_id>(size());
      hashes_.push_back(hash);
      (::new (groups_.extend(1)) group{})->key.set(key, memory);
    }
    return slot;
  }

  arena memory;  // for long keys and what states point to

 private:
  row_id confirm(row_id candidate, const Key& key, std::uint64_t hash) {
    if (candidate != no_row && groups_[candidate].key.equals(key)) [[likely]] return candidate;
    return find_or_add(key, hash);
  }

  /// A small directory is kept sparse: one unlucky key there would cost a mispredicted branch on many rows.
  void rehash(std::size_t expected) {
    room_ = expected;
    directory_ = hash_directory::of(hashes_, expected <= 1024 ? 8 * expected : expected);
  }

  key_memo<Key> memo_;
  std::size_t room_ = 0;
  hash_directory directory_;
  plain_vector<group> groups_;
  plain_vector<std::uint64_t> hashes_;
};

}  // namespace millrace::detail
