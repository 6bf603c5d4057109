#pragma once

#include <boost/hana/basic_tuple.hpp>

namespace millrace::detail {

namespace hana = boost::hana;

/// Far cheaper to compile than std::tuple, and trivially copyable when its elements are.
template <class... T>
using tuple = hana::basic_tuple<T...>;

// Hana's own at_c and unpack dispatch through tags and concept checks, a cost paid for every column.
template <std::size_t I, class Tuple>
constexpr decltype(auto) at(Tuple& values) {
  return hana::at_impl<hana::basic_tuple_tag>::apply(values, std::integral_constant<std::size_t, I>{});
}

template <class Tuple, class F>
constexpr decltype(auto) unpack(Tuple&& values, F&& function) {
  return hana::unpack_impl<hana::basic_tuple_tag>::apply(values, function);
}

/// Calls `visit` with each index below `Count`, as a std::integral_constant.
template <std::size_t Count, class F>
constexpr void for_each_index(F visit) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (visit(std::integral_constant<std::size_t, I>{}), ...);
  }(std::make_index_sequence<Count>{});
}

template <class... T>
constexpr tuple<T...> tuple_of(const T&... values) {
  return tuple<T...>(values...);
}

/// A tuple of the value, or an empty one.
template <bool Wanted, class T>
auto tuple_if(const T& value) {
  if constexpr (Wanted) {
    return tuple_of(value);
  } else {
    return tuple<>();
  }
}

constexpr tuple<> concatenated() { return {}; }

template <class First, class... Rest>
constexpr auto concatenated(const First& first, const Rest&... rest) {
  return unpack(first, [&](const auto&... front) {
    return unpack(concatenated(rest...), [&](const auto&... back) { return tuple_of(front..., back...); });
  });
}

}  // namespace millrace::detail
