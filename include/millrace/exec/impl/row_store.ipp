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

MILLRACE_DEFINE std::vector<loan> row_store::loans() const {
  std::vector<loan> all;
  for (std::size_t thread = 0; thread < shares_.size(); ++thread) {
    if (shares_[thread]) all.push_back({shares_[thread]->heap, shares_[thread]->heap->footprint()});
  }
  return all;
}

MILLRACE_DEFINE void row_store::seal() {
  std::vector<std::span<const segment>> lists;
  for (std::size_t thread = 0; thread < shares_.size(); ++thread) {
    if (shares_[thread]) lists.emplace_back(shares_[thread]->segments);
  }
  merge_ascending(std::move(lists), &segment::sequence, [&](const segment& next) {
    segments_.push_back(next);
    starts_.push_back(static_cast<std::byte*>(next.rows));
    size_ += next.size;
  });
  if (id_limit() >= no_row) fail({"more than 4 billion rows cannot be held in memory"});
}

}  // namespace millrace::detail
