#pragma once

#include <millrace/nodes/join.hpp>
#include <millrace/nodes/select.hpp>

namespace millrace {
namespace detail {

/// Column `Old`, or column `New` where the lookup before it matched, which column `Marker` shows.
template <class Schema, std::size_t Old, std::size_t New, std::size_t Marker, class NewValue>
struct updated_column {
  using type = maybe_if<value_at<Schema, Old>, is_maybe<NewValue>>;
  static constexpr expression_traits traits{column_set::of(Old).with(New).with(Marker), true};

  template <class Row>
  type operator()(const Row& row) const {
    return chosen(row.template get<Marker>().valid, convert<type>(row.template get<New>()),
                  convert<type>(row.template get<Old>()));
  }
};

/// Updates each entry's `Target`. The new values are in the columns from `First` on.
template <std::size_t First, std::size_t Marker, class In>
In with_updates(const In& input) {
  return input;
}
template <std::size_t First, std::size_t Marker, class In, class Target, class Value, class... Rest>
auto with_updates(const In& input, type_list<Target, Value> /*entry*/, Rest... rest) {
  using formula = updated_column<In, Target::index, First, Marker, typename Value::type>;
  return with_updates<First + 1, Marker>(compute_plan<In, Target::index, unnamed, formula>{input, {}},
                                         rest...);
}

/// A column keeps its type. A number may narrow, since each is checked, but may not lose its fraction.
template <class Old, class New>
constexpr bool takes() {
  if (std::same_as<plain_t<Old>, std::string_view> || any_list<plain_t<Old>>)
    return std::same_as<plain_t<Old>, plain_t<New>>;
  return widens(type_of<New>, type_of<Old>) || keeps_fraction(type_of<New>, type_of<Old>);
}

template <class Left, class Right, class Entry>
auto update_problem() {
  using target = bound_t<Left, typename Entry::target>;
  using value = bound_entry_t<Right, Entry>;
  if constexpr (mistaken<target>) {
    return target{};
  } else if constexpr (mistaken<value>) {
    return mistake<say("other input: ", value::complaint)>{};
  } else if constexpr (!takes<typename target::type, typename value::type>()) {
    return mistake<say(describe_operand<Left, target>(), " cannot take ", describe_operand<Right, value>(),
                       "; cast it")>{};
  }
}

template <class Right, class Condition, class Entries, class Options>
struct update_stage;

template <class Right, class Condition, class... Entries, class... Options>
struct update_stage<Right, Condition, tuple<Entries...>, tuple<Options...>> {
  static constexpr std::string_view name = "update";
  Right right;
  Condition condition;
  tuple<Entries...> entries;
  tuple<Options...> options;

  template <class Left>
  auto after(const Left& left) const {
    if constexpr (mistaken<Right>) {
      return right;
    } else if constexpr (is_index<Right>) {
      return mistake<say("it takes a pipeline; with an index, use lookup and then transform")>{};
    } else if constexpr (any_mistaken<decltype(update_problem<Left, Right, Entries>())...>) {
      return first_mistake<decltype(update_problem<Left, Right, Entries>())...>();
    } else if constexpr (mistaken<decltype(looked_up(left))>) {
      return looked_up(left);
    } else {
      constexpr std::size_t first = width<Left> + width<Right>;
      const auto updated = with_updates<first, first + sizeof...(Entries)>(
          looked_up(left),
          type_list<bound_t<Left, typename Entries::target>, bound_entry_t<Right, Entries>>{}...);
      return project_plan<std::remove_const_t<decltype(updated)>,
                          subset_layout<column_set::first(width<Left>)>>{updated};
    }
  }

 private:
  /// The left columns, the right ones, the new values, and a marker that is null without a match.
  template <class Left>
  auto looked_up(const Left& left) const {
    const auto values = unpack(entries, [&](const Entries&... each) {
      return pipeline_of(
          with_all_rows(with_appended(right, each.value.template bind<Right>()..., literal<bool>{true})),
          "new values");
    });
    return unpack(options, [&](const Options&... each) {
      return join_of<join_kind::lookup, "">(left, values, condition, each...);
    });
  }
};

}  // namespace detail

/// Where keys match, each "Column"_col = expression takes its value from the other input's row; other rows
/// pass unchanged. Several matches are treated as lookup treats them, and the same options apply.
template <detail::right_side Other, class... Keys, class... Arguments>
  requires((detail::is_assignment<Arguments> || ...)
           && ((detail::is_assignment<Arguments> || join_option<Arguments>) && ...))
auto update(const Other& other, const detail::join_condition<Keys...>& keys, const Arguments&... arguments) {
  using namespace detail;
  auto entries = concatenated(tuple_if<is_assignment<Arguments>>(arguments)...);
  auto options = concatenated(tuple_if<!is_assignment<Arguments>>(arguments)...);
  return chain_of(update_stage<Other, join_condition<Keys...>, decltype(entries), decltype(options)>{
      other, keys, entries, options});
}

}  // namespace millrace
