#pragma once

// The bytes of Parquet's pages: their headers, and the hybrid of runs and packed bits.

#include <millrace/io/files/arrow_bridge.hpp>
#include <millrace/record/buffer.hpp>
#include <millrace/record/text.hpp>

#include <arrow/util/compression.h>
#include <parquet/types.h>

namespace millrace::detail::pq {

using bytes = plain_vector<char>;

template <class T>
void append_raw(bytes& out, const T& value) {
  std::memcpy(out.extend(sizeof value), &value, sizeof value);
}

inline void append_varint(bytes& out, std::size_t number) {
  for (; number >= 0x80; number >>= 7) out.push_back(static_cast<char>(number | 0x80));
  out.push_back(static_cast<char>(number));
}

/// Eight numbers of `width` bits at a time, lowest first; the last eight are filled up with zeros.
template <class Number>
void append_packed(bytes& out, plain_vector<Number>& numbers, unsigned width) {
  const std::size_t groups = (numbers.size() + 7) / 8;
  numbers.reserve(8 * groups);
  std::fill(numbers.end(), numbers.begin() + 8 * groups, 0);
  out.reserve(out.size() + groups * width + 16);
  char* to = out.extend(groups * width);
  for (const Number* from = numbers.data(); from != numbers.data() + 8 * groups; from += 8, to += width) {
    if constexpr (sizeof(Number) == 1) {
      *to = static_cast<char>(load<std::uint64_t>(from) * 0x0102'0408'1020'4080 >> 56);
    } else {
      const auto four = [&](const Number* at) {
        return at[0] | std::uint64_t{at[1]} << width | std::uint64_t{at[2]} << 2 * width
               | std::uint64_t{at[3]} << 3 * width;
      };
      const uint128 eight = four(from) | uint128{four(from + 4)} << 4 * width;
      std::memcpy(to, &eight, sizeof eight);
    }
  }
}

/// One run if the numbers are all the same, and otherwise packed.
template <class Number>
void append_hybrid(bytes& out, plain_vector<Number>& numbers, unsigned width) {
  if (numbers.empty()) return;
  if (std::memcmp(numbers.data(), numbers.data() + 1, (numbers.size() - 1) * sizeof(Number)) == 0) {
    append_varint(out, 2 * numbers.size());
    out.append({reinterpret_cast<const char*>(numbers.data()), (width + 7) / 8});
  } else {
    append_varint(out, (numbers.size() + 7) / 8 * 2 + 1);
    append_packed(out, numbers, width);
  }
}

/// Compressed pages, one after another.
struct page_run {
  bytes written;
  std::size_t uncompressed_size = 0;

  void add(parquet::PageType::type type, parquet::Encoding::type encoding, std::size_t values,
           const bytes& body) {
    static const auto snappy = checked(arrow::util::Codec::Create(arrow::Compression::SNAPPY), "Snappy");
    const auto* raw = reinterpret_cast<const std::uint8_t*>(body.data());
    const auto size = static_cast<std::int64_t>(body.size());
    const std::int64_t room = snappy->MaxCompressedLen(size, raw);
    const buffer compressed(static_cast<std::size_t>(room));
    const auto used = static_cast<std::size_t>(
        checked(snappy->Compress(size, raw, room, compressed.as<std::uint8_t>()), "Snappy"));

    // In Thrift's compact form, a field starts with its distance from the last and its type.
    const std::size_t start = written.size();
    const auto next_numbers = [&](auto... number) {
      ((written.push_back(0x15), append_varint(written, 2 * static_cast<std::size_t>(number))), ...);
    };
    next_numbers(type, body.size(), used);
    written.push_back(type == parquet::PageType::DATA_PAGE ? 0x2c : 0x4c);
    next_numbers(values, encoding);
    if (type == parquet::PageType::DATA_PAGE) next_numbers(parquet::Encoding::RLE, parquet::Encoding::RLE);
    append_raw(written, std::uint16_t{0});  // both structs end
    uncompressed_size += written.size() - start + body.size();
    written.append({compressed.as<char>(), used});
  }

  void clear() {
    written.clear();
    uncompressed_size = 0;
  }
};

}  // namespace millrace::detail::pq
