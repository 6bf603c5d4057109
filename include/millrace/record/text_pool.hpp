#pragma once

#include <millrace/record/arena.hpp>
#include <millrace/record/error.hpp>

#include <memory>

namespace millrace::detail {

/// Text that stays put, in one word: 48 bits of address, 15 of size, and one that is clear only in a null.
/// Text too long for that has its size just before it.
class pooled_text {
 public:
  static constexpr std::size_t long_size = 0x7fff;

  pooled_text() = default;

  /// For text that copy() made, or that is short.
  explicit pooled_text(std::string_view kept, bool valid = true)
      : word_(
            (reinterpret_cast<std::uintptr_t>(kept.data()) << 16 | std::min(kept.size(), long_size) << 1 | 1)
            & -std::uint64_t{valid}) {}

  /// Each copy has an address of its own, even if it is empty.
  static pooled_text copy(std::string_view value, arena& memory) {
    const std::size_t size = value.size();
    const std::size_t header = size >= long_size ? sizeof size : 0;
    char* const bytes = memory.array<char>(header + size + (size == 0)) + header;
    if (header > 0) [[unlikely]]
      std::memcpy(bytes - header, &size, sizeof size);
    copy_text(bytes, value);
    return pooled_text(text(bytes, size));
  }

  text view() const {
    const auto* bytes = std::bit_cast<const char*>(word_ >> 16);
    std::size_t size = word_ >> 1 & long_size;
    if (size == long_size) [[unlikely]]
      size = load<std::size_t>(bytes - sizeof size);
    return {bytes, size};
  }

  bool is_long() const { return (word_ >> 1 & long_size) == long_size; }
  std::uint64_t word() const { return word_; }
  bool is_null() const { return word_ == 0; }

 private:
  std::uint64_t word_ = 0;
};

/// Holds one column's text. Repeated values share a copy, which keeps a column of few values in cache and
/// lets its addresses serve as dictionary codes. A column of many values stops paying for the search.
class text_pool {
 public:
  text_pool();
  ~text_pool();

  pooled_text add(std::string_view value) {
    ++added_;
    return added_ < warm_up || (known_ == most_known && repeats_ < added_ / 8)
               ? pooled_text::copy(value, memory_)
               : share(value);
  }

  std::size_t footprint() const { return memory_.footprint(); }

 private:
  static constexpr std::size_t warm_up = 64;  // a tiny column is not worth the slots
  static constexpr std::size_t most_known = 4096;

  pooled_text share(std::string_view value);

  arena memory_;
  plain_vector<pooled_text> slots_;
  std::size_t known_ = 0;
  std::size_t added_ = 0;
  std::size_t repeats_ = 0;
};

/// Memory that pooled text or shared cells may point into, and that a result must then keep alive.
struct loan {
  std::shared_ptr<const void> owner;
  std::size_t bytes = 0;
  bool for_text = true;  // or else only cells can be shared with it
};

/// An expression's own text, which its copies share and a result may outlast.
class constant_text {
 public:
  explicit constant_text(std::string_view value);

  text view() const { return view_; }
  loan lent() const { return {owner_, view_.size()}; }

 private:
  std::shared_ptr<const void> owner_;
  text view_;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/record/impl/text_pool.ipp>
#endif
