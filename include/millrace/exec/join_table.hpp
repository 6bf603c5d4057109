#pragma once

#include <millrace/exec/key_memo.hpp>
#include <millrace/exec/row_store.hpp>
#include <millrace/exec/scheduler.hpp>

namespace millrace::detail {

/// Finds stored rows by hash. Rows with one key form a chain, in input order.
class row_index {
 public:
  /// Rows whose hash is `unkeyed` have a null in their key; they are stored but never found.
  static constexpr std::uint64_t unkeyed = 0;
  static std::uint64_t keyed(std::uint64_t hash) { return hash | 0x800; }

  void build(const row_segments& rows, scheduler& threads, function_ref<bool(row_id, row_id)> same_key);

  const hash_directory& directory() const { return directory_; }
  bool is_unique() const { return repeated_ == no_row; }
  /// The first row whose key comes again.
  row_id first_repeated() const { return repeated_; }
  row_id next(row_id id) const { return is_unique() ? no_row : next_[id]; }

 private:
  hash_directory directory_;
  plain_vector<row_id> next_;
  row_id repeated_ = no_row;
};

/// The build side of a join: keys and the columns still needed, side by side.
template <class Key, class Payload>
class join_table {
 public:
  struct row {
    stored_key<Key> key;
    [[no_unique_address]] Payload payload;
  };
  using key_type = Key;

  explicit join_table(std::size_t threads) : rows(threads, Payload::size_) {}

  void build(scheduler& threads) {
    rows.seal();
    index.build(rows, threads, [&](row_id a, row_id b) { return rows[a].key.equals(rows[b].key.get()); });
  }

  /// Looks up a batch of keys. Each stage is a short loop that asks for the memory which the next one reads,
  /// so cache misses overlap. `pending` lists the keys to look for; those found stay in it, in order, with
  /// their first rows in `found`. Returns how many.
  [[gnu::flatten, gnu::noinline]] std::size_t probe(const Key* keys, std::uint64_t* hashes, std::uint32_t* pending,
                                                    std::size_t count, row_id* found) const {
    if (rows.size() == 0) return 0;
    const hash_directory& directory = index.directory();
    constexpr std::size_t ahead = 40;
    std::size_t candidates = 0;
    for (std::size_t i = 0; i < count + ahead; ++i) {
      if (i < count) directory.prefetch(hashes[i] = hash_key(keys[pending[i]]));
      if (i < ahead) continue;
      const row_id id = directory.candidate(hashes[i - ahead]);
      prefetch(rows[id == no_row ? 0 : id]);
      pending[candidates] = pending[i - ahead];
      found[candidates] = id;
      candidates += id != no_row;
    }
    std::size_t matches = 0;
    for (std::size_t i = 0; i < candidates; ++i) {
      if (i + ahead < candidates) rows[found[i + ahead]].key.prefetch();
      const std::uint32_t which = pending[i];
      row_id id = found[i];
      if (!rows[id].key.equals(keys[which])) [[unlikely]] {
        id = find(keys[which]);
        if (id == no_row) continue;
      }
      pending[matches] = which;
      found[matches++] = id;
    }
    return matches;
  }

  /// The same, by way of the memo where that helps. `Pooled`: any text in the keys is.
  template <bool Pooled>
  [[gnu::flatten, gnu::noinline]] std::size_t recall(key_memo<Key>& memo, const Key* keys, std::uint64_t* hashes, std::uint32_t* pending,
                                                     std::size_t count, row_id* found) const {
    if constexpr (is_memorable<Key>) {
      if (memo.is_active()) {
        std::size_t matches = 0;
        memo.find_all(
            count, [&](std::size_t i) -> const Key& { return keys[pending[i]]; },
            [&](row_id id, const Key& key) { return Pooled || (id != no_row && rows[id].key.equals(key)); }, [&](const Key& key) { return find(key); },
            [&](std::size_t i, row_id id) {
              pending[matches] = pending[i];
              found[matches] = id;
              matches += id != no_row;
            });
        return matches;
      }
    }
    return probe(keys, hashes, pending, count, found);
  }

  row_store<row> rows;
  row_index index;

 private:
  [[gnu::noinline]] row_id find(const Key& key) const {
    return index.directory().find(hash_key(key), [&](row_id id) { return rows[id].key.equals(key); });
  }
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/exec/impl/join_table.ipp>
#endif
