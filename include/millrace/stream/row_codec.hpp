#pragma once

// Rows as bytes, which is how changes travel and state is kept. Equal rows have equal bytes, and a value's
// bytes sort as the value does. Stored state depends on this encoding.

#include <millrace/record/column_set.hpp>
#include <millrace/record/column_store.hpp>
#include <millrace/record/list.hpp>

#include <limits>

namespace millrace::detail {

/// Whether a value is nothing but its bytes, or text or a list of such.
template <class T>
constexpr bool is_encodable() {
  if constexpr (is_maybe<T>) {
    return is_encodable<plain_t<T>>();
  } else if constexpr (is_list<T>) {
    return is_encodable<item_t<T>>();
  } else {
    return std::is_enum_v<T> || (!type_of<T>.is(kind::other) && !std::same_as<T, std::string_view>);
  }
}

template <std::size_t Size>
using word_of =
    type_at<std::countr_zero(Size), std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, uint128>;

template <class Word>
constexpr Word reversed(Word word) {
  if constexpr (sizeof(Word) == 16) {
    return uint128{reversed(static_cast<std::uint64_t>(word))} << 64
           | reversed(static_cast<std::uint64_t>(word >> 64));
  } else {
    return static_cast<Word>(__builtin_bswap64(word) >> (64 - 8 * sizeof(Word)));
  }
}

/// What makes a value's bits sort as an unsigned number.
template <class T>
constexpr word_of<sizeof(T)> order_mask(bool is_negative) {
  using word = word_of<sizeof(T)>;
  if (std::floating_point<T> && is_negative) return static_cast<word>(~word{});
  return std::is_unsigned_v<T> ? word{} : static_cast<word>(word{1} << (8 * sizeof(T) - 1));
}

/// `as_key` makes -0.0 into 0.0.
template <class T>
void put_value(std::string& out, const T& value, bool as_key = false) {
  if constexpr (is_maybe<T>) {
    out += static_cast<char>(value.valid);
    if (value.valid) put_value(out, value.value, as_key);
  } else if constexpr (textual<T>) {
    std::string_view rest = value;
    for (std::size_t zero = 0; (zero = rest.find('\0')) != std::string_view::npos;
         rest.remove_prefix(zero + 1))
      out.append(rest.substr(0, zero + 1)) += '\1';
    out.append(rest).append(2, '\0');
  } else if constexpr (is_list<T>) {
    put_value(out, std::uint64_t{value.count});
    for (std::size_t i = 0; i < value.count; ++i) put_value(out, value.first[i], as_key);
  } else {
    T cell = value;
    bool is_negative = false;
    if constexpr (std::floating_point<T>) {
      cell = cell != cell ? std::numeric_limits<T>::quiet_NaN() : as_key ? cell + T{} : cell;
      is_negative = __builtin_signbit(cell);
    }
    using word = word_of<sizeof(T)>;
    const word bits = reversed(static_cast<word>(load<word>(&cell) ^ order_mask<T>(is_negative)));
    out.append(reinterpret_cast<const char*>(&bits), sizeof bits);
  }
}

/// Text points into the bytes, or into `memory`.
template <class T>
T take_value(const char*& at, arena& memory) {
  if constexpr (is_maybe<T>) {
    return *at++ == 0 ? T{} : T{take_value<plain_t<T>>(at, memory), true};
  } else if constexpr (textual<T>) {
    const auto next_part = [&] {
      const std::string_view part(at);
      at += part.size() + 2;
      return part;
    };
    const std::string_view first = next_part();
    if (at[-1] == 0 && first.size() < pooled_text::long_size) return text(first);
    std::string whole(first);
    while (at[-1] != 0) (whole += '\0') += next_part();
    return pooled_text::copy(whole, memory).view();
  } else if constexpr (is_list<T>) {
    const auto count = take_value<std::uint64_t>(at, memory);
    auto* items = memory.array<item_t<T>>(count);
    for (std::size_t i = 0; i < count; ++i) items[i] = take_value<item_t<T>>(at, memory);
    return {items, count};
  } else {
    using word = word_of<sizeof(T)>;
    word bits = reversed(load<word>(std::exchange(at, at + sizeof(T))));
    bits ^= order_mask<T>((bits & order_mask<T>(false)) == 0);
    return load<T>(&bits);
  }
}

/// One column's part of a row.
struct cell_codec {
  cell_layout layout;
  void (*put)(std::string& out, const column_view& cells, std::size_t row, bool as_key);
  void (*take)(const char*& at, const column_room& cells, std::size_t row, arena& memory);
  data_type type;

  /// `T` is the column's value, or its cell.
  template <class T>
  static constexpr cell_codec of(data_type type = type_of<T>) {
    using cell = maybe_if<cell_t<T>, is_maybe<T>>;
    return {{sizeof(cell_t<T>), is_maybe<T>},
            [](std::string& out, const column_view& cells, std::size_t row, bool as_key) {
              put_value(out, cells.get<cell>(row), as_key);
            },
            [](const char*& at, const column_room& cells, std::size_t row, arena& memory) {
              cells.set(row, take_value<cell>(at, memory));
            },
            type};
  }
};

using row_codec = std::span<const cell_codec>;

/// The columns `Kept` of a schema, as one of their own.
template <class Schema, column_set Kept>
struct picked_schema {
  template <std::size_t I>
  using value = value_at<Schema, members_of<Kept>[I]>;
  static constexpr std::array<column, Kept.size()> columns{};
};

template <class Schema, column_set Kept>
inline constexpr auto codec_of = []<std::size_t... I>(std::index_sequence<I...>) {
  return std::array<cell_codec, sizeof...(I)>{cell_codec::of<value_at<Schema, I>>()...};
}(indices_of<Kept>{});

/// Appends one row of `cells`.
inline void put_row(std::string& out, std::span<const column_view> cells, std::size_t row, row_codec codec,
                    bool as_key = false) {
  for (std::size_t c = 0; c < codec.size(); ++c) codec[c].put(out, cells[c], row, as_key);
}

/// The batch is in `scratch`. Text lasts as long as the rows and `memory` do.
batch take_batch(std::span<const std::string_view> rows, row_codec codec, arena& scratch, arena& memory);

void for_each_batch_of(std::span<const std::string_view> rows, row_codec codec, arena& scratch,
                       function_ref<void(const batch&)> visit);

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/stream/impl/row_codec.ipp>
#endif
