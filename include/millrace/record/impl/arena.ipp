#pragma once

#include <millrace/record/arena.hpp>

#include <bit>

namespace millrace::detail {

MILLRACE_DEFINE arena::arena() {}
MILLRACE_DEFINE arena::~arena() { rewind({}); }

MILLRACE_DEFINE void arena::open_block(std::size_t bytes) {
  constexpr std::size_t smallest = 4096;
  constexpr std::size_t largest = std::size_t{8} << 20;
  const std::size_t index = state_.blocks_used;
  if (index == blocks_.size()) blocks_.emplace_back();
  if (blocks_[index].size() < bytes) {
    const std::size_t usual =
        index == 0 ? smallest : std::min(4 * std::bit_floor(blocks_[index - 1].size()), largest);
    const std::size_t others = footprint() - blocks_[index].size();
    blocks_[index] = buffer(std::max(bytes, usual));
    footprint_.store(others + blocks_[index].size(), std::memory_order_relaxed);
  }
  state_.next = blocks_[index].data();
  state_.end = state_.next + blocks_[index].size();
  state_.blocks_used = index + 1;
}

MILLRACE_DEFINE void arena::rewind(const state& saved) {
  for (const cleanup* entry = state_.cleanups; entry != saved.cleanups; entry = entry->earlier) {
    entry->destroy(entry->object);
  }
  state_ = saved;
}

}  // namespace millrace::detail
