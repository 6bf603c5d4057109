#pragma once

// Needs millrace::text (utf8proc).

#include <millrace/expr/function.hpp>

namespace millrace {
namespace detail {

text change_unicode_case(arena& scratch, text value, bool to_upper);

template <bool Upper>
struct case_change {
  static constexpr std::string_view name = Upper ? "upper" : "lower";

  text operator()(arena& scratch, text value) const {
    constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
    constexpr std::uint64_t first = Upper ? 0x61 : 0x41;  // 'a' or 'A'
    if (!is_ascii(value)) [[unlikely]]
      return change_unicode_case(scratch, value, Upper);
    char* letters = scratch.array<char>(value.size());
    // Flips bit 5 of the letters among eight bytes.
    const auto change = [&](std::size_t at) {
      auto word = load<std::uint64_t>(value.data() + at);
      word ^= ((word + ones * (0x80 - first)) & ~(word + ones * (0x80 - first - 26)) & ones * 0x80) >> 2;
      std::memcpy(letters + at, &word, 8);
    };
    if (value.size() < 8) {
      for (std::size_t i = 0; i < value.size(); ++i)
        letters[i] = static_cast<char>(
            value[i] ^ (static_cast<unsigned char>(value[i] - static_cast<char>(first)) < 26 ? 0x20 : 0));
    } else {
      for (std::size_t at = 0; at + 8 < value.size(); at += 8) change(at);
      change(value.size() - 8);
    }
    return {letters, value.size()};
  }
};

}  // namespace detail

/// By Unicode's rules for no particular language: "Maße" gives "MASSE".
template <expression Text>
constexpr auto upper(const Text& value) {
  return detail::invoked(detail::case_change<true>{}, value);
}

template <expression Text>
constexpr auto lower(const Text& value) {
  return detail::invoked(detail::case_change<false>{}, value);
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/text/impl/unicode.ipp>
#endif
