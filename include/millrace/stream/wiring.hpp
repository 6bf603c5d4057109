#pragma once

// From a batch plan to a circuit. wire<Needed>(plan, label, circuit) gives the operator whose changes have
// the plan's columns `Needed`, or a mistake if the plan cannot run on changes.

#include <millrace/nodes/append.hpp>
#include <millrace/nodes/cache.hpp>
#include <millrace/nodes/hierarchy.hpp>
#include <millrace/nodes/limit.hpp>
#include <millrace/nodes/window.hpp>
#include <millrace/stream/growth.hpp>

namespace millrace::detail {

/// A specialisation has wire<Needed>(plan, label, circuit).
template <class Plan>
struct change_rule;

template <class Plan, std::size_t... I>
constexpr message unencodable_column(std::index_sequence<I...> /*columns*/) {
  message problem;
  ((problem = is_encodable<value_at<Plan, I>>()
                  ? problem
                  : say("\"", Plan::columns[I].name, "\" is a ",
                        type_of<value_at<Plan, I>>.is(kind::text) ? say("std::string_view")
                                                                  : name_of(Plan::columns[I].type),
                        ", which a stream cannot keep; convert or drop it")),
   ...);
  return problem;
}

using scalar_mistake =
    mistake<say("scalar(...) would change every row whenever it changed; use cross_join with that pipeline")>;

template <column_set Needed, class Plan>
auto wire(const Plan& plan, std::string_view label, circuit& whole) {
  if constexpr (!unencodable_column<Plan>(indices_of<Needed>{}).empty()) {
    return mistake<unencodable_column<Plan>(indices_of<Needed>{})>{};
  } else if constexpr (only_grows<Plan>()) {
    return &whole.growth(job_of<Needed>(label, [&](const row_views*) { return growth_of(plan, whole); }));
  } else {
    return change_rule<Plan>::template wire<Needed>(plan, label, whole);
  }
}

/// `make(inputs...)`, unless one of them is a mistake or `Traits` rule it out.
template <expression_traits Traits = expression_traits{}, class Make, class... Inputs>
auto wired_after(const Make& make, const Inputs&... inputs) {
  if constexpr (any_mistaken<Inputs...>) {
    return first_mistake<Inputs...>();
  } else if constexpr (Traits.runs_pipeline) {
    return scalar_mistake{};
  } else {
    return &make(*inputs...);
  }
}

template <class Plan>
struct change_rule<pipeline<Plan>> {
  template <column_set Needed>
  static auto wire(const pipeline<Plan>& rows, std::string_view /*label*/, circuit& whole) {
    return detail::wire<Needed>(rows.plan(), rows.handle.label(), whole);
  }
};

/// Row-local nodes in a row stay fused.
template <class Plan>
  requires is_row_local<Plan> && (!is_pipeline<Plan>)
struct change_rule<Plan> {
  template <column_set Needed>
  static auto wire(const Plan& plan, std::string_view label, circuit& whole) {
    using base = base_t<Plan>;
    static constexpr column_set present = needed_by<decltype(rebased(plan, fed_plan<base>{})), Needed>;
    const auto make = [&](auto& input) -> change_source& {
      return whole.row_local(
          job_of<Needed>(
              label, [&](const row_views* rows) { return rebased(plan, replayed<base, present>{{}, rows}); }),
          input);
    };
    return wired_after<chain_traits<Plan>()>(
        make, detail::wire<present>(base_of(plan), define_chain(plan, label, whole), whole));
  }
};

template <class Plan>
  requires(!is_row_local<Plan>)
struct change_rule<all_rows_plan<Plan>> {
  template <column_set Needed>
  static auto wire(const Plan& plan, std::string_view label, circuit& whole) {
    return detail::wire<Needed>(plan, label, whole);
  }
};

template <class In>
struct change_rule<top_plan<In>> {
  template <column_set Needed>
  static auto wire(const top_plan<In>& plan, std::string_view label, circuit& whole) {
    return detail::wire<Needed>(plan.input, label, whole);
  }
};

template <class Rows>
struct change_rule<cache_plan<Rows>> {
  template <column_set Needed>
  static auto wire(const cache_plan<Rows>& plan, std::string_view label, circuit& whole) {
    return detail::wire<Needed>(plan.source.rows, label, whole);
  }
};

template <class In>
struct change_rule<limit_plan<In>> {
  template <column_set Needed>
  static auto wire(const limit_plan<In>& /*plan*/, std::string_view /*label*/, circuit& /*whole*/) {
    return mistake<say("changes have no order, so limit needs an order_by just before it")>{};
  }
};

template <class R, class Source>
struct change_rule<input_plan<R, Source>> {
  using plan_type = input_plan<R, Source>;

  template <column_set Needed>
  static change_source* wire(const plan_type& plan, std::string_view label, circuit& whole) {
    for (const std::size_t field : members_of<Needed>) {
      const column& read = plan_type::columns[field];
      whole.define(joined(
          {std::to_string(field), read.name, name_of(read.type).view(), read.type.nullable ? "?" : ""}));
    }
    change_source* followed = nullptr;
    if constexpr (is_stored<Source>) {
      followed = whole.follow(
          {plan.source.rows, plan_type::columns, members_of<Needed>, codec_of<plan_type, Needed>});
    } else if constexpr (requires { typename Source::reports_changes; }) {
      if (!whole.is_stored) followed = &plan.source.template follow<Needed>(whole);
    }
    return followed != nullptr
               ? followed
               : &whole.snapshot(job_of<Needed>(label, [&](const row_views*) { return plan; }));
  }
};

template <class First, class Second>
struct change_rule<append_plan<First, Second>> {
  template <column_set Needed>
  static auto wire(const append_plan<First, Second>& plan, std::string_view label, circuit& whole) {
    using pairs = paired_columns<First, Second>;
    using first = replayed<First, pairs::sources_of(Needed, 0)>;
    using second = replayed<Second, pairs::sources_of(Needed, 1)>;
    const auto make = [&](auto& a, auto& b) -> change_source& {
      whole.define("append");
      return whole.row_local(job_of<Needed>(label,
                                            [](const row_views* rows) {
                                              return append_plan<first, second>{{{}, rows}, {{}, rows + 1}};
                                            }),
                             a, &b);
    };
    const auto wired_first = detail::wire<pairs::sources_of(Needed, 0)>(plan.first, label, whole);
    return wired_after(make, wired_first,
                       detail::wire<pairs::sources_of(Needed, 1)>(plan.second, label, whole));
  }
};

template <join_kind Kind, class Schema, class RightSchema, class Pair, class Keys, class Rules, class Left,
          class Right>
  requires(!is_index<Right> || keeps_unmatched_right(Kind))
struct change_rule<join_plan<Kind, Schema, RightSchema, Pair, Keys, Rules, Left, Right>> {
  using join = join_plan<Kind, Schema, RightSchema, Pair, Keys, Rules, Left, Right>;

  template <column_set Needed>
  static auto wire(const join& plan, std::string_view label, circuit& whole) {
    if constexpr (is_index<Right>) {
      return mistake<say(name_of(Kind), " needs a pipeline on its right, not an index")>{};
    } else if constexpr (std::same_as<decltype(Rules::choice), ordering<>>) {
      return mistake<say("changes have no order, so first_match() cannot pick; use first_by(...)")>{};
    } else {
      static constexpr column_set left = join::left_reads(Needed);
      static constexpr column_set right = join::right_reads(Needed) | decltype(Keys::right)::traits.reads;
      const auto make = [&](auto& a, auto& b) -> change_source& {
        define_join(plan, {whole});
        const auto on_rows = [&](const row_views* rows) {
          return plan.with(pipeline_of(replayed<Left, left>{{}, rows}, label),
                           pipeline_of(replayed<Right, right>{{}, rows + 1}, label));
        };
        whole.announce([&](node& step) { announce_keys<Left, Right>(step, plan.keys); }, label);
        return whole.join({Kind,
                           join::has_checks,
                           {computing_job<Left, left>(label, plan.keys.left.parts),
                            computing_job<Right, right>(label, plan.keys.right.parts)},
                           job_of<Needed>(label, on_rows)},
                          a, b);
      };
      const auto wired_left = detail::wire<left>(plan.left, label, whole);
      return wired_after<join_traits<join>>(make, wired_left, detail::wire<right>(plan.right, label, whole));
    }
  }
};

template <class In, class... Keys, class... Aggregates>
struct change_rule<group_plan<In, tuple<Keys...>, tuple<Aggregates...>>> {
  using groups = group_plan<In, tuple<Keys...>, tuple<Aggregates...>>;
  static constexpr std::size_t key_count = sizeof...(Keys);

  template <column_set Needed>
  static auto wire(const groups& plan, std::string_view label, circuit& whole) {
    using used = indices_of<Needed.slice(key_count, width<groups>)>;
    if constexpr (only_grows<In>() && key_count > 0 && (has_flat_state<Aggregates> && ...)
                  && !(groups::key_traits | traits_of<Aggregates...>).runs_pipeline) {
      definer{whole}(plan.keys, plan.aggregates);
      const auto input = growth_of(plan.input, whole);
      using rule = growing_groups<groups, std::remove_const_t<decltype(input)>, Needed,
                                  aggregate_set<tuple<Aggregates...>, used>, typename Keys::bound_type...>;
      return &whole.add(std::make_unique<rule>(plan, input, label));
    } else {
      return with_calls<Needed>(plan, label, whole, used{});
    }
  }

 private:
  template <column_set Needed, std::size_t... Used>
  static auto with_calls(const groups& plan, std::string_view label, circuit& whole,
                         std::index_sequence<Used...> /*calls*/) {
    static constexpr expression_traits traits =
        groups::key_traits | traits_of<type_at<Used, Aggregates...>...>;
    static constexpr column_set given = Needed | column_set::first(key_count);
    const auto make = [&](auto& input) -> change_source& {
      definer{whole}('g', plan.keys, tuple_of(at<Used>(plan.aggregates)...));
      change_source& results =
          whole.group(computing_job<In, traits.reads>(
                          label, concatenated(plan.keys, tuple_of(at<Used>(plan.aggregates).operand...))),
                      {tally_of<type_at<Used, Aggregates...>>...}, codec_of<groups, given>, input);
      if constexpr (given.size() == Needed.size()) return results;
      return whole.row_local(
          job_of<Needed>(label, [](const row_views* rows) { return replayed<groups, given>{{}, rows}; }),
          results);
    };
    return wired_after<traits>(make, detail::wire<traits.reads>(plan.input, label, whole));
  }
};

/// For a node whose result for a partition depends on all of its rows. `on(input)` is the node on another
/// input.
template <column_set Needed, expression_traits Traits, class In, class On, class... Keys>
auto wire_partitions(const In& input, const On& on, const tuple<Keys...>& keys, std::string_view label,
                     circuit& whole) {
  static constexpr column_set present = needed_by<decltype(on(fed_plan<In>{})), Needed>;
  const auto make = [&](auto& rows_in) -> change_source& {
    return whole.by_partition(
        job_of<Needed>(label, [&](const row_views* rows) { return on(replayed<In, present>{{}, rows}); }),
        computing_job<In, present>(label, keys), rows_in);
  };
  return wired_after<Traits>(make, wire<present>(input, label, whole));
}

template <class Schema, class Keyed, bool Top>
struct change_rule<order_plan<Schema, Keyed, Top>> {
  template <column_set Needed>
  static auto wire(const order_plan<Schema, Keyed, Top>& plan, std::string_view label, circuit& whole) {
    using order = typename Keyed::order;
    if constexpr (Top) {
      definer{whole}('t', plan.limit, order{});
      const auto on = [&]<class New>(const New& input) {
        return order_plan<Schema, keyed_input<New, order>, true>{{}, {input}, plan.limit};
      };
      return wire_partitions<Needed, expression_traits{}>(plan.keyed.input, on, tuple<>(), label, whole);
    } else {
      return detail::wire<Needed>(plan.keyed.input, label, whole);  // a target has no order
    }
  }
};

template <class Keyed, std::size_t PartitionKeys, class... Calls>
struct change_rule<window_plan<Keyed, PartitionKeys, Calls...>> {
  template <column_set Needed>
  static auto wire(const window_plan<Keyed, PartitionKeys, Calls...>& plan, std::string_view label,
                   circuit& whole) {
    using order = typename Keyed::order;
    if constexpr (!traits_of<Calls...>.runs_pipeline) definer{whole}('w', PartitionKeys, order{}, plan.calls);
    const auto on = [&]<class New>(const New& input) {
      return window_plan<keyed_input<New, order>, PartitionKeys, Calls...>{{}, {input}, plan.calls};
    };
    const auto keys = []<std::size_t... K>([[maybe_unused]] const order& all, std::index_sequence<K...>) {
      return tuple_of(at<K>(all.keys).key...);
    }({}, std::make_index_sequence<PartitionKeys>{});
    return wire_partitions<Needed, traits_of<Calls...>>(plan.keyed.input, on, keys, label, whole);
  }
};

template <class In, class Keys, class... Calls>
struct change_rule<hierarchy_plan<In, Keys, Calls...>> {
  template <column_set Needed>
  static auto wire(const hierarchy_plan<In, Keys, Calls...>& plan, std::string_view label, circuit& whole) {
    constexpr expression_traits traits = hierarchy_plan<In, Keys, Calls...>::key_traits | traits_of<Calls...>;
    if constexpr (!traits.runs_pipeline) definer{whole}('h', plan.keys, plan.calls);
    const auto on = [&]<class New>(const New& input) {
      return hierarchy_plan<New, Keys, Calls...>{{}, input, plan.keys, plan.calls};
    };
    return wire_partitions<Needed, traits>(plan.input, on, tuple<>(), label, whole);
  }
};

/// The mistake that wiring would find, or else a null pointer. As an alias, this crashes GCC 12.
template <column_set Needed, class Plan>
auto trial_wiring() {
  return decltype(wire<Needed>(std::declval<const Plan&>(), "", std::declval<circuit&>())){};
}

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/stream/impl/rules.ipp>
#include <millrace/stream/impl/state.ipp>
#include <millrace/stream/impl/tallies.ipp>
#endif
