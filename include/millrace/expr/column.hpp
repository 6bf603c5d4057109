#pragma once

#include <millrace/expr/call.hpp>
#include <millrace/record/fixed_string.hpp>

namespace millrace {
namespace detail {

template <fixed_string Name>
struct column_name;

/// "Name"_col = expression
template <fixed_string Name, class Expression>
struct assignment {
  using target = column_name<Name>;
  static constexpr std::string_view name = Name.view();
  Expression value;
};

template <fixed_string Name>
struct column_name {
  using is_expression = void;
  using target = column_name;
  static constexpr std::string_view name = Name.view();

  template <class T>
  constexpr auto operator=(const T& value) const {  // NOLINT(misc-unconventional-assign-operator)
    return assignment<Name, formula_t<T>>{to_formula(value)};
  }

  template <class Schema>
  auto bind() const {
    constexpr column_match match = find_column(Schema::columns, name);
    if constexpr (match.unique()) {
      return column_at<match.index, value_at<Schema, match.index>>{};
    } else {
      return mistake<lookup_problem(Schema::columns, name)>{};
    }
  }
};

template <class T>
inline constexpr bool is_column_name = false;
template <fixed_string Name>
inline constexpr bool is_column_name<column_name<Name>> = true;

template <class T>
inline constexpr bool is_assignment = false;
template <fixed_string Name, class Expression>
inline constexpr bool is_assignment<assignment<Name, Expression>> = true;

/// What a node's argument may be. It includes unnamed expressions so that they get a message, not a page
/// of overloads.
template <class T>
concept entry = expression<T> || is_assignment<T>;

template <class T>
concept named_entry = is_column_name<T> || is_assignment<T>;

template <entry T>
constexpr const auto& expression_of(const T& item) {
  if constexpr (is_assignment<T>) {
    return item.value;
  } else {
    return item;
  }
}

template <class Schema, class Entry>
using bound_entry_t = decltype(expression_of(std::declval<const Entry&>()).template bind<Schema>());

using unnamed_entry = mistake<say("a computed column needs a name, as in \"Total\"_col = ...")>;

}  // namespace detail

inline namespace literals {

/// The column of that name. It is const so that "a"_col = "a"_col is not a copy assignment.
template <detail::fixed_string Name>
constexpr const detail::column_name<Name> operator""_col() {  // NOLINT(readability-const-return-type)
  return {};
}

}  // namespace literals
}  // namespace millrace
