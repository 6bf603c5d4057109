#pragma once

#include <millrace/record/arena.hpp>

#include <memory>

namespace millrace::detail {

class morsel_queue;

/// Thrown to unwind a morsel whose turn will never come, because an earlier one failed.
struct abandoned_morsel {};

/// Thrown to end a scan at this morsel, because no more rows are wanted.
struct enough_rows : abandoned_morsel {};

/// One thread's place in a scan. A morsel is a slice of the input that one thread takes through the whole
/// loop; morsels are numbered in input order.
class lane {
 public:
  struct deferred {
    virtual ~deferred() = default;
    virtual void run() = 0;
  };
  using deferred_list = std::vector<std::unique_ptr<deferred>>;

  std::size_t thread = 0;
  std::size_t morsel = 0;
  std::size_t sequence = 0;  // the morsel's place in the whole run, which may scan several sources
  arena scratch;             // for values and buffers that last one batch

  /// Whether every earlier morsel is finished, so that ordered output can be written directly.
  bool has_turn();
  void await_turn();

  /// Runs `action` alone and in input order: now or later, on this thread or another.
  template <class Action>
  void in_order(Action action) {
    struct held final : deferred {
      explicit held(Action&& from) : action(std::move(from)) {}
      void run() override { action(); }
      Action action;
    };
    defer(std::unique_ptr<deferred>(new held(std::move(action))));
  }

 private:
  friend class morsel_queue;
  void defer(std::unique_ptr<deferred> action);

  morsel_queue* queue_ = nullptr;  // none where one thread does everything
  deferred_list pending_;
};

/// A value for each thread, on cache lines of its own.
template <class T>
class per_thread {
 public:
  template <class... Args>
  [[gnu::noinline]] explicit per_thread(std::size_t threads, const Args&... args)
      : per_thread(buffer(threads * stride)) {
    for (; size_ < threads; ++size_) ::new (&(*this)[size_]) T(args...);
  }
  per_thread(const per_thread&) = delete;
  per_thread& operator=(const per_thread&) = delete;
  [[gnu::noinline]] ~per_thread() {
    while (size_ > 0) (*this)[--size_].~T();
  }

  std::size_t size() const { return size_; }
  T& operator[](std::size_t thread) const { return *reinterpret_cast<T*>(memory_.data() + thread * stride); }
  T& operator[](const lane& here) const { return (*this)[here.thread]; }

 private:
  static constexpr std::size_t stride = (sizeof(T) + 127) / 128 * 128;

  explicit per_thread(buffer memory) : memory_(std::move(memory)) {}

  buffer memory_;
  std::size_t size_ = 0;
};

}  // namespace millrace::detail
