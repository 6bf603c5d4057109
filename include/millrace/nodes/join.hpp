#pragma once

#include <millrace/nodes/join_probe.hpp>
#include <millrace/nodes/qualified_keys.hpp>

namespace millrace {
namespace detail {

/// `Left` and `Right` run; `Schema`, `RightSchema` and `Pair` are what their columns look like.
template <join_kind Kind, class Schema, class RightSchema, class Pair, class Keys, class Rules, class Left,
          class Right>
struct join_plan : Schema {
  static constexpr join_kind kind = Kind;
  using right_schema = RightSchema;
  using pair_schema = Pair;
  using left_key = decltype(Keys::left);
  using rules_type = Rules;
  static constexpr expression_traits where_traits = decltype(Rules::where)::traits;
  static constexpr expression_traits choice_traits = decltype(Rules::choice)::traits;
  static constexpr bool stateful =
      Left::stateful || Right::stateful
      || (traits_of<left_key, decltype(Keys::right)> | where_traits | choice_traits).stateful;
  static constexpr std::string_view role = "cut, to probe in stages";

  Left left;
  Right right;
  Keys keys;
  Rules rules;

  static constexpr column_set left_reads(const column_set& needed) {
    return (needed | where_traits.reads).slice(0, width<Left>) | left_key::traits.reads;
  }
  /// But for those of its key.
  static constexpr column_set right_reads(const column_set& needed) {
    return (needed | where_traits.reads).slice(width<Left>, width<Pair>) | choice_traits.reads;
  }

  static constexpr bool only_presence = only_filters(Kind) && !Rules::has_where && !Rules::unique_right;

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    constexpr column_set used = Needed.slice(width<Left>, width<Pair>);
    announce_keys<Left, Right>(step, keys);
    constexpr column_set from_left = left_reads(Needed);
    constexpr column_set from_right = right_reads(Needed);
    using left_columns = packed_columns<Left, from_left>;
    // All of a cross join's rows have one key, so no bin would be smaller than the whole.
    constexpr bool can_spill = Kind != join_kind::cross && !is_index<Right> && left_key::can_spill
                               && left_columns::can_spill && packed_columns<Right, from_right>::can_spill;
    auto side = attach_build_side<from_right>(right, keys.right,
                                              {only_presence, can_spill, keeps_unmatched_right(Kind)}, step);
    using sink =
        join_sink<join_plan, used, decltype(side), std::conditional_t<can_spill, left_columns, void>, Next>;
    return left.template attach<from_left>(step, step.run().make<sink>(step, next, keys.left, rules, side));
  }

  // A later filter may run on an input if that changes neither the rows nor whether the join refuses them.
  using takes_filters = void;
  static constexpr bool has_checks =
      Rules::must_match || Rules::unique_right || (Kind == join_kind::lookup && !Rules::has_choice);

  static constexpr bool may_filter_left(const column_set& reads) {
    return !has_checks && !keeps_unmatched_right(Kind) && reads.size() == reads.rank(width<Left>);
  }
  static constexpr bool may_filter_right(const column_set& reads) {
    return !has_checks && !is_index<Right> && (Kind == join_kind::inner || Kind == join_kind::cross)
           && reads.rank(width<Left>) == 0;
  }

  template <class NewLeft, class NewRight>
  join_plan<Kind, Schema, RightSchema, Pair, Keys, Rules, NewLeft, NewRight> with(
      const NewLeft& new_left, const NewRight& new_right) const {
    return {{}, new_left, new_right, keys, rules};
  }
};

/// Against an index, the left key takes the index's types.
template <class Left, class Right, class Keys>
auto keys_for(const Keys& keys) {
  if constexpr (mistaken<Keys> || !is_index<Right>) {
    return with_qualifiers<Left, Right>(keys);
  } else if constexpr (!std::same_as<Keys, decltype(with_qualifiers<Left, Right>(keys))>) {
    return mistake<say(
        "both keys have a KQ_ qualifier; add it to the index's by(...) and to on(...), or wrap the left key "
        "in unqualified(...)")>{};
  } else {
    return keys_for_index(keys, std::type_identity<typename Right::key>{});
  }
}

template <join_kind Kind, fixed_string Name, class Left, class Right, class Condition, class... Options>
auto join_of(const Left& left, const Right& right, const Condition& condition, const Options&... options) {
  if constexpr (mistaken<Right>) {
    return right;
  } else {
    using right_schema = renamed_schema<Right, Name>;
    using keys = decltype(keys_for<Left, Right>(bind_keys<Left, right_schema>(condition)));
    if constexpr (mistaken<keys>) {
      return keys{};
    } else {
      constexpr column_set equated = equated_columns<Left, right_schema>(std::type_identity<keys>{});
      using pair = joined_schema<join_kind::inner, Left, right_schema, equated>;
      using rules = decltype(bind_rules<pair, right_schema>(options...));
      if constexpr (mistaken<rules>) {
        return rules{};
      } else if constexpr (rules::has_choice && Kind != join_kind::lookup) {
        return mistake<say("first_by(...) and first_match() are for lookup and update")>{};
      } else {
        return join_plan<Kind, join_result<Kind, Left, right_schema, equated>, right_schema, pair, keys,
                         rules, Left, Right>{{},
                                             left,
                                             right,
                                             keys_for<Left, Right>(bind_keys<Left, right_schema>(condition)),
                                             bind_rules<pair, right_schema>(options...)};
      }
    }
  }
}

template <join_kind Kind, fixed_string Name, class Right, class Condition, class... Options>
struct join_stage {
  static constexpr std::string_view name = name_of(Kind);
  static constexpr bool holds_rows = keeps_unmatched_right(Kind);
  Right right;
  Condition condition;
  tuple<Options...> options;

  template <class Left>
  auto after(const Left& left) const {
    return unpack(options, [&](const Options&... each) {
      return join_of<Kind, Name>(left, right, condition, each...);
    });
  }
};

template <join_kind Kind, fixed_string Name, class Right, class Condition, class... Options>
auto join_chain(const Right& right, const Condition& condition, const Options&... options) {
  return chain_of(
      join_stage<Kind, Name, Right, Condition, Options...>{right, condition, tuple_of(options...)});
}

/// A pipeline, or an index from make_index.
template <class T>
concept right_side = any_pipeline<T> || is_index<T>;

}  // namespace detail

// Every join holds its right side in memory and keeps its left side's order. Null keys never match.
// `Name` qualifies the right side's columns in place of its record's name.

/// A row for each pair that matches.
template <detail::fixed_string Name = "", detail::right_side Right, class... Keys, join_option... Options>
auto join(const Right& right, const detail::join_condition<Keys...>& keys, const Options&... options) {
  return detail::join_chain<detail::join_kind::inner, Name>(right, keys, options...);
}

/// Also each left row without a match, with nulls on the right.
template <detail::fixed_string Name = "", detail::right_side Right, class... Keys, join_option... Options>
auto left_join(const Right& right, const detail::join_condition<Keys...>& keys, const Options&... options) {
  return detail::join_chain<detail::join_kind::left, Name>(right, keys, options...);
}

/// Also, at the end, each right row without a match, with nulls on the left.
template <detail::fixed_string Name = "", detail::right_side Right, class... Keys, join_option... Options>
auto right_join(const Right& right, const detail::join_condition<Keys...>& keys, const Options&... options) {
  return detail::join_chain<detail::join_kind::right, Name>(right, keys, options...);
}

/// Also the rows of both sides that have no match.
template <detail::fixed_string Name = "", detail::right_side Right, class... Keys, join_option... Options>
auto full_join(const Right& right, const detail::join_condition<Keys...>& keys, const Options&... options) {
  return detail::join_chain<detail::join_kind::full, Name>(right, keys, options...);
}

/// The left rows that have a match.
template <detail::fixed_string Name = "", detail::right_side Right, class... Keys, join_option... Options>
auto semi_join(const Right& right, const detail::join_condition<Keys...>& keys, const Options&... options) {
  return detail::join_chain<detail::join_kind::semi, Name>(right, keys, options...);
}

/// The left rows that have no match.
template <detail::fixed_string Name = "", detail::right_side Right, class... Keys, join_option... Options>
auto anti_join(const Right& right, const detail::join_condition<Keys...>& keys, const Options&... options) {
  return detail::join_chain<detail::join_kind::anti, Name>(right, keys, options...);
}

/// Exactly one row for each left row, with nulls where there is no match. Matches that disagree in a column
/// that is used are an error, unless first_by or first_match picks one.
template <detail::fixed_string Name = "", detail::right_side Right, class... Keys, join_option... Options>
auto lookup(const Right& right, const detail::join_condition<Keys...>& keys, const Options&... options) {
  return detail::join_chain<detail::join_kind::lookup, Name>(right, keys, options...);
}

/// One row for each left row, in which each right column is the list of its matches' values.
template <detail::fixed_string Name = "", detail::right_side Right, class... Keys, join_option... Options>
auto multi_lookup(const Right& right, const detail::join_condition<Keys...>& keys,
                  const Options&... options) {
  return detail::join_chain<detail::join_kind::multi_lookup, Name>(right, keys, options...);
}

/// A row for every pair, or for those that where(...) accepts.
template <detail::fixed_string Name = "", detail::any_pipeline Right, join_option... Options>
auto cross_join(const Right& right, const Options&... options) {
  return detail::join_chain<detail::join_kind::cross, Name>(right, detail::join_condition<>{}, options...);
}

}  // namespace millrace
