#pragma once

#include <millrace/exec/row_store.hpp>

namespace millrace::detail {

/// The rows of a store in an order that has each child before its parent. `parents` is by row id, with no_row
/// for a root. Rows in a cycle are left out, and `in_cycle` is set to the first of them.
[[gnu::noinline]] inline plain_vector<row_id> children_first(const row_store& rows,
                                                             std::span<const row_id> parents,
                                                             row_id& in_cycle) {
  plain_vector<row_id> waiting(rows.id_limit());  // children not yet listed
  std::fill(waiting.begin(), waiting.end(), 0);
  rows.for_each_id([&](row_id id) {
    if (parents[id] != no_row) ++waiting[parents[id]];
  });
  plain_vector<row_id> order;
  order.reserve(rows.size());
  rows.for_each_id([&](row_id id) {
    if (waiting[id] == 0) order.push_back(id);
  });
  for (std::size_t i = 0; i < order.size(); ++i) {
    const row_id parent = parents[order[i]];
    if (parent != no_row && --waiting[parent] == 0) order.push_back(parent);
  }
  in_cycle = no_row;
  rows.for_each_id([&](row_id id) {
    if (waiting[id] != 0) in_cycle = std::min(in_cycle, id);
  });
  return order;
}

}  // namespace millrace::detail
