#pragma once

#include <millrace/record/buffer.hpp>
#include <millrace/record/text.hpp>

#include <atomic>
#include <new>
#include <vector>

namespace millrace::detail {

/// Memory that is handed out by bumping a pointer and released all at once. Addresses never change.
class arena {
  struct cleanup {
    void (*destroy)(void*);
    void* object;
    const cleanup* earlier;
  };
  struct state {
    std::byte* next = nullptr;
    std::byte* end = nullptr;
    std::size_t blocks_used = 0;
    const cleanup* cleanups = nullptr;
  };

 public:
  /// Takes back what is allocated during its lifetime. The blocks stay, so a warm arena never allocates.
  class scope {
   public:
    explicit scope(arena& memory) : memory_(memory), saved_(memory.state_) {}
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;
    ~scope() { memory_.rewind(saved_); }

   private:
    arena& memory_;
    state saved_;
  };

  arena();
  arena(const arena&) = delete;
  arena& operator=(const arena&) = delete;
  ~arena();

  void* allocate(std::size_t bytes, std::size_t alignment) {
    if (bytes + alignment > static_cast<std::size_t>(state_.end - state_.next)) [[unlikely]] {
      open_block(bytes + alignment);
    }
    std::byte* start = state_.next + (-reinterpret_cast<std::uintptr_t>(state_.next) % alignment);
    state_.next = start + bytes;
    return start;
  }

  /// Uninitialised room for `count` trivially copyable values.
  template <class T>
  T* array(std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    return static_cast<T*>(allocate(count * sizeof(T), alignof(T)));
  }

  /// Gives back the end of the latest allocation.
  void shrink_to(void* end) { state_.next = static_cast<std::byte*>(end); }

  /// Builds an object that is destroyed with the arena.
  template <class T, class... Args>
  T& make(Args&&... args) {
    return own<T>([&] { return T{std::forward<Args>(args)...}; });
  }

  /// Builds the object that `create` returns in place.
  template <class T, class Create>
  T& own(Create create) {
    void* place = allocate(sizeof(T), alignof(T));
    if constexpr (std::is_trivially_destructible_v<T>) {
      return *::new (place) T(create());
    } else {
      auto* entry = array<cleanup>(1);
      T* object = ::new (place) T(create());
      *entry = {[](void* erased) { static_cast<T*>(erased)->~T(); }, object, state_.cleanups};
      state_.cleanups = entry;
      return *object;
    }
  }

  text copy(std::string_view value) {
    char* bytes = array<char>(value.size());
    copy_text(bytes, value);
    return {bytes, value.size()};
  }

  /// Another thread may ask while this one allocates.
  std::size_t footprint() const { return footprint_.load(std::memory_order_relaxed); }

 private:
  void open_block(std::size_t bytes);
  void rewind(const state& saved);

  state state_;
  std::vector<buffer> blocks_;
  std::atomic<std::size_t> footprint_ = 0;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/record/impl/arena.ipp>
#endif
