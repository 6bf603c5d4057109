#pragma once

// A join's left side: each batch is probed, and its results flow on in the left side's order.

#include <millrace/nodes/join_flows.hpp>
#include <millrace/nodes/join_options.hpp>

#include <atomic>

namespace millrace::detail {

/// `Join` is the plan. `Used` are the right columns that flow on. `LeftColumns` are what a left row
/// takes to disk; void if it cannot go.
template <class Join, column_set Used, class Side, class LeftColumns, class Next>
class join_sink {
  static constexpr join_kind kind = Join::kind;
  using key = typename Join::left_key;
  using rules = typename Join::rules_type;
  using right_row = typename Side::row;

  template <class Flow>
  using output =
      std::conditional_t<only_filters(kind), Flow,
                         std::conditional_t<kind == join_kind::multi_lookup, gathered_flow<Flow, Join, Side>,
                                            joined_flow<Flow, Join, Side>>>;

 public:
  join_sink(node& step, Next& next, const key& left_key, const rules& options, const Side& side)
      : step_(step),
        next_(next),
        key_(left_key),
        rules_(options),
        side_(side),
        memos_(step.run().thread_count()) {}

  void start() {
    key_.prime(step_);
    prime(rules_.where, step_);
    prime(rules_.choice, step_);
    next_.start();
    side_.build();
    if constexpr (can_spill) {
      spilled_ = side_.overflow == nullptr ? nullptr : side_.overflow->spilled();
      using left_row = typename LeftColumns::type;
      if (spilled_ != nullptr)
        return step_.guard([&] { spilled_->start_left(row_format::of<left_row, LeftColumns::relocate>()); });
    }
    if (side_.refillable == nullptr) step_.run().borrow(rows().loans(), true);
    if (step_.run().settings().hot) memos_[0].retire();
    meet_table();
  }

  bool satisfied() const { return is_satisfied(next_); }

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    if constexpr (can_spill) {
      if (spilled_ != nullptr) [[unlikely]]
        return set_aside(flow, {step_, here});
    }
    if constexpr (is_product) {
      emit_product(list_rows(flow, {step_, here}), here);
    } else {
      join_rows(flow, here);
    }
  }

  void finish() {
    if constexpr (can_spill) {
      if (spilled_ != nullptr) step_.guard([&] { join_from_disk(); });
    }
    if constexpr (keeps_unmatched_right(kind)) emit_unmatched_right();
    next_.finish();
  }

 private:
  static constexpr bool can_spill = !std::is_void_v<LeftColumns>;

  static constexpr bool is_product = kind == join_kind::cross && !rules::has_where && !Join::has_checks;

  template <class Flow>
  void emit_product(const listed_flow<Flow>& left, lane& here) {
    const std::span<const right_row> right = side_by_side_;
    const std::size_t left_at_once =
        std::max<std::size_t>(batch_rows / std::max<std::size_t>(right.size(), 1), 1);
    if (right.empty()) step_.counts(here).unmatched += static_cast<std::int64_t>(left.size);
    for (std::size_t i = 0; i < left.size && !satisfied(); i += left_at_once) {
      for (std::size_t first = 0; first < right.size(); first += batch_rows) {
        const arena::scope scope(here.scratch);
        const product_flow<Flow, Join, Side> pairs{
            {left.base},
            {left.rows + i, std::min(left_at_once, left.size - i)},
            right.subspan(first, std::min(batch_rows, right.size() - first))};
        step_.count(here, pairs.capacity());
        next_.push(pairs, here);
      }
    }
  }

  void forget_matches() {
    was_matched_.resize(keeps_unmatched_right(kind) ? rows().id_limit() : 0);
    std::fill(was_matched_.begin(), was_matched_.end(), false);
  }

  void meet_table() {
    forget_matches();
    winners_.clear();
    if constexpr (is_product)
      rows().for_each_id([&](row_id id) { side_by_side_.push_back(*side_.row_at(id)); });
    if constexpr (kind == join_kind::lookup && !rules::has_where) step_.guard([&] { choose_in_advance(); });
  }

  template <class Flow>
  [[gnu::noinline]] void set_aside(const Flow& flow, const site where) {
    step_.guard([&] {
      const listed_flow<Flow> left = list_rows(flow, where);
      auto* packed_rows = where.buffer<typename LeftColumns::type>(left.size);
      auto* hashes = where.buffer<std::uint64_t>(left.size);
      value_heap heap(LeftColumns::type::size_);
      std::size_t keyed = 0;
      for (std::size_t i = 0; i < left.size; ++i) {
        LeftColumns::set(packed_rows[i], where.row(flow, left.rows[i]), heap);
        if (typename key::type value; key_.store(where.row(flow, left.rows[i]), value))
          hashes[keyed++] = hash_key(value);
      }
      spilled_->add_left(packed_rows, left.size, {hashes, keyed}, where.here);
    });
  }

  [[gnu::noinline]] void join_from_disk() {
    using left_row = typename LeftColumns::type;
    scheduler& threads = step_.run().threads();
    step_.note_spill();
    const auto build = [&] {
      side_.refillable->build(threads, Join::only_presence);
      for (std::size_t thread = 0; thread < memos_.size(); ++thread) memos_[thread] = {};
      meet_table();
    };
    const auto join_batch = [&](std::span<const tagged_row> left, lane& here) {
      auto* listed = here.scratch.array<const left_row*>(left.size());
      for (std::size_t i = 0; i < left.size(); ++i) listed[i] = static_cast<const left_row*>(left[i].row);
      join_rows(listed_flow<packed_flow<LeftColumns>>{{}, listed, left.size()}, here);
      return !satisfied();
    };
    const auto emit_unmatched = [&] {
      forget_matches();
      if constexpr (keeps_unmatched_right(kind)) emit_unmatched_right();
    };
    spilled_->run(side_.refillable->rows, threads,
                  {[&] { side_.refillable->clear(); }, build, join_batch,
                   [&](row_id id) { return was_matched_[id]; }, emit_unmatched});
  }

  template <class Flow>
  void join_rows(const Flow& flow, lane& here) {
    const site where{step_, here};
    constexpr bool drops_unmatched =
        !rules::must_match
        && (kind == join_kind::inner || kind == join_kind::semi || kind == join_kind::right);
    const probed_rows<Flow> probed =
        probe(flow, key_, side_.table, memos_[here], where, !drops_unmatched || wants_samples(here));
    if constexpr (!rules::has_where && kind != join_kind::multi_lookup) {
      const bool nothing_to_note =
          probed.matched == probed.left.size || !(rules::must_match || wants_samples(here));
      const bool first_decides = index().is_unique() || (only_filters(kind) && !rules::unique_right);
      if (nothing_to_note && first_decides) return emit_first_matches(probed, where);
    }
    if constexpr (!rules::has_where && !Join::has_checks && kind == join_kind::inner) {
      if (probed.matched == probed.left.size || !wants_samples(here)) return emit_every_pair(probed, where);
    }
    step_.guard([&] { emit_all_matches(probed, where); });
  }

  const row_store& rows() const { return side_.table.rows; }
  const row_index& index() const { return side_.table.index; }
  bool wants_samples(const lane& here) const {
    return !only_filters(kind) && step_.counts(here).wants_samples() && !step_.run().settings().hot;
  }

  void note_match(row_id id) const {
    if constexpr (keeps_unmatched_right(kind)) {
      const std::atomic_ref<bool> flag(was_matched_[id]);
      if (!flag.load(std::memory_order_relaxed)) flag.store(true, std::memory_order_relaxed);
    }
  }

  template <class Flow>
  [[gnu::noinline]] void emit(const Flow& left, const position_t<output<Flow>>* results, std::size_t count,
                              lane& here) {
    const arena::scope scope(here.scratch);
    step_.count(here, count);
    if (count == 0) return;
    if constexpr (kind == join_kind::multi_lookup) {
      next_.push(listed_flow<output<Flow>>{{left, here.scratch}, results, count}, here);
    } else {
      next_.push(listed_flow<output<Flow>>{output<Flow>{left}, results, count}, here);
    }
  }

  /// Each left row gives at most one result, so no branch depends on the data.
  template <class Flow>
  void emit_first_matches(const probed_rows<Flow>& probed, const site& where) {
    const auto [left, matched, which, found] = probed;
    auto* results = where.buffer<position_t<output<Flow>>>(left.size);
    std::size_t count = matched;
    if constexpr (kind == join_kind::semi) {
      for (std::size_t i = 0; i < matched; ++i) results[i] = left.rows[which[i]];
    } else if constexpr (kind == join_kind::anti) {
      auto* is_kept = where.buffer<bool>(left.size);
      std::fill_n(is_kept, left.size, true);
      for (std::size_t i = 0; i < matched; ++i) is_kept[which[i]] = false;
      count = 0;
      for (std::size_t i = 0; i < left.size; count += is_kept[i++]) results[count] = left.rows[i];
    } else if constexpr (pads_right(kind)) {
      for (std::size_t i = 0; i < left.size; ++i) results[i] = {left.rows[i], &output<Flow>::blank};
      for (std::size_t i = 0; i < matched; ++i) results[which[i]].right = side_.row_at(found[i]);
      count = left.size;
    } else {
      for (std::size_t i = 0; i < matched; ++i) results[i] = {left.rows[which[i]], side_.row_at(found[i])};
    }
    for (std::size_t i = 0; i < matched; ++i) note_match(found[i]);
    step_.counts(where.here).unmatched += static_cast<std::int64_t>(left.size - matched);
    emit(left.base, results, count, where.here);
  }

  /// Left rows that find the same key one after another share one walk of its chain.
  template <class Flow>
  void emit_every_pair(const probed_rows<Flow>& probed, const site& where) {
    constexpr std::size_t most_kept = 64;
    const auto [left, matched, which, found] = probed;
    auto* results = where.buffer<position_t<output<Flow>>>(batch_rows);
    const right_row* chain[most_kept];
    std::size_t length = 0;
    row_id walked = no_row;
    row_id rest = no_row;
    std::size_t count = 0;
    step_.counts(where.here).unmatched += static_cast<std::int64_t>(left.size - matched);
    for (std::size_t i = 0; i < matched && !satisfied(); ++i) {
      const position_t<Flow> at = left.rows[which[i]];
      for (row_id from = found[i]; from != no_row; from = rest) {
        if (from != walked) {
          for (walked = rest = from, length = 0; rest != no_row && length < most_kept;
               rest = index().next(rest))
            chain[length++] = side_.row_at(rest);
        }
        if (count + length > batch_rows) emit(left.base, results, std::exchange(count, 0), where.here);
        for (std::size_t k = 0; k < length; ++k) results[count++] = {at, chain[k]};
      }
    }
    emit(left.base, results, count, where.here);
  }

  template <class Flow>
  void emit_all_matches(const probed_rows<Flow>& probed, const site& where) {
    const Flow& left = probed.left.base;
    auto* results = where.buffer<position_t<output<Flow>>>(batch_rows);
    std::size_t count = 0;
    const auto add = [&](const position_t<output<Flow>>& result) {
      results[count++] = result;
      if (count == batch_rows) emit(left, results, std::exchange(count, 0), where.here);
    };
    for (std::size_t i = 0, hit = 0; i < probed.left.size && !satisfied(); ++i) {
      const position_t<Flow>& at = probed.left.rows[i];
      const row_id first = hit < probed.matched && probed.which[hit] == i ? probed.found[hit++] : no_row;
      const auto next_match = [&](row_id id) {
        while (id != no_row && !is_match(left, at, id, where)) id = index().next(id);
        return id;
      };
      const auto after = [&](row_id id) { return next_match(index().next(id)); };
      const row_id match = next_match(first);
      if (match == no_row) note_unmatched(left, at, where);
      if (rules::unique_right && match != no_row && after(match) != no_row)
        refuse("several right rows match the key ", left, at, where);

      if constexpr (only_filters(kind)) {
        if ((match != no_row) == (kind == join_kind::semi)) add(at);
      } else if constexpr (kind == join_kind::multi_lookup) {
        add({at, gather(match, after, where)});
      } else if (match == no_row) {
        if (pads_right(kind)) add({at, &output<Flow>::blank});
      } else if constexpr (kind == join_kind::lookup) {
        const row_id winner = rules::has_where   ? choose(match, after, where.here.scratch)
                              : winners_.empty() ? match
                                                 : winners_[match];
        if (winner == no_row)
          refuse("matches disagree, so pass first_by(...) or first_match(); the key is ", left, at, where);
        add({at, side_.row_at(winner)});
      } else {
        for (row_id id = match; id != no_row; id = after(id)) {
          note_match(id);
          add({at, side_.row_at(id)});
        }
      }
    }
    emit(left, results, count, where.here);
  }

  template <class Flow>
  bool is_match(const Flow& left, const position_t<Flow>& at, row_id id, const site& where) const {
    if constexpr (rules::has_where) {
      const joined_flow<const Flow&, typename Join::pair_schema, Side> pair{left};
      return is_true(rules_.where(where.row(pair, {at, side_.row_at(id)})));
    } else {
      return true;
    }
  }

  template <class Flow>
  [[noreturn, gnu::noinline]] void refuse(std::string_view what, const Flow& left, const position_t<Flow>& at,
                                          const site& where) const {
    step_.fail({what, key_.display(where.row(left, at))});
  }

  template <class Flow>
  void note_unmatched(const Flow& left, const position_t<Flow>& at, const site& where) {
    if (rules::must_match) refuse("no right row matches the key ", left, at, where);
    node_counts& counts = step_.counts(where.here);
    if (wants_samples(where.here)) counts.add_sample(where.here.sequence, key_.display(where.row(left, at)));
    ++counts.unmatched;
  }

  template <class After>
  list<const right_row*> gather(row_id first, const After& after, const site& where) const {
    std::size_t count = 0;
    for (row_id id = first; id != no_row; id = index().next(id)) ++count;
    auto* matches = where.buffer<const right_row*>(count);
    count = 0;
    for (row_id id = first; id != no_row; id = after(id)) matches[count++] = side_.row_at(id);
    return {matches, count};
  }

  /// A lookup's one row among the matches; no_row if they disagree and nothing picks one.
  template <class After>
  row_id choose(row_id winner, const After& after, [[maybe_unused]] arena& scratch) const {
    constexpr packed_flow<typename Side::columns> reader;
    for (row_id id = after(winner); id != no_row; id = after(id)) {
      const auto* rival = &side_.row_at(id)->payload;
      const auto* holder = &side_.row_at(winner)->payload;
      if constexpr (rules::has_choice) {
        if (rules_.choice.before(cursor{reader, rival, scratch}, cursor{reader, holder, scratch}))
          winner = id;
      } else if (!same_columns(reader, rival, holder, indices_of<Used>{})) {
        return no_row;
      }
    }
    return winner;
  }

  /// Once for each repeated key, and not once for each left row that has it.
  void choose_in_advance() {
    if (index().is_unique()) return;
    arena scratch;
    plain_vector<bool> follows(rows().id_limit());
    std::fill(follows.begin(), follows.end(), false);
    winners_.resize(rows().id_limit());
    rows().for_each_id([&](row_id id) {
      const arena::scope scope(scratch);
      if (!follows[id]) winners_[id] = choose(id, [&](row_id from) { return index().next(from); }, scratch);
      if (index().next(id) != no_row) follows[index().next(id)] = true;
    });
  }

  void emit_unmatched_right() {
    const auto segments = rows().segments();
    const auto emit_segment = [&](std::size_t segment, std::size_t /*one*/, lane& here) {
      auto* unmatched = here.scratch.array<const right_row*>(batch_rows);
      std::size_t count = 0;
      for (std::size_t i = 0; i < segments[segment].size; ++i) {
        unmatched[count] = side_.row_at(row_store::id_of(segment, i));
        count += !was_matched_[row_store::id_of(segment, i)];
      }
      step_.count(here, count);
      if (count > 0) next_.push(listed_flow<right_only_flow<Join, Side>>{{}, unmatched, count}, here);
    };
    step_.run().threads().scan_rows(segments.size(), emit_segment, 1);
  }

  node& step_;
  Next& next_;
  key key_;
  rules rules_;
  Side side_;
  plain_vector<right_row> side_by_side_;  // for a product
  join_spill* spilled_ = nullptr;
  per_thread<key_memo<typename key::type>> memos_;
  plain_vector<bool> was_matched_;  // by right row
  plain_vector<row_id> winners_;    // by the first right row of each key
};

}  // namespace millrace::detail
