#pragma once

// Finds the structure of CSV text, 64 bytes at a time. It is our own because Arrow's reader swallows the rows
// after an unclosed quote and loses line numbers on several threads.

#include <millrace/record/buffer.hpp>

#include <bit>
#include <string_view>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace millrace::detail::csv {

struct dialect {
  char delimiter = ',';
  char terminator = '\n';  // '\r' in files from classic Mac programs
};

/// How far past its end scanned text must be readable.
inline constexpr std::size_t padding = 64;

/// A bit for each byte of the text.
struct structure {
  plain_vector<std::uint64_t> separators;   // delimiters and terminators outside quotes
  plain_vector<std::uint64_t> row_ends;     // the terminators among them
  plain_vector<std::size_t> broken_quotes;  // where a quote opens and is not properly closed
  std::size_t lines = 0;                    // all terminators, in quotes or not

  /// Just past the last row end before `limit`, or 0.
  std::size_t row_start_before(std::size_t limit) const {
    for (std::size_t block = (limit + 63) / 64; block-- > 0;) {
      const std::uint64_t ends = limit < (block + 1) * 64
                                     ? row_ends[block] & ((std::uint64_t{1} << limit % 64) - 1)
                                     : row_ends[block];
      if (ends != 0) return block * 64 + 64 - static_cast<std::size_t>(std::countl_zero(ends));
    }
    return 0;
  }
};

struct portable_matcher {
  static std::uint64_t find(const char* block, char letter) {
    std::uint64_t found = 0;
#ifdef __x86_64__
    for (int i = 0; i < 64; i += 16) {
      const __m128i equal =
          _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(block + i)), _mm_set1_epi8(letter));
      found |= std::uint64_t{static_cast<std::uint16_t>(_mm_movemask_epi8(equal))} << i;
    }
#else
    for (int i = 0; i < 64; ++i) found |= std::uint64_t{block[i] == letter} << i;
#endif
    return found;
  }
};

/// Sets the bits from each odd set bit up to the next: from an opening quote to just before its closing one.
constexpr std::uint64_t prefix_parity(std::uint64_t bits) {
  bits ^= bits << 1;
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ bits << 32;
}

/// The text starts at a row's start. A quote within an unquoted cell is an ordinary character, as is a broken
/// quote once it is noted. `is_whole`: no more text follows, so a quote left open is broken.
template <class Matcher>
void scan_with(std::string_view source, dialect format, bool is_whole, structure& found) {
  const std::size_t blocks = (source.size() + 63) / 64;
  found.separators.resize(blocks);
  found.row_ends.resize(blocks);
  found.broken_quotes.clear();
  std::uint64_t* separators = found.separators.data();
  std::uint64_t* row_ends = found.row_ends.data();
  std::size_t lines = 0;
  std::size_t counted = 0;  // blocks whose lines are counted; a broken quote makes us pass some twice

  // What the byte before the block was.
  std::uint64_t was_inside = 0;
  std::uint64_t was_break = 1;
  std::uint64_t was_closing = 0;
  std::size_t opened_at = 0;
  std::uint64_t settled = 0;  // the block's bits up to a broken quote, which are final

  for (std::size_t block = 0; block < blocks; ++block) {
    const char* bytes = source.data() + block * 64;
    const std::uint64_t present =
        block + 1 < blocks ? ~std::uint64_t{0} : ~std::uint64_t{0} >> (blocks * 64 - source.size());
    const std::uint64_t terminators = Matcher::find(bytes, format.terminator) & present;
    const std::uint64_t breaks = (Matcher::find(bytes, format.delimiter) | terminators) & present & ~settled;
    std::uint64_t quotes = Matcher::find(bytes, '"') & present & ~settled;
    if (block == counted) {
      lines += static_cast<std::size_t>(std::popcount(terminators));
      ++counted;
    }

    std::uint64_t inside = was_inside;
    std::uint64_t junk = 0;
    if ((quotes | was_closing) != 0) {
      const std::uint64_t cell_starts = breaks << 1 | was_break;
      for (;;) {
        inside = prefix_parity(quotes) ^ was_inside;
        const std::uint64_t strays = quotes & inside & ~(cell_starts | quotes << 1 | was_closing);
        if (strays == 0) break;
        quotes ^= strays & -strays;
      }
      const std::uint64_t closing = quotes & ~inside;
      junk = (closing << 1 | was_closing) & present & ~(breaks | quotes | Matcher::find(bytes, '\r'));
      const std::uint64_t openings = quotes & inside & cell_starts & ((junk & -junk) - 1);
      if (openings != 0) opened_at = block * 64 + 63 - static_cast<std::size_t>(std::countl_zero(openings));
      was_closing = closing >> 63;
    }
    separators[block] = (settled == 0 ? 0 : separators[block] & settled) | (breaks & ~inside);
    row_ends[block] = separators[block] & terminators;
    was_inside = -(inside >> 63);
    was_break = breaks >> 63;
    settled = 0;

    if (junk != 0 || (is_whole && was_inside != 0 && block + 1 == blocks)) [[unlikely]] {
      found.broken_quotes.push_back(opened_at);
      was_inside = was_break = was_closing = 0;
      settled = ~std::uint64_t{0} >> (63 - opened_at % 64);
      block = opened_at / 64 - 1;  // go on just after that quote
    }
  }
  found.lines = lines;
}

/// Lists the set bits below `limit`, each plus one, after a leading zero: the starts of cells or rows.
inline void list_starts_portably(const plain_vector<std::uint64_t>& bits, std::size_t limit,
                                 plain_vector<std::uint32_t>& starts) {
  starts.resize(limit + 2 * padding + 1);
  std::uint32_t* out = starts.data();
  *out++ = 0;
  for (std::size_t first = 0; first < limit; first += 64) {
    std::uint64_t rest = bits[first / 64];
    if (limit - first < 64) rest &= (std::uint64_t{1} << (limit - first)) - 1;
    std::uint32_t* const end = out + std::popcount(rest);
    do {  // eight at a time, past the end if need be, so that the branch is predictable
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i, rest &= rest - 1)
        *out++ = static_cast<std::uint32_t>(first + 1) + static_cast<std::uint32_t>(std::countr_zero(rest));
    } while (out < end);
    out = end;
  }
  starts.resize(static_cast<std::size_t>(out - starts.data()));
}

#ifdef __x86_64__
struct avx2_matcher {
  [[gnu::target("avx2")]] static std::uint64_t find(const char* block, char letter) {
    std::uint64_t found = 0;
    for (int i = 0; i < 64; i += 32) {
      const __m256i equal = _mm256_cmpeq_epi8(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(block + i)),
                                              _mm256_set1_epi8(letter));
      found |= std::uint64_t{static_cast<std::uint32_t>(_mm256_movemask_epi8(equal))} << i;
    }
    return found;
  }
};

template <class Work>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] void with_avx2(const Work& work) {
  work(avx2_matcher{});
}
#endif

/// Calls `work(matcher)`, compiled for the widest instructions that this processor has.
template <class Work>
void with_best_matcher(const Work& work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return with_avx2(work);
#endif
  work(portable_matcher{});
}

inline void scan(std::string_view source, dialect format, bool is_whole, structure& found) {
  with_best_matcher([&]<class Matcher>(Matcher) { scan_with<Matcher>(source, format, is_whole, found); });
}

inline void list_starts(const plain_vector<std::uint64_t>& bits, std::size_t limit,
                        plain_vector<std::uint32_t>& starts) {
  with_best_matcher([&](auto) { list_starts_portably(bits, limit, starts); });
}

}  // namespace millrace::detail::csv
