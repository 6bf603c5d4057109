#pragma once

#include <millrace/io/parquet/column_encoder.hpp>
#include <millrace/io/parquet/column_type.hpp>

#include <parquet/file_writer.h>

namespace millrace::detail::pq {

/// Encodes batches into one Parquet file, holding at most a row group in memory. Text must be UTF-8.
class file_writer {
 public:
  static constexpr std::size_t group_rows = 128 * batch_rows;
  static constexpr std::size_t group_bytes = std::size_t{64} << 20;

  file_writer(file& target, column_span columns) : target_(target) {
    parquet::schema::NodeVector nodes;
    for (const column& each : columns) {
      nodes.push_back(node_for(each));
      encoders_.push_back(encoder_for(each.type));
    }
    schema_.Init(parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, nodes));
    footer_ = parquet::FileMetaDataBuilder::Make(
        &schema_, parquet::WriterProperties::Builder().compression(parquet::Compression::SNAPPY)->build());
  }

  void write(const batch& rows) {
    std::size_t held = 0;
    for (std::size_t c = 0; c < encoders_.size(); ++c) held += encoders_[c]->add(rows.columns[c], rows.size);
    rows_in_group_ += rows.size;
    if (rows_in_group_ >= group_rows || held >= group_bytes) end_group();
  }

  void close() {
    end_group();
    file_output_stream stream(target_);
    parquet::WriteFileMetaData(*footer_->Finish(), &stream);
  }

  /// Once it is closed.
  const column_statistics& statistics(std::size_t column) const { return encoders_[column]->statistics; }

 private:
  void end_group() {
    if (target_.bytes_written() == 0) target_.write("PAR1");
    if (rows_in_group_ == 0) return;
    parquet::RowGroupMetaDataBuilder& group = *footer_->AppendRowGroup();
    group.set_num_rows(static_cast<std::int64_t>(std::exchange(rows_in_group_, 0)));
    std::size_t size = 0;
    for (const auto& each : encoders_) size += each->write_chunk(target_, *group.NextColumnChunk());
    group.Finish(static_cast<std::int64_t>(size));
  }

  file& target_;
  parquet::SchemaDescriptor schema_;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
  std::vector<std::unique_ptr<column_encoder>> encoders_;
  std::size_t rows_in_group_ = 0;
};

}  // namespace millrace::detail::pq
