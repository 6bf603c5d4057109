#pragma once

// Expressions over constants, for testing functions.

#include "rows.hpp"

struct Nothing {
  int Unused;
};

/// A constant as an expression.
template <class T>
auto lit(const T& value) {
  return detail::to_expression(value);
}

template <class T>
auto null_of() {
  return lit(opt<T>());
}

inline auto on_day(std::string_view iso) { return cast<date>(lit(iso)); }
inline auto at_time(std::string_view iso) { return cast<datetime>(lit(iso)); }

/// The expression's value as text. Evaluating it directly spares each check a pipeline to compile.
template <class Expression>
std::string value_of(const Expression& formula) {
  struct row {
    detail::arena& scratch;
  };
  detail::arena scratch;
  return detail::display(formula.template bind<detail::record_schema<Nothing>>()(row{scratch}));
}
