#pragma once

// Finds a key's group without hashing it. Each part of the key becomes a small number, and together those
// index an array. It is a cache: it learns from what the hash table finds, and gives up on keys too spread
// out.

#include <millrace/exec/hash_directory.hpp>
#include <millrace/exec/keys.hpp>

namespace millrace::detail {

template <class T>
concept countable = std::integral<T> || type_of<T>.is_time() || (is_decimal<T> && sizeof(T) == 8);

/// Codes a number by its distance from the lowest.
template <countable T>
class number_coder {
 public:
  struct finder {
    std::uint64_t lowest;
    std::uint64_t count;

    std::uint64_t code(const T& value) const { return place_of(value) - lowest; }
  };

  finder laid_out() const { return range_; }

  void note(const T& value) {
    low_ = std::min(low_, place_of(value));
    high_ = std::max(high_, place_of(value));
  }

  /// Makes room for all that it has noted, and some more. False if it had room already.
  bool widen() {
    if (low_ > high_ || (low_ - range_.lowest < range_.count && high_ - range_.lowest < range_.count))
      return false;
    const std::uint64_t span = std::min<std::uint64_t>(high_ - low_, std::uint64_t{1} << 40);
    const std::uint64_t margin = range_.count == 0 ? span / 64 : span / 2;
    range_ = {low_ - margin, span + 2 * margin + 1};
    return true;
  }

 private:
  static std::uint64_t place_of(const T& value) {
    if constexpr (type_of<T>.is_time()) {
      return static_cast<std::uint64_t>(value.time_since_epoch().count()) ^ sign;
    } else {
      return static_cast<std::uint64_t>(to_cell(value)) ^ sign;
    }
  }

  static constexpr std::uint64_t sign = std::uint64_t{1} << 63;

  finder range_{};
  std::uint64_t low_ = ~std::uint64_t{0};
  std::uint64_t high_ = 0;
};

/// A few words that no other text has: where pooled text is, or short text itself.
template <class Text>
struct text_identity;

template <>
struct text_identity<pooled_text> {
  std::uintptr_t address = 1;

  static text_identity of(text value) { return {reinterpret_cast<std::uintptr_t>(value.data())}; }
  static text_identity of(pooled_text value) { return of(value.view()); }
  static text view(pooled_text value) { return value.view(); }
  bool is_exact() const { return true; }
  std::uint64_t hash() const { return address * 0x9e3779b97f4a7c15; }
  bool operator==(const text_identity&) const = default;
};

template <textual Text>
struct text_identity<Text> {
  std::uint64_t front = 0;
  std::uint64_t back = 0;
  std::uint64_t size = ~std::uint64_t{0};

  static text_identity of(const Text& value) {
    const short_text words(value.data(), std::min<std::size_t>(value.size(), 16));
    return {words.front, words.back, value.size()};
  }
  static text view(const Text& value) { return value; }
  bool is_exact() const { return size <= 16; }
  std::uint64_t hash() const {
    return fold(front ^ 0xc2b2ae3d27d4ebff, (back + size) ^ 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15;
  }
  bool operator==(const text_identity& other) const {
    return ((front ^ other.front) | (back ^ other.back) | (size ^ other.size)) == 0;
  }
};

/// Numbers distinct texts in order of first appearance.
class text_numbering {
 public:
  static constexpr std::size_t most = 1024;

  text_numbering();
  ~text_numbering();

  std::size_t size() const { return values_.size(); }
  /// no_row once there are too many.
  row_id number(std::string_view value);

 private:
  arena memory_;
  plain_vector<text> values_;
  hash_directory directory_;
};

template <class Text>
class text_coder {
  using identity = text_identity<Text>;
  static constexpr int slot_bits = 13;

  struct slot {
    identity held;
    std::uint64_t code = 0;
  };

 public:
  struct finder {
    const slot* slots;
    std::uint64_t count;

    std::uint64_t code(const auto& value) const {
      const identity sought = identity::of(value);
      const slot& found = slots[sought.hash() >> (64 - slot_bits)];
      return found.held == sought ? found.code : count;
    }
  };

  finder laid_out() const { return {slots_.data(), count_}; }

  void note(const Text& value) {
    const identity seen = identity::of(value);
    if (slots_.empty() || !seen.is_exact()) return;
    slot& known = slots_[seen.hash() >> (64 - slot_bits)];
    if (known.held != seen) known = {seen, numbers_.number(identity::view(value))};
    needed_ = std::max(needed_, known.code + 1);
  }

  bool widen() {
    if (slots_.empty()) std::uninitialized_value_construct_n(slots_.extend(1 << slot_bits), 1 << slot_bits);
    if (needed_ <= count_) return false;
    count_ = needed_ + count_ / 4;
    return true;
  }

 private:
  plain_vector<slot> slots_;
  text_numbering numbers_;
  std::uint64_t needed_ = 0;
  std::uint64_t count_ = 0;
};

template <class T>
concept codable = countable<T> || textual<T> || std::same_as<T, pooled_text>;

template <class T>
struct part_coder : text_coder<T> {};
template <countable T>
struct part_coder<T> : number_coder<T> {};

/// For keys that it cannot code, it finds nothing.
template <class Key>
class key_coder {
 public:
  struct finder {
    bool is_ready() const { return false; }
    row_id find(const auto& /*key*/) const { return no_row; }
  };

  finder laid_out() const { return {}; }
  void learn(std::span<const Key> /*keys*/, const row_id* /*groups*/) {}
};

template <class... T>
  requires(sizeof...(T) > 0 && sizeof...(T) <= 4 && (codable<plain_t<T>> && ...))
class key_coder<tuple<T...>> {
  using key = tuple<T...>;

 public:
  /// Small enough for a loop to keep in registers.
  struct finder {
    tuple<typename part_coder<plain_t<T>>::finder...> parts;
    row_id* groups;

    bool is_ready() const { return groups != nullptr; }

    /// Pooled text may come as a view.
    row_id find(const auto& sought) const {
      row_id found = no_row;
      if (is_ready()) with_place(sought, [&](std::uint64_t place) { found = groups[place]; });
      return found;
    }

    /// A part's null takes the code after its last.
    void with_place(const auto& sought, auto use) const {
      std::uint64_t place = 0;
      bool is_known = true;
      for_each_index<sizeof...(T)>([&](auto k) {
        const std::uint64_t count = at<k>(parts).count;
        const std::uint64_t code = at<k>(parts).code(plain(at<k>(sought)));
        const bool valid = is_valid(at<k>(sought));
        is_known &= (code < count) | !valid;
        place = place * (count + 1) + (is_maybe<type_at<k, T...>> ? chosen(valid, code, count) : code);
      });
      if (is_known) [[likely]]
        use(place);
    }
  };

  finder laid_out() const {
    return unpack(parts_, [&](const auto&... each) {
      return finder{tuple_of(each.laid_out()...), groups_.empty() ? nullptr : groups_.data()};
    });
  }

  /// Takes the keys that it missed, and their groups.
  [[gnu::flatten, gnu::noinline]] void learn(std::span<const key> keys, const row_id* groups) {
    missed_ += keys.size();
    if (has_given_up_ || missed_ < 2 * batch_rows) return;  // a short input is not worth the arrays
    for_each_index<sizeof...(T)>([&](auto k) {
      for (const key& each : keys) {
        if (is_valid(at<k>(each))) at<k>(parts_).note(plain(at<k>(each)));
      }
      if (at<k>(parts_).widen()) groups_.clear();
    });
    if (groups_.empty() && !lay_out()) return;
    const finder places = laid_out();
    for (std::size_t i = 0; i < keys.size(); ++i)
      places.with_place(keys[i], [&](std::uint64_t place) { places.groups[place] = groups[i]; });
  }

 private:
  bool lay_out() {
    constexpr std::uint64_t most = 1 << 21;
    std::uint64_t size = 1;
    unpack(parts_, [&](const auto&... each) {
      ((size = std::min(size * (each.laid_out().count + 1), most + 1)), ...);
    });
    has_given_up_ = size > most;
    if (has_given_up_) groups_ = {};
    if (has_given_up_ || size > 64 * missed_) return false;
    std::fill_n(groups_.extend(size), size, no_row);
    return true;
  }

  tuple<part_coder<plain_t<T>>...> parts_;
  plain_vector<row_id> groups_;
  std::size_t missed_ = 0;
  bool has_given_up_ = false;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/exec/impl/key_coder.ipp>
#endif
