#pragma once

#include <millrace/exec/partitions.hpp>

namespace millrace::detail {

MILLRACE_DEFINE bool hash_partitions::are_worthwhile(hashes_by_table tables) {
  std::size_t total = 0;
  std::size_t largest = 0;
  for (const auto hashes : tables) {
    total += hashes.size();
    largest = std::max(largest, hashes.size());
  }
  return total - largest > morsel_rows;
}

MILLRACE_DEFINE hash_partitions::hash_partitions(hashes_by_table tables, scheduler& threads)
    : tables_(tables.size()) {
  std::size_t total = 0;
  for (const auto hashes : tables) total += hashes.size();
  count_ = total < morsel_rows ? 1 : std::clamp<std::size_t>(std::bit_ceil(total / 8192), 16, 2048);
  typical_size_ = total / count_ * 9 / 8;

  // A directory takes its bucket from a hash's top and its tag from the bottom; these bits are neither.
  const auto partition_of = [mask = count_ - 1](std::uint64_t hash) { return hash >> 12 & mask; };
  threads.scan(tables.size(), [&](lane& here) {
    const std::span<const std::uint64_t> hashes = tables[here.morsel];
    auto& [ids, starts] = tables_[here.morsel];
    ids.resize(hashes.size());
    starts.resize(count_ + 1);
    std::fill(starts.begin(), starts.end(), 0);
    for (const std::uint64_t hash : hashes) ++starts[partition_of(hash)];
    for (std::size_t i = 1; i <= count_; ++i) starts[i] += starts[i - 1];
    for (std::size_t i = hashes.size(); i-- > 0;)
      ids[--starts[partition_of(hashes[i])]] = static_cast<row_id>(i);
  });
}

MILLRACE_DEFINE hash_partitions::~hash_partitions() {}

}  // namespace millrace::detail
