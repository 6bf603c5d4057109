#pragma once

// From Parquet's physical values to a field's cells.

#include <millrace/io/parquet/column_type.hpp>

namespace millrace::detail::pq {

template <class Value>
concept byte_string =
    std::same_as<Value, parquet::ByteArray> || std::same_as<Value, parquet::FixedLenByteArray>;

template <class Value>
concept whole_number = std::same_as<Value, std::int32_t> || std::same_as<Value, std::int64_t>;

template <class Cell>
concept exact_cell = integer<Cell> || std::same_as<Cell, int128>;

/// The pairs that is_readable_as can allow; no code is made for the rest.
template <class Value, class Cell>
concept converts_to = (std::same_as<Value, bool> && std::same_as<Cell, bool>)
                      || (std::floating_point<Value> && std::floating_point<Cell>)
                      || (whole_number<Value> && !std::same_as<Cell, bool> && !std::same_as<Cell, text>)
                      || (byte_string<Value> && (exact_cell<Cell> || std::same_as<Cell, text>))
                      || (std::same_as<Value, parquet::Int96> && std::same_as<Cell, datetime>);

class conversion {
 public:
  conversion(const parquet::ColumnDescriptor& stored, const data_type& field)
      : from_(type_of_column(stored)),
        to_(field),
        length_(static_cast<std::size_t>(std::max(stored.type_length(), 0))) {
    if (stored.logical_type()->is_timestamp())
      unit_ = static_cast<const parquet::TimestampLogicalType&>(*stored.logical_type()).time_unit();
  }

  /// Converts values and returns the first that does not fit, or `count`.
  template <class Value, class Cell>
    requires converts_to<Value, Cell>
  std::size_t operator()(const Value* values, std::size_t count, Cell* cells) const {
    if constexpr (whole_number<Value> && std::same_as<Cell, std::int64_t>) {
      if (from_.shape.scale == to_.shape.scale && (from_.is_signed_integer() || from_.is(kind::decimal))
          && copy_units(values, count, cells))
        return count;
    }
    const conversion local = *this;  // the cells cannot alias a copy
    for (std::size_t i = 0; i < count; ++i) {
      if (!local.convert(values[i], cells[i])) [[unlikely]]
        return i;
    }
    return count;
  }

  template <class Value>
  std::string display(const Value& value) const {
    if constexpr (whole_number<Value> || byte_string<Value>) {
      char digits[max_decimal_chars];
      return {digits, write_units(digits, units(value), from_.shape.scale)};
    } else {
      return "the value";
    }
  }

 private:
  /// The common case, in a loop without branches.
  template <class Value>
  bool copy_units(const Value* __restrict values, std::size_t count, std::int64_t* __restrict cells) const {
    const auto highest =
        static_cast<std::uint64_t>(to_.is(kind::decimal) ? ten_to(to_.shape.precision) - 1 : 0);
    std::uint64_t signs = 0;
    const auto copy = [&](Value value, std::int64_t& cell) {
      const auto units = static_cast<std::uint64_t>(cell = value);
      signs |= (highest + units) | (highest - units);
    };
    std::size_t i = 0;
    for (; i + 16 <= count; i += 16) {  // a fixed length, which compilers vectorise unasked
      for (std::size_t k = 0; k < 16; ++k) copy(values[i + k], cells[i + k]);
    }
    for (; i < count; ++i) copy(values[i], cells[i]);
    return !to_.is(kind::decimal) || signs >> 63 == 0;
  }

  std::string_view bytes(const parquet::ByteArray& value) const {
    return {reinterpret_cast<const char*>(value.ptr), value.len};
  }
  std::string_view bytes(const parquet::FixedLenByteArray& value) const {
    return {reinterpret_cast<const char*>(value.ptr), length_};
  }

  template <class Value>
  int128 units(const Value& value) const {
    if constexpr (whole_number<Value>) {
      return from_.is_integer() && !from_.is_signed_integer()
                 ? int128{static_cast<std::make_unsigned_t<Value>>(value)}
                 : int128{value};
    } else {
      const std::string_view big_endian = bytes(value);
      int128 number = !big_endian.empty() && static_cast<signed char>(big_endian[0]) < 0 ? -1 : 0;
      for (const char byte : big_endian) {
        if (number >> 119 != number >> 127) return too_large;
        number = number * 256 + static_cast<unsigned char>(byte);
      }
      return number;
    }
  }

  template <class Value, class Cell>
  bool convert(const Value& value, Cell& cell) const {
    if constexpr (std::same_as<Cell, text>) {
      cell = bytes(value);
    } else if constexpr (std::same_as<Cell, datetime>) {
      std::int64_t micros = 0;
      const bool overflows = __builtin_add_overflow(microseconds(value), 0, &micros);
      cell = datetime(std::chrono::microseconds(micros));
      return !overflows;
    } else if constexpr (std::same_as<Cell, date>) {
      cell = date(std::chrono::days(value));
    } else if constexpr (exact_cell<Cell>) {
      const scanned_number number{units(value), -from_.shape.scale, true};
      const int128 scaled =
          from_.shape.scale == to_.shape.scale ? number.digits : number.units(to_.shape.scale);
      return !__builtin_add_overflow(scaled, 0, &cell) && fits_digits(scaled, to_.shape.precision)
             && number.is_exact_at(to_.shape.scale);
    } else if constexpr (whole_number<Value>) {
      cell = static_cast<Cell>(units(value));
      return static_cast<int128>(cell) == units(value);
    } else {
      cell = static_cast<Cell>(value);
    }
    return true;
  }

  template <class Value>
  int128 microseconds(const Value& value) const {
    constexpr std::int64_t per_day = 86'400'000'000;
    const auto from_nanos = [](std::int64_t nanos) { return nanos / 1000 - (nanos % 1000 < 0 ? 1 : 0); };
    if constexpr (std::same_as<Value, parquet::Int96>) {
      // Spark computes the Julian day in wrapping 64-bit microseconds, so the far future wraps back here.
      constexpr std::int64_t julian_epoch = 2'440'588;
      const int128 days = static_cast<std::int32_t>(value.value[2]) - julian_epoch;
      return static_cast<std::int64_t>(days * per_day + from_nanos(load<std::int64_t>(&value)));
    } else {
      if (from_.is(kind::date)) return int128{value} * per_day;
      if (unit_ == parquet::LogicalType::TimeUnit::NANOS) return from_nanos(value);
      return int128{value} * (unit_ == parquet::LogicalType::TimeUnit::MILLIS ? 1000 : 1);
    }
  }

  data_type from_;
  data_type to_;
  std::size_t length_;
  parquet::LogicalType::TimeUnit::unit unit_ = parquet::LogicalType::TimeUnit::MICROS;
};

}  // namespace millrace::detail::pq
