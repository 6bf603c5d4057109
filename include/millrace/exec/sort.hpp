#pragma once

// A stable, parallel radix sort of stored rows. It sees each key as a series of words that compare as
// unsigned integers, and asks for a key's next word only where rows still tie.

#include <millrace/exec/keys.hpp>
#include <millrace/exec/row_store.hpp>
#include <millrace/exec/scheduler.hpp>

namespace millrace::detail {

struct [[gnu::packed, gnu::aligned(4)]] sort_entry {
  std::uint64_t word;
  row_id id;
};

/// Word `depth` of key `key`.
struct sort_level {
  std::size_t key = 0;
  std::size_t depth = 0;
};

class sort_keys {
 public:
  virtual std::size_t count() const = 0;
  /// Sets each entry's word from its row.
  virtual void fill(std::span<sort_entry> entries, sort_level level) const = 0;
  /// Whether values that agree up to and including `word` may still differ.
  virtual bool continues(std::uint64_t word, sort_level level) const = 0;
  /// Whether these rows all have the same text in a key.
  virtual bool all_tie(std::span<const sort_entry> entries, std::size_t key) const = 0;

 protected:
  ~sort_keys() = default;
};

class sorted_pages;

struct sorted_rows {
  plain_vector<sort_entry> entries;
  /// For each place, the first key in which its row differs from the one before; the key count if none.
  plain_vector<std::uint8_t> splits;
  const sorted_pages* on_disk = nullptr;  // in place of entries
};

sorted_rows sort_rows(const row_store& rows, const sort_keys& keys, scheduler& threads);

template <class T>
concept sortable = !type_of<T>.is(kind::other) || std::is_enum_v<T>;

/// Word `depth` of a value. The first is never zero where there is room to say so, which leaves zero for
/// null.
template <sortable T>
std::uint64_t sort_word(const T& value, std::size_t depth) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  if constexpr (textual<T>) {
    // Seven bytes, then how many of them the text has; 9 says that it goes on.
    const std::size_t rest = value.size() - 7 * depth;
    const char* bytes = value.data() + 7 * depth;
    const std::size_t size = std::min<std::size_t>(rest, 7);
    std::uint64_t word = rest >= 8 ? 9 : rest + 1;
    if (size >= 4) [[likely]] {
      const auto big_endian = [&](std::size_t at) {
        return std::uint64_t{__builtin_bswap32(load<std::uint32_t>(bytes + at))} << (32 - 8 * at);
      };
      return word | big_endian(0) | big_endian(size - 4);
    }
    for (std::size_t i = 0; i < size; ++i)
      word |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (56 - 8 * i);
    return word;
  } else if constexpr (std::floating_point<T>) {
    const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(value) + 0.0);
    return value != value ? ~std::uint64_t{1} : bits ^ ((bits & sign) != 0 ? ~std::uint64_t{0} : sign);
  } else if constexpr (std::is_enum_v<T>) {
    return sort_word(+static_cast<std::underlying_type_t<T>>(value), depth);
  } else if constexpr (type_of<T>.is_time()) {
    return sort_word(value.time_since_epoch().count(), depth);
  } else if constexpr (sizeof(T) == 16) {
    return depth == 0 ? static_cast<std::uint64_t>(value.units() >> 64) ^ sign
                      : static_cast<std::uint64_t>(value.units());
  } else if constexpr (std::is_unsigned_v<T> && sizeof(T) == 8) {
    return value;
  } else {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(to_cell(value))) ^ sign;
  }
}

/// How one key sorts.
template <class T, bool Descending, bool NullsFirst>
struct sort_rule {
  static std::uint64_t word(const T& value, std::size_t depth) {
    // An integer of 64 bits may have null's word, and a second word then tells them apart.
    if (is_wide && depth == 1) return is_valid(value) == NullsFirst;
    return is_valid(value) ? sort_word(plain(value), depth) ^ flip : null_word;
  }

  static bool continues(std::uint64_t word, std::size_t depth) {
    if constexpr (textual<plain_t<T>>) {
      return ((word ^ flip) & 0xff) == 9;
    } else if constexpr (sizeof(plain_t<T>) == 16) {
      return depth == 0 && word != null_word;
    } else {
      return is_wide && depth == 0 && word == null_word;
    }
  }

  /// Negative if `a` comes first.
  static int compare(const T& a, const T& b) {
    if (!is_valid(a) || !is_valid(b)) return (is_valid(a) - is_valid(b)) * (NullsFirst ? 1 : -1);
    return (less_values(plain(b), plain(a)) - less_values(plain(a), plain(b))) * (Descending ? -1 : 1);
  }

 private:
  static constexpr bool is_wide = is_maybe<T> && sizeof(plain_t<T>) == 8 && !std::floating_point<plain_t<T>>;
  static constexpr std::uint64_t flip = Descending ? ~std::uint64_t{0} : 0;
  static constexpr std::uint64_t null_word = NullsFirst ? 0 : ~std::uint64_t{0};
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/exec/impl/sort.ipp>
#endif
