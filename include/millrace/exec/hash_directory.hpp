#pragma once

#include <millrace/record/buffer.hpp>

#include <bit>

namespace millrace::detail {

using row_id = std::uint32_t;
inline constexpr row_id no_row = static_cast<row_id>(-1);

/// Maps hashes to the ids of rows that are kept elsewhere. A bucket is half a cache line: six ids, and a
/// word of ten-bit tags that finds the right id, or proves it absent, without a branch or a look at a row.
class hash_directory {
 public:
  hash_directory() = default;
  /// Its buckets must be cleared before use.
  explicit hash_directory(std::size_t rows) : buckets_(rows * 2 / 5 + 1) {}

  /// A directory of distinct rows numbered as their `hashes` are, with room for `expected`. It leaves out
  /// those that have any of the bits `excluded`.
  [[gnu::noinline]] static hash_directory of(std::span<const std::uint64_t> hashes, std::size_t expected,
                                             std::uint64_t excluded = 0) {
    constexpr std::size_t ahead = 16;
    hash_directory directory(expected);
    directory.clear(0, directory.bucket_count());
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      if ((hashes[i] & excluded) != 0) continue;
      if (i + ahead < hashes.size()) directory.prefetch(hashes[i + ahead]);
      *directory.find_or_add(hashes[i], [](row_id) { return false; }) = static_cast<row_id>(i);
    }
    return directory;
  }

  std::size_t bucket_count() const { return buckets_.size(); }
  void clear(std::size_t first, std::size_t last) {
    std::memset(buckets_.data() + first, 0, (last - first) * sizeof(bucket));
  }

  std::size_t home_of(std::uint64_t hash) const {
    return static_cast<std::size_t>(uint128{hash} * buckets_.size() >> 64);
  }
  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&buckets_[home_of(hash)]); }

  /// The first row with this hash's tag, which nearly always is the one sought. no_row proves absence.
  row_id candidate(std::uint64_t hash) const {
    const bucket& home = buckets_[home_of(hash)];
    const std::uint64_t matches = home.matches(hash);
    const auto absent = static_cast<row_id>(matches == 0);
    if ((absent & home.overflowed()) != 0) [[unlikely]]
      return find(hash, [](row_id) { return true; });
    return home.ids[slot_of(matches | last_slot)] | -absent;
  }

  template <class IsSought>
  row_id find(std::uint64_t hash, IsSought is_sought) const {
    for (std::size_t at = home_of(hash);; at = after(at)) {
      if (const row_id* found = buckets_[at].find(hash, is_sought)) return *found;
      if (buckets_[at].overflowed() == 0) return no_row;
    }
  }

  /// The slot that holds the row sought, or else a new slot holding no_row, which the caller must fill.
  /// Null if that would touch the bucket `fence`, where another thread's share begins.
  template <class IsSought>
  row_id* find_or_add(std::uint64_t hash, IsSought is_sought,
                      std::size_t fence = static_cast<std::size_t>(-1)) {
    for (std::size_t at = home_of(hash);;) {
      bucket& here = buckets_[at];
      if (row_id* found = here.find(hash, is_sought)) return found;
      if (const std::uint64_t free = ~here.tags & high_bits; free != 0) {
        here.tags |= tag_of(hash) << tag_bits * slot_of(free);
        return &(here.ids[slot_of(free)] = no_row);
      }
      here.tags |= overflow_bit;
      at = after(at);
      if (at == fence) return nullptr;
    }
  }

 private:
  static constexpr unsigned tag_bits = 10;  // the top one says that the slot is used
  static constexpr std::uint64_t low_bits = ((std::uint64_t{1} << 6 * tag_bits) - 1) / ((1U << tag_bits) - 1);
  static constexpr std::uint64_t high_bits = low_bits << (tag_bits - 1);
  static constexpr std::uint64_t last_slot = std::bit_floor(high_bits);
  static constexpr std::uint64_t overflow_bit = std::uint64_t{1} << 63;

  static std::uint64_t tag_of(std::uint64_t hash) { return (hash & 0x1ff) | 0x200; }
  static unsigned slot_of(std::uint64_t marks) {
    return static_cast<unsigned>(std::countr_zero(marks)) / tag_bits;
  }
  std::size_t after(std::size_t at) const { return at + 1 == buckets_.size() ? 0 : at + 1; }

  struct bucket {
    std::uint64_t tags;
    row_id ids[6];

    row_id overflowed() const { return static_cast<row_id>(tags >> 63); }

    /// Marks the slots with this tag; a borrow may also mark a used slot above one.
    std::uint64_t matches(std::uint64_t hash) const {
      const std::uint64_t differences = tags ^ tag_of(hash) * low_bits;
      return (differences - low_bits) & ~differences & high_bits;
    }

    template <class IsSought>
    row_id* find(std::uint64_t hash, IsSought& is_sought) {
      for (std::uint64_t marks = matches(hash); marks != 0; marks &= marks - 1) {
        if (is_sought(ids[slot_of(marks)])) return &ids[slot_of(marks)];
      }
      return nullptr;
    }
  };

  plain_vector<bucket> buckets_;
};

/// Asks for the first and last cache lines of a row, which are nearly always all of them.
inline void prefetch(const void* row, std::size_t size) {
  __builtin_prefetch(row);
  __builtin_prefetch(static_cast<const char*>(row) + size - 1);
}

}  // namespace millrace::detail
