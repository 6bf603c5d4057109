#pragma once

#include <millrace/record/text_pool.hpp>
#include <millrace/record/value.hpp>

namespace millrace::detail {

/// Takes what a row points to out to bytes, or points a copy of the row back at those bytes. One typed
/// function serves both ways, by showing each pointer to this.
class relocator {
 public:
  explicit relocator(plain_vector<char>& saving_to) : out_(&saving_to) {}
  explicit relocator(char* loading_from) : in_(loading_from) {}

  bool is_saving() const { return out_ != nullptr; }

  /// Saves `size` bytes and gives them back, or gives the loaded ones.
  const char* move(const void* bytes, std::size_t size) {
    if (!is_saving()) return std::exchange(in_, in_ + size);
    out_->append({static_cast<const char*>(bytes), size});
    return static_cast<const char*>(bytes);
  }

  void move(pooled_text& value) {
    if (value.is_null()) return;
    const bool is_long = value.is_long();
    const std::size_t header = is_long ? sizeof(std::size_t) : 0;
    const std::size_t size = is_long && !is_saving() ? load<std::size_t>(in_) : value.view().size();
    const char* bytes = move(is_saving() ? value.view().data() - header : nullptr, header + size);
    if (!is_saving()) value = pooled_text(text(bytes + header, size));
  }

  /// Pads to a multiple of `alignment`, which is at most 16.
  void align(std::size_t alignment) {
    constexpr char zeros[16] = {};
    move(zeros, -(is_saving() ? out_->size() : reinterpret_cast<std::uintptr_t>(in_)) & (alignment - 1));
  }

  /// While loading: the next byte.
  char* place() const { return in_; }

 private:
  plain_vector<char>* out_ = nullptr;
  char* in_ = nullptr;
};

/// Whether a value can wait on disk. Lists and rich objects of the user's cannot.
template <class T>
concept spillable = !is_carried<plain_t<T>> && !is_list<plain_t<T>> && alignof(T) <= 16;

template <class T>
void relocate([[maybe_unused]] T& part, [[maybe_unused]] relocator& mover) {
  if constexpr (requires { part.relocate(mover); }) part.relocate(mover);
}

}  // namespace millrace::detail
