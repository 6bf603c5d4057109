#pragma once

// Hashing, equality and order of values. 0.0 equals -0.0; NaN equals NaN and is greater than any number.

#include <millrace/record/format.hpp>
#include <millrace/record/relocator.hpp>
#include <millrace/record/tuple.hpp>
#include <millrace/record/value.hpp>

#include <bit>

namespace millrace::detail {

template <class T>
using unwrapped_t = std::remove_cvref_t<decltype(unwrapped(std::declval<const plain_t<T>&>()))>;

template <class T>
concept hashable = !type_of<T>.is(kind::other)
                   || (std::equality_comparable<unwrapped_t<T>>
                       && requires(const unwrapped_t<T>& value) { std::hash<unwrapped_t<T>>{}(value); });

template <class T>
concept orderable = std::totally_ordered<unwrapped_t<T>>;

template <class A, class B>
constexpr bool equal_values(const A& a, const B& b) {
  if constexpr (textual<A>) {
    return same_text(a, b);
  } else if constexpr (std::same_as<A, pooled_text>) {
    return a.word() == b.word() || same_text(a.view(), b.view());
  } else if constexpr (std::floating_point<A>) {
    return (a == b) | ((a != a) & (b != b));
  } else if constexpr (integer<A> && integer<B>) {
    return std::cmp_equal(a, b);
  } else {
    return unwrapped(a) == unwrapped(b);
  }
}

template <class A, class B>
constexpr bool less_values(const A& a, const B& b) {
  if constexpr (std::floating_point<A>) {
    return !(a >= b) & (a == a);
  } else if constexpr (integer<A> && integer<B>) {
    return std::cmp_less(a, b);
  } else {
    return unwrapped(a) < unwrapped(b);
  }
}

inline std::uint64_t hash_word(std::uint64_t word, std::uint64_t seed) {
  constexpr std::uint64_t salt = 0x9e3779b97f4a7c15;
  return fold(fold(word ^ seed ^ 0x2545f4914f6cdd1d, salt), salt);
}

template <class T>
std::uint64_t hash_value(const T& value, std::uint64_t seed) {
  if constexpr (is_maybe<T>) {
    return value.valid ? hash_value(value.value, seed) : ~seed * 0xd6e8feb86659fd93;
  } else if constexpr (textual<T>) {
    return hash_text(value, seed);
  } else if constexpr (std::same_as<T, pooled_text>) {
    return hash_text(value.view(), seed);
  } else if constexpr (std::floating_point<T>) {
    return hash_word(value == value ? std::bit_cast<std::uint64_t>(static_cast<double>(value) + 0.0) : 1,
                     seed);
  } else if constexpr (type_of<T>.is_time()) {
    return hash_value(value.time_since_epoch().count(), seed);
  } else if constexpr (std::integral<T>) {
    return hash_word(static_cast<std::uint64_t>(value), seed);
  } else {
    return hash_word(std::hash<unwrapped_t<T>>{}(unwrapped(value)), seed);
  }
}

template <class... T>
std::uint64_t hash_key(const tuple<T...>& key) {
  std::uint64_t hash = 0;
  unpack(key, [&](const T&... parts) { ((hash = hash_value(parts, hash)), ...); });
  return hash;
}

template <class Key>
inline constexpr bool has_text = false;
template <class... T>
inline constexpr bool has_text<tuple<T...>> = (textual<plain_t<T>> || ...);

/// Asks for the bytes that hashing a key will read.
template <class... T>
void prefetch_text(const tuple<T...>& key) {
  for_each_index<sizeof...(T)>([&](auto i) {
    if constexpr (textual<type_at<i, plain_t<T>...>>) __builtin_prefetch(plain(at<i>(key)).data());
  });
}

/// A column's pooled text that does not repeat lies in row order, so this asks for that of the next batches.
template <class... T>
void prefetch_later_text(const tuple<T...>& key) {
  for_each_index<sizeof...(T)>([&](auto i) {
    if constexpr (std::same_as<type_at<i, plain_t<T>...>, pooled_text>) {
      const auto address = reinterpret_cast<std::uintptr_t>(plain(at<i>(key)).view().data());
      __builtin_prefetch(std::bit_cast<const void*>(address + 16 * batch_rows), 0, 2);
    }
  });
}

/// A value for a message: text in quotes, anything else bare.
template <class T>
std::string display_quoted(const T& value) {
  if constexpr (textual<plain_t<T>>) {
    if (is_valid(value)) return in_quotes(plain(value));
  }
  return display(value);
}

template <class... T>
[[gnu::noinline]] std::string display_key(const tuple<T...>& key) {
  return unpack(key, [](const T&... parts) { return as_list({display_quoted(parts)...}); });
}

/// One part of a key as a hash table holds it.
template <class T>
struct stored_part {
  T value;

  void set(const T& from, arena& memory) { value = keep(from, memory); }
  T get() const { return value; }
  void prefetch() const {}
  bool equals(const T& other) const { return equal_values(value, other); }
};

/// Short text, Salesforce ids included, sits in the entry, so a probe follows no pointer.
template <>
struct stored_part<text> {
  static constexpr std::size_t inline_size = 20;
  std::uint32_t size;
  char bytes[inline_size];  // the text, or its address

  void set(text from, arena& memory) {
    size = static_cast<std::uint32_t>(from.size());
    if (from.size() <= inline_size) {
      copy_text(bytes, from);
    } else {
      if (size != from.size()) fail({"a key is longer than 4 GiB"});
      const char* address = memory.copy(from).data();
      std::memcpy(bytes, static_cast<const void*>(&address), sizeof address);
    }
  }
  text get() const { return {size <= inline_size ? bytes : load<const char*>(bytes), size}; }
  void prefetch() const {
    if (size <= inline_size) return;
    __builtin_prefetch(load<const char*>(bytes));
    __builtin_prefetch(load<const char*>(bytes) + size - 1);
  }
  void relocate(relocator& mover) {
    if (size <= inline_size) return;
    const char* address = mover.move(load<const char*>(bytes), size);
    if (!mover.is_saving()) std::memcpy(bytes, static_cast<const void*>(&address), sizeof address);
  }

  bool equals(text other) const {
    if (size != other.size()) return false;
    return other.size() <= inline_size ? same_text({bytes, other.size()}, other) : same_text(get(), other);
  }
};

template <>
struct stored_part<pooled_text> {
  pooled_text value;

  void set(pooled_text from, arena& /*memory*/) { value = from; }
  pooled_text get() const { return value; }
  void prefetch() const { __builtin_prefetch(value.view().data()); }
  bool equals(pooled_text other) const { return equal_values(value, other); }
};

/// A key that is nothing but pooled text has room for a copy, which spares each comparison a cache miss.
struct lone_text {
  pooled_text value;
  stored_part<text> copy;

  void set(pooled_text from, arena& memory) {
    value = from;
    copy.set(from.view(), memory);
  }
  pooled_text get() const { return value; }
  void prefetch() const { copy.prefetch(); }
  void relocate(relocator& mover) { copy.relocate(mover); }
  bool equals(pooled_text other) const { return copy.equals(other.view()); }
};

template <class T, class Part>
struct nullable_part {
  Part part;
  bool valid;

  void set(const maybe<T>& from, arena& memory) {
    valid = from.valid;
    part = {};
    if (valid) part.set(from.value, memory);
  }
  maybe<T> get() const { return {part.get(), valid}; }
  void prefetch() const { part.prefetch(); }
  void relocate(relocator& mover) { detail::relocate(part, mover); }
  bool equals(const maybe<T>& other) const {
    return valid == other.valid && (!valid || part.equals(other.value));
  }
};

template <class T, std::size_t Parts>
auto part_for() {
  using part = std::conditional_t<Parts == 1 && std::same_as<plain_t<T>, pooled_text>, lone_text,
                                  stored_part<plain_t<T>>>;
  return std::conditional_t<is_maybe<T>, nullable_part<plain_t<T>, part>, part>{};
}

template <class... T>
bool equal_keys(const tuple<T...>& a, const tuple<T...>& b) {
  bool same = true;
  for_each_index<sizeof...(T)>([&](auto k) {
    same = same && is_valid(at<k>(a)) == is_valid(at<k>(b))
           && (!is_valid(at<k>(a)) || equal_values(plain(at<k>(a)), plain(at<k>(b))));
  });
  return same;
}

template <class Key, class Indices = std::make_index_sequence<Key::size_>>
struct stored_key;

template <class... T, std::size_t... I>
struct stored_key<tuple<T...>, std::index_sequence<I...>> {
  using key = tuple<T...>;
  [[no_unique_address]] tuple<decltype(part_for<T, sizeof...(T)>())...> parts;

  void set([[maybe_unused]] const key& from, [[maybe_unused]] arena& memory) {
    (at<I>(parts).set(at<I>(from), memory), ...);
  }
  void get([[maybe_unused]] key& to) const { (set_value(at<I>(to), at<I>(parts).get()), ...); }
  void prefetch() const { (at<I>(parts).prefetch(), ...); }
  void relocate([[maybe_unused]] relocator& mover) { (detail::relocate(at<I>(parts), mover), ...); }
  bool equals([[maybe_unused]] const key& other) const { return (at<I>(parts).equals(at<I>(other)) && ...); }
};

}  // namespace millrace::detail
