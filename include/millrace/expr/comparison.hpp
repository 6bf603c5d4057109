#pragma once

#include <millrace/exec/keys.hpp>
#include <millrace/expr/application.hpp>
#include <millrace/record/convert.hpp>

namespace millrace::detail {

enum class relation : std::uint8_t { equal, not_equal, less, less_equal, greater, greater_equal };

template <relation Relation>
struct comparison {
  static constexpr std::string_view name =
      std::array{"==", "!=", "<", "<=", ">", ">="}[static_cast<std::size_t>(Relation)];
  static constexpr std::string_view needs = "two values of one kind that can be compared";

  static constexpr data_type rule(data_type a, data_type b) {
    return {common_type(a, b) ? kind::boolean : kind::none};
  }
  static constexpr bool is_total(data_type a, data_type /*b*/) { return !a.is(kind::other); }

  template <class A, class B>
  static constexpr bool accepts =
      Relation <= relation::not_equal ? std::equality_comparable<unwrapped_t<A>> : orderable<A>;

  template <class R, class A, class B>
  static bool apply(const A& a, const B& b) {
    // Exact numbers compare exactly as they are, whatever their types.
    if constexpr ((std::floating_point<A> || std::floating_point<B>) && !std::same_as<A, B>) {
      return apply<R>(convert<double>(a), convert<double>(b));
    } else if constexpr (Relation <= relation::not_equal) {
      return equal_values(a, b) == (Relation == relation::equal);
    } else if constexpr (Relation == relation::less || Relation == relation::greater_equal) {
      return less_values(a, b) == (Relation == relation::less);
    } else {
      return less_values(b, a) == (Relation == relation::greater);
    }
  }
};

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator==(const A& a, const B& b) {
  return applied(comparison<relation::equal>{}, a, b);
}
template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator!=(const A& a, const B& b) {
  return applied(comparison<relation::not_equal>{}, a, b);
}
template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator<(const A& a, const B& b) {
  return applied(comparison<relation::less>{}, a, b);
}
template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator<=(const A& a, const B& b) {
  return applied(comparison<relation::less_equal>{}, a, b);
}
template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator>(const A& a, const B& b) {
  return applied(comparison<relation::greater>{}, a, b);
}
template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator>=(const A& a, const B& b) {
  return applied(comparison<relation::greater_equal>{}, a, b);
}

}  // namespace millrace::detail
