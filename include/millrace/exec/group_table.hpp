#pragma once

#include <millrace/exec/key_coder.hpp>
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

  /// Whether one key may have several groups, which only merging by partition unites.
  bool has_twins() const { return has_twins_; }

  /// What it needs, its next growth included.
  std::size_t footprint() const { return 2 * groups_.size() + 48 * size() + memory.footprint(); }
  /// Forgets every group, and starts afresh.
  void clear();
  /// Adds a copy of a group that cannot be found here, to merge it into another table.
  void stage(std::uint64_t hash, const void* group);

  /// Rules twins out.
  void seek_always() { may_skip_ = false; }

  /// Finds many of the groups that there are, at little cost. Groups beyond the cache are better found in
  /// stages.
  typename key_coder<Key>::finder shortcut() const {
    return fits_cache() ? coder_.laid_out() : typename key_coder<Key>::finder{};
  }

  /// The group of each key, adding those that are new.
  const row_id* find_or_add(const Key* keys, std::size_t count, arena& scratch);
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

  bool fits_cache() const { return groups_.size() < 1 << 20; }
  const row_id* seek(const Key* keys, std::size_t count, arena& scratch);
  void add_unsought(const Key* keys, const std::uint64_t* hashes, std::size_t count, row_id* ids);
  row_id add(const Key& key, std::uint64_t hash);
  void choose_whether_to_seek();

  /// A small directory is kept sparse: one unlucky key there would cost a mispredicted branch on many rows.
  void rehash(std::size_t expected) {
    room_ = expected;
    directory_ = hash_directory::of(hashes_, expected <= 1024 ? 8 * expected : expected, unsought_);
  }

  std::size_t group_size_;
  std::size_t listed_ = 0;  // in the directory
  std::size_t room_ = 0;
  hash_directory directory_;
  plain_vector<std::byte> groups_;
  plain_vector<std::uint64_t> hashes_;
  key_memo<Key> memo_;
  key_coder<Key> coder_;

  // While keys hardly ever come back, looking for them is wasted. Only a sample is then sought, to notice a
  // change.
  std::uint64_t unsought_ = 0;  // a key is if its hash has any of these bits
  std::size_t sought_ = 0;      // keys
  bool has_twins_ = false;
  bool may_skip_ = true;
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
  listed_ = 0;
  groups_.reserve(expected * group_size_);
  rehash(expected);
}

template <class Key>
[[gnu::flatten, gnu::noinline]] const row_id* group_table<Key>::find_or_add(const Key* keys,
                                                                            std::size_t count,
                                                                            arena& scratch) {
  const auto coded = coder_.laid_out();
  const bool is_coded = coded.is_ready() && !fits_cache();
  std::size_t repeats = 0;
  for (std::size_t i = 1; i < std::min<std::size_t>(count, 32); ++i)
    repeats += equal_keys(keys[i], keys[i - 1]);
  if (!is_coded && repeats < 16) return seek(keys, count, scratch);

  auto* ids = scratch.array<row_id>(count);
  auto* rest = scratch.array<Key>(count);
  auto* places = scratch.array<std::uint32_t>(count);
  std::size_t left = 0;
  if (is_coded) {
    for (std::size_t i = 0; i < count; ++i) ids[i] = coded.find(keys[i]);
    for (std::uint32_t i = 0; i < count; left += ids[i++] == no_row) places[left] = i;
    for (std::size_t i = 0; i < left; ++i) rest[i] = keys[places[i]];
    const row_id* found = left == 0 ? nullptr : seek(rest, left, scratch);
    for (std::size_t i = 0; i < left; ++i) ids[places[i]] = found[i];
  } else {
    // Sorted input: a run of equal keys is sought once.
    for (std::size_t i = 0; i < count; ++i) {
      rest[left] = keys[i];
      left += i == 0 || !equal_keys(keys[i], keys[i - 1]);
      places[i] = static_cast<std::uint32_t>(left - 1);
    }
    const row_id* found = seek(rest, left, scratch);
    for (std::size_t i = 0; i < count; ++i) ids[i] = found[places[i]];
  }
  return ids;
}

template <class Key>
[[gnu::flatten, gnu::noinline]] const row_id* group_table<Key>::seek(const Key* keys, std::size_t count,
                                                                     arena& scratch) {
  auto* ids = scratch.array<row_id>(count);
  if constexpr (is_memorable<Key>) {
    if (!has_twins_ && memo_.is_active()) {
      memo_.find_all(
          count, [&](std::size_t i) -> const Key& { return keys[i]; },
          [&](row_id id, const Key& key) { return !has_text<Key> || key_of(id).equals(key); },
          [&](const Key& key) { return find_or_add(key); }, [&](std::size_t i, row_id id) { ids[i] = id; });
      sought_ += count;
      coder_.learn({keys, count}, ids);
      return ids;
    }
  }
  auto* hashes = scratch.array<std::uint64_t>(count);
  for (std::size_t i = 0; i < count; ++i) {
    prefetch_later_text(keys[i]);
    hashes[i] = hash_key(keys[i]);
    sought_ += (hashes[i] & unsought_) == 0;
  }
  unsought_ == 0 ? find_in_stages(keys, hashes, count, ids) : add_unsought(keys, hashes, count, ids);
  coder_.learn({keys, count}, ids);
  choose_whether_to_seek();
  return ids;
}

template <class Key>
void group_table<Key>::clear() {
  const std::size_t group_size = group_size_;
  const bool may_skip = may_skip_;
  std::destroy_at(this);
  std::construct_at(this, group_size)->may_skip_ = may_skip;
}

template <class Key>
void group_table<Key>::stage(std::uint64_t hash, const void* group) {
  hashes_.push_back(hash);
  std::memcpy(groups_.extend(group_size_), group, group_size_);
}

template <class Key>
void group_table<Key>::choose_whether_to_seek() {
  if (unsought_ != 0 && sought_ > listed_ + listed_ / 3) {
    unsought_ = 0;
    listed_ = size();
    sought_ = 2 * size();
    rehash(2 * size());
  } else if (may_skip_ && !has_twins_ && size() >= 1 << 17 && sought_ - size() < size() / 32) {
    has_twins_ = true;
    unsought_ = std::uint64_t{63} << 24;  // bits that neither a directory nor a partition takes
    sought_ = listed_ = static_cast<std::size_t>(
        std::ranges::count(hashes_, 0U, [&](std::uint64_t hash) { return hash & unsought_; }));
    rehash(4 * listed_);
  }
}

template <class Key>
[[gnu::flatten, gnu::noinline]] void group_table<Key>::add_unsought(const Key* keys,
                                                                    const std::uint64_t* hashes,
                                                                    std::size_t count, row_id* ids) {
  for (std::size_t i = 0; i < count; ++i)
    ids[i] = (hashes[i] & unsought_) == 0 ? find_or_add(keys[i], hashes[i]) : add(keys[i], hashes[i]);
}

template <class Key>
row_id group_table<Key>::add(const Key& key, std::uint64_t hash) {
  if (size() == no_row) fail({"more than 4 billion groups cannot be held in memory"});
  const auto id = static_cast<row_id>(size());
  hashes_.push_back(hash);
  if (groups_.size() == id * group_size_) [[unlikely]] {
    const std::size_t bytes = std::clamp<std::size_t>(id, 1, 64) * group_size_;
    std::memset(groups_.extend(bytes), 0, bytes);
  }
  key_of(id).set(key, memory);
  return id;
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
  constexpr std::size_t ahead = 32;
  const bool is_first = size() == 0;  // so a first look would find nothing
  for (std::size_t i = 0; !is_first && i < count + ahead; ++i) {
    if (i < count) directory_.prefetch(hashes[i]);
    if (i < ahead) continue;
    const row_id id = ids[i - ahead] = directory_.candidate(hashes[i - ahead]);
    prefetch(groups_.data() + (id == no_row ? 0 : id) * group_size_, group_size_);
  }
  for (std::size_t i = 0; i < count; ++i) {
    const row_id id = is_first ? directory_.candidate(hashes[i]) : ids[i];
    ids[i] = id != no_row && key_of(id).equals(keys[i]) ? id : find_or_add(keys[i], hashes[i]);
  }
}

template <class Key>
[[gnu::noinline]] row_id group_table<Key>::find_or_add(const Key& key) {
  return find_or_add(key, hash_key(key));
}

template <class Key>
[[gnu::noinline]] row_id group_table<Key>::find_or_add(const Key& key, std::uint64_t hash) {
  if (listed_ >= room_) rehash(2 * listed_ + 16);
  row_id& slot = *directory_.find_or_add(hash, [&](row_id id) { return key_of(id).equals(key); });
  if (slot == no_row) {
    slot = add(key, hash);
    ++listed_;
  }
  return slot;
}

#ifdef MILLRACE_COMPILED
extern template class group_table<tuple<>>;
extern template class group_table<tuple<text>>;
extern template class group_table<tuple<maybe<text>>>;
extern template class group_table<tuple<pooled_text>>;
extern template class group_table<tuple<maybe<pooled_text>>>;
extern template class group_table<tuple<std::int32_t>>;
extern template class group_table<tuple<std::int64_t>>;
#endif

}  // namespace millrace::detail
