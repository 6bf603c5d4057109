#pragma once

#include <millrace/expr/application.hpp>
#include <millrace/nodes/pipeline.hpp>

namespace millrace {
namespace detail {

struct disjoint_option {};

constexpr bool is_only_one(column_span columns, std::size_t index) {
  std::size_t count = 0;
  for (const column& each : columns) count += each.name == columns[index].name ? 1U : 0U;
  return count == 1;
}

/// The common type, unless that is a floating one which would lose digits.
constexpr data_type appended_type(data_type a, data_type b) {
  const data_type common = common_type(a, b);
  return common.is_floating() && !(widens(a, common) && widens(b, common)) ? data_type{} : common;
}

template <class Schema>
inline constexpr auto pooled_columns = []<std::size_t... I>(std::index_sequence<I...>) {
  return std::array{is_pooled_at<Schema, I>...};
}(every_index<Schema>{});

/// Which column of each input is which column of the result; no_column where an input lacks it.
template <class First, class Second>
struct paired_columns {
  struct pairing {
    std::size_t sources[2] = {no_column, no_column};
  };
  struct layout {
    std::array<pairing, width<First> + width<Second>> pairs{};
    std::size_t size = 0;
  };

  /// Columns that share a name, as after a join, pair up by their qualifiers too.
  static constexpr layout all = [] {
    layout found;
    for (; found.size < width<First>; ++found.size) found.pairs[found.size].sources[0] = found.size;
    for (std::size_t i = 0; i < width<Second>; ++i) {
      const auto fits = [&](std::size_t at) {
        const column& a = First::columns[at];
        const column& b = Second::columns[i];
        return a.name == b.name && found.pairs[at].sources[1] == no_column
               && (a.qualifier == b.qualifier
                   || (is_only_one(First::columns, at) && is_only_one(Second::columns, i)));
      };
      std::size_t at = 0;
      while (at < width<First> && !fits(at)) ++at;
      found.pairs[at < width<First> ? at : found.size++].sources[1] = i;
    }
    return found;
  }();

  static constexpr auto columns = [] {
    std::array<column, all.size> result{};
    for (std::size_t i = 0; i < all.size; ++i) {
      const auto [first, second] = all.pairs[i].sources;
      const column& a = first == no_column ? Second::columns[second] : First::columns[first];
      const column& b = second == no_column ? a : Second::columns[second];
      const bool nullable = first == no_column || second == no_column || a.type.nullable || b.type.nullable;
      result[i] = {a.name,
                   appended_type(a.type, b.type).or_null(nullable),
                   a.qualifier,
                   a.equated && b.equated,
                   (first == no_column || pooled_columns<First>[first])
                       && (second == no_column || pooled_columns<Second>[second]),
                   a.side};
    }
    return result;
  }();

  static constexpr message problem(bool may_be_disjoint) {
    for (std::size_t i = 0; i < all.size; ++i) {
      const auto [first, second] = all.pairs[i].sources;
      if (!may_be_disjoint && (first == no_column || second == no_column)) {
        return say("only the ", first == no_column ? "second" : "first", " input has \"",
                   spelling_in(columns, i), "\"; drop it, or pass disjoint_schemas() to fill it with nulls");
      }
      if (!columns[i].type) {
        return say("\"", columns[i].name, "\" is ", name_of(First::columns[first].type),
                   " in the first input and ", name_of(Second::columns[second].type),
                   " in the second; cast one");
      }
    }
    return {};
  }

  static constexpr column_set sources_of(const column_set& needed, std::size_t input) {
    column_set sources;
    for (std::size_t i = 0; i < all.size; ++i) {
      if (needed.has(i) && all.pairs[i].sources[input] != no_column) sources.add(all.pairs[i].sources[input]);
    }
    return sources;
  }

  template <std::size_t I>
  static constexpr data_type type = columns[I].type;
  template <std::size_t I>
  using sample = std::conditional_t<(I < width<First>), value_at<First, (I < width<First> ? I : 0)>,
                                    value_at<Second, (I < width<First> ? 0 : all.pairs[I].sources[1])>>;
  template <std::size_t I>
  using value = maybe_if<typename decltype(result_value<type<I>, sample<I>>())::type, type<I>.nullable>;
};

/// One input's rows with the result's columns.
template <class Base, class Pairs, std::size_t Input>
struct appended_flow {
  using position = position_t<Base>;
  static constexpr bool dense = is_dense<Base>;

  Base base;
  const node& step;

  std::size_t capacity() const { return base.capacity(); }
  template <std::size_t I>
  value_at<Pairs, I> get([[maybe_unused]] const position& at) const {
    constexpr std::size_t source = Pairs::all.pairs[I].sources[Input];
    if constexpr (source == no_column) {
      return {};
    } else {
      return step.guard([&] { return convert<value_at<Pairs, I>>(base.template get<source>(at)); });
    }
  }
  template <std::size_t I, std::size_t Source = Pairs::all.pairs[I].sources[Input]>
    requires(Source != no_column) && shares_cells<Base, Source>
            && std::same_as<plain_t<value_at<Pairs, I>>,
                            plain_t<decltype(std::declval<Base>().template get<Source>(position{}))>>
  const column_view& shared_cells() const {
    return base.template shared_cells<Source>();
  }

  template <class F>
  void for_each(F visit) const {
    base.for_each(visit);
  }
};

/// The first input's sink starts what follows, and at its end runs the second.
template <class Pairs, std::size_t Input, class Next>
struct append_sink : relay<Next> {
  const function_ref<void()>* second_scan = nullptr;

  void start() {
    if (Input == 0) this->next.start();
  }
  template <class Flow>
  void push(const Flow& flow, lane& here) {
    this->next.push(appended_flow<Flow, Pairs, Input>{flow, this->step}, here);
  }
  void finish() {
    if (Input != 0) return;
    if (!this->satisfied()) (*second_scan)();
    this->next.finish();
  }
};

template <class First, class Second>
struct append_plan {
  using pairs = paired_columns<First, Second>;
  static constexpr bool stateful = First::stateful || Second::stateful;
  static constexpr std::string_view origin = First::origin;
  static constexpr const auto& columns = pairs::columns;
  using record_type =
      std::conditional_t<std::same_as<typename First::record_type, typename Second::record_type>
                             && width<First> == width<Second>,
                         typename First::record_type, void>;
  template <std::size_t I>
  using value = value_at<pairs, I>;

  First first;
  Second second;

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    run_state& run = step.run();
    step.passes_all_inputs();
    auto scan = second.template attach<pairs::sources_of(Needed, 1)>(
        step, run.make<append_sink<pairs, 1, Next>>(relay<Next>{step, next}));
    const auto& later = run.make<function_ref<void()>>(run.make<decltype(scan)>(scan));
    return first.template attach<pairs::sources_of(Needed, 0)>(
        step, run.make<append_sink<pairs, 0, Next>>(relay<Next>{step, next}, &later));
  }
};

template <class Second, bool MayBeDisjoint>
struct append_stage {
  static constexpr std::string_view name = "append";
  static constexpr bool holds_rows = true;
  Second second;

  template <class First>
  auto after(const First& first) const {
    if constexpr (mistaken<Second>) {
      return second;
    } else if constexpr (!paired_columns<First, Second>::problem(MayBeDisjoint).empty()) {
      return mistake<paired_columns<First, Second>::problem(MayBeDisjoint)>{};
    } else {
      return append_plan<First, Second>{first, second};
    }
  }
};

}  // namespace detail

/// Lets append take a column that only one input has, which is null in the other's rows.
template <std::same_as<void> = void>
detail::disjoint_option disjoint_schemas() {
  return {};
}

/// This input's rows, then the other's. Columns pair up by name.
template <detail::any_pipeline Other, std::same_as<detail::disjoint_option>... Option>
auto append(const Other& other, Option... /*option*/) {
  return detail::chain_of(detail::append_stage<Other, (sizeof...(Option) > 0)>{other});
}

}  // namespace millrace
