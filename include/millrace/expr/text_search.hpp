#pragma once

// Tests on text. All compare bytes, so case matters.

#include <millrace/expr/function.hpp>

#include <memory>

namespace millrace {
namespace detail {

constexpr bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

/// In code points.
std::size_t character_count(std::string_view value) noexcept;

/// The offset of character `count`, or the text's size if it has fewer.
std::size_t skip_characters(std::string_view value, std::size_t count) noexcept;

std::size_t find_text(std::string_view value, std::string_view sought) noexcept;

struct text_contains {
  static constexpr std::string_view name = "contains";
  bool operator()(text value, text part) const noexcept { return find_text(value, part) != text::npos; }
};

struct text_starts {
  static constexpr std::string_view name = "starts_with";
  bool operator()(text value, text part) const noexcept {
    return same_text(value.substr(0, part.size()), part);
  }
};

struct text_ends {
  static constexpr std::string_view name = "ends_with";
  bool operator()(text value, text part) const noexcept {
    return same_text(value.substr(value.size() - std::min(value.size(), part.size())), part);
  }
};

struct text_position {
  static constexpr std::string_view name = "instr";
  std::int32_t operator()(text value, text part) const noexcept {
    const std::size_t at = find_text(value, part);
    return at == text::npos ? 0 : static_cast<std::int32_t>(character_count(value.substr(0, at)) + 1);
  }
};

class like_pattern {
 public:
  static constexpr std::string_view name = "like";
  like_pattern(std::string_view pattern, char escape);
  bool operator()(text value) const noexcept;

  std::uint64_t digest = 0;  // of its arguments, for a stream's definition

 private:
  struct pieces;
  std::shared_ptr<const pieces> pieces_;
};

}  // namespace detail

template <class Text, class Part>
  requires detail::some_expression<Text, Part>
constexpr auto contains(const Text& value, const Part& part) {
  return detail::invoked(detail::text_contains{}, value, part);
}

template <class Text, class Part>
  requires detail::some_expression<Text, Part>
constexpr auto starts_with(const Text& value, const Part& part) {
  return detail::invoked(detail::text_starts{}, value, part);
}

template <class Text, class Part>
  requires detail::some_expression<Text, Part>
constexpr auto ends_with(const Text& value, const Part& part) {
  return detail::invoked(detail::text_ends{}, value, part);
}

/// Where `part` first occurs, in characters from 1; 0 if it does not.
template <class Text, class Part>
  requires detail::some_expression<Text, Part>
constexpr auto instr(const Text& value, const Part& part) {
  return detail::invoked(detail::text_position{}, value, part);
}

/// SQL's LIKE: % is any text and _ any one character, unless `escape` comes before it.
template <expression Text>
auto like(const Text& value, std::string_view pattern, char escape = '\\') {
  return detail::invoked(detail::like_pattern(pattern, escape), value);
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/expr/impl/text_search.ipp>
#endif
