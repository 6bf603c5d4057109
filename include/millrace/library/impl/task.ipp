#pragma once

// A stream of blocks has the columns bin, exchange, place, count and rows, and is sorted by the second and
// third. python/millrace/spark.py has the same schema.

#include <millrace/io/files/arrow_bridge.hpp>
#include <millrace/library/task.hpp>

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/table_builder.h>

namespace millrace::detail {

inline constexpr std::string_view blocks_name = "rows between tasks";

inline std::shared_ptr<arrow::Schema> block_schema() {
  return arrow::schema({{"bin", arrow::int64()},
                        {"exchange", arrow::int64()},
                        {"place", arrow::int64()},
                        {"count", arrow::int64()},
                        {"rows", arrow::binary()}});
}

class task::block_reader {
 public:
  block_reader(const host& from, const std::string& name) {
    ArrowArrayStream stream{};
    from.require(name, &stream);
    reader_ = checked(arrow::ImportRecordBatchReader(&stream), blocks_name);
    if (!reader_->schema()->Equals(block_schema()))
      fail({"the Python module and the library are of different versions"});
  }

  /// Skips the blocks of earlier exchanges, and stops at those of later ones.
  void read(std::size_t exchange, function_ref<void(std::string_view, std::size_t)> visit) {
    for (; has_next() && number_at(1) <= exchange; ++next_) {
      if (number_at(1) == exchange)
        visit(static_cast<const arrow::BinaryArray&>(*batch_->column(4)).GetView(next_), number_at(3));
    }
  }

 private:
  bool has_next() {
    while (!batch_ || next_ == batch_->num_rows()) {
      batch_ = checked(reader_->Next(), blocks_name);
      next_ = 0;
      if (!batch_) return false;
    }
    return true;
  }

  std::size_t number_at(int column) const {
    return static_cast<std::size_t>(batch_->column_data(column)->GetValues<std::int64_t>(1)[next_]);
  }

  std::shared_ptr<arrow::RecordBatchReader> reader_;
  std::shared_ptr<arrow::RecordBatch> batch_;
  std::int64_t next_ = 0;
};

class task::block_writer {
 public:
  explicit block_writer(std::int64_t first_place) : place_(first_place) {}

  void add(std::size_t bin, std::size_t exchange, const block& rows) {
    int column = 0;
    for (const std::size_t number : {bin, exchange, static_cast<std::size_t>(place_++), rows.rows})
      check(builder_->GetFieldAs<arrow::Int64Builder>(column++)->Append(static_cast<std::int64_t>(number)),
            blocks_name);
    auto& bytes = *builder_->GetFieldAs<arrow::BinaryBuilder>(column);
    check(bytes.Append(rows.bytes), blocks_name);
    if (std::cmp_greater_equal(bytes.value_data_length(), block_bytes)) flush();
  }

  void give_to(ArrowArrayStream* result) {
    flush();
    check(arrow::ExportRecordBatchReader(
              checked(arrow::RecordBatchReader::Make(std::move(batches_), block_schema()), blocks_name),
              result),
          blocks_name);
  }

 private:
  void flush() {
    if (builder_->GetField(0)->length() > 0) batches_.push_back(checked(builder_->Flush(), blocks_name));
  }

  std::int64_t place_;
  std::unique_ptr<arrow::RecordBatchBuilder> builder_ =
      checked(arrow::RecordBatchBuilder::Make(block_schema(), arrow::default_memory_pool(), 1), blocks_name);
  arrow::RecordBatchVector batches_;
};

MILLRACE_DEFINE task::task(const host& caller, task_orders orders, run_settings settings)
    : host_(caller),
      orders_(std::move(orders)),
      settings_(std::move(settings)),
      bins_(orders_.bins),
      sent_(std::make_unique<block_writer>(orders_.first_place)) {
  settings_.checking = orders_.role == task_role::plan;
}

MILLRACE_DEFINE task::~task() {}

MILLRACE_DEFINE inlet& task::add_inlet(inlet_kind kind, std::size_t into, std::string_view label) {
  inlet& added = inlets_.emplace_back(inlet{inlets_.size() + 1, into, kind, std::string(label)});
  for (const auto& [id, state] : orders_.states) {
    if (id == added.id) added.state = state;
  }
  if (added.state == inlet_state::sending) sent_exchange_ = added.id;
  return added;
}

MILLRACE_DEFINE void task::send(std::size_t bin) {
  block& full = bins_[bin];
  if (full.rows > 0) sent_->add(bin, sent_exchange_, full);
  full.bytes.clear();
  full.rows = 0;
}

MILLRACE_DEFINE void task::receive(const inlet& from,
                                   function_ref<void(std::string_view, std::size_t)> visit) {
  const bool is_right = from.kind == inlet_kind::right || from.kind == inlet_kind::broadcast;
  if (is_right && inlets_[from.id].state == inlet_state::passing)
    return block_reader(host_, fmt::format("broadcast {}", from.id)).read(from.id, visit);
  if (!shuffled_) shuffled_ = std::make_unique<block_reader>(host_, "blocks");
  shuffled_->read(from.id, visit);
}

MILLRACE_DEFINE run_report task::perform(run_state& run, batch_writer* writer,
                                         function_ref<void()> last_loop) {
  const auto give_blocks = [&] {
    for (std::size_t bin = 0; bin < bins_.size(); ++bin) send(bin);
    sent_->give_to(host_.result);
  };
  switch (orders_.role) {
    case task_role::plan:
      if (output != output_kind::rows) break;
      writer->stage();  // no rows, but their schema
      writer->commit();
      break;
    case task_role::send:
      (*inlets_[sent_exchange_ - 1].upstream)();
      give_blocks();
      break;
    case task_role::write:
      last_loop();
      if (output != output_kind::object) {
        run.commit();
        break;
      }
      bins_[0] = {writer->hand_over(), 1};
      give_blocks();
      break;
    case task_role::commit:
      block_reader(host_, "blocks").read(0, [&](std::string_view staged, std::size_t /*rows*/) {
        writer->take_over(staged);
      });
      writer->stage();
      run.commit();
      break;
  }
  return run.report();
}

}  // namespace millrace::detail
