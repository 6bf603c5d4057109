#pragma once

#include <millrace/record/arena.hpp>
#include <millrace/record/error.hpp>

#include <limits>

namespace millrace::detail {

/// Text in one word: a pointer to its length, which its bytes follow.
struct pooled_text {
  static constexpr std::uint32_t no_bytes[2] = {};
  const std::uint32_t* header = no_bytes;

  text view() const { return {reinterpret_cast<const char*>(header + 1), *header}; }
};

/// Holds one column's text. Repeated values share a copy, which keeps a column of few values in cache and
/// lets its addresses serve as dictionary codes. A column of many values stops paying for the search.
class text_pool {
 public:
  pooled_text add(std::string_view value) {
    ++added_;
    if (added_ < warm_up || (known_ == most_known && repeats_ < added_ / 8)) return copy(value);
    if (known_ >= slots_.size() / 4 && known_ < most_known) [[unlikely]] grow();
    pooled_text& slot = slot_for(value);
    if (slot.header != pooled_text::no_bytes) {
      ++repeats_;
      return slot;
    }
    if (known_ == most_known) return copy(value);
    ++known_;
    return slot = copy(value);
  }

 private:
  static constexpr std::size_t warm_up = 64;  // a tiny column is not worth the slots
  static constexpr std::size_t most_known = 4096;

  pooled_text& slot_for(std::string_view value) const {
    for (std::size_t at = hash_text(value);; ++at) {
      pooled_text& slot = slots_[at & (slots_.size() - 1)];
      if (slot.header == pooled_text::no_bytes || same_text(slot.view(), value)) return slot;
    }
  }

  [[gnu::noinline]] void grow() {
    const auto old = std::exchange(slots_, plain_vector<pooled_text>(std::max<std::size_t>(256, 4 * slots_.size())));
    std::fill(slots_.begin(), slots_.end(), pooled_text{});
    for (const pooled_text each : old) {
      if (each.header != pooled_text::no_bytes) slot_for(each.view()) = each;
    }
  }

  pooled_text copy(std::string_view value) {
    if (value.size() > std::numeric_limits<std::uint32_t>::max()) fail({"a text is longer than 4 GiB"});
    auto* header = static_cast<std::uint32_t*>(memory_.allocate(sizeof(std::uint32_t) + value.size(), 4));
    *header = static_cast<std::uint32_t>(value.size());
    copy_text(reinterpret_cast<char*>(header + 1), value);
    return {header};
  }

  arena memory_;
  plain_vector<pooled_text> slots_;
  std::size_t known_ = 0;
  std::size_t added_ = 0;
  std::size_t repeats_ = 0;
};

}  // namespace millrace::detail
