#pragma once

// Batches as Arrow's arrays, written once, where their reader will find them.

#include <millrace/io/files/arrow_bridge.hpp>
#include <millrace/io/files/utf8.hpp>
#include <millrace/nodes/storage.hpp>

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_decimal.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/array/builder_time.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/table_builder.h>
#include <arrow/util/decimal.h>

#include <map>

namespace millrace::detail::arrows {

inline constexpr std::string_view stream_name = "Arrow stream";

inline std::shared_ptr<arrow::DataType> arrow_type(const data_type& type) {
  if (type.is(kind::decimal)) return arrow::decimal128(type.shape.precision, type.shape.scale);
  return visit_cell_type(type, []<class Cell>(Cell) -> std::shared_ptr<arrow::DataType> {
    if constexpr (std::same_as<Cell, date>) return arrow::date32();
    if constexpr (std::same_as<Cell, datetime>) return arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
    if constexpr (std::is_arithmetic_v<Cell> && sizeof(Cell) <= 8)
      return arrow::CTypeTraits<Cell>::type_singleton();
    return arrow::large_utf8();
  });
}

template <class Builder, class Value>
arrow::Status append_each(arrow::ArrayBuilder& any, const column_view& cells, std::size_t size,
                          const Value& value) {
  auto& builder = static_cast<Builder&>(any);
  if (arrow::Status status = builder.Reserve(static_cast<std::int64_t>(size)); !status.ok()) return status;
  for (std::size_t i = 0; i < size; ++i)
    cells.valid[i] ? builder.UnsafeAppend(value(i)) : builder.UnsafeAppendNull();
  return {};
}

template <class Cell>
arrow::Status append_cells(arrow::ArrayBuilder& builder, const column_view& view, std::size_t size,
                           const data_type& type) {
  const Cell* cells = view.as<Cell>();
  if constexpr (std::same_as<Cell, text>) {
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < size; ++i) bytes += view.valid[i] ? cells[i].size() : 0;
    const arrow::Status room =
        static_cast<arrow::LargeStringBuilder&>(builder).ReserveData(static_cast<std::int64_t>(bytes));
    return !room.ok() ? room
                      : append_each<arrow::LargeStringBuilder>(
                            builder, view, size, [&](std::size_t i) { return std::string_view(cells[i]); });
  } else if constexpr (std::same_as<Cell, date>) {
    return append_each<arrow::Date32Builder>(builder, view, size, [&](std::size_t i) {
      if (!std::in_range<std::int32_t>(cells[i].time_since_epoch().count())) fail_overflow("a date");
      return static_cast<std::int32_t>(cells[i].time_since_epoch().count());
    });
  } else if constexpr (std::same_as<Cell, datetime>) {
    return append_each<arrow::TimestampBuilder>(
        builder, view, size, [&](std::size_t i) { return cells[i].time_since_epoch().count(); });
  } else {
    if constexpr (sizeof(Cell) <= 8) {
      if (!type.is(kind::decimal))
        return append_each<typename arrow::CTypeTraits<Cell>::BuilderType>(
            builder, view, size, [&](std::size_t i) { return cells[i]; });
    }
    return append_each<arrow::Decimal128Builder>(builder, view, size, [&](std::size_t i) {
      const auto units = static_cast<int128>(cells[i]);  // NOLINT(bugprone-signed-char-misuse): a number
      return arrow::Decimal128(static_cast<std::int64_t>(units >> 64), static_cast<std::uint64_t>(units));
    });
  }
}

/// Each morsel becomes one record batch.
class writer final : public batch_writer {
 public:
  writer(node& step, ArrowArrayStream* target, column_span columns)
      : target_(target), columns_(columns), shares_(step.run().thread_count()) {
    arrow::FieldVector fields;
    for (const column& each : columns)
      fields.push_back(arrow::field(std::string(each.name), arrow_type(each.type), each.type.nullable));
    schema_ = arrow::schema(fields);
    step.run().will_write(fmt::format("the {} at {}", stream_name, fmt::ptr(target)), step, *this);
  }

  void write(const batch& rows, lane& here) override {
    require_utf8(rows, columns_);
    share& mine = shares_[here];
    if (mine.sequence != here.sequence) flush(mine);
    mine.sequence = here.sequence;
    if (!mine.builder)
      mine.builder =
          checked(arrow::RecordBatchBuilder::Make(schema_, arrow::default_memory_pool(), 0), stream_name);
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      visit_cell_type(columns_[c].type, [&]<class Cell>(Cell) {
        check(append_cells<Cell>(*mine.builder->GetField(static_cast<int>(c)), rows.columns[c], rows.size,
                                 columns_[c].type),
              stream_name);
      });
    }
  }

  void stage() override {
    for (std::size_t thread = 0; thread < shares_.size(); ++thread) {
      flush(shares_[thread]);
      batches_.merge(shares_[thread].batches);
    }
  }

  void commit() override {
    arrow::RecordBatchVector ordered;
    for (const auto& [sequence, rows] : batches_) ordered.push_back(rows);
    check(arrow::ExportRecordBatchReader(
              checked(arrow::RecordBatchReader::Make(ordered, schema_), stream_name), target_),
          stream_name);
  }

 private:
  using batch_list = std::multimap<std::size_t, std::shared_ptr<arrow::RecordBatch>>;  // by sequence
  struct share {
    std::unique_ptr<arrow::RecordBatchBuilder> builder;
    std::size_t sequence = 0;
    batch_list batches;
  };

  static void flush(share& of) {
    if (of.builder)
      of.batches.emplace(of.sequence, checked(std::exchange(of.builder, nullptr)->Flush(), stream_name));
  }

  ArrowArrayStream* target_;
  column_span columns_;
  std::shared_ptr<arrow::Schema> schema_;
  per_thread<share> shares_;
  batch_list batches_;
};

}  // namespace millrace::detail::arrows
