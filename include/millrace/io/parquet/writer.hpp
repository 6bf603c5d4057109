#pragma once

#include <millrace/io/files/arrow_bridge.hpp>
#include <millrace/io/parquet/conversion.hpp>
#include <millrace/record/format.hpp>

#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include <bitset>

namespace millrace::detail::pq {

/// Encodes batches into one Parquet file, holding at most a row group in memory. Text must be UTF-8.
class file_writer {
 public:
  static constexpr std::size_t group_rows = 128 * batch_rows;
  static constexpr std::size_t group_bytes = std::size_t{64} << 20;

  file_writer(file& target, column_span columns) : target_(target), columns_(columns) {}

  std::size_t rows() const { return rows_; }

  void write(const batch& rows, arena& scratch) {
    if (!writer_) open(rows);
    if (group_ == nullptr) group_ = writer_->AppendBufferedRowGroup();
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      const arena::scope scope(scratch);
      parquet::ColumnWriter& encoder = *group_->column(static_cast<int>(c));
      visit_physical_type(encoder.type(), [&]<class Physical>(Physical) {
        visit_cell_type(columns_[c].type, [&]<class Cell>(Cell) {
          if constexpr (converts_to<typename Physical::c_type, Cell>) {
            write_column<Cell>(static_cast<parquet::TypedColumnWriter<Physical>&>(encoder), rows.columns[c],
                               rows.size, scratch);
          }
        });
      });
    }
    rows_ += rows.size;
    rows_in_group_ += rows.size;
    if (rows_in_group_ >= group_rows || bytes_in_group_ >= group_bytes) {
      std::exchange(group_, nullptr)->Close();
      rows_in_group_ = bytes_in_group_ = 0;
    }
  }

  void close() {
    if (!writer_) open({});
    writer_->Close();
  }

  /// Once it is closed.
  const parquet::FileMetaData& footer() const { return *writer_->metadata(); }

 private:
  /// A dictionary is slow to build and useless for ids and amounts, so a column gets one only if the first
  /// batch repeats itself.
  static bool repeats(const column_view& cells, std::size_t rows, const data_type& type) {
    std::bitset<16 * batch_rows> seen;
    const std::size_t size = cell_size(type);
    std::size_t values = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      if (!cells.valid[i]) continue;
      seen.set(hash_text(type.is(kind::text) ? cells.as<text>()[i] : text(cells.as<char>() + i * size, size))
               % seen.size());
      ++values;
    }
    return 10 * seen.count() <= 9 * values;
  }

  void open(const batch& first) {
    parquet::schema::NodeVector nodes;
    parquet::WriterProperties::Builder properties;
    properties.compression(parquet::Compression::SNAPPY)
        ->data_pagesize(std::int64_t{256} << 10)
        ->disable_write_page_index();
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      nodes.push_back(node_for(columns_[c]));
      if (first.size > 0 && !repeats(first.columns[c], first.size, columns_[c].type))
        properties.disable_dictionary(std::string(columns_[c].name));
    }
    const auto root = parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, nodes);
    writer_ = parquet::ParquetFileWriter::Open(std::make_shared<file_output_stream>(target_),
                                               std::static_pointer_cast<parquet::schema::GroupNode>(root),
                                               properties.build());
  }

  template <class Value, class Cell>
  Value to_physical(const Cell& cell, arena& scratch) {
    if constexpr (std::same_as<Cell, text> && std::same_as<Value, parquet::ByteArray>) {
      if (cell.size() > std::size_t{1} << 30) fail({"a text is longer than 1 GiB"});
      bytes_in_group_ += cell.size();
      return parquet::ByteArray(cell);
    } else if constexpr (exact_cell<Cell> && std::same_as<Value, parquet::FixedLenByteArray>) {
      auto* big_endian = scratch.array<std::uint64_t>(2);
      big_endian[0] = __builtin_bswap64(static_cast<std::uint64_t>(int128{cell} >> 64));
      big_endian[1] = __builtin_bswap64(static_cast<std::uint64_t>(cell));
      return Value(reinterpret_cast<const std::uint8_t*>(big_endian));
    } else if constexpr (type_of<Cell>.is_time() && whole_number<Value>) {
      if (!std::in_range<Value>(cell.time_since_epoch().count())) fail_overflow("a date");
      return static_cast<Value>(cell.time_since_epoch().count());
    } else if constexpr (std::is_arithmetic_v<Value>) {
      return static_cast<Value>(cell);
    } else {
      return {};  // node_for makes no such pair
    }
  }

  template <class Cell, class Physical>
  void write_column(parquet::TypedColumnWriter<Physical>& encoder, const column_view& cells, std::size_t rows,
                    arena& scratch) {
    using value = typename Physical::c_type;
    auto* values = scratch.array<value>(rows);
    auto* levels = scratch.array<std::int16_t>(rows);
    std::size_t count = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      levels[i] = cells.valid[i];
      if (cells.valid[i]) values[count++] = to_physical<value>(cells.as<Cell>()[i], scratch);
    }
    bytes_in_group_ += count * sizeof(Cell);
    encoder.WriteBatch(static_cast<std::int64_t>(rows), levels, nullptr, values);
  }

  file& target_;
  column_span columns_;
  std::unique_ptr<parquet::ParquetFileWriter> writer_;
  parquet::RowGroupWriter* group_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t rows_in_group_ = 0;
  std::size_t bytes_in_group_ = 0;
};

}  // namespace millrace::detail::pq
