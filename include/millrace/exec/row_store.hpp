#pragma once

#include <millrace/exec/hash_directory.hpp>
#include <millrace/exec/lane.hpp>
#include <millrace/record/column_store.hpp>

namespace millrace::detail {

/// A value as a stored row holds it: text shrinks to one word.
template <class T>
struct packed {
  T value{};

  void set(const T& from, value_heap& heap, std::size_t /*column*/) { value = keep(from, heap.memory); }
  T get() const { return value; }
};

template <class T>
  requires std::same_as<plain_t<T>, text>
struct packed<T> {
  pooled_text value;  // the default stands for null

  void set(const T& from, value_heap& heap, std::size_t column) {
    value = is_valid(from) ? heap.pools[column].add(plain(from)) : pooled_text{};
  }
  T get() const { return with_validity<T>(value.view(), value.header != pooled_text::no_bytes); }
};

/// Rows that threads gather batch by batch and never move. Once sealed, ids follow input order:
/// an id is a segment's number and a place in it.
class row_segments {
 public:
  struct segment {
    void* rows = nullptr;
    std::uint64_t* hashes = nullptr;  // for a hash table
    std::size_t size = 0;
    std::size_t sequence = 0;
  };

  /// One thread's share.
  struct share {
    explicit share(std::size_t columns) : heap(columns) {}

    arena rows;
    arena hashes;
    value_heap heap;
    plain_vector<segment> segments;
  };

  row_segments(std::size_t threads, std::size_t columns);
  ~row_segments();

  share& share_of(const lane& here);
  void seal();

  std::size_t size() const { return size_; }
  std::size_t id_limit() const { return segments_.size() * batch_rows; }
  std::span<const segment> segments() const { return segments_; }
  static row_id id_of(std::size_t segment, std::size_t place) { return static_cast<row_id>(segment * batch_rows + place); }

 protected:
  plain_vector<void*> starts_;  // of the segments, apart so that they stay in cache

 private:
  per_thread<std::unique_ptr<share>> shares_;
  std::size_t columns_;
  plain_vector<segment> segments_;
  std::size_t size_ = 0;
};

template <class Row>
class row_store : public row_segments {
 public:
  using row_segments::row_segments;

  /// `fill(rows, hashes, heap)` writes at most `most` rows and returns how many.
  template <bool Hashed, class Fill>
  void add(std::size_t most, const lane& here, Fill fill) {
    share& mine = share_of(here);
    auto* rows = static_cast<Row*>(mine.rows.allocate(most * sizeof(Row), alignment));
    auto* hashes = mine.hashes.template array<std::uint64_t>(Hashed ? most : 0);
    const std::size_t count = fill(rows, hashes, mine.heap);
    mine.rows.shrink_to(rows + count);
    mine.hashes.shrink_to(hashes + (Hashed ? count : 0));
    if (count > 0) mine.segments.push_back({rows, hashes, count, here.sequence});
  }

  const Row& operator[](row_id id) const { return static_cast<const Row*>(starts_[id / batch_rows])[id % batch_rows]; }

 private:
  // A row whose size divides a cache line never straddles two.
  static constexpr std::size_t alignment = 64 % sizeof(Row) == 0 ? sizeof(Row) : alignof(Row);
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/exec/impl/row_store.ipp>
#endif
