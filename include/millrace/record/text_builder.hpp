#pragma once

#include <millrace/record/arena.hpp>
#include <millrace/record/error.hpp>

namespace millrace::detail {

/// Room for one computed text; one past 1 GiB is refused.
inline char* text_room(arena& memory, std::size_t size) {
  if (size > std::size_t{1} << 30) [[unlikely]]
    fail({"a text would be longer than 1 GiB"});
  return memory.array<char>(size);
}

/// Builds text of unknown length in an arena.
class text_builder {
 public:
  text_builder(arena& memory, std::size_t expected)
      : memory_(memory), first_(text_room(memory, expected)), capacity_(expected) {}

  char* extend(std::size_t count) {
    if (count > capacity_ - size_) [[unlikely]] {
      capacity_ = std::max(size_ + count, std::min(2 * capacity_, std::size_t{1} << 30));
      const text so_far = finish();
      first_ = text_room(memory_, capacity_);
      copy_text(first_, so_far);
    }
    return first_ + std::exchange(size_, size_ + count);
  }
  void append(std::string_view part) { copy_text(extend(part.size()), part); }
  text finish() const { return {first_, size_}; }

 private:
  arena& memory_;
  char* first_;
  std::size_t size_ = 0;
  std::size_t capacity_;
};

}  // namespace millrace::detail
