#pragma once

#include <millrace/exec/row_store.hpp>

namespace millrace::detail {

MILLRACE_DEFINE row_segments::row_segments(std::size_t threads, std::size_t columns) : shares_(threads), columns_(columns) {}
MILLRACE_DEFINE row_segments::~row_segments() {}

MILLRACE_DEFINE row_segments::share& row_segments::share_of(const lane& here) {
  if (!shares_[here]) shares_[here] = std::make_unique<share>(columns_);
  return *shares_[here];
}

MILLRACE_DEFINE void row_segments::seal() {
  // Each thread's segments are in order already, so this is a merge.
  std::vector<std::span<const segment>> rests;
  for (std::size_t thread = 0; thread < shares_.size(); ++thread) {
    if (shares_[thread] && !shares_[thread]->segments.empty()) rests.emplace_back(shares_[thread]->segments);
  }
  while (!rests.empty()) {
    auto& earliest = *std::min_element(rests.begin(), rests.end(), [](auto a, auto b) { return a[0].sequence < b[0].sequence; });
    segments_.push_back(earliest[0]);
    starts_.push_back(earliest[0].rows);
    size_ += earliest[0].size;
    earliest = earliest.subspan(1);
    if (earliest.empty()) {
      earliest = rests.back();
      rests.pop_back();
    }
  }
  if (id_limit() >= no_row) fail({"more than 4 billion rows cannot be held in memory"});
}

}  // namespace millrace::detail
