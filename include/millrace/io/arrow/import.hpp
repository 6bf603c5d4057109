#pragma once

// Arrow's arrays as batches. Numbers and the bytes of text stay where they are.

#include <millrace/io/files/value_parser.hpp>
#include <millrace/record/batch_rows.hpp>

#include <arrow/array.h>
#include <arrow/scalar.h>

namespace millrace::detail::arrows {

/// None for a type that no field can take.
inline data_type type_from(const arrow::DataType& type) {
  const arrow::Type::type id = type.id();
  if (id == arrow::Type::DICTIONARY)
    return type_from(*static_cast<const arrow::DictionaryType&>(type).value_type());
  if (arrow::is_integer(id)) return integer_type(type.bit_width(), arrow::is_signed_integer(id));
  if (arrow::is_decimal(id) && id != arrow::Type::DECIMAL256) {
    const auto& exact = static_cast<const arrow::DecimalType&>(type);
    return exact.scale() < 0 || exact.scale() > exact.precision()
               ? data_type{}
               : decimal_type({exact.precision(), exact.scale()});
  }
  if (arrow::is_base_binary_like(id) || arrow::is_binary_view_like(id)) return {kind::text};
  switch (id) {
    case arrow::Type::BOOL: return {kind::boolean};
    case arrow::Type::FLOAT: return {kind::float32};
    case arrow::Type::DOUBLE: return {kind::float64};
    case arrow::Type::DATE32:
    case arrow::Type::DATE64: return {kind::date};
    case arrow::Type::TIMESTAMP: return {kind::datetime};
    default: return {};
  }
}

/// Reads `size` of an array's values as a field's cells.
class slice_reader {
 public:
  slice_reader(const arrow::Array& array, std::int64_t first, std::size_t size, const column& field,
               arena& scratch)
      : array_(array),
        first_(first),
        size_(size),
        field_(field),
        scratch_(scratch),
        from_(type_from(*array.type())) {}

  column_view read() const {
    const column_view view = array_.type_id() == arrow::Type::DICTIONARY
                                 ? looked_up()
                                 : visit_cell_type(field_.type, [&]<class Cell>(Cell) {
                                     const bool* valid = validity();
                                     return column_view{cells<Cell>(valid), valid};
                                   });
    if (!field_.type.nullable && std::count(view.valid, view.valid + size_, false) > 0)
      fail({"column ", field_.name, " has a null, but the field is not a std::optional"});
    return view;
  }

 private:
  std::int64_t at(std::size_t i) const { return first_ + static_cast<std::int64_t>(i); }

  template <class Cell, class Value>
  const Cell* each(const Value& value) const {
    auto* all = scratch_.array<Cell>(size_);
    for (std::size_t i = 0; i < size_; ++i) set_value(all[i], Cell(value(i)));
    return all;
  }

  template <class Array>
  const text* views(const bool* valid) const {
    return each<text>([&](std::size_t i) {
      return valid[i] ? static_cast<const Array&>(array_).GetView(at(i)) : std::string_view();
    });
  }

  const bool* validity() const {
    return array_.null_count() == 0 ? all_valid.data()
                                    : each<bool>([&](std::size_t i) { return array_.IsValid(at(i)); });
  }

  const std::byte* bytes() const {
    return array_.data()->GetValues<std::byte>(1, (array_.offset() + first_) * array_.type()->byte_width());
  }

  /// The whole number that Arrow stores.
  int128 stored_number(std::size_t i) const {
    const bool is_signed = !arrow::is_unsigned_integer(array_.type_id());
    const int bits = array_.type()->bit_width();
    if (bits == 128) return load<int128>(bytes() + 16 * i);
    return visit_cell_type(integer_type(bits, is_signed), [&]<class Cell>(Cell) -> int128 {
      if constexpr (integer<Cell>) return load<Cell>(bytes() + sizeof(Cell) * i);
      return 0;
    });
  }

  /// How many microseconds 1,000 of a time's units are.
  int128 thousand_units() const {
    if (array_.type_id() == arrow::Type::DATE32) return int128{86'400'000'000'000};
    if (array_.type_id() == arrow::Type::DATE64) return 1'000'000;
    return ten_to(9 - 3 * static_cast<const arrow::TimestampType&>(*array_.type()).unit());
  }

  template <class Cell>
  const Cell* cells(const bool* valid) const {
    if (!from_) return each<Cell>([](std::size_t) { return Cell{}; });
    if constexpr (std::same_as<Cell, text>) {
      if (arrow::is_binary_view_like(array_.type_id())) return views<arrow::BinaryViewArray>(valid);
      return arrow::is_large_binary_like(array_.type_id()) ? views<arrow::LargeBinaryArray>(valid)
                                                           : views<arrow::BinaryArray>(valid);
    } else if constexpr (std::same_as<Cell, bool>) {
      return each<bool>(
          [&](std::size_t i) { return static_cast<const arrow::BooleanArray&>(array_).Value(at(i)); });
    } else {
      const bool is_same = from_.same_values(field_.type) && array_.type()->byte_width() == sizeof(Cell)
                           && (!from_.is_time() || (from_.is(kind::datetime) && thousand_units() == 1000));
      // What lies under a null may be anything, which a decimal's arithmetic does not expect.
      if (is_same && reinterpret_cast<std::uintptr_t>(bytes()) % alignof(Cell) == 0
          && valid == all_valid.data())
        return reinterpret_cast<const Cell*>(bytes());
      if (is_same)
        return each<Cell>([&, first = bytes()](std::size_t i) {
          return valid[i] ? load<Cell>(first + i * sizeof(Cell)) : Cell{};
        });
      if constexpr (std::same_as<Cell, std::int64_t>) {
        if (from_.same_values(field_.type))  // a decimal of 128 bits, whose upper half is its sign
          return each<Cell>([&, first = bytes(),
                             step = static_cast<std::size_t>(array_.type()->byte_width())](std::size_t i) {
            return !valid[i]    ? 0
                   : step == 16 ? load<Cell>(first + i * step)
                                : load<std::int32_t>(first + i * step);
          });
      }
      return each<Cell>([&](std::size_t i) { return valid[i] ? converted<Cell>(i) : Cell{}; });
    }
  }

  template <class Cell>
  Cell converted(std::size_t i) const {
    Cell cell{};
    bool fits = true;
    if constexpr (std::floating_point<Cell>) {
      if (from_.is_floating()) return load<float>(bytes() + sizeof(float) * i);
      cell = static_cast<Cell>(stored_number(i));
      fits = static_cast<int128>(cell) == stored_number(i);
    } else if constexpr (type_of<Cell>.is_time()) {
      const int128 thousandths = stored_number(i) * thousand_units();
      std::int64_t micros = 0;
      fits = !__builtin_add_overflow(thousandths / 1000 - (thousandths % 1000 < 0 ? 1 : 0), 0, &micros);
      cell = std::chrono::floor<typename Cell::duration>(datetime(datetime::duration(micros)));
    } else {
      fits = to_exact_cell({stored_number(i), -from_.shape.scale, true}, field_.type, cell) == misread::none;
    }
    if (!fits)
      fail({"column ", field_.name, ": ", array_.GetScalar(at(i)).ValueOrDie()->ToString(), " does not fit ",
            name_of(field_.type).view()});
    return cell;
  }

  column_view looked_up() const {
    const auto& coded = static_cast<const arrow::DictionaryArray&>(array_);
    const arrow::Array& words = *coded.dictionary();
    const column any{field_.name, field_.type.or_null()};
    std::vector<column_view> found(size_, repeated_cell<int128>({}, scratch_, 1));
    for (std::size_t i = 0; i < size_; ++i) {
      if (coded.IsNull(at(i))) continue;
      const std::int64_t code = coded.GetValueIndex(at(i));
      if (code < 0 || code >= words.length())
        fail({"column ", field_.name, " has a code that its dictionary lacks"});
      found[i] = slice_reader(words, code, 1, any, scratch_).read();
    }
    return gather_cells(size_, field_.type, scratch_, [&](std::size_t i) { return std::pair(&found[i], 0); });
  }

  const arrow::Array& array_;
  std::int64_t first_;
  std::size_t size_;
  const column& field_;
  arena& scratch_;
  data_type from_;
};

}  // namespace millrace::detail::arrows
