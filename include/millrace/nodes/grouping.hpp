#pragma once

// The aggregate operator. Each thread fills a table of its own; large tables are then merged by hash
// partition, in parallel, and each partition flows on while it is still in cache.

#include <millrace/exec/group_table.hpp>
#include <millrace/exec/partitions.hpp>
#include <millrace/exec/spill.hpp>
#include <millrace/expr/aggregate_call.hpp>
#include <millrace/nodes/pipeline.hpp>

namespace millrace::detail {

/// The aggregates that something downstream reads, and their states as one.
template <class Aggregates, class Indices>
struct aggregate_set;

template <class... All, std::size_t... Used>
struct aggregate_set<tuple<All...>, std::index_sequence<Used...>> {
  using states = tuple<typename type_at<Used, All...>::state...>;
  static constexpr expression_traits traits = traits_of<type_at<Used, All...>...>;
  static constexpr column_set used = (column_set{} | ... | column_set::of(Used));
  static constexpr bool slow = (has_slow_result<typename type_at<Used, All...>::function_type> || ...);
  template <std::size_t I>
  static constexpr std::size_t place = used.rank(I);

  tuple<All...> all;

  void prime([[maybe_unused]] node& step) { (detail::prime(at<Used>(all), step), ...); }

  template <class Row>
  void add([[maybe_unused]] states& to, [[maybe_unused]] const Row& row,
           [[maybe_unused]] arena& memory) const {
    (at<Used>(all).add(at<place<Used>>(to), row, memory), ...);
  }
  static constexpr bool looks_ahead = (type_at<Used, All...>::looks_ahead || ...);
  template <class Row>
  void prefetch([[maybe_unused]] const states& of, [[maybe_unused]] const Row& row) const {
    (at<Used>(all).prefetch(at<place<Used>>(of), row), ...);
  }
  static constexpr bool can_spill = (spillable<typename type_at<Used, All...>::input> && ...);

  static void relocate([[maybe_unused]] states& of, [[maybe_unused]] relocator& mover) {
    (detail::relocate(at<place<Used>>(of), mover), ...);
  }

  static void merge([[maybe_unused]] states& to, [[maybe_unused]] const states& from,
                    [[maybe_unused]] arena& memory) {
    (at<place<Used>>(to).merge(at<place<Used>>(from), memory), ...);
  }
};

/// Finished groups: their keys, then their aggregates.
template <class Group, class Aggregates, class... Keys>
struct group_flow {
  using position = Group*;
  static constexpr bool dense = true;

  Group* first;
  std::size_t size;
  const node& step;

  std::size_t capacity() const { return size; }
  template <std::size_t I>
  auto get(position group) const {
    if constexpr (I < sizeof...(Keys)) {
      return from_stored<type_at<I, Keys...>>(at<I>(group->by.parts).get());
    } else {
      return step.guard(
          [&] { return at<Aggregates::template place<I - sizeof...(Keys)>>(group->state).result(); });
    }
  }
  template <class F>
  void for_each(F visit) const {
    for (std::size_t i = 0; i < size; ++i) visit(first + i);
  }
};

/// A key as a group table takes it: pooled text is one word.
template <class Bound, bool Pooled>
struct group_key {
  using type = typename Bound::type;
  using held = std::conditional_t<Pooled, stored_t<type>, type>;

  Bound bound;

  void prime(node& step) { detail::prime(bound, step); }

  static held hold(const type& value) {
    if constexpr (Pooled) {
      return to_stored(value);
    } else {
      return value;
    }
  }
};

template <class Keys, class Aggregates, class Next>
class grouping_sink;

template <class... Keys, class Aggregates, class Next>
class grouping_sink<tuple<Keys...>, Aggregates, Next> {
  using key = tuple<typename Keys::held...>;
  using table = group_table<key>;
  struct group {
    stored_key<key> by;
    [[no_unique_address]] typename Aggregates::states state;

    void relocate(relocator& mover) {
      by.relocate(mover);
      Aggregates::relocate(state, mover);
    }
  };

  static constexpr bool can_spill =
      sizeof...(Keys) > 0 && Aggregates::can_spill && (spillable<typename Keys::type> && ...);

 public:
  grouping_sink(node& step, Next& next, const tuple<Keys...>& keys, const Aggregates& aggregates)
      : step_(step),
        next_(next),
        keys_(keys),
        aggregates_(aggregates),
        tables_(step.run().thread_count(), sizeof(group)),
        held_(step.run().thread_count()) {}

  void start() {
    prime(keys_, step_);
    aggregates_.prime(step_);
    if constexpr (sizeof...(Keys) == 0) {
      for (std::size_t thread = 0; thread < tables_.size(); ++thread) tables_[thread].find_or_add(key{});
    }
    next_.start();
  }

  template <class Flow>
  [[gnu::flatten, gnu::noinline]] void push(const Flow flow, lane& here) {
    const site where{step_, here};
    table& mine = tables_[here];
    step_.guard([&] {
      if constexpr (sizeof...(Keys) == 0) {
        auto states = groups_of(mine)->state;  // a copy, so that it stays in registers
        flow.for_each(
            [&](const position_t<Flow>& at) { aggregates_.add(states, where.row(flow, at), mine.memory); });
        groups_of(mine)->state = states;
      } else {
        add_to_groups(flow, mine, where);
        if constexpr (can_spill) {
          if (held_[here].is_too_much(mine.footprint(), step_.run().budget())) spill(here.thread);
        }
      }
    });
  }

  void finish() {
    step_.guard([&] {
      if constexpr (sizeof...(Keys) == 0) {
        emit_merged();
      } else if (spilled_.if_made() != nullptr) {
        if constexpr (can_spill) emit_spilled(*spilled_.if_made());
      } else {
        plain_vector<std::span<const std::uint64_t>> hashes;
        bool has_twins = false;
        for (std::size_t thread = 0; thread < tables_.size(); ++thread) {
          hashes.push_back(tables_[thread].hashes());
          has_twins |= tables_[thread].has_twins();
        }
        has_twins || hash_partitions::are_worthwhile(hashes)
            ? emit_partitions(hash_partitions(hashes, step_.run().threads()))
            : emit_merged();
      }
    });
    next_.finish();
  }

 private:
  /// Rows whose group the table's shortcut knows are added within the flow's own loop, and the rest after it.
  template <class Flow>
  void add_to_groups(const Flow& flow, table& mine, const site& where) const {
    // A key that is just columns is read again for the rest, which keeps the first loop short.
    constexpr bool is_asked_once = !(bound_column<decltype(Keys::bound)> && ...);
    auto* keys = where.buffer<key>(flow.capacity());
    auto* rows = where.buffer<position_t<Flow>>(flow.capacity());
    const auto key_at = [&](const position_t<Flow>& at) {
      return unpack(keys_, [&](const Keys&... each) { return tuple_of(each.bound(where.row(flow, at))...); });
    };
    const auto hold = [](key& to, const auto& from) {
      for_each_index<sizeof...(Keys)>(
          [&](auto k) { set_value(at<k>(to), type_at<k, Keys...>::hold(at<k>(from))); });
    };
    const auto shortcut = mine.shortcut();
    group* groups = groups_of(mine);
    std::size_t rest = 0;
    flow.for_each([&](const position_t<Flow>& at) {
      const auto sought = key_at(at);
      if (const row_id id = Aggregates::looks_ahead ? no_row : shortcut.find(sought); id != no_row) [[likely]]
        return aggregates_.add(groups[id].state, where.row(flow, at), mine.memory);
      if constexpr (is_asked_once) hold(keys[rest], sought);
      rows[rest++] = at;
    });
    if (rest == 0) return;
    for (std::size_t i = 0; !is_asked_once && i < rest; ++i) hold(keys[i], key_at(rows[i]));
    const row_id* ids = mine.find_or_add(keys, rest, where.here.scratch);
    groups = groups_of(mine);
    for (std::size_t i = 0; i < rest; ++i) {
      if (const std::size_t soon = i + 32; soon < rest) prefetch(&groups[ids[soon]], sizeof(group));
      if constexpr (Aggregates::looks_ahead) {
        if (const std::size_t soon = i + 24; soon < rest)
          aggregates_.prefetch(groups[ids[soon]].state, where.row(flow, rows[soon]));
      }
      aggregates_.add(groups[ids[i]].state, where.row(flow, rows[i]), mine.memory);
    }
  }

  static group* groups_of(const table& groups) { return groups.template groups<group>(); }

  static std::span<const row_id> all_of(const table& groups, arena& scratch) {
    auto* ids = scratch.array<row_id>(groups.size());
    for (row_id id = 0; id < groups.size(); ++id) ids[id] = id;
    return {ids, groups.size()};
  }

  [[gnu::noinline]] static void merge(table& into, const table& from, std::span<const row_id> chosen,
                                      arena& scratch) {
    for (std::size_t first = 0; first < chosen.size(); first += batch_rows) {
      const arena::scope scope(scratch);
      const std::span<const row_id> part = chosen.subspan(first, std::min(batch_rows, chosen.size() - first));
      const row_id* ids = into.find_or_add(from, part, scratch);
      for (std::size_t i = 0; i < part.size(); ++i)
        Aggregates::merge(groups_of(into)[ids[i]].state, groups_of(from)[part[i]].state, into.memory);
    }
  }

  [[gnu::noinline]] void emit(group* first, std::size_t count, lane& here) {
    step_.count(here, count);
    next_.push(group_flow<group, Aggregates, typename Keys::type...>{first, count, step_}, here);
  }

  void emit_merged() {
    std::size_t largest = 0;
    const std::size_t threads_used = step_.run().threads().threads_used();
    for (std::size_t thread = 1; thread < tables_.size(); ++thread) {
      if (tables_[thread].size() > tables_[largest].size()) largest = thread;
    }
    table& whole = tables_[largest];
    arena scratch;
    for (std::size_t thread = 0; thread < tables_.size(); ++thread) {
      if (thread != largest) merge(whole, tables_[thread], all_of(tables_[thread], scratch), scratch);
    }
    // Slow results are worth sharing out even when there are few.
    const std::size_t per_batch =
        Aggregates::slow ? std::clamp<std::size_t>(whole.size() / 64, 1, batch_rows) : batch_rows;
    const auto emit_batch = [&](std::size_t first, std::size_t count, lane& here) {
      emit(groups_of(whole) + first, count, here);
    };
    step_.run().threads().scan_rows(whole.size(), emit_batch, per_batch,
                                    Aggregates::slow && threads_used > 1 ? 1 : morsel_rows / per_batch);
  }

  void emit_partitions(const hash_partitions& partitions) {
    const per_thread<table> merged(tables_.size(), sizeof(group));
    step_.run().threads().scan(partitions.count(), [&](lane& here) {
      table& part = merged[here];
      const arena::scope part_scope(part.memory);
      part.reset(partitions.typical_size());
      for (std::size_t thread = 0; thread < tables_.size(); ++thread) {
        const std::span<const row_id> ids = partitions.members(thread, here.morsel);
        merge(part, tables_[thread], ids, here.scratch);
      }
      emit_all(part, here);
    });
  }

  void emit_all(const table& groups, lane& here) {
    for (std::size_t first = 0; first < groups.size(); first += batch_rows) {
      const arena::scope scope(here.scratch);
      emit(groups_of(groups) + first, std::min(batch_rows, groups.size() - first), here);
    }
  }

  [[gnu::noinline]] void spill(std::size_t thread) {
    memory_budget& budget = step_.run().budget();
    table& mine = tables_[thread];
    row_bins::writer to(spilled_.get(budget, row_format::of<group, relocate<group>>(), hash_bins),
                        budget.portion() / tables_.size());
    for (std::size_t id = 0; id < mine.size(); ++id)
      to.add(bin_of(mine.hashes()[id]), {mine.hashes()[id], groups_of(mine) + id});
    to.flush();
    mine.clear();
    held_[thread].release(budget);
  }

  /// A bin too large for its thread's share of a portion is merged in several passes.
  void emit_spilled(const row_bins& bins) {
    scheduler& threads = step_.run().threads();
    step_.note_spill();
    threads.scan(tables_.size(), [&](lane& here) { spill(here.morsel); });
    threads.scan(hash_bins, [&](lane& here) {
      table& part = tables_[here];
      table staged(sizeof(group));
      const std::size_t passes =
          1
          + std::min<std::size_t>(
              2 * bins.bytes_in(here.morsel) * tables_.size() / step_.run().budget().portion(), 63);
      for (std::size_t pass = 0; pass < passes; ++pass) {
        const arena::scope part_scope(part.memory);
        part.reset(part.size());
        for (const row_bins::piece& each : bins.pieces_in(here.morsel)) {
          const arena::scope scope(here.scratch);
          staged.reset(0);
          for (const tagged_row& row : bins.read(each, here.scratch)) {
            if (passes == 1 || (row.tag >> 12) % passes == pass) staged.stage(row.tag, row.row);
          }
          merge(part, staged, all_of(staged, here.scratch), here.scratch);
        }
        emit_all(part, here);
      }
    });
  }

  node& step_;
  Next& next_;
  tuple<Keys...> keys_;
  Aggregates aggregates_;
  per_thread<table> tables_;
  per_thread<holding> held_;
  made_on_demand<row_bins> spilled_;
};

}  // namespace millrace::detail
