#pragma once

#include <millrace/nodes/report.hpp>

namespace millrace {

MILLRACE_DEFINE const node_report& run_report::operator[](std::string_view label) const {
  for (const node_report& node : nodes) {
    if (node.label == label) return node;
  }
  detail::fail({"the report has no node ", detail::in_quotes(label)});
}

namespace detail {

MILLRACE_DEFINE std::string with_commas(std::int64_t count) {
  std::string digits = fmt::to_string(count);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

MILLRACE_DEFINE std::string notes_of(const node_report& node) {
  std::string notes;
  if (node.unmatched > 0) notes = with_commas(node.unmatched) + " unmatched";
  for (const std::string& key : node.unmatched_keys)
    notes += (&key == node.unmatched_keys.data() ? ", such as " : ", ") + key;
  for (const std::string& note : node.notes) notes += (notes.empty() ? "" : "; ") + note;
  return notes;
}

}  // namespace detail

MILLRACE_DEFINE std::string format_as(const run_report& report) {
  using namespace detail;
  constexpr column columns[] = {{"node"}, {"rows in", {kind::int64}}, {"rows out", {kind::int64}}, {"notes"}};
  std::vector<std::string> cells;
  for (const node_report& node : report.nodes) {
    cells.push_back(std::string(2 * node.depth, ' ') + node.label);
    cells.push_back(with_commas(node.rows_in));
    cells.push_back(with_commas(node.rows_out));
    cells.push_back(notes_of(node));
  }
  return fmt::format("{}{:.1f} ms on {} thread{}\n", format_grid(columns, cells),
                     report.elapsed.count() * 1000, report.threads, report.threads == 1 ? "" : "s");
}

}  // namespace millrace
