#pragma once

// The end of a typed loop whose rows go on as columns.

#include <millrace/nodes/flow.hpp>
#include <millrace/record/column_store.hpp>

namespace millrace::detail {

template <class T>
struct column_buffer {
  cell_t<T>* cells;
  bool* valid;

  column_buffer(std::size_t rows, arena& scratch)
      : cells(scratch.array<cell_t<T>>(rows)), valid(is_maybe<T> ? scratch.array<bool>(rows) : nullptr) {}

  void set(std::size_t row, const T& value) const {
    cells[row] = to_cell(plain(value));
    if constexpr (is_maybe<T>) valid[row] = value.valid;
  }
  column_view view() const { return {cells, is_maybe<T> ? valid : all_valid.data()}; }
};

/// Runs a flow's loop into the columns of `Schema`, in `scratch`. `value_of(column, position)` gives each
/// value; the column comes as an integral_constant.
template <class Schema, class Flow, class ValueOf, std::size_t... I>
[[gnu::flatten, gnu::noinline]] batch to_batch(const Flow flow, arena& scratch, ValueOf value_of,
                                               std::index_sequence<I...> /*columns*/) {
  const tuple<column_buffer<value_at<Schema, I>>...> buffers(
      column_buffer<value_at<Schema, I>>(flow.capacity(), scratch)...);
  std::size_t count = 0;
  flow.for_each([&]([[maybe_unused]] const position_t<Flow>& row) {
    (at<I>(buffers).set(count, value_of(std::integral_constant<std::size_t, I>{}, row)), ...);
    ++count;
  });
  auto* views = scratch.array<column_view>(sizeof...(I));
  ((views[I] = at<I>(buffers).view()), ...);
  return {count, {views, sizeof...(I)}};
}

/// Appends batches from several threads to a store, in input order.
class store_filler {
 public:
  store_filler(column_store& store, std::span<const std::size_t> cell_sizes, std::size_t threads)
      : store_(store), cell_sizes_(cell_sizes), heaps_(threads) {
    for (std::size_t thread = 0; thread < threads; ++thread)
      store.adopt(heaps_[thread] = std::make_shared<value_heap>(cell_sizes.size()));
  }

  /// Where this thread keeps what its cells point to.
  value_heap& heap(const lane& here) const { return *heaps_[here]; }

  [[gnu::noinline]] void append(const batch& rows, lane& here) {
    if (here.has_turn()) return store_.append(rows);
    column_store part(cell_sizes_);
    part.append(rows);
    here.in_order([this, part = std::move(part)] { store_.append(part); });
  }

 private:
  column_store& store_;
  std::span<const std::size_t> cell_sizes_;
  per_thread<std::shared_ptr<value_heap>> heaps_;
};

}  // namespace millrace::detail
