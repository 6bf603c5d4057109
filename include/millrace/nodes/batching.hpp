#pragma once

// The end of a typed loop whose rows go on as columns.

#include <millrace/nodes/flow.hpp>
#include <millrace/record/column_store.hpp>

namespace millrace::detail {

/// Runs a flow's loop into columns, and returns how many rows. `value_of(column, flow, position)` gives each
/// value; the column comes as an integral_constant.
template <std::size_t Width, class Flow, class ValueOf>
[[gnu::flatten, gnu::noinline]] std::size_t fill_columns(const Flow flow, const column_room* given,
                                                         ValueOf value_of) {
  std::array<column_room, Width> rooms;  // a copy, which the cells cannot alias
  for_each_index<Width>([&](auto c) { rooms[c] = given[c]; });
  std::size_t count = 0;
  flow.for_each([&](const position_t<Flow>& row) {
    for_each_index<Width>([&](auto c) { rooms[c].set(count, value_of(c, flow, row)); });
    ++count;
  });
  return count;
}

/// The same into a batch in `scratch`, with the columns of `Schema`.
template <class Schema, class Flow, class ValueOf>
batch to_batch(const Flow& flow, arena& scratch, ValueOf value_of) {
  auto* rooms = scratch.array<column_room>(width<Schema>);
  auto* views = scratch.array<column_view>(width<Schema>);
  for (std::size_t c = 0; const cell_layout& layout : layout_of<Schema>) {
    rooms[c] = {static_cast<std::byte*>(scratch.allocate(flow.capacity() * layout.size, 64)),
                layout.nullable ? scratch.array<bool>(flow.capacity()) : nullptr};
    views[c] = rooms[c].view();
    ++c;
  }
  return {fill_columns<width<Schema>>(flow, rooms, value_of), {views, width<Schema>}};
}

/// Fills a store with the columns of `Schema`. Each thread writes its rows where they will stay.
/// `Values::get(column, flow, position, heap)` gives each value, kept in the heap.
template <class Schema, class Values>
struct store_sink {
  store_sink(node& owner, column_store& target)
      : step(owner), store(target), writers(owner.run().thread_count()) {}

  node& step;
  column_store& store;
  std::vector<std::shared_ptr<column_writer>> writers;

  void start() {}
  void finish() { store.adopt(writers); }

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    step.guard([&] {
      column_writer& mine = writer_in(writers[here.thread], layout_of<Schema>);
      const auto value_of = [&heap = mine.heap](auto column, const Flow& rows, const position_t<Flow>& at) {
        return Values::get(column, rows, at, heap);
      };
      mine.commit(fill_columns<width<Schema>>(flow, mine.reserve(flow.capacity()), value_of), here.sequence);
    });
  }
};

}  // namespace millrace::detail
