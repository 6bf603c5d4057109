#pragma once

// SQL and formulas, parsed by the compiler into the same nodes and expressions as the piped form.

#include <millrace/sql/check_syntax.hpp>
#include <millrace/sql/statements.hpp>

namespace millrace {
namespace detail::sql {

template <fixed_string Name>
struct table_name {
  template <class Source>
  auto operator=(Source&& source) const {  // NOLINT(misc-unconventional-assign-operator)
    if constexpr (any_pipeline<std::remove_cvref_t<Source>>) {
      return table_binding<Name, std::remove_cvref_t<Source>>{source};
    } else {
      return table_binding<Name, decltype(input(std::forward<Source>(source)))>{
          input(std::forward<Source>(source))};
    }
  }
};

template <class Parsed, class... Bindings>
auto statement_of(const Bindings&... bindings) {
  if constexpr (any_mistaken<typename Bindings::rows_type...>) {
    return poisoned{};
  } else if constexpr (!Parsed::result.problem.empty()) {
    return mistake<Parsed::result.problem>{};
  } else {
    return lower_statement<typename Parsed::key>(tuple_of(bindings...));
  }
}

template <message Problem>
struct misspelt_formula {
  using is_expression = void;

  template <class Schema>
  mistake<Problem> bind() const {
    return {};
  }
};

template <class Parsed>
constexpr auto formula_of() {
  if constexpr (Parsed::result.problem.empty()) {
    return formula_at<typename Parsed::key, Parsed::result.root>{};
  } else {
    return misspelt_formula<Parsed::result.problem>{};
  }
}

}  // namespace detail::sql

inline namespace literals {

/// "orders__dll"_table = source, where the source is a pipeline or anything that input() takes.
template <detail::fixed_string Name>
constexpr detail::sql::table_name<Name> operator""_table() {
  return {};
}

}  // namespace literals

MILLRACE_BEGIN_COMPLAINTS
/// The pipeline that a SELECT statement describes.
template <detail::fixed_string Text, detail::fixed_string... Names, class... Rows>
[[nodiscard]] auto sql(const detail::sql::table_binding<Names, Rows>&... tables) {
  using parsed = detail::sql::parsed_text<Text, false>;
  using result = decltype(detail::sql::statement_of<parsed>(tables...));
  if constexpr (detail::mistaken<result>) {
    using reported = detail::mistake_in<result, "sql">;
    constexpr bool valid = detail::is_reported<reported>;
    static_assert(valid, MILLRACE_COMPLAINT(reported));
    return detail::poisoned{};
  } else {
    return detail::sql::statement_of<parsed>(tables...);
  }
}
MILLRACE_END_COMPLAINTS

/// The expression that a piece of SQL describes, such as "Amount * Probability / 100".
template <detail::fixed_string Text>
inline constexpr auto formula = detail::sql::formula_of<detail::sql::parsed_text<Text, true>>();

}  // namespace millrace
