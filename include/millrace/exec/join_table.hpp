#pragma once

#include <millrace/exec/key_bitmap.hpp>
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

/// Closes the gaps of the keys whose row is no_row, and returns how many are left.
template <class Key>
std::size_t keep_found(key_batch<Key> sought) {
  const auto [keys, pending, count, found] = sought;
  auto matches = static_cast<std::size_t>(std::find(found, found + count, no_row) - found);
  for (std::size_t i = matches; i < count; ++i) {
    const row_id id = found[i];
    pending[matches] = pending[i];
    found[matches] = id;
    matches += id != no_row;
  }
  return matches;
}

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

  /// What a row of this key is stored with. An integer's hash waits until it proves to be needed.
  static std::uint64_t hash_for(const Key& key) {
    return row_index::keyed(is_one_integer<Key> ? 0 : hash_key(key));
  }

  static std::uint64_t hash_of_row(const void* row) {
    Key key;
    static_cast<const stored_key<Key>*>(row)->get(key);
    return hash_key(key);
  }

  void clear();

  /// Call once all rows are added. With `only_presence`, it may be unable to say which row a key finds.
  void build(scheduler& threads, bool only_presence = false);

  /// A test that every key must pass before it is probed. It turns keys away at least if `is_selective`.
  auto gate(bool is_selective) const {
    return [test = is_selective || is_bitmap_alone_ ? bitmap_.test()
                                                    : key_bitmap::tester{}]([[maybe_unused]] const Key& key) {
      if constexpr (is_one_integer<Key>) return test.passes(static_cast<std::uint64_t>(at<0>(key)));
      return true;
    };
  }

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
  bool build_by_value(scheduler& threads, bool only_presence);
  std::size_t probe_direct(key_batch<Key> sought) const;

  std::uint64_t lowest_ = 0;  // of the keys, if they are indexed directly
  key_bitmap bitmap_;
  bool is_bitmap_alone_ = false;
};

template <class Key>
join_table<Key>::join_table(std::size_t threads, std::size_t columns, std::size_t row_size)
    : rows(threads, columns, row_size) {}

template <class Key>
join_table<Key>::~join_table() = default;

template <class Key>
void join_table<Key>::clear() {
  rows.clear();
  index = {};
  bitmap_ = {};
  is_bitmap_alone_ = false;
}

template <class Key>
void join_table<Key>::build(scheduler& threads, bool only_presence) {
  rows.seal();
  if (build_by_value(threads, only_presence)) return;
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
  if (is_bitmap_alone_ || Key::size_ == 0) {  // every key is there, and without parts it finds the first row
    std::fill_n(sought.found, sought.count, 0);
    return sought.count;
  }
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

/// For one integer: a bitmap, an array, or both, if its range is narrow enough. False if it needs a
/// directory.
template <class Key>
bool join_table<Key>::build_by_value([[maybe_unused]] scheduler& threads,
                                     [[maybe_unused]] bool only_presence) {
  if constexpr (is_one_integer<Key>) {
    using number = decltype(at<0>(key_of(0).parts).get());
    // `with_segment(lane, each_row)` may call `each_row(visit)` for the segment's keys and hashes.
    const auto for_each_keyed = [&](const auto& with_segment) {
      threads.scan_rows(
          rows.segments().size(),
          [&](std::size_t s, std::size_t /*one*/, lane& here) {
            const row_store::segment segment = rows.segments()[s];
            with_segment(here, [&, size = rows.row_size()](const auto& visit) {
              for (std::size_t i = 0; i < segment.size; ++i) {
                if (segment.hashes[i] != row_index::unkeyed)
                  visit(load<number>(static_cast<const std::byte*>(segment.rows) + i * size),
                        segment.hashes[i]);
              }
            });
          },
          1, 64);
    };
    struct bounds {
      number low = std::numeric_limits<number>::max();
      number high = std::numeric_limits<number>::min();

      void cover(const bounds& other) { *this = {std::min(low, other.low), std::max(high, other.high)}; }
    };
    const per_thread<bounds> seen(threads.threads());
    for_each_keyed([&](lane& here, const auto& each_row) {
      bounds mine;
      each_row([&](number key, std::uint64_t) { mine.cover({key, key}); });
      seen[here].cover(mine);
    });
    for (std::size_t thread = 1; thread < seen.size(); ++thread) seen[0].cover(seen[thread]);
    lowest_ = static_cast<std::uint64_t>(seen[0].low);
    const std::uint64_t span =
        seen[0].low > seen[0].high ? ~std::uint64_t{0} : static_cast<std::uint64_t>(seen[0].high) - lowest_;

    const bool is_direct = span < 8 * rows.size() + 1024;
    // Beyond the cache a bitmap saves nothing, and where most keys are present it turns few away.
    const bool has_bitmap = span < std::min<std::uint64_t>(1 << 26, 1024 * rows.size())
                            && (only_presence || !is_direct || span > 2 * rows.size());
    if (has_bitmap) bitmap_.cover(lowest_, span + 1);
    is_bitmap_alone_ = has_bitmap && only_presence;
    for_each_keyed([&, lowest = lowest_](lane& here, const auto& each_row) {
      auto* places = here.scratch.array<std::uint64_t>(batch_rows);
      std::size_t count = 0;
      each_row([&](number key, std::uint64_t& hash) {
        const std::uint64_t place = places[count++] = static_cast<std::uint64_t>(key) - lowest;
        if (!is_bitmap_alone_) hash = is_direct ? place + 1 : row_index::keyed(hash_key(Key(key)));
      });
      if (has_bitmap) bitmap_.add({places, count});
    });
    if (is_direct && !is_bitmap_alone_) index.build_direct(rows, span + 1, threads);
    return is_direct || is_bitmap_alone_;
  }
  return false;
}

template <class Key>
[[gnu::noinline]] std::size_t join_table<Key>::probe_direct([[maybe_unused]] key_batch<Key> sought) const {
  if constexpr (is_one_integer<Key>) {
    const auto [keys, pending, count, found] = sought;
    const std::span<const row_id> ids = index.direct();
    const std::uint64_t lowest = lowest_;
    for (std::size_t i = 0; i < count; ++i)
      found[i] = ids[std::min(static_cast<std::uint64_t>(at<0>(keys[pending[i]])) - lowest, ids.size() - 1)];
  }
  return keep_found(sought);
}

/// Each stage asks for the memory that the next one reads, so cache misses overlap.
template <class Key>
[[gnu::flatten, gnu::noinline]] std::size_t join_table<Key>::probe_in_stages(key_batch<Key> sought,
                                                                             std::uint64_t* hashes) const {
  constexpr std::size_t ahead = 40;
  const auto [keys, pending, count, found] = sought;
  const hash_directory& directory = index.directory();
  // No store's address waits for a load here, which would hold up every load after it.
  for (std::size_t i = 0; i < count + ahead; ++i) {
    if (i < count) directory.prefetch(hashes[i] = hash_key(keys[pending[i]]));
    if (i < ahead) continue;
    const row_id id = found[i - ahead] = directory.candidate(hashes[i - ahead]);
    prefetch(&key_of(id == no_row ? 0 : id), rows.row_size());
  }
  const std::size_t candidates = keep_found(sought);
  bool are_all_right = true;
  for (std::size_t i = 0; i < candidates; ++i) {
    if (has_text<Key> && i + ahead < candidates) key_of(found[i + ahead]).prefetch();
    if (!key_of(found[i]).equals(keys[pending[i]])) [[unlikely]] {
      found[i] = find(keys[pending[i]]);
      are_all_right = false;
    }
  }
  return are_all_right ? candidates : keep_found<Key>({keys, pending, candidates, found});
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
