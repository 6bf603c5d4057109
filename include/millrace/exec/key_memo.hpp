#pragma once

#include <millrace/exec/hash_directory.hpp>
#include <millrace/exec/keys.hpp>

#include <memory>

namespace millrace::detail {

/// Whether one word can stand for a value. For text that is its address.
template <class T>
concept has_identity =
    textual<T> || (sizeof(T) <= 8 && std::has_unique_object_representations_v<T> && !is_carried<T>);

template <class Key>
inline constexpr bool is_memorable = false;
template <class... T>
inline constexpr bool is_memorable<tuple<T...>> = sizeof...(T) > 0 && sizeof...(T) <= 8
                                                  && (has_identity<plain_t<T>> && ...);

/// Remembers what recent keys found, by identity, which is several times cheaper than hashing them. Text from
/// a pool or a Parquet dictionary thus acts as its code. It pays only for few keys, and stands down when it
/// misses too often.
template <class Key>
class key_memo {
 public:
  void retire() { resting_ = static_cast<std::size_t>(-1); }

  bool is_active() {
    if (resting_ > 0) --resting_;
    return resting_ == 0;
  }

  /// Calls `use(i, id)` for each `key_at(i)`, asking `find(key)` for those that it does not remember.
  /// An address may have come to hold other text, so `confirm(id, key)` has the last word.
  template <class KeyAt, class Confirm, class Find, class Use>
  void find_all(std::size_t count, KeyAt key_at, Confirm confirm, Find find, Use use) {
    if (slots_.empty()) std::uninitialized_value_construct_n(slots_.extend(slot_count), slot_count);
    slot* slots = slots_.data();
    std::size_t misses = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const Key& key = key_at(i);
      std::uint64_t words[Key::size_];
      std::uint32_t flags = 1;  // never zero, which marks an unused slot
      std::uint64_t mixed = 0;
      for_each_index<Key::size_>([&](auto k) {
        words[k] = identity_of(plain(at<k>(key))) & -std::uint64_t{is_valid(at<k>(key))};
        flags = 2 * flags + is_valid(at<k>(key));
        mixed = (std::rotl(mixed, 32) ^ (words[k] + flags)) * 0x9e3779b97f4a7c15;
      });
      slot& known = slots[mixed >> (64 - slot_bits)];
      std::uint64_t differences = known.flags ^ flags;
      for_each_index<Key::size_>([&](auto k) { differences |= known.words[k] ^ words[k]; });
      if (differences != 0 || !confirm(known.id, key)) [[unlikely]] {
        known.id = find(key);
        for_each_index<Key::size_>([&](auto k) { known.words[k] = words[k]; });
        known.flags = flags;
        ++misses;
      }
      use(i, known.id);
    }
    bad_batches_ = misses > count / 4 ? bad_batches_ + 1 : 0;
    if (bad_batches_ > 4) resting_ = 256;
  }

 private:
  static constexpr int slot_bits = 13;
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
      std::memcpy(&word, static_cast<const void*>(&value), sizeof value);
      return word;
    }
  }

  plain_vector<slot> slots_;
  std::size_t resting_ = 8;  // batches to sit out; a short input is not worth clearing the slots
  std::size_t bad_batches_ = 0;
};

}  // namespace millrace::detail
