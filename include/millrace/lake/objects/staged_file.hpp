#pragma once

#include <millrace/io/parquet/reader.hpp>
#include <millrace/io/parquet/writer.hpp>
#include <millrace/lake/delta/commit.hpp>

#include <numeric>

namespace millrace::detail::objects {

inline std::vector<std::size_t> every_column(column_span columns) {
  std::vector<std::size_t> all(columns.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// A data file in a table's folder that no commit names yet. Unless kept, it is removed.
class staged_file {
 public:
  /// Small enough that changing one row later rewrites little.
  static constexpr std::size_t most_rows = 8 * pq::file_writer::group_rows;
  static constexpr std::size_t most_bytes = std::size_t{256} << 20;

  staged_file(const fs::path& table, column_span columns)
      : columns_(columns),
        file_(file::create(table / fmt::format("part-{}.parquet", random_id()))),
        guard_(file_.path()),
        writer_(file_, columns) {}

  std::size_t rows() const { return writer_.rows(); }
  bool is_full() const { return rows() >= most_rows || file_.bytes_written() >= most_bytes; }

  void write(const batch& rows, arena& scratch) { writer_.write(rows, scratch); }

  void close() {
    if (std::exchange(closed_, true)) return;
    writer_.close();
    file_.sync_and_close();
  }

  /// Calls `visit(batch, number of its first row)` for all of a closed file.
  void read_back(lane& here, function_ref<void(const batch&, std::size_t)> visit) const {
    pq::file_reader reader(file_.path());
    reader.bind(columns_);
    std::size_t row = 0;
    const auto deliver = [&](const batch& rows, lane& /*here*/) {
      const arena::scope scope(here.scratch);
      visit(rows, std::exchange(row, row + rows.size));
    };
    const std::vector<std::size_t> all = every_column(columns_);
    for (std::size_t group = 0; group < reader.group_count(); ++group)
      reader.read(group, {columns_, all, deliver}, here);
  }

  delta::json add_action() const {
    return {{"add",
             {{"path", file_.path().filename()},
              {"partitionValues", delta::json::object()},
              {"size", file_.bytes_written()},
              {"modificationTime", delta::now_in_milliseconds()},
              {"dataChange", true},
              {"stats", delta::json{{"numRecords", rows()}}.dump()}}}};
  }

  void keep() { guard_.keep(); }

 private:
  column_span columns_;
  file file_;
  removal_guard guard_;
  pq::file_writer writer_;
  bool closed_ = false;
};

}  // namespace millrace::detail::objects
