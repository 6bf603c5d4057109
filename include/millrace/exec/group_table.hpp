#pragma once

#include <millrace/exec/key_memo.hpp>

namespace millrace::detail {

/// One thread's groups, in order of first appearance. Each is a key followed by state that starts as zero
/// bytes. Only the state's size is known here, so all aggregates over one type of key share this code.
template <class Key>
class group_table {
 public:
  explicit group_table(std::size_t group_size);
  ~group_table();

  /// Empties the table and sizes it for `expected` groups. What `memory` holds stays valid.
  void reset(std::size_t expected);

  std::size_t size() const { return hashes_.size(); }
  std::span<const std::uint64_t> hashes() const { return hashes_; }
  template <class Group>
  Group* groups() const {
    return reinterpret_cast<Group*>(groups_.data());
  }

  /// The group of each key, adding those that are new. `pooled`: any text in the keys is.
  const row_id* find_or_add(const Key* keys, std::size_t count, bool pooled, arena& scratch);
  row_id find_or_add(const Key& key);

  /// The same for the keys of another table's groups.
  const row_id* find_or_add(const group_table& from, std::span<const row_id> chosen, arena& scratch);

  arena memory;  // for long keys and what states point to

 private:
  stored_key<Key>& key_of(row_id id) const {
    return *reinterpret_cast<stored_key<Key>*>(groups_.data() + id * group_size_);
  }
  void find_in_stages(const Key* keys, const std::uint64_t* hashes, std::size_t count, row_id* ids);
  row_id find_or_add(const Key& key, std::uint64_t hash);

  /// A small directory is kept sparse: one unlucky key there would cost a mispredicted branch on many rows.
  void rehash(std::size_t expected) {
    room_ = expected;
    directory_ = hash_directory::of(hashes_, expected <= 1024 ? 8 * expected : expected);
  }

  std::size_t group_size_;
  std::size_t room_ = 0;
  hash_directory directory_;
  plain_vector<std::byte> groups_;
  plain_vector<std::uint64_t> hashes_;
  key_memo<Key> memo_;
};

template <class Key>
group_table<Key>::group_table(std::size_t group_size) : group_size_(group_size) {
  rehash(0);
}

template <class Key>
group_table<Key>::~group_table() = default;

template <class Key>
void group_table<Key>::reset(std::size_t expected) {
  groups_.clear();
  hashes_.clear();
  groups_.reserve(expected * group_size_);
  rehash(expected);
}

template <class Key>
[[gnu::flatten, gnu::noinline]] const row_id* group_table<Key>::find_or_add(const Key* keys,
                                                                            std::size_t count, bool pooled,
                                                                            arena& scratch) {
  auto* ids = scratch.array<row_id>(count);
  if constexpr (is_memorable<Key>) {
    if (memo_.is_active()) {
      memo_.find_all(
          count, [&](std::size_t i) -> const Key& { return keys[i]; },
          [&](row_id id, const Key& key) { return !has_text<Key> || pooled || key_of(id).equals(key); },
          [&](const Key& key) { return find_or_add(key); }, [&](std::size_t i, row_id id) { ids[i] = id; });
      return ids;
    }
  }
  auto* hashes = scratch.array<std::uint64_t>(count);
  for (std::size_t i = 0; i < count; ++i) directory_.prefetch(hashes[i] = hash_key(keys[i]));
  find_in_stages(keys, hashes, count, ids);
  return ids;
}

template <class Key>
[[gnu::noinline]] const row_id* group_table<Key>::find_or_add(const group_table& from,
                                                              std::span<const row_id> chosen,
                                                              arena& scratch) {
  auto* ids = scratch.array<row_id>(chosen.size());
  auto* keys = scratch.array<Key>(chosen.size());
  auto* hashes = scratch.array<std::uint64_t>(chosen.size());
  for (const row_id id : chosen) {
    prefetch(&from.key_of(id), group_size_);
    __builtin_prefetch(&from.hashes_[id]);
  }
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    from.key_of(chosen[i]).get(keys[i]);
    hashes[i] = from.hashes_[chosen[i]];
  }
  find_in_stages(keys, hashes, chosen.size(), ids);
  return ids;
}

/// Each stage asks for the memory that the next one reads, so cache misses overlap.
template <class Key>
[[gnu::flatten, gnu::noinline]] void group_table<Key>::find_in_stages(const Key* keys,
                                                                      const std::uint64_t* hashes,
                                                                      std::size_t count, row_id* ids) {
  for (std::size_t i = 0; i < count; ++i) {
    ids[i] = directory_.candidate(hashes[i]);
    if (ids[i] != no_row) prefetch(&key_of(ids[i]), group_size_);
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (ids[i] == no_row || !key_of(ids[i]).equals(keys[i])) ids[i] = find_or_add(keys[i], hashes[i]);
  }
}

template <class Key>
[[gnu::noinline]] row_id group_table<Key>::find_or_add(const Key& key) {
  return find_or_add(key, hash_key(key));
}

template <class Key>
[[gnu::noinline]] row_id group_table<Key>::find_or_add(const Key& key, std::uint64_t hash) {
  if (size() >= room_) rehash(2 * size() + 16);
  row_id& slot = *directory_.find_or_add(hash, [&](row_id id) { return key_of(id).equals(key); });
  if (slot == no_row) {
    if (size() == no_row) fail({"more than 4 billion groups cannot be held in memory"});
    slot = static_cast<row_id>(size());
    hashes_.push_back(hash);
    std::memset(groups_.extend(group_size_), 0, group_size_);
    key_of(slot).set(key, memory);
  }
  return slot;
}

#ifdef MILLRACE_COMPILED
extern template class group_table<tuple<>>;
extern template class group_table<tuple<text>>;
extern template class group_table<tuple<maybe<text>>>;
extern template class group_table<tuple<std::int32_t>>;
extern template class group_table<tuple<std::int64_t>>;
#endif

}  // namespace millrace::detail
