#pragma once

// on(...): which keys a join compares, and in which types.

#include <millrace/expr/comparison.hpp>
#include <millrace/expr/logic.hpp>
#include <millrace/nodes/flow.hpp>

namespace millrace {
namespace detail {

template <class... Equalities>
struct join_condition {
  tuple<Equalities...> equalities;
};

/// One side of an equality, as the type `T` in which the sides meet. A value beyond `T` matches nothing.
template <class T, class Bound, bool Pooled>
struct key_part {
  static constexpr bool is_pooled = Pooled;
  using type = maybe<T>;
  using bound_type = Bound;
  template <class Other>
  using as = key_part<Other, Bound, Pooled>;
  static constexpr expression_traits traits = Bound::traits;

  Bound bound;

  void prime(node& step) { detail::prime(bound, step); }

  template <class Row>
  maybe<T> operator()(const Row& row) const {
    const auto value = bound(row);
    const maybe<T> key = try_convert<T>(plain(value));
    return {key.value, both(key.valid, is_valid(value))};
  }
};

/// One side's key.
template <class... Parts>
struct join_key {
  using type = tuple<plain_t<typename Parts::type>...>;
  static constexpr expression_traits traits = traits_of<Parts...>;
  static constexpr bool can_spill = (spillable<typename Parts::type> && ...);
  static constexpr bool pooled = (Parts::is_pooled && ...);

  tuple<Parts...> parts;

  void prime(node& step) { detail::prime(parts, step); }

  /// False if any part is null.
  template <class Row>
  bool store(const Row& row, type& key) const {
    bool valid = true;
    for_each_index<sizeof...(Parts)>([&](auto i) {
      auto part = at<i>(parts)(row);
      set_value(at<i>(key), part.value);
      valid &= part.valid;
    });
    return valid;
  }

  template <class Row>
  [[gnu::noinline]] std::string display(const Row& row) const {
    return display_key(unpack(parts, [&](const Parts&... each) { return tuple_of(each.bound(row)...); }));
  }
};

template <class Part>
inline constexpr decimal_shape shape_of_key = type_of<typename Part::type>.shape;

template <class Left, class Right>
struct key_pair {
  Left left;
  Right right;
};

constexpr data_type join_key_type(data_type a, data_type b) {
  return a.id == b.id || (a.is_integer() && b.is_integer()) ? common_type(a, b) : data_type{};
}
template <class A, class B>
inline constexpr data_type join_key_type_of = join_key_type(type_of<A>, type_of<B>);

template <class LeftSchema, class RightSchema, class Expression>
auto bind_equality(const Expression& /*other*/) {
  return mistake<say(
      "on(...) takes equalities such as \"AccountId\"_col == \"Id\"_col; put other conditions in "
      "where(...)")>{};
}

template <class LeftSchema, class RightSchema, class A, class B>
auto bind_equality(const application<comparison<relation::equal>, A, B>& equality) {
  using left = bound_t<LeftSchema, A>;
  using right = bound_t<RightSchema, B>;
  if constexpr (any_mistaken<left, right> && !any_mistaken<bound_t<LeftSchema, B>, bound_t<RightSchema, A>>) {
    return mistake<say("in on(...) the left input's column comes first; swap the sides of ==")>{};
  } else if constexpr (mistaken<left>) {
    return mistake<say("left input: ", left::complaint)>{};
  } else if constexpr (mistaken<right>) {
    return mistake<say("right input: ", right::complaint)>{};
  } else if constexpr (!join_key_type_of<typename left::type, typename right::type>) {
    return mistake<say("key types must agree, but got ", describe_operand<LeftSchema, left>(), " and ",
                       describe_operand<RightSchema, right>())>{};
  } else if constexpr (!hashable<typename left::type>) {
    return mistake<say(describe_operand<LeftSchema, left>(),
                       " cannot be a key: it needs == and std::hash")>{};
  } else {
    using key = typename decltype(result_value<join_key_type_of<typename left::type, typename right::type>,
                                               typename left::type>())::type;
    return key_pair<key_part<key, left, is_pooled<LeftSchema, left>()>, key_part<key, right, false>>{
        {at<0>(equality.operands).template bind<LeftSchema>()},
        {at<1>(equality.operands).template bind<RightSchema>()}};
  }
}

/// The two sides' keys as a key_pair, or a mistake.
template <class LeftSchema, class RightSchema, class... Equalities>
auto bind_keys(const join_condition<Equalities...>& condition) {
  const auto together = []<class... Pairs>(const Pairs&... pairs) {
    if constexpr (any_mistaken<Pairs...>) {
      return first_mistake<Pairs...>();
    } else {
      return key_pair<join_key<decltype(Pairs::left)...>, join_key<decltype(Pairs::right)...>>{
          {tuple_of(pairs.left...)}, {tuple_of(pairs.right...)}};
    }
  };
  return unpack(condition.equalities, [&](const Equalities&... each) {
    return together(bind_equality<LeftSchema, RightSchema>(each)...);
  });
}

/// The keys for probing an index, whose own key must be the same columns.
template <class... Left, class... Right, class... Indexed>
auto keys_for_index(const key_pair<join_key<Left...>, join_key<Right...>>& keys,
                    std::type_identity<join_key<Indexed...>> /*index*/) {
  if constexpr (!std::same_as<type_list<typename Right::bound_type...>,
                              type_list<typename Indexed::bound_type...>>) {
    return mistake<say(
        "the right sides of on(...) must be the index's key columns, in the order of its by(...)")>{};
  } else if constexpr (((shape_of_key<Left>.scale > shape_of_key<Indexed>.scale) || ...)) {
    return mistake<say("a key has more decimal places than the index's; cast it")>{};
  } else {
    using left = join_key<typename Left::template as<plain_t<typename Indexed::type>>...>;
    return unpack(keys.left.parts, [](const Left&... parts) {
      return key_pair<left, join_key<Indexed...>>{
          {tuple_of(typename Left::template as<plain_t<typename Indexed::type>>{parts.bound}...)}, {}};
    });
  }
}

/// The right columns that are equal to a left column of the same name wherever the keys match.
template <class LeftSchema, class RightSchema, class... Left, class... Right>
constexpr column_set equated_columns(
    std::type_identity<key_pair<join_key<Left...>, join_key<Right...>>> /*keys*/) {
  column_set equated;
  [[maybe_unused]] const auto consider = [&]<class A, class B>() {
    if constexpr (bound_column<A> && bound_column<B>) {
      if (LeftSchema::columns[A::index].name == RightSchema::columns[B::index].name) equated.add(B::index);
    }
  };
  (consider.template operator()<typename Left::bound_type, typename Right::bound_type>(), ...);
  return equated;
}

}  // namespace detail

/// A join's keys: left column == right column. Several equalities make a composite key.
template <expression... Equalities>
  requires(sizeof...(Equalities) > 0)
auto on(const Equalities&... equalities) {
  return detail::unpack(detail::concatenated(detail::conjuncts(equalities)...),
                        []<class... Each>(const Each&... each) {
                          return detail::join_condition<Each...>{detail::tuple_of(each...)};
                        });
}

}  // namespace millrace
