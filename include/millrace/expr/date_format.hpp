#pragma once

// Dates to and from text, with the patterns of Java and Spark: "dd MMM yyyy HH:mm".

#include <millrace/expr/cast.hpp>
#include <millrace/expr/function.hpp>

#include <memory>

namespace millrace {
namespace detail {

class time_pattern {
 public:
  /// `to_parse`: refuse what can be written but not read.
  time_pattern(std::string_view pattern, bool to_parse);

  text format(arena& scratch, datetime time) const;
  /// Text that does not fit is an error.
  datetime parse(std::string_view source) const;

  std::uint64_t digest = 0;  // of its arguments, for a stream's definition

 private:
  struct fields;
  std::shared_ptr<const fields> fields_;
};

struct time_formatter {
  static constexpr std::string_view name = "date_format";
  time_pattern pattern;
  text operator()(arena& scratch, datetime time) const { return pattern.format(scratch, time); }
};

template <class Time>
struct time_parser {
  static constexpr std::string_view name = std::same_as<Time, date> ? "to_date" : "to_timestamp";
  time_pattern pattern;
  Time operator()(text source) const { return convert<Time>(pattern.parse(source)); }
};

}  // namespace detail

template <expression When>
auto date_format(const When& when, std::string_view pattern) {
  return detail::invoked(detail::time_formatter{{pattern, false}}, when);
}

template <expression Text>
auto to_date(const Text& source, std::string_view pattern) {
  return detail::invoked(detail::time_parser<date>{{pattern, true}}, source);
}

template <expression Text>
auto to_timestamp(const Text& source, std::string_view pattern) {
  return detail::invoked(detail::time_parser<datetime>{{pattern, true}}, source);
}

template <expression E>
constexpr auto to_date(const E& source) {
  return cast<date>(source);
}

template <expression E>
constexpr auto to_timestamp(const E& source) {
  return cast<datetime>(source);
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/expr/impl/date_format.ipp>
#endif
