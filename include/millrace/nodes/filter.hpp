#pragma once

#include <millrace/expr/call.hpp>
#include <millrace/expr/logic.hpp>
#include <millrace/nodes/pipeline.hpp>

namespace millrace {
namespace detail {

/// Comparing text branches on its length, so it waits until the other parts of a condition have had their
/// say.
template <class Condition>
inline constexpr bool compares_text = textual<plain_t<typename Condition::type>>;
template <class Function, class... Operands>
inline constexpr bool compares_text<bound_application<Function, Operands...>> =
    (compares_text<Operands> || ...);

template <class Condition>
inline constexpr bool has_plain_conjunct = !compares_text<Condition>;
template <class A, class B>
inline constexpr bool has_plain_conjunct<bound_application<connective<false>, A, B>> =
    has_plain_conjunct<A> || has_plain_conjunct<B>;

template <class Base, class Condition>
struct filtered_flow {
  using position = position_t<Base>;

  Base base;
  held_t<Condition> condition;
  site where;
  position* survivors;

  std::size_t capacity() const { return base.capacity(); }
  template <std::size_t I>
  auto get(const position& at) const {
    return base.template get<I>(at);
  }
  decltype(auto) record(const position& at) const
    requires has_records<Base>
  {
    return base.record(at);
  }

  template <column_set Read>
  filtered_flow mostly_reading() const {
    return {detail::mostly_reading<Read | Condition::traits.reads>(base), condition, where, survivors};
  }

  /// While nearly all rows go one way, a branch is free and the loop stays whole. Otherwise the loop is cut:
  /// survivors are listed without a branch. Only a loop's first filter chooses, or code would double with
  /// each.
  template <class F>
  void for_each(F visit) const {
    node_counts& counts = where.step.counts(where.here);
    std::size_t kept = 0;
    if (may_stay_whole && counts.predictable) {
      if constexpr (may_stay_whole) {
        base.for_each([&](const position& at) {
          if (!passes(at)) return;
          ++kept;
          visit(at);
        });
      }
    } else {
      kept = list_passing(counts.drops_most);
      if constexpr (defers_text) {
        for_each_conjunct(condition, [&]<class Part>(const Part& part) {
          if constexpr (compares_text<Part>) kept = narrow(part, kept);
        });
      }
      for (std::size_t i = 0; i < kept; ++i) visit(survivors[i]);
    }
    // A loop over structs waits for memory anyway, which hides some mispredictions.
    counts.drops_most = !has_records<Base> && kept < capacity() / 32;
    counts.predictable =
        !counts.drops_most && std::min(kept, capacity() - kept) < capacity() / (has_records<Base> ? 7 : 32);
    where.step.count(where.here, kept);
  }

 private:
  static constexpr bool defers_text = !Condition::traits.guarded && compares_text<Condition>
                                      && (has_plain_conjunct<Condition> || !has_records<Base>);
  static constexpr bool may_stay_whole = is_dense<Base> && !defers_text;

  std::size_t list_passing(bool expects_few) const {
    const Base rows = expects_few ? detail::mostly_reading<Condition::traits.reads>(base) : base;
    if constexpr (!Condition::traits.guarded && Condition::traits.reads.size() == 1
                  && requires { rows.unhurried; }) {
      if (expects_few && capacity() == batch_rows)
        return rows.list_few([&](position at) { return passes(at); }, survivors);
    }
    std::size_t kept = 0;
    rows.for_each([&](const position& at) {
      survivors[kept] = at;
      kept += passes(at);
    });
    return kept;
  }

  bool passes(const position& at) const {
    if constexpr (defers_text) {
      bool all = true;
      for_each_conjunct(condition, [&]<class Part>(const Part& part) {
        if constexpr (!compares_text<Part>) all &= is_true(part(where.row(base, at)));
      });
      return all;
    } else {
      return is_true(where.evaluate(condition, base, at));
    }
  }

  /// Keeps those of the first `count` survivors that pass `part`. Text from a pool or a dictionary recurs at
  /// one address, so a part that reads nothing else is asked once for each.
  template <class Part>
  std::size_t narrow(const Part& part, std::size_t count) const {
    struct answer {
      const char* address = nullptr;
      std::size_t size = static_cast<std::size_t>(-2);
      bool passes = false;
    };
    [[maybe_unused]] std::array<answer, 64> known;
    std::size_t kept = 0;
    for (const position at : std::span(survivors, count)) {
      survivors[kept] = at;
      if constexpr (reads_only_text<Part>()) {
        const auto value = base.template get<members_of<Part::traits.reads>[0]>(at);
        const char* const address = plain(value).data();
        const std::size_t size = plain(value).size() | -std::size_t{!is_valid(value)};
        answer& slot = known[reinterpret_cast<std::uintptr_t>(address) * 0x9e3779b97f4a7c15 >> 58];
        if (slot.address != address || slot.size != size)
          slot = {address, size, is_true(part(where.row(base, at)))};
        kept += slot.passes;
      } else {
        kept += is_true(part(where.row(base, at)));
      }
    }
    return kept;
  }

  template <class Part>
  static constexpr bool reads_only_text() {
    if constexpr (Part::traits.reads.size() == 1 && !has_records<Base>) {
      using value = decltype(std::declval<Base>().template get<members_of<Part::traits.reads>[0]>(
          std::declval<position>()));
      return textual<plain_t<value>>;
    }
    return false;
  }
};

template <class Condition, class Next>
struct filter_sink : relay<Next> {
  using is_filter = void;

  Condition condition;

  void start() {
    prime(condition, this->step);
    this->next.start();
  }
  template <class Flow>
  void push(const Flow& flow, lane& here) {
    // Allocated here, since a call within the fused function would push its accumulators out of registers.
    auto* survivors = here.scratch.array<position_t<Flow>>(flow.capacity());
    this->next.push(filtered_flow<Flow, Condition>{flow, condition, {this->step, here}, survivors}, here);
  }
};

template <class In, class Condition>
struct filter_plan : same_schema<In> {
  static constexpr bool stateful = In::stateful || Condition::traits.stateful;
  static constexpr std::string_view role = "fused; cut while hard to predict";
  In input;
  Condition condition;

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    auto& sink = step.run().make<filter_sink<Condition, Next>>(relay<Next>{step, next}, condition);
    return input.template attach<Needed | Condition::traits.reads>(step, sink);
  }
};

template <class Expression>
struct filter_stage;

/// `staying` are the parts so far that must run after the join.
template <class Join, class... Staying>
auto moved_ahead(const pipeline<Join>& input, [[maybe_unused]] std::string_view label,
                 [[maybe_unused]] const tuple<Staying...>& staying) {
  if constexpr (sizeof...(Staying) == 0) {
    return input;
  } else {
    return pipeline_of(unpack(staying,
                              [&](const Staying&... parts) {
                                return filter_stage<decltype((... && parts))>{(... && parts)}.after(input);
                              }),
                       label);
  }
}

template <class Join, class... Staying, class Part, class... Rest>
auto moved_ahead(const pipeline<Join>& input, std::string_view label, const tuple<Staying...>& staying,
                 const Part& part, const Rest&... rest) {
  // A part that may fail, or be the user's code, must not meet rows that the join would have removed.
  constexpr expression_traits traits = bound_t<Join, Part>::traits;
  const Join& join = input.plan();
  const auto then = [&](const auto& plan) {
    return moved_ahead(pipeline_of(plan, input.handle.label()), label, staying, rest...);
  };
  if constexpr (!traits.guarded && Join::may_filter_left(traits.reads)) {
    return then(join.with(extended(join.left, named_stage<filter_stage<Part>>{{part}, std::string(label)}),
                          join.right));
  } else if constexpr (!traits.guarded && Join::may_filter_right(traits.reads)) {
    using right = typename Join::right_schema;
    return then(join.with(join.left, pipeline_of(
                                         filter_plan<decltype(join.right), bound_t<right, Part>>{
                                             {}, join.right, part.template bind<right>()},
                                         label)));
  } else {
    return moved_ahead(input, label, concatenated(staying, tuple_of(part)), rest...);
  }
}

template <class Expression>
struct filter_stage {
  static constexpr std::string_view name = "filter";
  Expression condition;

  template <class In>
  auto after(const In& input) const {
    using bound = decltype(bind_condition<In>(condition));
    if constexpr (mistaken<bound>) {
      return bound{};
    } else {
      return filter_plan<In, bound>{{}, input, bind_condition<In>(condition)};
    }
  }

  /// After a join, each part of the condition that can runs on one of the join's inputs.
  template <class Join>
    requires requires { typename Join::takes_filters; }
  auto ahead_of(const pipeline<Join>& input, std::string_view label) const {
    return unpack(conjuncts(condition),
                  [&](const auto&... parts) { return moved_ahead(input, label, tuple<>(), parts...); });
  }
};

}  // namespace detail

/// Keeps the rows for which the condition is true; null is not true.
template <class Condition>
  requires expression<Condition> || detail::row_callable<Condition>
auto filter(const Condition& condition) {
  return detail::chain_of(detail::filter_stage<detail::formula_t<Condition>>{detail::to_formula(condition)});
}

}  // namespace millrace
