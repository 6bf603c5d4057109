#pragma once

// Data files that no commit names yet.

#include <millrace/io/parquet/reader.hpp>
#include <millrace/io/parquet/writer.hpp>
#include <millrace/lake/delta/statistics.hpp>

namespace millrace::detail::delta {

/// Unless kept, it is removed.
class staged_file {
 public:
  /// Small enough that changing one row later rewrites little.
  static constexpr std::size_t most_rows = 8 * pq::file_writer::group_rows;
  static constexpr std::size_t most_bytes = std::size_t{256} << 20;

  /// `folder` is the table's, or its change_folder.
  staged_file(const fs::path& folder, column_span columns)
      : columns_(columns),
        file_(file::create(folder / fmt::format("part-{}.parquet", random_id()))),
        guard_(file_.path()),
        writer_(std::in_place, file_, columns) {}

  bool is_full() const { return rows_ >= most_rows || file_.bytes_written() >= most_bytes; }

  void write(const batch& rows) {
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      const bool* valid = rows.columns[c].valid;
      if (!columns_[c].type.nullable && std::find(valid, valid + rows.size, false) != valid + rows.size)
        fail({"the object's field ", columns_[c].name, " cannot be null"});
    }
    writer_->write(rows);
    rows_ += rows.size;
  }

  void close() {
    if (!writer_) return;
    writer_->close();
    statistics_ = statistics();
    writer_.reset();
    file_.sync_and_close();
  }

  /// Once it is closed.
  void read_back(lane& here, function_ref<void(const batch&)> visit) const {
    pq::file_reader reader(file_.path());
    reader.bind(columns_);
    reader.read_all(
        {columns_, every_column(columns_), [&](const batch& rows, lane& /*here*/) { visit(rows); }}, here);
  }

  json action(bool changes_data = true) const {
    json described{{"path", file_.path().filename()},
                   {"partitionValues", json::object()},
                   {"size", file_.bytes_written()},
                   {"dataChange", false}};
    if (file_.path().parent_path().filename() == change_folder) {
      described["path"] = change_folder / file_.path().filename();
      return {{"cdc", described}};
    }
    described.update(
        {{"modificationTime", now_in_milliseconds()}, {"dataChange", changes_data}, {"stats", statistics_}});
    return {{"add", described}};
  }

  void keep() { guard_.keep(); }

 private:
  std::string statistics() const {
    constexpr std::size_t most_columns = 32;  // as other writers do, to keep the log small
    std::vector<pq::column_statistics> found;
    while (found.size() < std::min(columns_.size(), most_columns))
      found.push_back(writer_->statistics(found.size()));
    return format_statistics(rows_, columns_, found);
  }

  column_span columns_;
  file file_;
  removal_guard guard_;
  std::optional<pq::file_writer> writer_;
  std::size_t rows_ = 0;
  std::string statistics_;
};

/// One thread's rows, in as many files as they need: none for none.
class staged_files {
 public:
  staged_files(fs::path folder, column_span columns) : folder_(std::move(folder)), columns_(columns) {}

  std::vector<std::unique_ptr<staged_file>> files;

  void write(const batch& rows) {
    if (rows.size == 0) return;
    if (files.empty() || files.back()->is_full()) {
      close();
      create_folders(folder_);
      files.push_back(std::make_unique<staged_file>(folder_, columns_));
    }
    files.back()->write(rows);
  }

  void close() {
    if (!files.empty()) files.back()->close();
  }

 private:
  fs::path folder_;
  column_span columns_;
};

}  // namespace millrace::detail::delta
