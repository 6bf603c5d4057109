#pragma once

// Needs millrace::text (RE2). Matching takes linear time, so there are no backreferences or lookarounds.

#include <millrace/expr/function.hpp>

#include <memory>

namespace millrace {
namespace detail {

class regex {
 public:
  explicit regex(std::string_view pattern, std::string_view replacement = "", int group = 0);

  bool matches(text value) const;
  text extract(text value) const;
  text replace(arena& scratch, text value) const;
  list<text> split(arena& scratch, text value, std::int64_t most) const;

  std::uint64_t digest = 0;  // of its arguments, for a stream's definition

 private:
  struct compiled;
  std::shared_ptr<const compiled> compiled_;
};

struct regex_test {
  static constexpr std::string_view name = "regexp_like";
  regex pattern;
  bool operator()(text value) const { return pattern.matches(value); }
};

struct regex_extraction {
  static constexpr std::string_view name = "regexp_extract";
  regex pattern;
  text operator()(text value) const { return pattern.extract(value); }
};

struct regex_replacement {
  static constexpr std::string_view name = "regexp_replace";
  regex pattern;
  text operator()(arena& scratch, text value) const { return pattern.replace(scratch, value); }
};

struct regex_split {
  static constexpr std::string_view name = "split";
  regex pattern;
  list<text> operator()(arena& scratch, text value, std::int64_t most) const {
    return pattern.split(scratch, value, most);
  }
};

}  // namespace detail

/// Whether the pattern occurs anywhere.
template <expression Text>
auto regexp_like(const Text& value, std::string_view pattern) {
  return detail::invoked(detail::regex_test{detail::regex(pattern)}, value);
}

/// A group of the first match, 0 being all of it; empty text if there is no match.
template <expression Text>
auto regexp_extract(const Text& value, std::string_view pattern, int group = 1) {
  return detail::invoked(detail::regex_extraction{detail::regex(pattern, "", group)}, value);
}

/// Replaces every match. In `replacement`, $1 is a group and \$ a dollar sign.
template <expression Text>
auto regexp_replace(const Text& value, std::string_view pattern, std::string_view replacement) {
  return detail::invoked(detail::regex_replacement{detail::regex(pattern, replacement)}, value);
}

/// The list of the parts between matches. With a positive `most`, the last of that many holds the rest.
template <expression Text>
auto split(const Text& value, std::string_view pattern, int most = -1) {
  return detail::invoked(detail::regex_split{detail::regex(pattern)}, value, most);
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/text/impl/regex.ipp>
#endif
