#pragma once

#include <millrace/io/files/listing.hpp>
#include <millrace/io/files/replacement.hpp>
#include <millrace/io/files/utf8.hpp>
#include <millrace/io/parquet.hpp>
#include <millrace/io/parquet/reader.hpp>
#include <millrace/io/parquet/writer.hpp>
#include <millrace/record/column_store.hpp>

namespace millrace::detail {
namespace pq {

/// One file in input order, so encoding is done by one thread at a time.
class ordered_writer final : public batch_writer {
 public:
  ordered_writer(node& step, const fs::path& path, column_span columns)
      : step_(step),
        columns_(columns),
        layout_(layout_for(columns)),
        file_(path),
        writer_(file_.contents(), columns) {
    step.run().will_write(file_.target(), step, *this);
  }

  void write(const batch& rows, lane& here) override {
    require_utf8(rows, columns_);
    if (here.has_turn()) return writer_.write(rows);
    column_store copy(layout_);
    copy.append(rows, columns_);
    here.in_order([this, copy = std::move(copy)] {
      step_.guard([&] { copy.for_each_batch([&](const batch& part) { writer_.write(part); }); });
    });
  }

  void stage() override {
    writer_.close();
    file_.stage();
  }
  void commit() override { file_.commit(); }

 private:
  node& step_;
  column_span columns_;
  std::vector<cell_layout> layout_;
  file_replacement file_;
  file_writer writer_;
};

class storage final : public batch_source, public batch_target {
 public:
  explicit storage(fs::path path) : path_(std::move(path)) {}

  std::string name() const override { return display_name(path_); }
  std::string place() const override { return fs::absolute(path_).lexically_normal(); }
  bool has_parts() const override { return true; }
  std::string pattern() const override { return path_; }
  std::shared_ptr<const batch_source> reading(std::string_view file) const override {
    return std::make_shared<storage>(file);
  }

  std::unique_ptr<batch_writer> open(node& step, column_span columns) const override {
    return std::make_unique<ordered_writer>(step, path_, columns);
  }

  void check(node& step, column_span fields) const override {
    for (const fs::path& path : files_in_run(step, plain_path())) file_reader(path).bind(fields);
  }

  std::vector<found_column> columns() const override {
    const fs::path path = files_named_by(plain_path()).front();
    const auto footer = in_file(path, [&] { return parquet::ParquetFileReader::OpenFile(path)->metadata(); });
    const parquet::SchemaDescriptor& schema = *footer->schema();
    std::vector<found_column> columns;
    for (int i = 0; i < schema.group_node()->field_count(); ++i) {
      const parquet::schema::Node& stored = *schema.group_node()->field(i);
      if (stored.is_group() || stored.is_repeated()) {
        columns.push_back({stored.name(), {}, "it is nested"});
      } else if (const data_type type = type_of_column(*schema.Column(schema.ColumnIndex(stored)))) {
        columns.push_back({stored.name(), type.or_null(stored.is_optional())});
      } else {
        columns.push_back({stored.name(), {}, "no field holds " + stored.logical_type()->ToString()});
      }
    }
    return columns;
  }

  void scan(node& step, const scan_request& request) const override {
    const std::vector<fs::path> paths = files_in_run(step, plain_path());
    const auto open = [&](std::size_t i) -> std::shared_ptr<const file_reader> {
      auto reader = std::make_shared<file_reader>(paths[i]);
      reader->bind(request.columns);
      return reader;
    };
    scan_files(step, paths.size(), open, request);
  }

 private:
  const fs::path& plain_path() const {
    if (fs::exists(path_ / "_delta_log"))
      fail({path_.native(),
            " is a Delta table, whose folder also holds removed rows; read it through a lake"});
    return path_;
  }

  fs::path path_;
};

}  // namespace pq

MILLRACE_DEFINE stored_file<void> parquet_storage(const std::filesystem::path& path) {
  const auto both_ways = std::make_shared<pq::storage>(path);
  return {{both_ways}, both_ways};
}

}  // namespace millrace::detail
