#pragma once

// Results as text, so that a test states its expected rows in one line and needs no struct for them.

#include <millrace/millrace.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

using namespace millrace;
using namespace std::chrono_literals;
using doctest::Contains;
using std::nullopt;

template <class T>
using opt = std::optional<T>;

namespace support {

/// A target that keeps a header and then each row as comma-separated text.
detail::stored_file<void> lines_target(std::vector<std::string>& lines);

std::string join_lines(std::vector<std::string> lines, bool sorted);

}  // namespace support

/// The header, then the rows.
template <class Pipeline, class... Options>
std::vector<std::string> lines_of(const Pipeline& rows, const Options&... options) {
  std::vector<std::string> lines;
  (rows | output(support::lines_target(lines))).run(options...);
  return lines;
}

/// "1,a; 2,null"
template <class Pipeline, class... Options>
std::string rows_of(const Pipeline& rows, const Options&... options) {
  return support::join_lines(lines_of(rows, options...), false);
}

template <class Pipeline, class... Options>
std::string sorted_rows_of(const Pipeline& rows, const Options&... options) {
  return support::join_lines(lines_of(rows, options...), true);
}

template <class Pipeline>
std::string header_of(const Pipeline& rows) {
  return lines_of(rows).front();
}

template <class Pipeline, class... Options>
run_report report_of(const Pipeline& rows, const Options&... options) {
  std::vector<std::string> lines;
  return (rows | output(support::lines_target(lines))).run(options...);
}

/// The type that an expression has over a record.
template <class R, class Expression>
std::string type_in(const Expression& /*formula*/) {
  constexpr detail::data_type type =
      detail::type_of<typename detail::bound_t<detail::record_schema<R>, Expression>::type>;
  return std::string(detail::name_of(type).view()) + (type.nullable ? "?" : "");
}

/// A folder of other people's test files, which are not part of this project. Empty, and the test reports
/// itself skipped, unless MILLRACE_PUBLIC_DATA says where they are.
inline std::filesystem::path public_data(std::string_view name) {
  const char* root = std::getenv("MILLRACE_PUBLIC_DATA");  // NOLINT(concurrency-mt-unsafe)
  if (root == nullptr) MESSAGE("SKIPPED: MILLRACE_PUBLIC_DATA is not set");
  return root == nullptr ? std::filesystem::path() : std::filesystem::path(root) / name;
}

#define CHECK_FAILS(expression, part) \
  CHECK_THROWS_WITH_AS(static_cast<void>(expression), Contains(part), millrace::error)
