#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace millrace::detail {

inline constexpr std::size_t max_columns = 1024;

/// Column positions as a template argument: what an expression reads, or what the rest of a pipeline needs.
struct column_set {
  static constexpr std::size_t word_count = max_columns / 64;
  std::uint64_t words[word_count]{};

  static constexpr column_set of(std::size_t index) { return column_set{}.with(index); }
  static constexpr column_set first(std::size_t count) {
    column_set set;
    for (std::size_t i = 0; i < count; ++i) set.add(i);
    return set;
  }

  constexpr void add(std::size_t index) { words[index / 64] |= std::uint64_t{1} << index % 64; }
  constexpr bool has(std::size_t index) const { return (words[index / 64] >> index % 64 & 1) != 0; }
  constexpr column_set with(std::size_t index) const {
    column_set set = *this;
    set.add(index);
    return set;
  }
  constexpr column_set without(std::size_t index) const {
    column_set set = *this;
    set.words[index / 64] &= ~(std::uint64_t{1} << index % 64);
    return set;
  }

  /// The members in [from, to), renumbered from zero.
  constexpr column_set slice(std::size_t from, std::size_t to) const {
    column_set set;
    for (std::size_t i = from; i < to; ++i) {
      if (has(i)) set.add(i - from);
    }
    return set;
  }

  /// How many members come before `index`: its place in a row that holds only these columns.
  constexpr std::size_t rank(std::size_t index) const {
    int count = 0;
    for (std::size_t w = 0; w < index / 64; ++w) count += std::popcount(words[w]);
    if (index % 64 != 0) count += std::popcount(words[index / 64] << (64 - index % 64));
    return static_cast<std::size_t>(count);
  }
  constexpr std::size_t size() const { return rank(max_columns); }

  friend constexpr column_set operator|(column_set a, const column_set& b) {
    for (std::size_t w = 0; w < word_count; ++w) a.words[w] |= b.words[w];
    return a;
  }
};

template <column_set Set>
inline constexpr auto members_of = [] {
  std::array<std::size_t, Set.size()> members{};
  for (std::size_t i = 0, found = 0; found < members.size(); ++i) {
    if (Set.has(i)) members[found++] = i;
  }
  return members;
}();

// A class, because GCC 12 crashes on an alias that computes with such an argument.
template <column_set Set>
struct member_sequence {
  static constexpr std::size_t size = Set.size();
  template <std::size_t... Rank>
  static auto from(std::index_sequence<Rank...>) -> std::index_sequence<members_of<Set>[Rank]...>;
  using type = decltype(from(std::make_index_sequence<size>{}));
};

template <column_set Set>
using indices_of = typename member_sequence<Set>::type;

}  // namespace millrace::detail
