#pragma once

#include <millrace/nodes/catalogue.hpp>
#include <millrace/sql/syntax_problem.hpp>

namespace millrace {

namespace detail::sql {
std::vector<syntax_problem> check_statement(std::string_view text, std::span<const table_description> known,
                                            std::string_view target, dialect rules);
}

/// Such as a lake.
template <class T>
concept catalogue = requires(const T& tables) {
  { tables.catalogue() } -> std::same_as<std::vector<detail::table_description>>;
};

/// Every problem that sql<text> would have with these tables, in the order of the text. A syntax error hides
/// what follows it.
template <catalogue Tables>
std::vector<syntax_problem> check_syntax(std::string_view text, const Tables& tables,
                                         dialect rules = dialect::millrace) {
  return detail::sql::check_statement(text, tables.catalogue(), {}, rules);
}

/// The same, and those that it would have writing to an object, if that exists.
template <catalogue Tables, class Object>
  requires requires(const Object& object) { object.address().table_name(); }
std::vector<syntax_problem> check_syntax(std::string_view text, const Tables& tables, const Object& target,
                                         dialect rules = dialect::millrace) {
  return detail::sql::check_statement(text, tables.catalogue(), target.address().table_name(), rules);
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/sql/impl/check_syntax.ipp>
#endif
