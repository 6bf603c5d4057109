#pragma once

// Lists in flight. One that the engine makes lives in an arena; a user's std::vector is carried.

#include <millrace/record/value.hpp>

#include <vector>

namespace millrace::detail {

template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;

template <class T>
concept any_list = is_list<T> || (is_carried<T> && is_vector<typename T::object_type>);

template <any_list List>
std::size_t item_count(const List& items) {
  return unwrapped(items).size();
}

template <any_list List>
auto item_at(const List& items, std::size_t index) {
  if constexpr (is_list<List>) {
    return items.first[index];
  } else {
    return to_value<typename List::object_type::value_type>((*items.object)[index]);
  }
}

template <any_list List>
using item_t = decltype(item_at(std::declval<List>(), 0));

/// Longer lists are refused, since one row's list must fit in memory.
inline constexpr std::size_t most_list_items = 100'000'000;

/// Builds a list of unknown length in an arena.
template <class T>
class list_builder {
 public:
  explicit list_builder(arena& memory) : memory_(memory) {}

  std::size_t size() const { return size_; }
  list<T> finish() const { return {items_, size_}; }

  void push_back(const T& item) {
    if (size_ == capacity_) [[unlikely]] {
      if (size_ >= most_list_items) fail({"a list has at most 100 million items"});
      capacity_ = std::max<std::size_t>(8, 2 * capacity_);
      T* const old = std::exchange(items_, memory_.array<T>(capacity_));
      std::copy_n(old, size_, items_);
    }
    set_value(items_[size_++], item);
  }

 private:
  arena& memory_;
  T* items_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace millrace::detail
