#pragma once

#include <millrace/record/batch.hpp>
#include <millrace/record/column_set.hpp>
#include <millrace/record/function_ref.hpp>
#include <millrace/record/reflect.hpp>
#include <millrace/record/text_pool.hpp>

#include <memory>

namespace millrace::detail {

/// A value as a store holds it: text shrinks to one word.
template <class T>
using stored_t = std::conditional_t<std::same_as<plain_t<T>, text>, maybe_if<pooled_text, is_maybe<T>>, T>;

template <class T, class Stored>
T from_stored(const Stored& value) {
  if constexpr (std::same_as<plain_t<Stored>, pooled_text>) {
    return with_validity<T>(plain(value).view(), is_valid(value));
  } else {
    return value;
  }
}

/// For a value whose text, if it has any, is pooled.
template <class T>
stored_t<T> to_stored(const T& value) {
  if constexpr (std::same_as<plain_t<T>, text>) {
    return with_validity<stored_t<T>>(pooled_text(plain(value), is_valid(value)), is_valid(value));
  } else {
    return value;
  }
}

/// Where the values that outlive their batch go: one thread's arena, and a text pool for each column.
struct value_heap {
  explicit value_heap(std::size_t columns);
  ~value_heap();

  /// `Pooled`: the value's column is, so its text needs no copy.
  template <bool Pooled, class T>
  stored_t<T> keep(const T& value, [[maybe_unused]] std::size_t column) {
    if constexpr (!std::same_as<plain_t<T>, text>) {
      return detail::keep(value, memory);
    } else if constexpr (Pooled) {
      return to_stored(value);
    } else {
      return is_valid(value) ? with_validity<stored_t<T>>(pools[column].add(plain(value)), true)
                             : stored_t<T>{};
    }
  }

  std::size_t footprint() const;

  arena memory;
  std::vector<text_pool> pools;
};

struct cell_layout {
  std::size_t size;
  bool nullable;
};

inline std::vector<cell_layout> layout_for(column_span columns) {
  std::vector<cell_layout> layout;
  for (const column& each : columns) layout.push_back({cell_size(each.type), each.type.nullable});
  return layout;
}

template <class Schema>
inline constexpr auto layout_of = []<std::size_t... I>(std::index_sequence<I...>) {
  return std::array<cell_layout, sizeof...(I)>{
      cell_layout{sizeof(cell_t<value_at<Schema, I>>), is_maybe<value_at<Schema, I>>}...};
}(every_index<Schema>{});

template <class Schema>
inline constexpr auto stored_layout_of = []<std::size_t... I>(std::index_sequence<I...>) {
  return std::array<cell_layout, sizeof...(I)>{
      cell_layout{sizeof(cell_t<stored_t<value_at<Schema, I>>>), is_maybe<value_at<Schema, I>>}...};
}(every_index<Schema>{});

/// Cells to be written. `valid` is null for a column that cannot hold nulls.
struct column_room {
  std::byte* cells;
  bool* valid;

  template <class T>
  void set(std::size_t row, const T& value) const {
    set_value(reinterpret_cast<cell_t<T>*>(cells)[row], to_cell(plain(value)));
    if constexpr (is_maybe<T>) valid[row] = value.valid;
  }
  column_room after(std::size_t rows, const cell_layout& layout) const {
    return {cells + rows * layout.size, valid == nullptr ? nullptr : valid + rows};
  }
  column_view view() const { return {cells, valid == nullptr ? all_valid.data() : valid}; }
};

/// Rows that are adjacent in memory.
struct row_run {
  const column_room* block;
  std::size_t offset;  // within the block
  std::size_t size;
  std::size_t order;  // while being written, its morsel's sequence; in a store, the number of its first row
};

/// One thread's columns, in blocks that never move.
class column_writer {
 public:
  explicit column_writer(std::span<const cell_layout> layout);
  ~column_writer();

  /// Room for `rows` more in each column. commit() says how many were written.
  const column_room* reserve(std::size_t rows);
  void commit(std::size_t rows, std::size_t sequence);
  /// Takes another store's cells as they are.
  void share(const batch& rows, std::size_t sequence);
  bool shares_cells() const { return !shared_.empty(); }
  /// Copies whatever it has borrowed: cells, and the text of these columns.
  void make_independent(const column_set& borrowed_text);

  std::size_t cell_bytes() const;
  std::size_t footprint() const { return blocks_.footprint() + heap.footprint(); }
  std::span<const row_run> runs() const { return runs_; }

  value_heap heap;

 private:
  const column_room* new_block(std::size_t rows);

  std::span<const cell_layout> layout_;
  arena blocks_;
  const column_room* block_ = nullptr;
  std::size_t used_ = 0;
  std::size_t capacity_ = 0;
  plain_vector<column_room> tail_;
  plain_vector<row_run> runs_;
  plain_vector<std::size_t> shared_;  // which runs are
};

/// The writer in `slot`, made there if need be.
column_writer& writer_in(std::shared_ptr<column_writer>& slot, std::span<const cell_layout> layout);

/// Rows in columns. What has been written never changes, so copies share it.
class column_store {
 public:
  explicit column_store(std::span<const cell_layout> layout);
  column_store(const column_store& other);
  column_store(column_store&& other) noexcept;
  column_store& operator=(column_store other) noexcept;
  ~column_store();

  std::size_t size() const { return size_; }

  /// Adds up to `most` rows, which `fill` writes and counts.
  void append(std::size_t most, function_ref<std::size_t(const column_room*, value_heap&)> fill);
  /// Adds a copy of a batch and its text.
  void append(const batch& rows, column_span columns);
  /// Adds what several threads have written, in input order.
  void adopt(std::span<const std::shared_ptr<column_writer>> writers, std::vector<loan> borrowed);

  /// All the memory that its rows depend on.
  std::vector<loan> loans() const;

  /// Sets views of the columns `wanted` from row `first`, and returns for how many rows they hold: at least
  /// one.
  std::size_t view(std::size_t first, std::span<const std::size_t> wanted, column_view* views) const;
  void for_each_batch(function_ref<void(const batch&)> visit) const;

 private:
  void add_run(row_run run);

  std::span<const cell_layout> layout_;
  std::vector<std::shared_ptr<const column_writer>> owners_;
  std::vector<loan> borrowed_;
  column_writer* own_ = nullptr;  // the one among them that only this store adds to
  plain_vector<row_run> runs_;
  std::size_t size_ = 0;
};

/// Calls `take` for the items of several lists, each ascending by `key`, in that order.
template <class T, class Key, class Take>
void merge_ascending(std::vector<std::span<const T>> lists, Key key, Take take) {
  std::erase_if(lists, [](std::span<const T> each) { return each.empty(); });
  while (!lists.empty()) {
    auto& least =
        *std::min_element(lists.begin(), lists.end(), [&](auto a, auto b) { return a[0].*key < b[0].*key; });
    take(least[0]);
    least = least.subspan(1);
    if (least.empty()) {
      least = lists.back();
      lists.pop_back();
    }
  }
}

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/record/impl/column_store.ipp>
#endif
