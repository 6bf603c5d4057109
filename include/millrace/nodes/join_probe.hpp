#pragma once

// A join's left side: each batch is probed, and its pairs flow on in the left side's order.

#include <millrace/nodes/join_build.hpp>

namespace millrace::detail {

enum class join_kind : std::uint8_t { inner, left };

constexpr bool keeps_unmatched_left(join_kind kind) { return kind == join_kind::left; }

/// Left rows paired with rows of `Side`, or with its blank row where a left join found none.
template <class Base, class Schema, class Side>
struct joined_flow {
  using right_row = typename Side::row;
  struct position {
    position_t<Base> left;
    const right_row* right;
  };
  static constexpr right_row blank{};

  Base base;

  template <std::size_t I>
  value_at<Schema, I> get(const position& at) const {
    if constexpr (I < Schema::left_width) {
      return convert<value_at<Schema, I>>(base.template get<I>(at.left));
    } else {
      const auto value = Side::columns::template get<I - Schema::left_width>(at.right->payload);
      return with_validity<value_at<Schema, I>>(
          plain(value), is_valid(value) && (!Schema::right_may_be_missing || at.right != &blank));
    }
  }
};

template <class Schema, class Key, class Side, class Next>
class join_sink {
  static constexpr join_kind kind = Schema::kind;

 public:
  join_sink(node& step, Next& next, const Key& key, const Side& side)
      : step_(step), next_(next), key_(key), side_(side), memos_(step.run().thread_count()) {}

  void start() {
    key_.prepare(step_);
    next_.start();
    side_.build();
  }

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    const site where{step_, here};
    const probed_rows<Flow> probed = probe(flow, key_, side_.table, memos_[here], where);
    node_counts& counts = step_.counts(here);
    const bool nothing_to_note = probed.matched == probed.left.size || !counts.wants_samples();
    side_.table.index.is_unique() && nothing_to_note ? pair_once(probed, where) : pair_all(probed, where);
  }

  void finish() { next_.finish(); }

 private:
  template <class Flow>
  using joined = joined_flow<Flow, Schema, Side>;
  template <class Flow>
  using pair = position_t<joined<Flow>>;

  template <class Flow>
  [[gnu::noinline]] void emit(const Flow& left, const pair<Flow>* pairs, std::size_t count, lane& here) {
    const arena::scope scope(here.scratch);
    step_.count(here, count);
    if (count > 0) next_.push(listed_flow<joined<Flow>>{{left}, pairs, count}, here);
  }

  /// No key repeats, so pairing needs no branch.
  template <class Flow>
  void pair_once(const probed_rows<Flow>& probed, const site& where) {
    const auto& [left, matched, which, found] = probed;
    auto* pairs = where.buffer<pair<Flow>>(left.size);
    if constexpr (keeps_unmatched_left(kind)) {
      for (std::size_t i = 0; i < left.size; ++i) pairs[i] = {left.rows[i], &joined<Flow>::blank};
      for (std::size_t i = 0; i < matched; ++i) pairs[which[i]].right = side_.row_at(found[i]);
    } else {
      for (std::size_t i = 0; i < matched; ++i) pairs[i] = {left.rows[which[i]], side_.row_at(found[i])};
    }
    step_.counts(where.here).unmatched += static_cast<std::int64_t>(left.size - matched);
    emit(left.base, pairs, keeps_unmatched_left(kind) ? left.size : matched, where.here);
  }

  template <class Flow>
  void pair_all(const probed_rows<Flow>& probed, const site& where) {
    const auto& [left, matched, which, found] = probed;
    auto* pairs = where.buffer<pair<Flow>>(batch_rows);
    std::size_t count = 0;
    const auto add = [&](const pair<Flow>& next) {
      pairs[count++] = next;
      if (count == batch_rows) emit(probed.left.base, pairs, std::exchange(count, 0), where.here);
    };
    for (std::size_t i = 0, hit = 0; i < left.size; ++i) {
      if (hit < matched && which[hit] == i) {
        for (row_id id = found[hit++]; id != no_row; id = side_.table.index.next(id))
          add({left.rows[i], side_.row_at(id)});
      } else {
        node_counts& counts = step_.counts(where.here);
        if (counts.wants_samples())
          counts.samples.push_back({where.here.sequence, key_.display(where.row(left.base, left.rows[i]))});
        ++counts.unmatched;
        if (keeps_unmatched_left(kind)) add({left.rows[i], &joined<Flow>::blank});
      }
    }
    emit(left.base, pairs, count, where.here);
  }

  node& step_;
  Next& next_;
  Key key_;
  Side side_;
  per_thread<key_memo<typename Key::type>> memos_;
};

}  // namespace millrace::detail
