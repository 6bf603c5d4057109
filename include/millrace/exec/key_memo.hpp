#pragma once

#include <millrace/exec/hash_directory.hpp>
#include <millrace/exec/keys.hpp>

#include <memory>

namespace millrace::detail {

/// Whether one word can stand for a value. For text that is its address, so it must be pooled: see column.
template <class T>
constexpr bool has_identity(bool pooled) {
  return std::same_as<plain_t<T>, text> ? pooled : sizeof(plain_t<T>) <= 8 && std::has_unique_object_representations_v<plain_t<T>> && !is_carried<plain_t<T>>;
}

/// Remembers the groups of recent keys by identity, which is several times cheaper than hashing and comparing
/// them. It pays only for few groups, and stands down when it misses too often.
template <class Key>
class key_memo {
 public:
  bool is_active() {
    if (resting_ > 0) --resting_;
    return resting_ == 0;
  }

  /// Sets each key's id, asking `find(key)` for those that it does not remember.
  template <class Find>
  void find_all(const Key* keys, std::size_t count, row_id* ids, Find find) {
    if (slots_.empty()) std::uninitialized_value_construct_n(slots_.extend(slot_count), slot_count);
    slot* slots = slots_.data();
    std::size_t misses = 0;
    for (std::size_t i = 0; i < count; ++i) {
      std::uint64_t words[Key::size_];
      std::uint32_t flags = 1;  // never zero, which marks an unused slot
      std::uint64_t mixed = 0;
      for_each_index<Key::size_>([&](auto k) {
        words[k] = identity_of(plain(at<k>(keys[i]))) & -std::uint64_t{is_valid(at<k>(keys[i]))};
        flags = 2 * flags + is_valid(at<k>(keys[i]));
        mixed = (std::rotl(mixed, 32) ^ (words[k] + flags)) * 0x9e3779b97f4a7c15;
      });
      slot& known = slots[mixed >> (64 - slot_bits)];
      std::uint64_t differences = known.flags ^ flags;
      for_each_index<Key::size_>([&](auto k) { differences |= known.words[k] ^ words[k]; });
      if (differences != 0) [[unlikely]] {
        known.id = find(keys[i]);
        for_each_index<Key::size_>([&](auto k) { known.words[k] = words[k]; });
        known.flags = flags;
        ++misses;
      }
      ids[i] = known.id;
    }
    bad_batches_ = misses > count / 4 ? bad_batches_ + 1 : 0;
    if (bad_batches_ > 4) resting_ = 256;
  }

 private:
  static constexpr int slot_bits = 12;
  static constexpr std::size_t slot_count = std::size_t{1} << slot_bits;

  struct slot {
    std::uint64_t words[Key::size_];
    std::uint32_t flags;
    row_id id;
  };

  template <class T>
  static std::uint64_t identity_of(const T& value) {
    if constexpr (textual<T>) {
      return reinterpret_cast<std::uintptr_t>(value.data());
    } else {
      std::uint64_t word = 0;
      std::memcpy(&word, &value, sizeof value);
      return word;
    }
  }

  plain_vector<slot> slots_;
  std::size_t resting_ = 8;  // batches to sit out; a short input is not worth clearing the slots
  std::size_t bad_batches_ = 0;
};

}  // namespace millrace::detail
