#pragma once

#include <millrace/io/parquet/conversion.hpp>
#include <millrace/io/parquet/page_stream.hpp>
#include <millrace/record/any_value.hpp>

namespace millrace::detail::pq {

/// Decodes one column of a row group, a run of rows at a time. A run never spans pages, so its text can
/// point into the page.
class column_cursor {
 public:
  virtual ~column_cursor() = default;

  /// How many rows are ready, decoding more if there are none. `row` is the next one's number, for errors.
  std::size_t ready(std::int64_t row) {
    if (next_ == size_) {
      size_ = decode(row);
      next_ = 0;
    }
    return size_ - next_;
  }

  column_view take(std::size_t rows) {
    const std::size_t first = std::exchange(next_, next_ + rows);
    return {run_.as<std::byte>() + first * cell_size_, run_.valid + first};
  }

 protected:
  explicit column_cursor(std::size_t cell_size) : cell_size_(cell_size) {}

  /// Sets run_ and returns its length, which is not zero.
  virtual std::size_t decode(std::int64_t row) = 0;

  column_view run_;

 private:
  std::size_t cell_size_;
  std::size_t next_ = 0;
  std::size_t size_ = 0;
};

[[noreturn]] inline void fail_at(std::int64_t row, std::string_view column_name, std::string_view what) {
  fail({"row ", std::to_string(row + 1), ", column ", column_name, ": ", what});
}

inline constexpr std::string_view null_in_plain_field = "it is null, but the field is not a std::optional";

/// The same value, or null, in every row: a partition value, or a column added after the file was written.
template <class Cell>
class constant_cursor final : public column_cursor {
 public:
  constant_cursor(const column& field, maybe<Cell> value) : column_cursor(sizeof(Cell)), field_(field) {
    cells_.fill(value.value);
    valid_.fill(value.valid);
    run_ = {cells_.data(), valid_.data()};
  }

 private:
  std::size_t decode(std::int64_t row) override {
    if (!valid_[0] && !field_.type.nullable) fail_at(row, field_.name, null_in_plain_field);
    return batch_rows;
  }

  const column& field_;
  std::array<Cell, batch_rows> cells_;
  std::array<bool, batch_rows> valid_;
};

template <class Physical, class Cell>
class page_cursor final : public column_cursor {
 public:
  page_cursor(const column& field, const parquet::ColumnDescriptor& stored,
              std::unique_ptr<parquet::PageReader> pages)
      : column_cursor(sizeof(Cell)),
        field_(field),
        pages_(stored, std::move(pages)),
        convert_(stored, field.type) {}

 private:
  /// Fills dense_, and returns the first value that does not fit, or `count`.
  std::size_t decode_values(std::size_t count) {
    if (!pages_.is_coded()) {
      pages_.take_values(count, values_);
      return convert_(values_, count, dense_);
    }
    const auto entries = pages_.dictionary();
    if (entries_.size() != entries.size()) {
      entries_.resize(entries.size());
      fitting_entries_ = convert_(entries.data(), entries.size(), entries_.data());
    }
    pages_.take_codes(count, codes_);
    const std::span<const Cell> fitting(entries_.data(), fitting_entries_);
    std::size_t i = 0;
#pragma GCC unroll 4
    for (; i < count; ++i) {
      const auto code = static_cast<std::uint32_t>(codes_[i]);
      if (code >= fitting.size()) break;
      dense_[i] = fitting[code];
    }
    if (i == count) return count;
    // An entry that does not fit is an error only in a row that has it.
    for (i = 0; i < count; ++i) {
      if (static_cast<std::uint32_t>(codes_[i]) >= entries.size()) fail_damaged_page();
      values_[i] = entries[static_cast<std::uint32_t>(codes_[i])];
    }
    return convert_(values_, count, dense_);
  }

  std::size_t decode(std::int64_t row) override {
    const std::size_t rows = std::min(pages_.rows_in_page(), batch_rows);
    if (rows == 0) fail_at(row, field_.name, "the column ends before its row group does");
    const std::size_t count = pages_.take_rows(rows, levels_);
    const std::size_t bad = decode_values(count);
    if (bad == count && count == rows) {
      run_ = {dense_};
      return rows;
    }
    dense_[count] = {};
    for (std::size_t i = 0, taken = 0; i < rows; ++i) {
      valid_[i] = count == rows || levels_[i] != 0;
      if (both(taken == bad, valid_[i])) [[unlikely]] {
        fail_at(row + static_cast<std::int64_t>(i), field_.name,
                joined({convert_.display(values_[bad]), " does not fit ", name_of(field_.type).view()}));
      }
      spread_[i] = dense_[taken];
      taken += valid_[i];
    }
    if (!field_.type.nullable)
      fail_at(row + (std::find(valid_, valid_ + rows, false) - valid_), field_.name, null_in_plain_field);
    run_ = {spread_, valid_};
    return rows;
  }

  const column& field_;
  page_stream<Physical> pages_;
  conversion convert_;
  plain_vector<Cell> entries_;  // the dictionary's
  std::size_t fitting_entries_ = 0;
  std::int32_t codes_[batch_rows];
  std::int16_t levels_[batch_rows];
  typename Physical::c_type values_[batch_rows];
  Cell dense_[batch_rows + 1];  // without the nulls
  Cell spread_[batch_rows];
  bool valid_[batch_rows];
};

inline std::unique_ptr<column_cursor> cursor_over(const column& field,
                                                  const parquet::ColumnDescriptor& stored,
                                                  std::unique_ptr<parquet::PageReader> pages) {
  return visit_physical_type(stored.physical_type(), [&]<class Physical>(Physical) {
    return visit_cell_type(field.type, [&]<class Cell>(Cell) -> std::unique_ptr<column_cursor> {
      if constexpr (converts_to<typename Physical::c_type, Cell>) {
        return std::make_unique<page_cursor<Physical, Cell>>(field, stored, std::move(pages));
      } else {
        fail({"column ", field.name, ": its physical type does not go with its logical type"});
      }
    });
  });
}

inline std::unique_ptr<column_cursor> cursor_over(const column& field, const any_value& constant) {
  return visit_cell_type(field.type, [&]<class Cell>(Cell) -> std::unique_ptr<column_cursor> {
    return std::make_unique<constant_cursor<Cell>>(
        field, maybe<Cell>(constant.as_cell<Cell>(), static_cast<bool>(constant)));
  });
}

}  // namespace millrace::detail::pq
