#pragma once

#include <millrace/nodes/sorting.hpp>

namespace millrace {
namespace detail {

/// `Top`: only the first `limit` rows are wanted, so rows that cannot be among them are not kept.
template <class Columns, class Order, bool Top, class Next>
class order_sink {
  using row = typename Columns::type;
  using stored = packed_flow<Columns>;

 public:
  order_sink(node& step, Next& next, std::size_t limit)
      : step_(step), next_(next), limit_(limit), rows_(step), best_(step.run().thread_count()) {}

  void start() { next_.start(); }

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    step_.guard([&] {
      if constexpr (Top) {
        keep_best(flow, {step_, here});
      } else {
        rows_.add(flow, here);
      }
    });
  }

  void finish() {
    const auto emit = [&](const sorted_rows& sorted) {
      step_.run().threads().scan_rows(
          std::min(sorted.entries.size(), limit_), [&](std::size_t first, std::size_t count, lane& here) {
            step_.count(here, count);
            next_.push(
                listed_flow<stored>{
                    {}, rows_.fetch({sorted.entries.data() + first, count}, here.scratch), count},
                here);
          });
      return !is_satisfied(next_);
    };
    step_.guard([&] { rows_.for_each_part(emit); });
    next_.finish();
  }

 private:
  /// Each thread has a heap of its best rows, the worst on top. A thread's rows come in input order, so one
  /// that only ties with the worst has lost.
  template <class Flow>
  [[gnu::noinline]] void keep_best(const Flow& flow, const site where) {
    plain_vector<const row*>& best = best_[where.here];
    const listed_flow<Flow> better =
        beating(best.size() == limit_ && limit_ > 0 ? best[0] : nullptr, flow, where);
    const listed_flow<Flow> contenders = better.size > limit_ ? best_of(better, where) : better;
    const row* added = store_rows<Columns>(rows_.store, contenders, where);
    const auto before = [&](const row* a, const row* b) {
      return Order{}.before(where.row(stored{}, a), where.row(stored{}, b));
    };
    for (std::size_t i = 0; i < contenders.size; ++i) {
      best.push_back(added + i);
      std::push_heap(best.begin(), best.end(), before);
      if (best.size() <= limit_) continue;
      std::pop_heap(best.begin(), best.end(), before);
      best.resize(limit_);
    }
  }

  template <class Flow>
  [[gnu::flatten, gnu::noinline]] static listed_flow<Flow> beating(const row* worst, const Flow flow,
                                                                   const site where) {
    auto* rows = where.buffer<position_t<Flow>>(flow.capacity());
    std::size_t count = 0;
    flow.for_each([&](const position_t<Flow>& at) {
      if (worst == nullptr || Order{}.before(where.row(flow, at), where.row(stored{}, worst)))
        rows[count++] = at;
    });
    return {flow, rows, count};
  }

  /// The best `limit_` of a batch, still in input order. It matters where each batch beats the last.
  template <class Flow>
  listed_flow<Flow> best_of(const listed_flow<Flow>& all, const site& where) const {
    const auto before = [&](std::uint32_t a, std::uint32_t b) {
      const auto first = where.row(all.base, all.rows[std::min(a, b)]);
      const auto second = where.row(all.base, all.rows[std::max(a, b)]);
      return a != b && Order{}.before(second, first) == (a > b);
    };
    auto* places = where.buffer<std::uint32_t>(all.size);
    for (std::uint32_t i = 0; i < all.size; ++i) places[i] = i;
    std::nth_element(places, places + limit_, places + all.size, before);
    std::sort(places, places + limit_);
    auto* rows = where.buffer<position_t<Flow>>(limit_);
    for (std::size_t i = 0; i < limit_; ++i) rows[i] = all.rows[places[i]];
    return {all.base, rows, limit_};
  }

  node& step_;
  Next& next_;
  std::size_t limit_;
  sortable_rows<Columns, Order> rows_;
  per_thread<plain_vector<const row*>> best_;
};

/// `Schema` is the input's; `Keyed` is the input with its keys computed.
template <class Schema, class Keyed, bool Top = false>
struct order_plan : same_schema<Schema> {
  using order = typename Keyed::order;
  static constexpr bool stateful = decltype(Keyed::input)::stateful;
  static constexpr std::string_view role = breaks_loop;

  Keyed keyed;
  std::size_t limit = static_cast<std::size_t>(-1);

  order_plan<Schema, Keyed, true> top(std::size_t rows) const { return {{}, keyed, std::min(limit, rows)}; }

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    constexpr column_set kept = Needed | order::traits.reads;
    using sink = order_sink<packed_columns<decltype(Keyed::input), kept>, order, Top, Next>;
    return keyed.input.template attach<kept>(step, step.run().make<sink>(step, next, limit));
  }
};

template <class... Keys>
struct order_stage {
  static constexpr std::string_view name = "order_by";
  static constexpr bool holds_rows = true;
  tuple<Keys...> keys;

  template <class In>
  auto after(const In& input) const {
    if constexpr (mistaken<decltype(bind_ordering<In>(keys))>) {
      return bind_ordering<In>(keys);
    } else {
      auto keyed = with_key_columns(input, bind_ordering<In>(keys));
      return order_plan<In, decltype(keyed)>{{}, keyed};
    }
  }
};

}  // namespace detail

/// Sorts the rows; ties keep their input order. Also a window's order.
template <detail::order_key First, detail::order_key... Rest>
auto order_by(const First& first, const Rest&... rest) {
  return detail::chain_of(detail::order_stage<First, Rest...>{detail::tuple_of(first, rest...)});
}

}  // namespace millrace
