#pragma once

#include <millrace/expr/logic.hpp>
#include <millrace/nodes/ordering.hpp>

namespace millrace {
namespace detail {

struct join_setting {
  using is_join_option = void;
};

template <class Expression>
struct match_condition : join_setting {
  Expression condition;
};

struct match_required : join_setting {};
struct right_is_unique : join_setting {};

/// Without keys, the first in the right side's order.
template <class... Keys>
struct first_in_order : join_setting {
  tuple<Keys...> keys;
};

/// Stands for an option that was not given.
struct absent {
  static constexpr expression_traits traits{};
};

template <class Pair, class Expression, class... Rest>
auto bind_where(const match_condition<Expression>& option, const Rest&... /*rest*/) {
  return bind_condition<Pair>(option.condition);
}
template <class Pair>
absent bind_where() {
  return {};
}
template <class Pair, class Other, class... Rest>
auto bind_where(const Other& /*other*/, const Rest&... rest) {
  return bind_where<Pair>(rest...);
}

template <class Right, class... Keys, class... Rest>
auto bind_choice(const first_in_order<Keys...>& option, const Rest&... /*rest*/) {
  return bind_ordering<Right>(option.keys);
}
template <class Right>
absent bind_choice() {
  return {};
}
template <class Right, class Other, class... Rest>
auto bind_choice(const Other& /*other*/, const Rest&... rest) {
  return bind_choice<Right>(rest...);
}

template <class T>
inline constexpr bool is_match_condition = false;
template <class Expression>
inline constexpr bool is_match_condition<match_condition<Expression>> = true;

/// A join's options, bound.
template <class Where, class Choice, bool MustMatch, bool UniqueRight>
struct join_rules {
  static constexpr bool has_where = !std::same_as<Where, absent>;
  static constexpr bool has_choice = !std::same_as<Choice, absent>;
  static constexpr bool must_match = MustMatch;
  static constexpr bool unique_right = UniqueRight;

  Where where;
  Choice choice;
};

/// `Pair` has both sides' columns.
template <class Pair, class Right, class... Options>
auto bind_rules(const Options&... options) {
  using where = decltype(bind_where<Pair>(options...));
  using choice = decltype(bind_choice<Right>(options...));
  if constexpr (any_mistaken<where, choice>) {
    return first_mistake<where, choice>();
  } else if constexpr ((0 + ... + is_match_condition<Options>) > 1) {
    return mistake<say("give one where(...), and join its conditions with &&")>{};
  } else {
    return join_rules<where, choice, (std::same_as<Options, match_required> || ...),
                      (std::same_as<Options, right_is_unique> || ...)>{bind_where<Pair>(options...),
                                                                       bind_choice<Right>(options...)};
  }
}

}  // namespace detail

template <class T>
concept join_option = requires { typename T::is_join_option; };

/// A further condition on both sides' columns. It is part of the match, so an outer join keeps a row that
/// fails it.
template <expression Condition>
detail::match_condition<Condition> where(const Condition& condition) {
  return {{}, condition};
}

/// Makes a left row without a match an error that names its key.
template <std::same_as<void> = void>
detail::match_required must_match() {
  return {};
}

/// Makes a left row with several matches an error that names its key.
template <std::same_as<void> = void>
detail::right_is_unique unique_right() {
  return {};
}

/// For lookup and update: of several matches, takes the first in the right side's order.
template <std::same_as<void> = void>
detail::first_in_order<> first_match() {
  return {};
}

/// For lookup and update: of several matches, takes the first in this order.
template <detail::order_key First, detail::order_key... Rest>
detail::first_in_order<First, Rest...> first_by(const First& first, const Rest&... rest) {
  return {{}, detail::tuple_of(first, rest...)};
}

}  // namespace millrace
