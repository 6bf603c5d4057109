#pragma once

#include <cstddef>
#include <string_view>

namespace millrace::detail {

/// A string literal as a template argument.
template <std::size_t N>
struct fixed_string {
  char letters[N]{};

  constexpr fixed_string(const char (&literal)[N]) {
    for (std::size_t i = 0; i < N; ++i) letters[i] = literal[i];
  }
  constexpr std::string_view view() const { return {letters, N - 1}; }
};

}  // namespace millrace::detail
