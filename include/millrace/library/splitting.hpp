#pragma once

// From a job to the same job with an exchange wherever rows must meet.

#include <millrace/lake/object_output.hpp>
#include <millrace/library/exchange.hpp>
#include <millrace/library/placement.hpp>
#include <millrace/nodes/append.hpp>
#include <millrace/nodes/cache.hpp>
#include <millrace/nodes/hierarchy.hpp>
#include <millrace/nodes/limit.hpp>
#include <millrace/nodes/window.hpp>
#include <millrace/stream/row_local.hpp>

namespace millrace::detail {

/// Where in the job a node stands.
struct cut_site {
  task& work;
  std::string_view label;
  std::size_t into = 0;
  std::string_view needs_order{};  // a later node whose result follows from the order of its rows alone

  [[noreturn]] void refuse(std::string_view why) const { fail({label, ": it cannot be split: ", why}); }

  inlet& add(inlet_kind kind) const { return work.add_inlet(kind, into, label); }
  cut_site before(const inlet& link) const { return {work, label, link.id, needs_order}; }
  cut_site in_order(bool is_needed) const { return {work, label, into, is_needed ? label : ""}; }

  /// For an exchange that loses the order of its rows.
  inlet& add_unordered(inlet_kind kind) const {
    inlet& link = add(kind);
    if (!needs_order.empty())
      link.obstacle = joined({needs_order, ": it needs its rows in order, which ", label,
                              " loses when it is split; put an order_by before it"});
    return link;
  }

  template <expression_traits Traits>
  void require_splittable() const {
    if (Traits.runs_pipeline) refuse("each task would run scalar(...); use cross_join with that pipeline");
    if (Traits.stateful && work.settings().threads == 0)
      refuse(
          "each task would have its own copy of its callable's state; if that is right, add it with "
          "threads(1)");
  }
};

/// A specialisation has split(plan, site), which gives a plan with the same columns.
template <class Plan>
struct split_rule;

template <class Plan>
auto split_plan(const Plan& plan, const cut_site& at) {
  return split_rule<Plan>::split(plan, at);
}

template <class In, class Route = by_columns<>>
exchange_plan<In, Route> exchanged(const In& input, inlet& link, const cut_site& at,
                                   const Route& route = {}) {
  return {{}, input, route, &at.work, &link};
}

/// All of `input`'s rows in one task, in their order.
template <class In>
auto gathered(const In& input, const cut_site& at) {
  inlet& link = at.add(inlet_kind::gather);
  return exchanged(split_plan(input, at.before(link)), link, at);
}

template <class Plan>
struct split_rule<pipeline<Plan>> {
  static auto split(const pipeline<Plan>& rows, cut_site at) {
    at.label = rows.handle.label();
    return pipeline_of(split_plan(rows.plan(), at), at.label);
  }
};

template <class Plan>
  requires is_row_local<Plan> && (!is_pipeline<Plan>)
struct split_rule<Plan> {
  static auto split(const Plan& plan, const cut_site& at) {
    using rule = row_local_node<Plan>;
    at.require_splittable<rule::traits>();
    return rule::on(plan, split_plan(rule::input(plan), at));
  }
};

template <class Plan>
  requires(!is_row_local<Plan>)
struct split_rule<all_rows_plan<Plan>> : split_rule<Plan> {};

template <class In>
struct split_rule<top_plan<In>> {
  static auto split(const top_plan<In>& plan, const cut_site& at) { return split_plan(plan.input, at); }
};

/// Its rows are computed for each use.
template <class Rows>
struct split_rule<cache_plan<Rows>> {
  static auto split(const cache_plan<Rows>& plan, const cut_site& at) {
    return split_plan(plan.source.rows, at);
  }
};

template <class R, class Source>
struct split_rule<input_plan<R, Source>> {
  static gate_plan<input_plan<R, Source>> split(const input_plan<R, Source>& plan, const cut_site& at) {
    inlet& link = at.add(inlet_kind::whole_source);
    if constexpr (is_stored<Source>) {
      if (plan.source.rows->has_parts()) link.kind = inlet_kind::source;
      if (const std::string table = plan.source.rows->host_name(); !table.empty()) {
        link.kind = inlet_kind::table;
        link.label = table;
      }
    }
    return {plan, &at.work, &link};
  }
};

template <class First, class Second>
struct split_rule<append_plan<First, Second>> {
  static auto split(const append_plan<First, Second>& plan, const cut_site& at) {
    auto first = split_plan(plan.first, at);
    auto second = split_plan(plan.second, at);
    return append_plan<decltype(first), decltype(second)>{first, second};
  }
};

template <join_kind Kind, class Schema, class RightSchema, class Pair, class Keys, class Rules, class Left,
          class Right>
  requires(!is_index<Right> || keeps_unmatched_right(Kind))
struct split_rule<join_plan<Kind, Schema, RightSchema, Pair, Keys, Rules, Left, Right>> {
  using join = join_plan<Kind, Schema, RightSchema, Pair, Keys, Rules, Left, Right>;

  static auto split(const join& plan, const cut_site& at) {
    at.require_splittable<join_traits<join>>();
    if constexpr (is_index<Right>) {
      const auto left = gathered(plan.left, at);
      auto joined = plan.with(left, plan.right);
      return gate_plan<decltype(joined)>{joined, &at.work, left.link};  // even no rows leave some unmatched
    } else {
      constexpr bool picks_by_order =
          Kind == join_kind::multi_lookup || std::same_as<decltype(Rules::choice), ordering<>>;
      inlet& right = at.add(Kind == join_kind::cross ? inlet_kind::broadcast : inlet_kind::right);
      inlet& left = at.add_unordered(inlet_kind::left);
      // With a broadcast, every task would give the right rows that it found no match for.
      left.may_pass = !keeps_unmatched_right(Kind);
      const or_passing<by_join_key<decltype(Keys::right)>> right_route{{plan.keys.right}};
      const auto right_rows =
          exchanged(split_plan(plan.right, (picks_by_order ? at.in_order(true) : at).before(right)), right,
                    at, right_route);
      const or_passing<by_join_key<decltype(Keys::left)>> left_route{{plan.keys.left}};
      return plan.with(exchanged(split_plan(plan.left, at.before(left)), left, at, left_route),
                       pipeline_of(right_rows, at.label));
    }
  }
};

template <class In, class... Keys, class... Calls>
struct split_rule<group_plan<In, tuple<Keys...>, tuple<Calls...>>> {
  using groups = group_plan<In, tuple<Keys...>, tuple<Calls...>>;

  static auto split(const groups& plan, const cut_site& at) {
    at.require_splittable<groups::key_traits | traits_of<Calls...>>();
    inlet& link = at.add(sizeof...(Keys) == 0 ? inlet_kind::gather : inlet_kind::shuffle);
    const auto partial = partial_groups(plan, split_plan(plan.input, at.in_order(false).before(link)));
    const auto by_keys = []<std::size_t... K>(std::index_sequence<K...>) {
      return by_columns<K...>{};
    }(std::index_sequence_for<Keys...>{});
    auto merged = merged_groups(plan, exchanged(partial, link, at, by_keys));
    return gate_plan<decltype(merged)>{merged, &at.work, &link};  // without keys, even no rows make a group
  }
};

template <class In>
struct split_rule<limit_plan<In>> {
  template <class New>
  static limit_plan<New> on(const New& input, std::size_t count) {
    return {{}, input, count};
  }

  static auto split(const limit_plan<In>& plan, const cut_site& at) {
    inlet& link = at.add(inlet_kind::gather);
    const auto firsts = on(split_plan(plan.input, at.in_order(true).before(link)), plan.count);
    return on(exchanged(firsts, link, at), plan.count);
  }
};

template <class Schema, class Keyed, bool Top>
struct split_rule<order_plan<Schema, Keyed, Top>> {
  template <class As, class New>
  static order_plan<As, keyed_input<New, typename Keyed::order>, Top> on(const New& input,
                                                                         std::size_t limit) {
    return {{}, {input}, limit};
  }

  static auto split(const order_plan<Schema, Keyed, Top>& plan, const cut_site& at) {
    inlet& link = at.add(inlet_kind::gather);
    auto rows = split_plan(plan.keyed.input, at.in_order(false).before(link));
    if constexpr (Top) {
      return on<Schema>(exchanged(on<decltype(rows)>(rows, plan.limit), link, at), plan.limit);
    } else {
      return on<Schema>(exchanged(rows, link, at), plan.limit);
    }
  }
};

template <class Keyed, std::size_t PartitionKeys, class... Calls>
struct split_rule<window_plan<Keyed, PartitionKeys, Calls...>> {
  using order = typename Keyed::order;

  static auto split(const window_plan<Keyed, PartitionKeys, Calls...>& plan, const cut_site& at) {
    at.require_splittable<traits_of<Calls...>>();
    inlet& link = PartitionKeys == 0 ? at.add(inlet_kind::gather) : at.add_unordered(inlet_kind::shuffle);
    const auto by_partition = []<std::size_t... K>([[maybe_unused]] order all, std::index_sequence<K...>) {
      return by_columns<decltype(detail::at<K>(all.keys).key)::index...>{};
    }({}, std::make_index_sequence<PartitionKeys>{});
    auto rows =
        exchanged(split_plan(plan.keyed.input, at.in_order(false).before(link)), link, at, by_partition);
    return window_plan<keyed_input<decltype(rows), order>, PartitionKeys, Calls...>{{}, {rows}, plan.calls};
  }
};

template <class In, class Keys, class... Calls>
struct split_rule<hierarchy_plan<In, Keys, Calls...>> {
  static auto split(const hierarchy_plan<In, Keys, Calls...>& plan, const cut_site& at) {
    at.require_splittable<hierarchy_plan<In, Keys, Calls...>::key_traits | traits_of<Calls...>>();
    auto rows = gathered(plan.input, at);
    return hierarchy_plan<decltype(rows), Keys, Calls...>{{}, rows, plan.keys, plan.calls};
  }
};

/// The rows as each task's writer is to have them.
template <class In, class Target>
auto split_for(const Target& /*target*/, const In& input, const cut_site& at) {
  return gathered(input, at);
}

/// One task sees all the rows of a key. A merge has one task, as two might rewrite the same stored file.
template <class In, class... Key, class... Options>
auto split_for(const object_target<key_columns<Key...>, Options...>& target, const In& input,
               const cut_site& at) {
  at.work.output = output_kind::object;
  using by_key = by_columns<bound_t<In, Key>::index...>;
  const bool is_merge = target.mode != write_mode::replace;
  inlet& link = at.add(is_merge ? inlet_kind::gather : inlet_kind::shuffle);
  const auto rows = split_plan(input, at.in_order(target.template settings<In>().keep_last).before(link));
  if constexpr (meet_already(a_plan<In>, by_key::traits.reads)) {
    link.may_pass = !is_merge;
    return exchanged(rows, link, at, or_passing<by_key>{});
  } else {
    return exchanged(rows, link, at, by_key{});
  }
}

/// The host's own stream.
struct host_target : file_target {};

template <class In>
auto split_for(const host_target& /*target*/, const In& input, const cut_site& at) {
  at.work.output = output_kind::rows;
  return split_plan(input, at);
}

template <class Plan>
run_report perform_part(const job<Plan>& whole, task& work) {
  cut_site{work, whole.handle.label()}.refuse("it has several outputs; make a job of each");
}

template <class In, class Target>
run_report perform_part(const job<output_plan<In, Target>>& whole, task& work) {
  const Target& target = whole.plan().target;
  const auto rows = split_for(target, whole.plan().input, {work, whole.handle.label()});
  run_state run(settings_from(given_settings{work.settings()}, threads(1)), true);
  node& step = run.add_root(whole.handle.label());
  step.is_output();
  const auto perform = [&](auto& sink, batch_writer* writer) {
    return work.perform(run, writer, rows.template attach<Target::template reads<In>>(step, sink));
  };
  if constexpr (std::derived_from<Target, every_column_target>) {
    auto& sink =
        work.opens_target() ? target.template open<In>(step) : run.make<writer_sink<In>>(step, nullptr);
    return perform(sink, sink.writer.get());
  } else {
    return perform(target.template open<In>(step), nullptr);
  }
}

}  // namespace millrace::detail
