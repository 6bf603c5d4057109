#pragma once

#include <millrace/record/text.hpp>

#include <bit>

namespace millrace::detail::jsonl {

/// Marks the bytes of a word that a JSON string cannot hold as they are: quotes, backslashes and control
/// characters. The lowest mark is always right.
constexpr std::uint64_t special_bytes(std::uint64_t word) {
  constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  const auto below = [](std::uint64_t bytes, std::uint64_t limit) { return (bytes - ones * limit) & ~bytes; };
  return (below(word ^ ones * 0x02, 0x21) | below(word ^ ones * '\\', 1))
         & ones * 0x80;  // ^ 2 puts the quote at 0x20
}

/// The first such byte from `at` on. There must be one, and seven readable bytes after it.
inline const char* next_special(const char* at) {
  for (;; at += 8) {
    if (const std::uint64_t marks = special_bytes(load<std::uint64_t>(at)))
      return at + std::countr_zero(marks) / 8;
  }
}

}  // namespace millrace::detail::jsonl
