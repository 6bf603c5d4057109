#pragma once

// Sort keys, as order_by, window and first_by take them.

#include <millrace/exec/sort.hpp>
#include <millrace/nodes/flow.hpp>

namespace millrace {
namespace detail {

/// `Expression` is unbound as the user wrote it, and later bound.
template <class Expression, bool Descending, bool NullsFirst>
struct directed {
  using expression_type = Expression;
  template <class T>
  using rule = sort_rule<T, Descending, NullsFirst>;
  template <class Other>
  using with = directed<Other, Descending, NullsFirst>;
  template <bool First>
  using with_nulls = directed<Expression, Descending, First>;

  Expression key;
};

template <class T>
concept order_key = expression<T> || requires { typename T::expression_type; };

/// As in Spark, null is the smallest value.
template <order_key Key>
constexpr auto direction_of(const Key& key) {
  if constexpr (expression<Key>) {
    return directed<Key, false, true>{key};
  } else {
    return key;
  }
}

template <class... Keys>
struct ordering {
  static constexpr expression_traits traits = traits_of<typename Keys::expression_type...>;
  tuple<Keys...> keys;

  void prime([[maybe_unused]] node& step) {
    unpack(keys, [&](Keys&... each) { (detail::prime(each.key, step), ...); });
  }

  template <class A, class B>
  bool before([[maybe_unused]] const A& a, [[maybe_unused]] const B& b) const {
    int order = 0;
    unpack(keys, [&](const Keys&... each) {
      static_cast<void>((((order = Keys::template rule<typename Keys::expression_type::type>::compare(
                               each.key(a), each.key(b)))
                          == 0)
                         && ...));
    });
    return order < 0;
  }
};

template <class Schema, class Key>
auto bind_order_key(const Key& key) {
  using direction = decltype(direction_of(key));
  using bound = bound_t<Schema, typename direction::expression_type>;
  if constexpr (mistaken<bound>) {
    return bound{};
  } else if constexpr (!sortable<plain_t<typename bound::type>>) {
    return mistake<say("cannot sort by ", describe_operand<Schema, bound>())>{};
  } else {
    return typename direction::template with<bound>{direction_of(key).key.template bind<Schema>()};
  }
}

template <class Schema, class... Keys>
auto bind_ordering(const tuple<Keys...>& keys) {
  if constexpr (any_mistaken<decltype(bind_order_key<Schema>(std::declval<Keys>()))...>) {
    return first_mistake<decltype(bind_order_key<Schema>(std::declval<Keys>()))...>();
  } else {
    return unpack(keys, [](const Keys&... each) {
      return ordering<decltype(bind_order_key<Schema>(each))...>{tuple_of(bind_order_key<Schema>(each)...)};
    });
  }
}

}  // namespace detail

/// Smallest first, after any nulls. A bare expression sorts this way.
template <expression E>
constexpr detail::directed<E, false, true> asc(const E& key) {
  return {key};
}

/// Largest first, and nulls last.
template <expression E>
constexpr detail::directed<E, true, false> desc(const E& key) {
  return {key};
}

template <detail::order_key Key>
constexpr auto nulls_first(const Key& key) {
  return
      typename decltype(detail::direction_of(key))::template with_nulls<true>{detail::direction_of(key).key};
}

template <detail::order_key Key>
constexpr auto nulls_last(const Key& key) {
  return
      typename decltype(detail::direction_of(key))::template with_nulls<false>{detail::direction_of(key).key};
}

}  // namespace millrace
