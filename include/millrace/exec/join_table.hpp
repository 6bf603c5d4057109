#pragma once

#include <millrace/exec/key_memo.hpp>
#include <millrace/exec/row_index.hpp>

namespace millrace::detail {

/// A batch of keys to look up. `pending` lists those to look for; a probe leaves there the ones that it
/// found, in order, and puts their first rows in `found`.
template <class Key>
struct key_batch {
  const Key* keys;
  std::uint32_t* pending;
  std::size_t count;
  row_id* found;
};

template <class Key>
inline constexpr bool is_one_integer = false;
template <integer T>
inline constexpr bool is_one_integer<tuple<T>> = true;

/// The build side of a join: rows that each begin with a stored_key. Only their size is known here, so all
/// joins on one type of key share this code.
template <class Key>
class join_table {
 public:
  join_table(std::size_t threads, std::size_t columns, std::size_t row_size);
  ~join_table();

  /// Call once all rows are added.
  void build(scheduler& threads);

  /// Returns how many keys it found. `pooled`: any text in them is.
  std::size_t probe(const key_batch<Key>& sought, key_memo<Key>& memo, bool pooled, arena& scratch) const;

  const stored_key<Key>& key_of(row_id id) const {
    return *static_cast<const stored_key<Key>*>(rows.address_of(id));
  }

  row_store rows;
  row_index index;

 private:
  std::size_t probe_in_stages(key_batch<Key> sought, std::uint64_t* hashes) const;
  row_id find(const Key& key) const;
  bool build_direct();
  std::size_t probe_direct(key_batch<Key> sought) const;

  std::uint64_t lowest_ = 0;  // of the keys, if they are indexed directly
};

template <class Key>
join_table<Key>::join_table(std::size_t threads, std::size_t columns, std::size_t row_size)
    : rows(threads, columns, row_size) {}

template <class Key>
join_table<Key>::~join_table() = default;

template <class Key>
void join_table<Key>::build(scheduler& threads) {
  rows.seal();
  if (build_direct()) return;
  index.build(rows, threads, [&](row_id a, row_id b) {
    Key other;
    key_of(b).get(other);
    return key_of(a).equals(other);
  });
}

template <class Key>
[[gnu::flatten, gnu::noinline]] std::size_t join_table<Key>::probe(const key_batch<Key>& sought,
                                                                   key_memo<Key>& memo, bool pooled,
                                                                   arena& scratch) const {
  if (rows.size() == 0) return 0;
  if (!index.direct().empty()) return probe_direct(sought);
  if constexpr (is_memorable<Key>) {
    if (memo.is_active()) {
      const key_batch<Key> local = sought;
      std::size_t matches = 0;
      memo.find_all(
          local.count, [&](std::size_t i) -> const Key& { return local.keys[local.pending[i]]; },
          [&](row_id id, const Key& key) {
            return !has_text<Key> || pooled || (id != no_row && key_of(id).equals(key));
          },
          [&](const Key& key) { return find(key); },
          [&](std::size_t i, row_id id) {
            local.pending[matches] = local.pending[i];
            local.found[matches] = id;
            matches += id != no_row;
          });
      return matches;
    }
  }
  return probe_in_stages(sought, scratch.array<std::uint64_t>(sought.count));
}

template <class Key>
bool join_table<Key>::build_direct() {
  if constexpr (is_one_integer<Key>) {
    const auto number = [&](row_id id) { return at<0>(key_of(id).parts).get(); };
    auto low = std::numeric_limits<decltype(number(0))>::max();
    auto high = std::numeric_limits<decltype(low)>::min();
    rows.for_each_id([&](row_id id) {
      if (rows.segments()[id / batch_rows].hashes[id % batch_rows] == row_index::unkeyed) return;
      low = std::min(low, number(id));
      high = std::max(high, number(id));
    });
    lowest_ = static_cast<std::uint64_t>(low);
    const std::uint64_t span = static_cast<std::uint64_t>(high) - lowest_;
    if (low > high || span >= 8 * rows.size() + 1024) return false;
    index.build_direct(rows, span + 1,
                       [&](row_id id) { return static_cast<std::uint64_t>(number(id)) - lowest_; });
  }
  return is_one_integer<Key>;
}

template <class Key>
[[gnu::noinline]] std::size_t join_table<Key>::probe_direct([[maybe_unused]] key_batch<Key> sought) const {
  std::size_t matches = 0;
  if constexpr (is_one_integer<Key>) {
    const auto [keys, pending, count, found] = sought;
    const std::span<const row_id> ids = index.direct();
    const std::uint64_t lowest = lowest_;
    for (std::size_t i = 0; i < count; ++i)
      found[i] = ids[std::min(static_cast<std::uint64_t>(at<0>(keys[pending[i]])) - lowest, ids.size() - 1)];
    for (std::size_t i = 0; i < count; ++i) {
      const row_id id = found[i];
      pending[matches] = pending[i];
      found[matches] = id;
      matches += id != no_row;
    }
  }
  return matches;
}

/// Each stage asks for the memory that the next one reads, so cache misses overlap.
template <class Key>
[[gnu::flatten, gnu::noinline]] std::size_t join_table<Key>::probe_in_stages(key_batch<Key> sought,
                                                                             std::uint64_t* hashes) const {
  constexpr std::size_t ahead = 40;
  const auto [keys, pending, count, found] = sought;
  const hash_directory& directory = index.directory();
  std::size_t candidates = 0;
  for (std::size_t i = 0; i < count + ahead; ++i) {
    if (i < count) directory.prefetch(hashes[i] = hash_key(keys[pending[i]]));
    if (i < ahead) continue;
    const row_id id = directory.candidate(hashes[i - ahead]);
    prefetch(&key_of(id == no_row ? 0 : id), rows.row_size());
    pending[candidates] = pending[i - ahead];
    found[candidates] = id;
    candidates += id != no_row;
  }
  std::size_t matches = 0;
  for (std::size_t i = 0; i < candidates; ++i) {
    if (has_text<Key> && i + ahead < candidates) key_of(found[i + ahead]).prefetch();
    const std::uint32_t which = pending[i];
    row_id id = found[i];
    if (!key_of(id).equals(keys[which])) [[unlikely]] {
      id = find(keys[which]);
      if (id == no_row) continue;
    }
    pending[matches] = which;
    found[matches++] = id;
  }
  return matches;
}

template <class Key>
[[gnu::noinline]] row_id join_table<Key>::find(const Key& key) const {
  return index.directory().find(hash_key(key), [&](row_id id) { return key_of(id).equals(key); });
}

#ifdef MILLRACE_COMPILED
extern template class join_table<tuple<text>>;
extern template class join_table<tuple<std::int32_t>>;
extern template class join_table<tuple<std::int64_t>>;
#endif

}  // namespace millrace::detail
