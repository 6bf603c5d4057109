#pragma once

#include <millrace/record/config.hpp>

#include <algorithm>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

namespace millrace::detail {

/// Uninitialised memory that starts on a cache line. Large buffers ask for huge pages, which spare a hash
/// table most of its TLB misses.
class buffer {
 public:
  buffer() = default;
  explicit buffer(std::size_t bytes);
  buffer(buffer&& other) noexcept { swap(other); }
  buffer& operator=(buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~buffer();

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

  /// Makes room for `bytes`, keeping the first `kept`.
  void reserve(std::size_t bytes, std::size_t kept) {
    if (bytes > size_) [[unlikely]]
      grow(bytes, kept);
  }

 private:
  void grow(std::size_t bytes, std::size_t kept);
  void swap(buffer& other) noexcept {
    std::swap(allocation_, other.allocation_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  void* allocation_ = nullptr;
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

/// While any such limit stands, no more than the lowest is kept of the large buffers that have been released.
void begin_spare_limit(std::size_t bytes);
void end_spare_limit();

/// A vector of trivially copyable values that leaves new ones uninitialised, and is cheap to instantiate.
template <class T>
class plain_vector {
 public:
  plain_vector() = default;
  explicit plain_vector(std::size_t size) { resize(size); }
  plain_vector(const plain_vector& other) { append(other); }
  plain_vector(plain_vector&& other) noexcept
      : memory_(std::move(other.memory_)), size_(std::exchange(other.size_, 0)) {}
  plain_vector& operator=(plain_vector other) noexcept {
    memory_ = std::move(other.memory_);
    size_ = other.size_;
    return *this;
  }
  ~plain_vector() = default;

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() const { return memory_.as<T>(); }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  T& operator[](std::size_t i) const { return data()[i]; }

  void reserve(std::size_t size) { memory_.reserve(size * sizeof(T), size_ * sizeof(T)); }
  void resize(std::size_t size) {
    static_assert(std::is_trivially_copyable_v<T>);
    reserve(size);
    size_ = size;
  }
  /// Adds `count` values and returns the first.
  T* extend(std::size_t count) {
    resize(size_ + count);
    return end() - count;
  }
  void push_back(const T& value) { *extend(1) = value; }
  void append(std::span<const T> values) {
    if (!values.empty()) std::memcpy(extend(values.size()), values.data(), values.size_bytes());
  }
  void clear() { size_ = 0; }

 private:
  buffer memory_;
  std::size_t size_ = 0;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/record/impl/buffer.ipp>
#endif
