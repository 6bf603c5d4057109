#pragma once

#include <millrace/exec/hash_directory.hpp>
#include <millrace/exec/lane.hpp>
#include <millrace/exec/spill.hpp>
#include <millrace/record/column_store.hpp>

namespace millrace::detail {

/// A value as a stored row holds it: text shrinks to one word.
template <class T>
struct packed {
  T value{};

  template <bool Pooled>
  void set(const T& from, value_heap& heap, std::size_t /*column*/) {
    value = keep(from, heap.memory);
  }
  T get() const { return value; }
};

template <class T>
  requires std::same_as<plain_t<T>, text>
struct packed<T> {
  pooled_text value;

  template <bool Pooled>
  void set(const T& from, value_heap& heap, std::size_t column) {
    value = plain(heap.keep<Pooled>(from, column));
  }
  void relocate(relocator& mover) { mover.move(value); }

  T get() const { return with_validity<T>(value.view(), !value.is_null()); }
};

/// Rows that threads gather batch by batch and never move. Once sealed, ids follow input order:
/// an id is a segment's number and a place in it.
class row_store {
 public:
  struct segment {
    void* rows = nullptr;
    std::uint64_t* hashes = nullptr;  // for a hash table
    std::size_t size = 0;
    std::size_t sequence = 0;
  };

  /// One thread's share.
  struct share {
    explicit share(std::size_t columns) : heap(std::make_shared<value_heap>(columns)) {}

    arena rows;
    arena hashes;
    std::shared_ptr<value_heap> heap;
    plain_vector<segment> segments;
    std::size_t size = 0;
  };

  row_store(std::size_t threads, std::size_t columns, std::size_t row_size);
  ~row_store();

  /// Room for up to `most` rows, and their hashes if `hashed`. close() keeps the first `size`.
  segment open(std::size_t most, bool hashed, const lane& here);
  void close(const segment& filled, const lane& here);
  value_heap& heap(const lane& here) const { return *share_of(here).heap; }
  /// The text that it has copied.
  std::vector<loan> loans() const;
  /// Copies rows whose text outlasts them here. Their tags take the place of hashes.
  void add(std::span<const tagged_row> rows, const lane& here);

  std::size_t size_of(std::size_t thread) const { return shares_[thread] ? shares_[thread]->size : 0; }
  std::size_t footprint_of(std::size_t thread) const;
  /// Takes one thread's rows away. Their tags ascend in input order; the second argument is a row's hash, if
  /// any.
  void drain(std::size_t thread, function_ref<void(tagged_row, std::uint64_t)> take);
  void clear();

  void seal();

  std::size_t size() const { return size_; }
  std::size_t id_limit() const { return segments_.size() * batch_rows; }
  std::span<const segment> segments() const { return segments_; }
  static row_id id_of(std::size_t segment, std::size_t place) {
    return static_cast<row_id>(segment * batch_rows + place);
  }

  template <class Visit>
  void for_each_id(const Visit& visit) const {
    for (std::size_t s = 0; s < segments_.size(); ++s) {
      for (std::size_t i = 0; i < segments_[s].size; ++i) visit(id_of(s, i));
    }
  }

  std::size_t row_size() const { return row_size_; }
  void* address_of(row_id id) const { return starts_[id / batch_rows] + id % batch_rows * row_size_; }
  template <class Row>
  const Row& get(row_id id) const {
    return reinterpret_cast<const Row*>(starts_[id / batch_rows])[id % batch_rows];
  }

 private:
  share& share_of(const lane& here) const;

  plain_vector<std::byte*> starts_;  // of the segments, apart so that they stay in cache
  std::size_t row_size_;
  per_thread<std::unique_ptr<share>> shares_;
  per_thread<std::uint64_t> next_tags_;
  std::size_t columns_;
  plain_vector<segment> segments_;
  std::size_t size_ = 0;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/exec/impl/row_store.ipp>
#endif
