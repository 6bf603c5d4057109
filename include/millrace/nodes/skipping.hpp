#pragma once

// What a filter tells a stored source, so that it can pass over files and row groups.

#include <millrace/expr/conditional.hpp>
#include <millrace/expr/logic.hpp>
#include <millrace/nodes/storage.hpp>

namespace millrace::detail {

/// A literal or a parameter.
template <class Bound>
concept bound_constant = requires(const Bound& bound) { bound.value; } && Bound::traits.reads.size() == 0
                         && !type_of<typename Bound::type>.is(kind::other);

template <bound_constant Bound>
any_value value_of_constant(const Bound& constant) {
  const typename Bound::type value = constant(nullptr);
  return is_valid(value) ? any_value::of_cell(to_cell(plain(value)), type_of<typename Bound::type>)
                         : any_value{};
}

/// Adds the ranges outside which a condition cannot be true. They may be wider than they need be.
template <class Condition>
void add_ranges(const Condition& /*other*/, std::vector<field_range>& /*ranges*/) {}

template <relation Relation, class A, class B>
void add_ranges(const bound_application<comparison<Relation>, A, B>& condition,
                std::vector<field_range>& ranges) {
  constexpr bool is_equal = Relation == relation::equal;
  constexpr bool a_is_less = is_equal || Relation == relation::less || Relation == relation::less_equal;
  constexpr bool b_is_less = is_equal || Relation >= relation::greater;
  const auto add = [&](std::size_t field, const any_value& value, bool is_least, bool is_most) {
    ranges.push_back({field, {is_least ? value : any_value{}, is_most ? value : any_value{}}});
  };
  if constexpr (bound_column<A> && bound_constant<B>) {
    add(A::index, value_of_constant(at<1>(condition.operands)), b_is_less, a_is_less);
  } else if constexpr (bound_constant<A> && bound_column<B>) {
    add(B::index, value_of_constant(at<0>(condition.operands)), a_is_less, b_is_less);
  }
}

template <bound_column Value, bound_constant Low, bound_constant High>
void add_ranges(const bound_application<within, Value, Low, High>& condition,
                std::vector<field_range>& ranges) {
  ranges.push_back(
      {Value::index,
       {value_of_constant(at<1>(condition.operands)), value_of_constant(at<2>(condition.operands))}});
}

/// The same for the filters that directly follow a source.
template <class Sink>
void add_filter_ranges([[maybe_unused]] const Sink& sink, [[maybe_unused]] std::vector<field_range>& ranges) {
  if constexpr (requires { typename Sink::is_filter; }) {
    for_each_conjunct(sink.condition, [&](const auto& part) { add_ranges(part, ranges); });
    add_filter_ranges(sink.next, ranges);
  }
}

}  // namespace millrace::detail
