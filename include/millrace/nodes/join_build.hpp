#pragma once

// A join's right side: read into a hash table before the left side starts.

#include <millrace/exec/join_table.hpp>
#include <millrace/nodes/join_keys.hpp>
#include <millrace/nodes/pipeline.hpp>

namespace millrace::detail {

/// The columns `Kept` of a schema, packed into a row.
template <class Schema, column_set Kept, class Indices = indices_of<Kept>>
struct packed_columns;

template <class Schema, column_set Kept, std::size_t... I>
struct packed_columns<Schema, Kept, std::index_sequence<I...>> {
  using type = tuple<packed<value_at<Schema, I>>...>;
  template <std::size_t Column>
  static constexpr std::size_t place = Kept.rank(Column);

  template <class Row>
  static void set([[maybe_unused]] type& to, [[maybe_unused]] const Row& row, [[maybe_unused]] value_heap& heap) {
    (at<place<I>>(to).set(row.template get<I>(), heap, place<I>), ...);
  }
  template <std::size_t Column>
  static auto get(const type& from) {
    return at<place<Column>>(from).get();
  }
};

/// Fills a join table with `Columns`, a packed_columns, under `Key`.
template <class Key, class Columns>
struct build_sink {
  using table_type = join_table<typename Key::type, typename Columns::type>;

  node& step;
  table_type& table;
  Key key;

  void start() { key.prepare(step); }

  template <class Flow>
  [[gnu::flatten, gnu::noinline]] void push(const Flow flow, lane& here) {
    const site where{step, here};
    const auto fill = [&](typename table_type::row* rows, std::uint64_t* hashes, value_heap& heap) {
      std::size_t count = 0;
      flow.for_each([&](const position_t<Flow>& at) {
        const auto row = where.row(flow, at);
        typename Key::type value;
        const bool valid = key.store(row, value);
        if (valid) rows[count].key.set(value, heap.memory);
        hashes[count] = valid ? row_index::keyed(hash_key(value)) : row_index::unkeyed;
        Columns::set(rows[count++].payload, row, heap);
      });
      return count;
    };
    step.guard([&] { table.rows.template add<true>(flow.capacity(), here, fill); });
  }

  void finish() {
    step.guard([&] { table.build(step.run().threads()); });
  }
};

/// A right side that is ready once `build()` has been called.
template <class Table, class Columns, class Build>
struct build_side {
  using table_type = Table;
  using columns = Columns;

  const Table& table;
  Build build;
};

template <column_set Kept, class Plan, class Key>
auto attach_build_side(const pipeline<Plan>& right, const Key& key, node& step) {
  using columns = packed_columns<Plan, Kept>;
  using sink = build_sink<Key, columns>;
  auto& table = step.run().make<typename sink::table_type>(step.run().thread_count());
  auto scan = right.template attach<Kept | Key::traits.reads>(step, step.run().make<sink>(step, table, key));
  return build_side<typename sink::table_type, columns, decltype(scan)>{table, scan};
}

/// A batch of left rows and the first right row that each one's key finds.
template <class Flow>
struct probed_rows {
  listed_flow<Flow> left;
  std::size_t matched;        // how many found a row
  const std::uint32_t* which;  // their places in `left`, ascending
  const row_id* found;
};

/// Runs the left side's loop up to the join, hashing keys and prefetching their buckets, then probes.
template <class Flow, class Key, class Table>
[[gnu::flatten, gnu::noinline]] probed_rows<Flow> probe(const Flow flow, const Key& key, const Table& table, key_memo<typename Key::type>& memo, const site where) {
  auto* keys = where.buffer<typename Key::type>(flow.capacity());
  auto* hashes = where.buffer<std::uint64_t>(flow.capacity());
  auto* pending = where.buffer<std::uint32_t>(flow.capacity());
  auto* found = where.buffer<row_id>(flow.capacity());
  std::size_t keyed = 0;
  const auto left = list_rows(flow, where, [&](std::size_t i, const position_t<Flow>& at) {
    const bool valid = where.step.guard([&] { return key.store(where.row(flow, at), keys[i]); });
    prefetch_text(keys[i]);
    pending[keyed] = static_cast<std::uint32_t>(i);
    keyed += valid;
  });
  return {left, table.template recall<Key::pooled>(memo, keys, hashes, pending, keyed, found), pending, found};
}

}  // namespace millrace::detail
