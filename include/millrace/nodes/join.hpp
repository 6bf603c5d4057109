#pragma once

#include <millrace/nodes/join_probe.hpp>
#include <millrace/record/fixed_string.hpp>

namespace millrace {
namespace detail {

/// The right side's columns under the join's own name, if it has one.
template <class Right, fixed_string Name>
struct renamed_schema : same_schema<Right> {
  static constexpr std::string_view name = Name.view();
  static constexpr auto columns = [] {
    auto all = Right::columns;
    for (column& each : all) each.qualifier = name.empty() ? each.qualifier : name;
    return all;
  }();
};

/// The left side's columns, then the right's.
template <join_kind Kind, class Left, class Right, column_set Equated>
struct joined_schema {
  static constexpr join_kind kind = Kind;
  static constexpr std::size_t left_width = width<Left>;
  static constexpr bool right_may_be_missing = keeps_unmatched_left(Kind);
  static constexpr std::string_view origin = Left::origin;
  using record_type = void;

  template <std::size_t I>
  using value = std::conditional_t<
      (I < left_width), value_at<Left, (I < left_width ? I : 0)>,
      maybe_if<value_at<Right, (I < left_width ? 0 : I - left_width)>, right_may_be_missing>>;

  static constexpr auto columns = [] {
    std::array<column, left_width + width<Right>> all{};
    for (std::size_t i = 0; i < left_width; ++i) all[i] = Left::columns[i];
    for (std::size_t i = 0; i < width<Right>; ++i) {
      column& right = all[left_width + i] = Right::columns[i];
      right.type.nullable |= right_may_be_missing;
      right.pooled = true;
      right.equated |= Kind == join_kind::inner && Equated.has(i);
    }
    return all;
  }();
};

template <class Schema, class Left, class Right, class Keys>
struct join_plan : Schema {
  using left_key = decltype(Keys::left);
  static constexpr bool stateful =
      Left::stateful || Right::stateful || traits_of<left_key, decltype(Keys::right)>.stateful;

  Left left;
  Right right;
  Keys keys;

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    const auto side = attach_build_side<Needed.slice(width<Left>, width<Schema>)>(right, keys.right, step);
    auto& sink = step.run().make<join_sink<Schema, left_key, std::remove_const_t<decltype(side)>, Next>>(
        step, next, keys.left, side);
    return left.template attach<Needed.slice(0, width<Left>) | left_key::traits.reads>(step, sink);
  }
};

template <join_kind Kind, fixed_string Name, class Right, class Condition>
struct join_stage {
  static constexpr std::string_view name = Kind == join_kind::inner ? "join" : "left_join";
  Right right;
  Condition condition;

  template <class Left>
  auto after(const Left& left) const {
    if constexpr (mistaken<Right>) {
      return right;
    } else {
      using right_schema = renamed_schema<Right, Name>;
      using keys = decltype(bind_keys<Left, right_schema>(condition));
      if constexpr (mistaken<keys>) {
        return keys{};
      } else {
        using schema = joined_schema<Kind, Left, right_schema,
                                     equated_columns<Left, right_schema>(std::type_identity<keys>{})>;
        return join_plan<schema, Left, Right, keys>{
            {}, left, right, bind_keys<Left, right_schema>(condition)};
      }
    }
  }
};

}  // namespace detail

/// A row for each pair whose keys are equal, in the left side's order. The right side is held in memory.
/// `Name` qualifies its columns in place of its record's name.
template <detail::fixed_string Name = "", detail::any_pipeline Right, class... Keys>
auto join(const Right& right, const detail::join_condition<Keys...>& keys) {
  return detail::chain_of(
      detail::join_stage<detail::join_kind::inner, Name, Right, detail::join_condition<Keys...>>{right,
                                                                                                 keys});
}

/// As join, and a left row without a match passes with nulls on the right.
template <detail::fixed_string Name = "", detail::any_pipeline Right, class... Keys>
auto left_join(const Right& right, const detail::join_condition<Keys...>& keys) {
  return detail::chain_of(
      detail::join_stage<detail::join_kind::left, Name, Right, detail::join_condition<Keys...>>{right, keys});
}

}  // namespace millrace
