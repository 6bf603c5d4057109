#pragma once

#include <millrace/nodes/call_columns.hpp>
#include <millrace/nodes/order_by.hpp>
#include <millrace/nodes/windowing.hpp>

namespace millrace {
namespace detail {

template <class... Keys>
struct partition_list {
  tuple<Keys...> keys;
};

template <class Keyed, std::size_t PartitionKeys, class... Calls>
struct window_plan : with_call_columns<decltype(Keyed::input), Calls...> {
  using in = decltype(Keyed::input);
  using order = typename Keyed::order;
  static constexpr std::size_t partition_keys = PartitionKeys;
  static constexpr std::size_t all_keys = decltype(order::keys)::size_;
  static constexpr bool stateful = in::stateful || traits_of<Calls...>.stateful;

  Keyed keyed;
  tuple<Calls...> calls;

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    constexpr column_set used = window_plan::used_by(Needed);
    auto wanted = chosen_calls(calls, indices_of<used>{});
    constexpr column_set kept =
        Needed.slice(0, width<in>) | order::traits.reads | traits_of_all<decltype(wanted)>.reads;
    using sink = window_sink<window_plan, packed_columns<in, kept>, used, decltype(wanted), Next>;
    return keyed.input.template attach<kept>(step, step.run().make<sink>(step, next, wanted));
  }
};

template <class Function>
constexpr message window_problem(bool is_ordered) {
  if (!is_ordered && (std::same_as<Function, neighbour> || (requires {
                        typename Function::ranks;
                      } && !std::same_as<Function, row_count>))) {
    return say(Function::name, " needs an order_by(...)");
  }
  if (has_slow_result<Function> && frame_of<Function>() != frame::partition
      && (is_ordered || frame_of<Function>() == frame::row)) {
    return say("there is no running ", Function::name, "; write whole_partition(", Function::name, "(...))");
  }
  return {};
}

template <class Partition, class Order, class... Entries>
struct window_stage {
  static constexpr std::string_view name = "window";
  static constexpr bool holds_rows = true;
  Partition partition;
  Order order;
  tuple<Entries...> entries;

  template <class In>
  auto after(const In& input) const {
    using keys = decltype(bind_ordering<In>(concatenated(partition, order)));
    using calls = decltype(bind_calls<In, "window">(entries));
    if constexpr (any_mistaken<keys, calls>) {
      return first_mistake<keys, calls>();
    } else {
      return windowed(with_key_columns(input, bind_ordering<In>(concatenated(partition, order))),
                      bind_calls<In, "window">(entries));
    }
  }

 private:
  template <class... Calls>
  static constexpr message first_problem() {
    message found;
    ((found = found.empty() ? window_problem<typename Calls::function_type>(Order::size_ > 0) : found), ...);
    return found;
  }

  template <class Keyed, class... Calls>
  auto windowed(const Keyed& keyed, const tuple<Calls...>& calls) const {
    if constexpr (first_problem<Calls...>().empty()) {
      return with_entries(window_plan<Keyed, Partition::size_, Calls...>{{}, keyed, calls}, entries);
    } else {
      return mistake<first_problem<Calls...>()>{};
    }
  }
};

}  // namespace detail

template <expression... Keys>
detail::partition_list<Keys...> partition_by(const Keys&... keys) {
  return {detail::tuple_of(keys...)};
}

/// Adds columns that are computed from other rows of the same partition. An aggregate runs from the
/// partition's start through the row and its ties, which without an order is the whole partition.
/// Rows come out sorted by partition and order.
template <class... Partition, class... Order, detail::entry... Entries>
auto window(const detail::partition_list<Partition...>& partition,
            const chain<detail::order_stage<Order...>>& order, const Entries&... entries) {
  using stage = detail::window_stage<detail::tuple<Partition...>, detail::tuple<Order...>, Entries...>;
  return detail::chain_of(
      stage{partition.keys, detail::at<0>(order.stages).keys, detail::tuple_of(entries...)});
}

template <class... Partition, detail::entry... Entries>
auto window(const detail::partition_list<Partition...>& partition, const Entries&... entries) {
  return window(partition, detail::chain_of(detail::order_stage<>{}), entries...);
}

template <class... Order, detail::entry... Entries>
auto window(const chain<detail::order_stage<Order...>>& order, const Entries&... entries) {
  return window(partition_by(), order, entries...);
}

template <detail::entry First, detail::entry... Rest>
auto window(const First& first, const Rest&... rest) {
  return window(partition_by(), first, rest...);
}

}  // namespace millrace
