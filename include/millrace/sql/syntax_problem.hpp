#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>

namespace millrace {

/// Lines and columns count from 1.
struct syntax_problem {
  std::string message;
  std::size_t line = 1;
  std::size_t column = 1;
};

inline std::string format_as(const syntax_problem& problem) {
  return fmt::format("line {}, column {}: {}", problem.line, problem.column, problem.message);
}

/// With `data_360`, what only Data 360's streaming transforms would refuse is a problem too.
enum class dialect : std::uint8_t { millrace, data_360 };

}  // namespace millrace
