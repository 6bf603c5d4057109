#pragma once

// For nodes that hold their input: its needed columns, packed into rows.

#include <millrace/exec/keys.hpp>
#include <millrace/exec/row_store.hpp>
#include <millrace/nodes/pipeline.hpp>

namespace millrace::detail {

/// Some columns of a schema, packed into a row.
template <class Schema, class Indices>
struct packed_indices;

template <class Schema, std::size_t... I>
struct packed_indices<Schema, std::index_sequence<I...>> {
  using type = tuple<packed<value_at<Schema, I>>...>;
  template <std::size_t Column>
  static constexpr std::size_t place = (std::size_t{0} + ... + (I < Column ? 1 : 0));

  template <class Row>
  static void set([[maybe_unused]] type& to, [[maybe_unused]] const Row& row,
                  [[maybe_unused]] value_heap& heap) {
    (at<place<I>>(to).template set<is_pooled_at<Schema, I>>(row.template get<I>(), heap, place<I>), ...);
  }
  static constexpr bool can_spill = (spillable<value_at<Schema, I>> && ...);

  /// Pooled text stays where it is.
  static void relocate([[maybe_unused]] type& row, [[maybe_unused]] relocator& mover) {
    ((is_pooled_at<Schema, I> ? void() : detail::relocate(at<place<I>>(row), mover)), ...);
  }

  template <std::size_t Column>
  static auto get(const type& from) {
    return at<place<Column>>(from).get();
  }
};

template <class Schema, column_set Kept>
using packed_columns = packed_indices<Schema, indices_of<Kept>>;

/// Reads packed rows; a listed_flow supplies their addresses.
template <class Columns>
struct packed_flow {
  using position = const typename Columns::type*;

  template <std::size_t I>
  auto get(position row) const {
    return Columns::template get<I>(*row);
  }
};

/// Whether two rows agree in the columns `I`, nulls being equal. A type without == never agrees.
template <class Flow, std::size_t... I>
bool same_columns([[maybe_unused]] const Flow& flow, [[maybe_unused]] const position_t<Flow>& a,
                  [[maybe_unused]] const position_t<Flow>& b, std::index_sequence<I...> /*columns*/) {
  [[maybe_unused]] const auto same = []<class T>(const T& x, const T& y) {
    if constexpr (std::equality_comparable<unwrapped_t<T>>) {
      return is_valid(x) == is_valid(y) && (!is_valid(x) || equal_values(plain(x), plain(y)));
    } else {
      return false;
    }
  };
  return (same(flow.template get<I>(a), flow.template get<I>(b)) && ...);
}

/// Adds a flow's rows to a store, and returns where the first one is.
template <class Columns, class Flow>
[[gnu::flatten, gnu::noinline]] const typename Columns::type* store_rows(row_store& store, const Flow flow,
                                                                         const site where) {
  row_store::segment added = store.open(flow.capacity(), false, where.here);
  auto* rows = static_cast<typename Columns::type*>(added.rows);
  value_heap& heap = store.heap(where.here);
  std::size_t count = 0;
  flow.for_each([&](const position_t<Flow>& at) { Columns::set(rows[count++], where.row(flow, at), heap); });
  added.size = count;
  store.close(added, where.here);
  return rows;
}

}  // namespace millrace::detail
