#pragma once

#include <millrace/nodes/aggregate.hpp>

namespace millrace {
namespace detail {

struct distinct_stage {
  static constexpr std::string_view name = "distinct";
  static constexpr bool holds_rows = true;

  template <class In>
  auto after(const In& input) const {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return grouped(input, tuple_of(checked_key<In>(selected<unnamed, column_at<I, value_at<In, I>>>{})...),
                     tuple<>());
    }(every_index<In>{});
  }
};

}  // namespace detail

/// One of each set of equal rows, in no particular order. Nulls are equal here.
template <std::same_as<void> = void>
auto distinct() {
  return detail::chain_of(detail::distinct_stage{});
}

}  // namespace millrace
