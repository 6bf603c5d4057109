#pragma once

// Snappy decompression. It is our own because it is most of the time that reading Parquet takes, and the
// shared libsnappy calls a function for each of the very short elements that a column compresses to.

#include <millrace/record/buffer.hpp>
#include <millrace/record/error.hpp>
#include <millrace/record/text.hpp>

namespace millrace::detail::snappy {

[[noreturn]] inline void fail_damaged() { fail({"a Snappy page is damaged"}); }

/// How far short elements may read or write past their own end.
inline constexpr std::ptrdiff_t slack = 80;

inline void copy_block(char* to, const char* from, std::size_t size) {
  for (std::size_t at = 0; at < size; at += 16) std::memmove(to + at, from + at, 16);
}

class decoder {
 public:
  explicit decoder(std::string_view compressed) : in_(compressed.data()), in_end_(in_ + compressed.size()) {}

  /// Appends the decompressed bytes.
  void append_to(plain_vector<char>& output) {
    const std::size_t size = take_size();
    output.reserve(output.size() + size + slack);
    start_ = out_ = output.extend(size);
    out_end_ = out_ + size;
    while (in_ != in_end_) {
      take_short_elements();
      take_any_element();
    }
    if (out_ != out_end_) fail_damaged();
  }

 private:
  std::size_t take_bytes(std::size_t count) {
    if (static_cast<std::size_t>(in_end_ - in_) < count) fail_damaged();
    std::size_t number = 0;
    for (std::size_t i = 0; i < count; ++i)
      number |= std::size_t{static_cast<unsigned char>(*in_++)} << 8 * i;
    return number;
  }

  std::size_t take_size() {
    std::size_t size = 0;
    for (int shift = 0; shift < 35; shift += 7) {
      const std::size_t byte = take_bytes(1);
      size |= (byte & 0x7f) << shift;
      // Three bytes expand to 64 at most, so a false size cannot make us allocate much.
      if (byte < 0x80 && size / 22 <= static_cast<std::size_t>(in_end_ - in_)) return size;
    }
    fail_damaged();
  }

  /// The hot loop. It stops at anything unusual, and short of either end.
  void take_short_elements() {
    const char* in = in_;
    char* out = out_;
    const char* const start = start_;
    const char* const in_end = in_end_;
    const char* const out_end = out_end_;
    while (in_end - in > slack && out < out_end) {
      const std::size_t tag = static_cast<unsigned char>(*in);
      const std::size_t type = tag & 3;
      std::size_t size = (tag >> 2) + 1;
      if (type == 0) {
        if (size > 60) break;
        std::memcpy(out, in + 1, 16);
        if (size > 16) copy_block(out + 16, in + 17, size - 16);
        in += size + 1;
      } else {
        const std::size_t word = load<std::uint16_t>(in + 1);
        const std::size_t is_near = -(tag & 1);
        const std::size_t offset = (((tag & 0xe0) << 3 | (word & 0xff)) & is_near) | (word & ~is_near);
        size = (((tag >> 2 & 7) + 4) & is_near) | (size & ~is_near);
        if (type == 3 || offset > static_cast<std::size_t>(out - start)) break;
        if (offset == 8 || offset == 4) {  // a repeated number
          const std::uint64_t twice =
              load<std::uint32_t>(out - offset) | std::uint64_t{load<std::uint32_t>(out - 4)} << 32;
          for (std::size_t at = 0; at < 64; at += 8) std::memcpy(out + at, &twice, 8);
        } else {
          if (offset < size) break;
          std::memmove(out, out - offset, 16);
          if (size > 16) copy_block(out + 16, out + 16 - offset, size - 16);
        }
        in += type + 1;
      }
      out += size;
    }
    if (out > out_end) fail_damaged();
    in_ = in;
    out_ = out;
  }

  void take_any_element() {
    const std::size_t tag = take_bytes(1);
    const std::size_t type = tag & 3;
    std::size_t size = type == 1 ? (tag >> 2 & 7) + 4 : (tag >> 2) + 1;
    if (type == 0 && size > 60) size = take_bytes(size - 60) + 1;
    if (size > static_cast<std::size_t>(out_end_ - out_)) fail_damaged();
    if (type == 0) {
      if (size > static_cast<std::size_t>(in_end_ - in_)) fail_damaged();
      std::memcpy(out_, std::exchange(in_, in_ + size), size);
    } else {
      const std::size_t offset =
          type == 1 ? (tag & 0xe0) << 3 | take_bytes(1) : take_bytes(type == 2 ? 2 : 4);
      if (offset == 0 || offset > static_cast<std::size_t>(out_ - start_)) fail_damaged();
      // A copy that overlaps itself repeats a pattern, which doubles with each step.
      for (std::size_t done = 0; done < size; done += done + offset)
        std::memcpy(out_ + done, out_ - offset, std::min(done + offset, size - done));
    }
    out_ += size;
  }

  const char* in_;
  const char* in_end_;
  char* start_ = nullptr;
  char* out_ = nullptr;
  char* out_end_ = nullptr;
};

}  // namespace millrace::detail::snappy
