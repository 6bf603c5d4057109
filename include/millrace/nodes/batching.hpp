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

/// Each thread writes its rows where they will stay.
class store_filler {
 public:
  /// `borrowed_text` are the columns whose text is not copied.
  store_filler(node& owner, column_store& target, std::span<const cell_layout> layout,
               const column_set& borrowed_text);
  ~store_filler();

  void start() {}
  /// Rows that would keep far more than their own size alive are copied after all.
  void finish();

 protected:
  column_writer& writer_of(const lane& here) { return writer_in(writers_[here.thread], layout_); }

  node& step_;

 private:
  column_store& store_;
  std::span<const cell_layout> layout_;
  const column_set& borrowed_text_;
  std::vector<std::shared_ptr<column_writer>> writers_;
};

/// Fills a store with the columns of `Schema`. `Values` has, for each, its `source<I>` among the columns of
/// `Values::input`, and `keep<I>(value, heap)`.
template <class Schema, class Values>
class store_sink : public store_filler {
 public:
  store_sink(node& owner, column_store& target)
      : store_filler(owner, target, stored_layout_of<Schema>, borrowed_text) {}

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    step_.guard([&] { add(flow, writer_of(here), here.sequence, every_index<Schema>{}); });
  }

 private:
  template <std::size_t I>
  static constexpr std::size_t source = Values::template source<I>;

  template <std::size_t I>
  static constexpr bool is_unchanged =
      std::same_as<plain_t<value_at<Schema, I>>, plain_t<value_at<typename Values::input, source<I>>>>
      && !type_of<value_at<Schema, I>>.is(kind::other) && is_pooled_at<typename Values::input, source<I>>;

  static constexpr column_set borrowed_text = []<std::size_t... I>(std::index_sequence<I...>) {
    column_set columns;
    ((is_unchanged<I> && textual<plain_t<value_at<Schema, I>>> ? columns.add(I) : void()), ...);
    return columns;
  }(every_index<Schema>{});

  template <class Flow, std::size_t... I>
  static void add(const Flow& flow, column_writer& to, std::size_t sequence,
                  std::index_sequence<I...> /*columns*/) {
    if constexpr (((shares_cells<Flow, source<I>> && is_unchanged<I>) && ...)) {
      const column_view views[] = {flow.template shared_cells<source<I>>()...};
      to.share({flow.capacity(), views}, sequence);
    } else {
      const auto value_of = [&heap = to.heap](auto column, const Flow& rows, const position_t<Flow>& at) {
        return Values::template keep<column>(rows.template get<source<column>>(at), heap);
      };
      to.commit(fill_columns<width<Schema>>(flow, to.reserve(flow.capacity()), value_of), sequence);
    }
  }
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/nodes/impl/batching.ipp>
#endif
