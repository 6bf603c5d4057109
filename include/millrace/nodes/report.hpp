#pragma once

#include <millrace/record/format.hpp>

#include <vector>

namespace millrace {

struct node_report {
  std::string label;
  std::size_t depth = 0;  // how many joins' right sides it is within
  std::int64_t rows_in = 0;
  std::int64_t rows_out = 0;
  std::int64_t unmatched = 0;                 // a join's left rows that found no partner
  std::vector<std::string> unmatched_keys;    // the first few of their keys
  std::vector<std::string> notes;             // what a reader skipped, or a writer made
  std::chrono::duration<double> loop_time{};  // of a source: its loop, with all that is fused into it
  bool is_output = false;
};

/// What a run did. fmt prints it as a table.
struct run_report {
  std::vector<node_report> nodes;  // each after its inputs
  std::chrono::duration<double> elapsed{};
  std::size_t threads = 1;

  /// The first node with this label; throws if there is none.
  const node_report& operator[](std::string_view label) const;
};

std::string format_as(const run_report& report);

namespace detail {
std::string with_commas(std::int64_t count);
std::string notes_of(const node_report& node);
}  // namespace detail

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/nodes/impl/report.ipp>
#endif
