#pragma once

// The end of a typed loop whose rows go on as columns.

#include <millrace/nodes/flow.hpp>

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

}  // namespace millrace::detail
