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
  text_pool();
  ~text_pool();

  pooled_text add(std::string_view value) {
    ++added_;
    return added_ < warm_up || (known_ == most_known && repeats_ < added_ / 8) ? copy(value) : share(value);
  }

  /// The same for text whose address always holds that text, so that recent values need no comparing.
  pooled_text add_pooled(std::string_view value) {
    if (recent_ == nullptr || misses_ > added_ / 2 + most_known) [[unlikely]]
      return add_untracked(value);
    recent& slot =
        recent_[reinterpret_cast<std::uintptr_t>(value.data()) * 0x9e3779b97f4a7c15 >> (64 - recent_bits)];
    if (slot.address == value.data()) [[likely]] {
      ++added_;
      ++repeats_;
    } else {
      ++misses_;
      slot = {value.data(), add(value)};
    }
    return slot.copy;
  }

 private:
  struct recent {
    const void* address = this;  // which no text has
    pooled_text copy;
  };
  static constexpr int recent_bits = 10;

  pooled_text add_untracked(std::string_view value) {
    if (added_ == 2 * batch_rows && recent_ == nullptr) [[unlikely]]
      track();
    return add(value);
  }
  void track();

  static constexpr std::size_t warm_up = 64;  // a tiny column is not worth the slots
  static constexpr std::size_t most_known = 4096;

  pooled_text share(std::string_view value);

  pooled_text copy(std::string_view value) {
    if (value.size() > std::numeric_limits<std::uint32_t>::max()) fail({"a text is longer than 4 GiB"});
    auto* header = static_cast<std::uint32_t*>(memory_.allocate(sizeof(std::uint32_t) + value.size(), 4));
    *header = static_cast<std::uint32_t>(value.size());
    copy_text(reinterpret_cast<char*>(header + 1), value);
    return {header};
  }

  arena memory_;
  plain_vector<pooled_text> slots_;
  recent* recent_ = nullptr;
  std::size_t misses_ = 0;
  std::size_t known_ = 0;
  std::size_t added_ = 0;
  std::size_t repeats_ = 0;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/record/impl/text_pool.ipp>
#endif
