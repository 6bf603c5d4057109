#pragma once

#include <millrace/record/batch.hpp>
#include <millrace/record/function_ref.hpp>
#include <millrace/record/reflect.hpp>
#include <millrace/record/text_pool.hpp>

#include <memory>

namespace millrace::detail {

/// Where the values that outlive their batch go: one thread's arena, and a text pool for each column.
struct value_heap {
  explicit value_heap(std::size_t columns) : pools(columns) {}

  template <class T>
  T keep(const T& value, std::size_t column) {
    if constexpr (std::same_as<plain_t<T>, text>) {
      return is_valid(value) ? with_validity<T>(pools[column].add(plain(value)).view(), true) : T{};
    } else {
      return detail::keep(value, memory);
    }
  }

  arena memory;
  std::vector<text_pool> pools;
};

template <class Schema>
inline constexpr auto cell_sizes = []<std::size_t... I>(std::index_sequence<I...>) {
  return std::array<std::size_t, sizeof...(I)>{sizeof(cell_t<value_at<Schema, I>>)...};
}(every_index<Schema>{});

/// Growing columns of cells. Copies share the text and objects that the cells point to, which never change.
class column_store {
 public:
  explicit column_store(std::span<const std::size_t> cell_sizes);
  column_store(const column_store& other);
  column_store(column_store&& other) noexcept;
  column_store& operator=(column_store other) noexcept;
  ~column_store();

  std::size_t size() const { return size_; }
  void reserve(std::size_t rows);

  /// Copies cells. What they point to must last: it is in heap(), or in one that this store has adopted.
  void append(const batch& rows);
  void append(const column_store& rows);
  /// Copies cells and the text that they point to.
  void append_with_text(const batch& rows, column_span columns, arena& scratch);
  value_heap& heap();
  void adopt(std::shared_ptr<const value_heap> heap);

  /// At most batch_rows rows of one column, starting at `first`.
  column_view view(std::size_t column, std::size_t first) const {
    const stored_column& stored = columns_[column];
    return {stored.cells.data() + first * cell_sizes_[column],
            stored.valid.empty() ? all_valid.data() : stored.valid.data() + first};
  }

  void for_each_batch(function_ref<void(const batch&)> visit) const;

 private:
  struct stored_column {
    plain_vector<std::byte> cells;
    plain_vector<bool> valid;  // empty until the first null
  };

  std::span<const std::size_t> cell_sizes_;
  std::vector<stored_column> columns_;
  std::size_t size_ = 0;
  std::vector<std::shared_ptr<const value_heap>> heaps_;
  value_heap* own_heap_ = nullptr;  // the one in heaps_ that only this store adds to
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/record/impl/column_store.ipp>
#endif
