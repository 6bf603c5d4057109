#pragma once

#include <millrace/record/buffer.hpp>

#include <bit>
#include <mutex>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace millrace::detail {

inline constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Large blocks that have been released, for the next run to use. Faulting in fresh memory can cost more than
/// the work that fills it. The kernel may take their pages back whenever it runs short.
class spare_blocks {
 public:
  explicit spare_blocks(std::size_t most_bytes) : usual_bytes_(most_bytes), most_bytes_(most_bytes) {}

  /// Sizes go in steps of at most a quarter, so that a block fits later needs.
  static std::size_t rounded(std::size_t bytes) {
    const std::size_t step = std::max(std::bit_floor(bytes) / 4, huge_page);
    return (bytes + step - 1) / step * step;
  }

  void* take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t i = count_; i-- > 0;) {
      if (blocks_[i].bytes == bytes) return remove(i);
    }
    return nullptr;
  }

  /// The size of the largest block from `bytes` up to 32 times that, or else `bytes`.
  std::size_t largest_for(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    std::size_t largest = bytes;
    for (std::size_t i = 0; i < count_; ++i) {
      if (blocks_[i].bytes <= 32 * bytes) largest = std::max(largest, blocks_[i].bytes);
    }
    return largest;
  }

  void give(void* allocation, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (bytes > most_bytes_) return ::operator delete(allocation);
    while (count_ == most_blocks || bytes_ + bytes > most_bytes_) ::operator delete(remove(0));
    blocks_[count_++] = {allocation, bytes};
    bytes_ += bytes;
  }

  void begin_limit(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    ++limits_;
    most_bytes_ = std::min(most_bytes_, bytes);
    while (bytes_ > most_bytes_) ::operator delete(remove(0));
  }

  void end_limit() {
    const std::scoped_lock lock(mutex_);
    if (--limits_ == 0) most_bytes_ = usual_bytes_;
  }

 private:
  static constexpr std::size_t most_blocks = 512;

  struct block {
    void* allocation;
    std::size_t bytes;
  };

  void* remove(std::size_t index) {
    const block found = blocks_[index];
    std::copy(blocks_ + index + 1, blocks_ + count_, blocks_ + index);
    --count_;
    bytes_ -= found.bytes;
    return found.allocation;
  }

  std::mutex mutex_;
  block blocks_[most_blocks];  // oldest first
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::size_t usual_bytes_;
  std::size_t most_bytes_;
  std::size_t limits_ = 0;
};

/// Never destroyed, since a table in a static variable may outlive any other static.
inline spare_blocks& spares() {
  static auto* const all = new spare_blocks(std::size_t{2} << 30);
  return *all;
}

/// malloc would hand these back to the kernel after each small run, and the next would fault them in again.
inline constexpr std::size_t middling = std::size_t{32} << 10;
inline spare_blocks& middling_spares() {
  static auto* const all = new spare_blocks(huge_page);
  return *all;
}

MILLRACE_DEFINE void begin_spare_limit(std::size_t bytes) { spares().begin_limit(bytes); }
MILLRACE_DEFINE void end_spare_limit() { spares().end_limit(); }

// Aligned by hand: aligned operator new splits its block, and glibc then cannot reuse it.
MILLRACE_DEFINE buffer::buffer(std::size_t bytes)
    : size_(bytes < huge_page / 2 ? bytes : spare_blocks::rounded(bytes)) {
  constexpr std::size_t cache_line = 64;
  const std::size_t alignment = size_ >= huge_page ? huge_page : cache_line;
  allocation_ = size_ < middling ? nullptr : (size_ >= huge_page ? spares() : middling_spares()).take(size_);
  const bool is_fresh = allocation_ == nullptr;
  if (is_fresh) allocation_ = ::operator new(size_ + alignment);
  data_ = static_cast<std::byte*>(allocation_) + (-reinterpret_cast<std::uintptr_t>(allocation_) % alignment);
#ifdef __linux__
  if (is_fresh && alignment == huge_page) ::madvise(data_, size_, MADV_HUGEPAGE);  // only a hint
#endif
}

MILLRACE_DEFINE buffer::~buffer() {
#ifdef __linux__
  if (size_ >= huge_page && ::madvise(data_, size_, MADV_FREE) == 0) {
    spares().give(allocation_, size_);
    return;
  }
#endif
  size_ >= middling&& size_ < huge_page ? middling_spares().give(allocation_, size_)
                                        : ::operator delete(allocation_);
}

MILLRACE_DEFINE void buffer::grow(std::size_t bytes, std::size_t kept) {
  // What has grown this far may well grow on, so it takes the room that an earlier run ended with.
  bytes = std::max(bytes, 2 * size_);
  buffer larger(size_ >= 8 * huge_page ? spares().largest_for(bytes) : bytes);
  if (kept > 0) std::memcpy(larger.data_, data_, kept);
  swap(larger);
}

}  // namespace millrace::detail
