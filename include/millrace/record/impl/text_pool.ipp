#pragma once

#include <millrace/record/text_pool.hpp>

#include <array>

namespace millrace::detail {

MILLRACE_DEFINE text_pool::text_pool() {}
MILLRACE_DEFINE text_pool::~text_pool() {}

MILLRACE_DEFINE constant_text::constant_text(std::string_view value) {
  const std::size_t size = value.size();
  const auto bytes = std::make_shared<std::string>(reinterpret_cast<const char*>(&size), sizeof size);
  view_ = std::string_view(bytes->append(value)).substr(sizeof size);
  owner_ = bytes;
}

[[gnu::flatten]] MILLRACE_DEFINE pooled_text text_pool::share(std::string_view value) {
  const auto slot_for = [this](std::string_view sought) -> pooled_text& {
    for (std::size_t at = hash_text(sought);; ++at) {
      pooled_text& slot = slots_[at & (slots_.size() - 1)];
      if (slot.is_null() || same_text(slot.view(), sought)) return slot;
    }
  };
  if (known_ >= slots_.size() / 4 && known_ < most_known) [[unlikely]] {
    const auto old =
        std::exchange(slots_, plain_vector<pooled_text>(std::max<std::size_t>(256, 4 * slots_.size())));
    std::fill(slots_.begin(), slots_.end(), pooled_text{});
    for (const pooled_text each : old) {
      if (!each.is_null()) slot_for(each.view()) = each;
    }
  }
  pooled_text& slot = slot_for(value);
  if (!slot.is_null()) {
    ++repeats_;
    return slot;
  }
  if (known_ == most_known) return pooled_text::copy(value, memory_);
  ++known_;
  return slot = pooled_text::copy(value, memory_);
}

}  // namespace millrace::detail
