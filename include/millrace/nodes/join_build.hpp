#pragma once

// A join's right side: read into a hash table before the left side starts.

#include <millrace/exec/join_spill.hpp>
#include <millrace/exec/join_table.hpp>
#include <millrace/nodes/join_keys.hpp>
#include <millrace/nodes/stored_rows.hpp>

namespace millrace::detail {

template <class Key, class Columns>
struct join_row {
  stored_key<Key> key;
  [[no_unique_address]] typename Columns::type payload;

  void relocate(relocator& mover) {
    key.relocate(mover);
    Columns::relocate(payload, mover);
  }
};

/// What lets a right side go to disk.
class build_overflow {
 public:
  build_overflow(run_state& run, const join_spill::right_side& side)
      : run_(run), side_(side), held_(run.thread_count()) {}

  /// Not for use within the right side's scan.
  join_spill* spilled() const { return spilled_.if_made(); }

  [[gnu::noinline]] void check(row_store& rows, const lane& here) {
    constexpr std::size_t for_index = 48;
    if (held_[here].is_too_much(rows.footprint_of(here.thread) + rows.size_of(here.thread) * for_index,
                                run_.budget()))
      spill(rows, here.thread);
  }

  /// False if the rows are all in memory.
  [[gnu::noinline]] bool finish(row_store& rows) {
    if (spilled() != nullptr)
      run_.threads().scan(held_.size(), [&](lane& here) { spill(rows, here.morsel); });
    return spilled() != nullptr;
  }

 private:
  void spill(row_store& rows, std::size_t thread) {
    spilled_.get(run_.budget(), side_, held_.size()).take_right(rows, thread);
    held_[thread].release(run_.budget());
  }

  run_state& run_;
  join_spill::right_side side_;
  per_thread<holding> held_;
  made_on_demand<join_spill> spilled_;
};

/// What a join asks of its right side.
struct build_needs {
  bool only_presence = false;
  bool may_spill = false;
  bool keeps_unmatched = false;
};

/// Fills a join table with `Columns`, a packed_columns, under `Key`.
template <class Key, class Columns>
struct build_sink {
  using row = join_row<typename Key::type, Columns>;

  node& step;
  join_table<typename Key::type>& table;
  Key key;
  bool only_presence = false;
  build_overflow* overflow = nullptr;

  void start() { key.prime(step); }

  template <class Flow>
  [[gnu::flatten, gnu::noinline]] void push(const Flow flow, lane& here) {
    const site where{step, here};
    step.guard([&] {
      row_store::segment added = table.rows.open(flow.capacity(), true, here);
      value_heap& heap = table.rows.heap(here);
      std::size_t count = 0;
      flow.for_each([&](const position_t<Flow>& at) {
        row& stored = static_cast<row*>(added.rows)[count];
        typename Key::type value;
        const bool valid = key.store(where.row(flow, at), value);
        valid ? stored.key.set(value, heap.memory) : void(stored.key = {});
        added.hashes[count++] = valid ? table.hash_for(value) : row_index::unkeyed;
        Columns::set(stored.payload, where.row(flow, at), heap);
      });
      added.size = count;
      table.rows.close(added, here);
      if (overflow != nullptr) overflow->check(table.rows, here);
    });
  }

  void finish() {
    step.guard([&] {
      if (overflow == nullptr || !overflow->finish(table.rows))
        table.build(step.run().threads(), only_presence);
    });
  }
};

/// A right side that is ready once `build()` has been called.
template <class Key, class Columns>
struct build_side {
  using columns = Columns;
  using row = join_row<Key, Columns>;

  const join_table<Key>& table;
  function_ref<void()> build;
  join_table<Key>* refillable = nullptr;  // the same table, unless it is an index's
  const build_overflow* overflow = nullptr;

  const row* row_at(row_id id) const { return &table.rows.template get<row>(id); }
};

template <column_set Kept, class Plan, class Key>
auto attach_build_side(const pipeline<Plan>& right, const Key& key, const build_needs& needs, node& step) {
  using columns = packed_columns<Plan, Kept>;
  using sink = build_sink<Key, columns>;
  run_state& run = step.run();
  auto& table =
      run.make<join_table<typename Key::type>>(run.thread_count(), Kept.size(), sizeof(typename sink::row));
  using row = typename sink::row;
  build_overflow* const overflow =
      needs.may_spill && !run.settings().hot
          ? &run.make<build_overflow>(
                run,
                join_spill::right_side{row_format::of<row, relocate<row>>(),
                                       &join_table<typename Key::type>::hash_of_row, needs.keeps_unmatched})
          : nullptr;
  auto scan = right.template attach<Kept | Key::traits.reads>(
      step, run.make<sink>(step, table, key, needs.only_presence, overflow));
  return build_side<typename Key::type, columns>{table, run.make<decltype(scan)>(scan), &table, overflow};
}

/// What make_index gives: a right side that is built already, with all of its columns.
template <class Schema, class Key>
struct built_index : pooled_schema<Schema, true> {
  static constexpr bool stateful = false;
  using key = Key;

  std::shared_ptr<const join_table<typename Key::type>> table;
};

template <class T>
inline constexpr bool is_index = false;
template <class Schema, class Key>
inline constexpr bool is_index<built_index<Schema, Key>> = true;

inline constexpr auto already_built = [] {};

template <column_set Kept, class Schema, class IndexKey, class Key>
auto attach_build_side(const built_index<Schema, IndexKey>& right, const Key& /*key*/,
                       const build_needs& /*needs*/, node& /*step*/) {
  return build_side<typename IndexKey::type, packed_indices<Schema, every_index<Schema>>>{*right.table,
                                                                                          already_built};
}

/// A batch of left rows and the first right row that each one's key finds.
template <class Flow>
struct probed_rows {
  listed_flow<Flow> left;
  std::size_t matched;         // how many found a row
  const std::uint32_t* which;  // their places in `left`, ascending
  const row_id* found;
};

/// Runs the left side's loop up to the join, then probes. Unless it `lists_all`, rows that plainly have no
/// match are only counted.
template <class Flow, class Key, class Table>
[[gnu::flatten, gnu::noinline]] probed_rows<Flow> probe(const Flow flow, const Key& key, const Table& table,
                                                        key_memo<typename Key::type>& memo, const site where,
                                                        const bool lists_all = true) {
  auto* rows = where.buffer<position_t<Flow>>(flow.capacity());
  auto* keys = where.buffer<typename Key::type>(flow.capacity());
  auto* pending = where.buffer<std::uint32_t>(flow.capacity());
  auto* found = where.buffer<row_id>(flow.capacity());
  node_counts& counts = where.step.counts(where.here);
  const auto may_match = table.gate(counts.misses_half);
  std::size_t seen = 0;
  std::size_t listed = 0;
  std::size_t keyed = 0;
  (counts.drops_most && !lists_all ? mostly_reading<Key::traits.reads>(flow) : flow)
      .for_each([&](const position_t<Flow>& at) {
        const bool valid = where.step.guard([&] { return key.store(where.row(flow, at), keys[listed]); });
        const bool is_sought = both(valid, may_match(keys[listed]));
        prefetch_text(keys[listed]);
        rows[listed] = at;
        pending[keyed] = static_cast<std::uint32_t>(listed);
        keyed += is_sought;
        listed += is_sought | lists_all;
        ++seen;
      });
  const std::size_t matched =
      table.probe({keys, pending, keyed, found}, memo, Key::pooled, where.here.scratch);
  counts.unmatched += static_cast<std::int64_t>(seen - listed);
  counts.misses_half = matched <= seen / 2;
  counts.drops_most = matched < flow.capacity() / 24;
  return {{flow, rows, listed}, matched, pending, found};
}

}  // namespace millrace::detail
