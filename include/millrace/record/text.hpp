#pragma once

#include <millrace/record/config.hpp>

#include <cstring>
#include <string_view>

namespace millrace::detail {

/// Text whose bytes last only as long as the batch or table that it is in; whatever holds on to it takes a
/// copy. A user's own std::string_view stays a std::string_view and is never copied.
struct text : std::string_view {
  text() = default;
  constexpr text(std::string_view view) : std::string_view(view) {}
  constexpr text(const char* first, std::size_t length) : std::string_view(first, length) {}
};

/// && without its branch.
constexpr bool both(bool a, bool b) { return a & b; }

template <class Word>
Word load(const void* bytes) {
  Word word;
  std::memcpy(static_cast<void*>(&word), bytes, sizeof word);
  return word;
}

/// Multiplies, then folds the halves of the product: every input bit reaches every output bit.
constexpr std::uint64_t fold(std::uint64_t a, std::uint64_t b) {
  const uint128 product = uint128{a} * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

/// Two words that, with its length, identify text of up to 16 bytes. The loads overlap rather than read past
/// the end, and lengths 4 to 16 share one path, so mixed lengths cost no mispredicted branch.
struct short_text {
  std::uint64_t front = 0;
  std::uint64_t back = 0;

  short_text(const char* bytes, std::size_t size) {
    if (size >= 4) [[likely]] {
      const std::size_t step = size / 8 * 4;
      const char* last = bytes + size - 4;
      front = std::uint64_t{load<std::uint32_t>(bytes)} << 32 | load<std::uint32_t>(bytes + step);
      back = std::uint64_t{load<std::uint32_t>(last)} << 32 | load<std::uint32_t>(last - step);
    } else if (size > 0) {
      front = std::uint64_t{load<std::uint8_t>(bytes)} << 8 | load<std::uint8_t>(bytes + size / 2);
      back = load<std::uint8_t>(bytes + size - 1);
    }
  }
};

inline std::uint64_t hash_text(std::string_view value, std::uint64_t seed = 0) {
  // Neither constant is valid UTF-8, so no text cancels one to zero.
  constexpr std::uint64_t first_salt = 0x9e3779b97f4a7cf5;
  constexpr std::uint64_t second_salt = 0xc2b2ae3d27d4ebff;
  const char* bytes = value.data();
  const std::size_t size = value.size();
  const auto absorb = [&](std::uint64_t a, std::uint64_t b) {
    seed = fold(a ^ first_salt, b ^ second_salt ^ seed);
  };
  if (size <= 16) {
    const short_text words(bytes, size);
    absorb(words.front, words.back);
  } else {
    const auto absorb_at = [&](std::size_t at) {
      absorb(load<std::uint64_t>(bytes + at), load<std::uint64_t>(bytes + at + 8));
    };
    absorb_at(0);
    for (std::size_t at = 16; at + 16 < size; at += 16) absorb_at(at);
    absorb_at(size - 16);
  }
  return fold(seed ^ size, first_salt);
}

/// Equality without a call to memcmp, which costs more than comparing a typical key.
inline bool same_text(std::string_view a, std::string_view b) {
  const std::size_t size = a.size();
  if (size != b.size()) return false;
  if (size <= 16) {
    if (size < 4) [[unlikely]]
      return size == 0 || both(a[0] == b[0], both(a[size / 2] == b[size / 2], a[size - 1] == b[size - 1]));
    const auto difference = [&](std::size_t at) {
      return load<std::uint32_t>(a.data() + at) ^ load<std::uint32_t>(b.data() + at);
    };
    const std::size_t step = size / 8 * 4;
    return (difference(0) | difference(step) | difference(size - 4 - step) | difference(size - 4)) == 0;
  }
  const auto difference = [&](std::size_t at) {
    return (load<std::uint64_t>(a.data() + at) ^ load<std::uint64_t>(b.data() + at))
           | (load<std::uint64_t>(a.data() + at + 8) ^ load<std::uint64_t>(b.data() + at + 8));
  };
  std::uint64_t differences = difference(0) | difference(size - 16);
  for (std::size_t at = 16; at < size - 16; at += 16) differences |= difference(at);
  return differences == 0;
}

inline bool is_ascii(std::string_view bytes) {
  std::uint64_t bits = 0;
  for (; bytes.size() > 16; bytes.remove_prefix(8)) bits |= load<std::uint64_t>(bytes.data());
  const short_text rest(bytes.data(), bytes.size());
  return ((bits | rest.front | rest.back) & 0x8080'8080'8080'8080) == 0;
}

/// Copies with fixed-size moves where the text is short, for the same reason.
inline void copy_text(char* to, std::string_view value) {
  const char* from = value.data();
  const std::size_t size = value.size();
  if (size >= 4 && size <= 16) {
    const std::size_t step = size / 8 * 4;
    std::memcpy(to, from, 4);
    std::memcpy(to + step, from + step, 4);
    std::memcpy(to + size - 4 - step, from + size - 4 - step, 4);
    std::memcpy(to + size - 4, from + size - 4, 4);
  } else if (size > 16 && size <= 32) {
    std::memcpy(to, from, 16);
    std::memcpy(to + size - 16, from + size - 16, 16);
  } else if (size > 0) {
    std::memcpy(to, from, size);
  }
}

}  // namespace millrace::detail
