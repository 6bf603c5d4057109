#pragma once

#include <millrace/exec/row_store.hpp>

namespace millrace::detail {

MILLRACE_DEFINE row_store::row_store(std::size_t threads, std::size_t columns, std::size_t row_size)
    : row_size_(row_size), shares_(threads), columns_(columns) {}
MILLRACE_DEFINE row_store::~row_store() {}

MILLRACE_DEFINE row_store::segment row_store::open(std::size_t most, bool hashed, const lane& here) {
  if (!shares_[here]) shares_[here] = std::make_unique<share>(columns_);
  share& mine = *shares_[here];
  const std::size_t alignment =
      std::min<std::size_t>(row_size_ & -row_size_, 64);  // so that few rows straddle cache lines
  return {mine.rows.allocate(most * row_size_, alignment),
          hashed ? mine.hashes.array<std::uint64_t>(most) : nullptr, 0, here.sequence};
}

MILLRACE_DEFINE void row_store::close(const segment& filled, const lane& here) {
  share& mine = *shares_[here];
  mine.rows.shrink_to(static_cast<std::byte*>(filled.rows) + filled.size * row_size_);
  if (filled.hashes != nullptr) mine.hashes.shrink_to(filled.hashes + filled.size);
  if (filled.size > 0) mine.segments.push_back(filled);
}

MILLRACE_DEFINE void row_store::seal() {
  // Each thread's segments are in order already, so this is a merge.
  std::vector<std::span<const segment>> rests;
  for (std::size_t thread = 0; thread < shares_.size(); ++thread) {
    if (shares_[thread] && !shares_[thread]->segments.empty()) rests.emplace_back(shares_[thread]->segments);
  }
  while (!rests.empty()) {
    auto& earliest = *std::min_element(rests.begin(), rests.end(),
                                       [](auto a, auto b) { return a[0].sequence < b[0].sequence; });
    segments_.push_back(earliest[0]);
    starts_.push_back(static_cast<std::byte*>(earliest[0].rows));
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
