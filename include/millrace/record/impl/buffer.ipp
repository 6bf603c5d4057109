#pragma once

#include <millrace/record/buffer.hpp>

#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace millrace::detail {

// Aligned by hand: aligned operator new splits its block, and glibc then cannot reuse it for the next run.
MILLRACE_DEFINE buffer::buffer(std::size_t bytes) : size_(bytes) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t alignment = bytes >= huge_page ? huge_page : cache_line;
  allocation_ = ::operator new(bytes + alignment);
  data_ = static_cast<std::byte*>(allocation_) + (-reinterpret_cast<std::uintptr_t>(allocation_) % alignment);
#ifdef __linux__
  if (alignment == huge_page) ::madvise(data_, bytes, MADV_HUGEPAGE);  // only a hint
#endif
}

MILLRACE_DEFINE buffer::~buffer() { ::operator delete(allocation_); }

MILLRACE_DEFINE void buffer::grow(std::size_t bytes, std::size_t kept) {
  buffer larger(std::max(bytes, 2 * size_));
  if (kept > 0) std::memcpy(larger.data_, data_, kept);
  swap(larger);
}

}  // namespace millrace::detail
