#pragma once

#include <millrace/exec/row_store.hpp>

namespace millrace::detail {

MILLRACE_DEFINE row_store::row_store(std::size_t threads, std::size_t columns, std::size_t row_size)
    : row_size_(row_size), shares_(threads), next_tags_(threads, 0U), columns_(columns) {}
MILLRACE_DEFINE row_store::~row_store() {}

MILLRACE_DEFINE row_store::share& row_store::share_of(const lane& here) const {
  if (!shares_[here]) shares_[here] = std::make_unique<share>(columns_);
  return *shares_[here];
}

MILLRACE_DEFINE row_store::segment row_store::open(std::size_t most, bool hashed, const lane& here) {
  share& mine = share_of(here);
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
  mine.size += filled.size;
}

MILLRACE_DEFINE void row_store::add(std::span<const tagged_row> rows, const lane& here) {
  while (!rows.empty()) {
    segment added = open(std::min(rows.size(), batch_rows), true, here);
    for (; added.size < std::min(rows.size(), batch_rows); ++added.size) {
      copy_text(static_cast<char*>(added.rows) + added.size * row_size_,
                {static_cast<const char*>(rows[added.size].row), row_size_});
      added.hashes[added.size] = rows[added.size].tag;
    }
    close(added, here);
    rows = rows.subspan(added.size);
  }
}

MILLRACE_DEFINE std::size_t row_store::footprint_of(std::size_t thread) const {
  const share* const mine = shares_[thread].get();
  return mine == nullptr ? 0 : mine->size * row_size_ + mine->heap->footprint();
}

MILLRACE_DEFINE void row_store::drain(std::size_t thread,
                                      function_ref<void(tagged_row, std::uint64_t)> take) {
  const std::unique_ptr<share> mine = std::move(shares_[thread]);
  if (!mine) return;
  std::uint64_t& tag = next_tags_[thread];
  for (const segment& each : mine->segments) {
    tag = std::max(tag, std::uint64_t{each.sequence} << 36);  // a morsel may have 2^36 rows
    for (std::size_t i = 0; i < each.size; ++i)
      take({tag++, static_cast<const std::byte*>(each.rows) + i * row_size_},
           each.hashes == nullptr ? 0 : each.hashes[i]);
  }
}

MILLRACE_DEFINE void row_store::clear() {
  for (std::size_t thread = 0; thread < shares_.size(); ++thread) shares_[thread].reset();
  starts_.clear();
  segments_.clear();
  size_ = 0;
}

MILLRACE_DEFINE std::vector<loan> row_store::loans() const {
  std::vector<loan> all;
  for (std::size_t thread = 0; thread < shares_.size(); ++thread) {
    if (shares_[thread]) all.push_back({shares_[thread]->heap, shares_[thread]->heap->footprint()});
  }
  return all;
}

MILLRACE_DEFINE void row_store::seal() {
  if (size_ > 0) return;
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
