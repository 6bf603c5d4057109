#pragma once

#include <millrace/expr/column.hpp>

namespace millrace {
namespace detail {

template <class... Names>
struct key_columns {};

}  // namespace detail

/// The columns that are unique in an object or a feed. Null is one key value like any other.
template <detail::fixed_string... Names>
  requires(sizeof...(Names) > 0)
detail::key_columns<detail::column_name<Names>...> primary_key(detail::column_name<Names>... /*columns*/) {
  return {};
}

}  // namespace millrace
