#pragma once

#include <millrace/expr/aggregate_call.hpp>
#include <millrace/nodes/grouping.hpp>
#include <millrace/nodes/select.hpp>

namespace millrace {
namespace detail {

template <class... Entries>
struct key_list {
  tuple<Entries...> entries;
};

/// Several entries as one argument, such as a pivot's.
template <class... Entries>
struct entry_list {
  tuple<Entries...> entries;
};

template <entry Entry>
tuple<Entry> entries_of(const Entry& one) {
  return tuple_of(one);
}
template <class... Entries>
tuple<Entries...> entries_of(const entry_list<Entries...>& several) {
  return several.entries;
}

template <class T>
concept aggregate_entry = requires(const T& argument) { entries_of(argument); };

template <class Schema, class Selected>
constexpr column column_for() {
  using bound = typename Selected::bound_type;
  if constexpr (std::same_as<typename Selected::name_type, unnamed> && bound_column<bound>) {
    column kept = Schema::columns[bound::index];
    kept.equated = false;
    return kept;
  } else {
    return {Selected::name_type::name, type_of<typename bound::type>, Schema::origin, false,
            is_pooled<Schema, bound>()};
  }
}

template <class In, class Keys, class Aggregates>
struct group_plan;

/// A row for each group: its keys, then a nameless column for each aggregate call.
template <class In, class... Keys, class... Aggregates>
struct group_plan<In, tuple<Keys...>, tuple<Aggregates...>> {
  using bound_keys = tuple<typename Keys::bound_type...>;
  static constexpr expression_traits key_traits = traits_of<typename Keys::bound_type...>;
  static constexpr bool stateful = In::stateful || (key_traits | traits_of<Aggregates...>).stateful;
  static constexpr std::string_view origin = In::origin;
  static constexpr std::string_view role = breaks_loop;
  using record_type = void;

  template <std::size_t I>
  using value = typename type_at<I, typename Keys::bound_type..., Aggregates...>::type;

  static constexpr std::array<column, sizeof...(Keys) + sizeof...(Aggregates)> columns{
      column_for<In, Keys>()..., column{"", type_of<typename Aggregates::type>}...};

  In input;
  bound_keys keys;
  tuple<Aggregates...> aggregates;

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    const auto held = unpack(keys, []<class... Each>(const Each&... each) {
      return tuple_of(group_key<Each, is_pooled<In, Each>()>{each}...);
    });
    using used =
        aggregate_set<tuple<Aggregates...>, indices_of<Needed.slice(sizeof...(Keys), columns.size())>>;
    auto& sink = step.run().make<grouping_sink<std::remove_const_t<decltype(held)>, used, Next>>(
        step, next, held, used{aggregates});
    return input.template attach<key_traits.reads | used::traits.reads>(step, sink);
  }
};

template <class Schema, class Key>
auto checked_key(const Key& key) {
  if constexpr (mistaken<Key>) {
    return key;
  } else if constexpr (!hashable<typename Key::bound_type::type>) {
    return mistake<say(describe_operand<Schema, typename Key::bound_type>(),
                       " cannot be a key: it needs == and std::hash")>{};
  } else {
    return key;
  }
}

template <class Schema, class Entry>
auto bind_key(const Entry& entry) {
  return checked_key<Schema>(bind_entry<Schema>(entry));
}

template <class In, class... Keys, class... Aggregates>
auto grouped(const In& input, const tuple<Keys...>& keys, const tuple<Aggregates...>& aggregates) {
  if constexpr (any_mistaken<Keys..., Aggregates...>) {
    return first_mistake<Keys..., Aggregates...>();
  } else {
    const auto bound = unpack(keys, [](const Keys&... each) { return tuple_of(each.bound...); });
    return group_plan<In, tuple<Keys...>, tuple<Aggregates...>>{input, bound, aggregates};
  }
}

/// An entry that reads the columns from `First` on in place of its calls.
template <std::size_t First, fixed_string Name, class Expression>
auto without_calls(const assignment<Name, Expression>& entry) {
  return assignment<Name, decltype(without_calls<First>(entry.value))>{without_calls<First>(entry.value)};
}

/// The first column that an expression reads outside any aggregate call and that is not a key.
template <class Groups, class Expression>
constexpr std::string_view loose_column(std::type_identity<Expression> /*unused*/) {
  if constexpr (is_column_name<Expression>) {
    if (find_column(Groups::columns, Expression::name).missing()) return Expression::name;
  }
  return "";
}
template <class Groups, class Function, class... Operands>
constexpr std::string_view loose_column(std::type_identity<application<Function, Operands...>> /*unused*/) {
  std::string_view found = "";
  ((found = found.empty() ? loose_column<Groups>(std::type_identity<Operands>{}) : found), ...);
  return found;
}

template <class Keys, class... Entries>
struct aggregate_stage {
  static constexpr std::string_view name = "aggregate";
  static constexpr bool holds_rows = true;
  static constexpr std::size_t key_count = Keys::size_;
  Keys keys;
  tuple<Entries...> entries;

  template <class In>
  auto after(const In& input) const {
    if constexpr (!(is_assignment<Entries> && ...)) {
      return unnamed_entry{};
    } else if constexpr (mistaken<decltype(groups_of(input))>) {
      return groups_of(input);
    } else {
      return results_of(groups_of(input), std::make_index_sequence<key_count>{},
                        std::index_sequence_for<Entries...>{});
    }
  }

 private:
  template <class In>
  auto groups_of(const In& input) const {
    const auto calls =
        unpack(entries, [](const Entries&... each) { return concatenated(calls_in(each.value)...); });
    return grouped(input, unpack(keys, [](const auto&... each) { return tuple_of(bind_key<In>(each)...); }),
                   unpack(calls, [](const auto&... each) {
                     return tuple_of(bind_aggregate<In, "aggregate", key_count == 0>(each)...);
                   }));
  }

  template <class Groups>
  static constexpr std::string_view first_loose_column() {
    std::string_view found = "";
    ((found = found.empty() ? loose_column<Groups>(std::type_identity<decltype(Entries::value)>{}) : found),
     ...);
    return found;
  }

  template <class Groups, std::size_t... K, std::size_t... E>
  auto results_of(const Groups& groups, std::index_sequence<K...> /*keys*/,
                  std::index_sequence<E...> /*entries*/) const {
    if constexpr (!first_loose_column<Groups>().empty()) {
      return mistake<say("\"", first_loose_column<Groups>(),
                         "\" must be a key in by(...) or stand inside an aggregate such as max(...)")>{};
    } else {
      return selection_of(
          groups, selected<unnamed, column_at<K, value_at<Groups, K>>>{}...,
          bind_entry<Groups>(
              without_calls<key_count + calls_before<decltype(Entries::value)...>(E)>(at<E>(entries)))...);
    }
  }
};

}  // namespace detail

/// The keys of an aggregate: columns, or named expressions.
template <detail::entry... Keys>
detail::key_list<Keys...> by(const Keys&... keys) {
  return {detail::tuple_of(keys...)};
}

/// A row for each distinct key, in no particular order. Null keys form one group.
template <class... Keys, detail::aggregate_entry... Entries>
  requires(sizeof...(Keys) + sizeof...(Entries) > 0)
auto aggregate(const detail::key_list<Keys...>& keys, const Entries&... entries) {
  using namespace detail;
  return unpack(concatenated(entries_of(entries)...), [&]<class... Each>(const Each&... each) {
    return chain_of(aggregate_stage<tuple<Keys...>, Each...>{keys.entries, tuple_of(each...)});
  });
}

/// Exactly one row, even for an empty input.
template <detail::aggregate_entry First, detail::aggregate_entry... Rest>
auto aggregate(const First& first, const Rest&... rest) {
  return aggregate(by(), first, rest...);
}

}  // namespace millrace
