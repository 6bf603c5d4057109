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

/// Copies one column's text into an arena. Repeated values share a copy, which keeps a column of few values
/// in cache and lets its addresses serve as dictionary codes. A column that rarely repeats stops paying.
class text_pool {
 public:
  pooled_text add(std::string_view value, arena& memory) {
    ++added_;
    if (added_ < warm_up || (added_ > trial && repeats_ < added_ / 2)) return copy(value, memory);
    if (recent_ == nullptr) recent_ = &memory.make<recent_values>();
    // Two candidate slots, so that two frequent values rarely evict one another.
    const std::uint64_t hash = hash_text(value);
    pooled_text& first = recent_->slots[hash % slot_count];
    pooled_text& second = recent_->slots[(hash >> 32) % slot_count];
    for (const pooled_text known : {first, second}) {
      if (same_text(known.view(), value)) {
        ++repeats_;
        return known;
      }
    }
    return (first.view().empty() ? first : second) = copy(value, memory);
  }

 private:
  static constexpr std::size_t slot_count = 1024;
  static constexpr std::size_t warm_up = 16;  // a tiny column is not worth the slots
  static constexpr std::size_t trial = 4096;
  struct recent_values {
    pooled_text slots[slot_count];
  };

  static pooled_text copy(std::string_view value, arena& memory) {
    if (value.size() > std::numeric_limits<std::uint32_t>::max()) fail({"a text is longer than 4 GiB"});
    auto* header = static_cast<std::uint32_t*>(memory.allocate(sizeof(std::uint32_t) + value.size(), 4));
    *header = static_cast<std::uint32_t>(value.size());
    copy_text(reinterpret_cast<char*>(header + 1), value);
    return {header};
  }

  recent_values* recent_ = nullptr;
  std::size_t added_ = 0;
  std::size_t repeats_ = 0;
};

}  // namespace millrace::detail
