#pragma once

// The kinds of join, and the columns that each gives.

#include <millrace/nodes/pipeline.hpp>
#include <millrace/record/list.hpp>

namespace millrace::detail {

enum class join_kind : std::uint8_t { inner, left, right, full, cross, semi, anti, lookup, multi_lookup };

constexpr std::string_view name_of(join_kind kind) {
  constexpr std::string_view names[] = {"join",      "left_join", "right_join", "full_join",   "cross_join",
                                        "semi_join", "anti_join", "lookup",     "multi_lookup"};
  return names[static_cast<std::size_t>(kind)];
}

constexpr bool keeps_unmatched_right(join_kind kind) {
  return kind == join_kind::right || kind == join_kind::full;
}
constexpr bool pads_right(join_kind kind) {
  return kind == join_kind::left || kind == join_kind::full || kind == join_kind::lookup;
}
constexpr bool only_filters(join_kind kind) { return kind == join_kind::semi || kind == join_kind::anti; }

/// The right side's columns under the join's own name, if it has one. Those that clash within that side keep
/// their qualifiers, to stay apart.
template <class Right, fixed_string Name>
struct renamed_schema : same_schema<Right> {
  static constexpr std::string_view name = Name.view();
  static constexpr auto columns = [] {
    auto all = Right::columns;
    for (std::size_t i = 0; i < all.size() && !name.empty(); ++i) {
      if (all[i].side == 0 || !is_prefixed_on_output(all, i)) all[i].qualifier = name;
    }
    return all;
  }();
};

/// The left side's columns, then the right's.
template <join_kind Kind, class Left, class Right, column_set Equated>
struct joined_schema {
  static constexpr std::size_t left_width = width<Left>;
  static constexpr std::string_view origin = Left::origin;
  using record_type = void;

  template <class T>
  using right_value =
      std::conditional_t<Kind == join_kind::multi_lookup, list<T>, maybe_if<T, pads_right(Kind)>>;

  template <std::size_t I>
  using value =
      std::conditional_t<(I < left_width),
                         maybe_if<value_at<Left, (I < left_width ? I : 0)>, keeps_unmatched_right(Kind)>,
                         right_value<value_at<Right, (I < left_width ? 0 : I - left_width)>>>;

  static constexpr auto columns = []<std::size_t... R>(std::index_sequence<R...>) {
    std::array<column, left_width + width<Right>> all{};
    std::size_t first_right_side = 0;
    for (std::size_t i = 0; i < left_width; ++i) {
      all[i] = Left::columns[i];
      first_right_side = std::max(first_right_side, all[i].side + 1);
      all[i].type.nullable |= keeps_unmatched_right(Kind);
    }
    constexpr data_type right_types[] = {type_of<right_value<value_at<Right, R>>>...};
    for (std::size_t i = 0; i < width<Right>; ++i) {
      column& right = all[left_width + i] = Right::columns[i];
      right.type = right_types[i];
      right.side += first_right_side;
      right.equated |= Kind == join_kind::inner && Equated.has(i);
    }
    return all;
  }(every_index<Right>{});
};

/// A semi or anti join gives the left side's columns only.
template <join_kind Kind, class Left, class Right, column_set Equated>
using join_result =
    std::conditional_t<only_filters(Kind), same_schema<Left>, joined_schema<Kind, Left, Right, Equated>>;

}  // namespace millrace::detail
