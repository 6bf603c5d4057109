#pragma once

#include <millrace/io/files/arrow_bridge.hpp>
#include <millrace/io/files/field_matching.hpp>
#include <millrace/io/parquet/column_cursor.hpp>
#include <millrace/io/parquet/snappy_pages.hpp>
#include <millrace/io/parquet/statistics.hpp>
#include <millrace/nodes/storage.hpp>
#include <millrace/record/batch_rows.hpp>

#include <arrow/io/file.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

namespace millrace::detail::pq {

/// Runs `work`, turning what libparquet throws into errors that name the file.
template <class Work>
decltype(auto) in_file(const fs::path& path, const Work& work) {
  try {
    return work();
  } catch (const std::exception& cause) {
    fail({path.native(), ": ", cause.what()});
  }
}

/// Where a field's values are: in a column, by its place among the file's names, or else all one constant.
struct field_place {
  std::size_t column = no_column;
  any_value constant{};
};

/// Some of a file's rows.
struct row_selection {
  std::vector<std::uint64_t> rows;  // ascending
  bool are_kept = false;            // or else all the others are
};

/// An open file. Threads may read its row groups at once.
class file_reader {
 public:
  explicit file_reader(fs::path path) : path_(std::move(path)) {
    properties_.enable_buffered_stream();  // or a whole column chunk is read at once
    properties_.set_buffer_size(std::int64_t{64} << 10);
    properties_.set_page_checksum_verification(true);
    source_ = checked(arrow::io::ReadableFile::Open(path_), path_);
    reader_ = in_file(path_, [&] { return parquet::ParquetFileReader::Open(source_, properties_); });
    for (int i = 0; i < schema().group_node()->field_count(); ++i)
      names_.push_back(schema().group_node()->field(i)->name());
    first_rows_.push_back(0);
    for (int group = 0; group < reader_->metadata()->num_row_groups(); ++group) {
      first_rows_.push_back(first_rows_.back() + reader_->metadata()->RowGroup(group)->num_rows());
    }
  }

  const fs::path& path() const { return path_; }
  const std::vector<std::string>& names() const { return names_; }
  std::int64_t row_count() const { return first_rows_.back(); }
  std::size_t group_count() const { return first_rows_.size() - 1; }

  /// Finds each field's column by name and checks its type.
  void bind(column_span fields) {
    const field_matches matches = match_fields(fields, names_);
    if (!matches.problem.empty()) fail({path_.native(), ": ", matches.problem});
    std::vector<field_place> places;
    for (const std::size_t index : matches.columns) places.push_back({index});
    bind(fields, std::move(places));
  }

  void bind(column_span fields, std::vector<field_place> places) {
    places_ = std::move(places);
    for (std::size_t i = 0; i < fields.size(); ++i)
      leaves_.push_back(places_[i].column == no_column ? -1 : leaf_for(fields[i], places_[i].column));
  }

  void select(row_selection selection) { selection_ = std::move(selection); }

  /// False if the statistics or the selection show that the request has no use for a row group.
  bool is_wanted(std::size_t group, const scan_request& request) const {
    if (selection_.are_kept && selected_between(first_rows_[group], first_rows_[group + 1]).empty())
      return false;
    return std::ranges::all_of(request.ranges, [&](const field_range& wanted) {
      if (leaves_[wanted.field] < 0) return true;
      return wanted.values.overlaps(in_file(path_, [&] {
        return range_of(*reader_->metadata(), static_cast<int>(group), leaves_[wanted.field]);
      }));
    });
  }

  /// Delivers one row group's wanted columns.
  void read(std::size_t group, const scan_request& request, lane& here) const {
    std::vector<std::unique_ptr<column_cursor>> cursors;
    const auto reader = in_file(path_, [&] { return reader_->RowGroup(static_cast<int>(group)); });
    for (const std::size_t field : request.wanted) {
      const column& target = request.columns[field];
      cursors.push_back(leaves_[field] < 0 ? cursor_over(target, places_[field].constant)
                                           : in_file(
                                                 path_,
                                                 [&] {
                                                   return cursor_over(target,
                                                                      *schema().Column(leaves_[field]),
                                                                      pages_of(*reader, leaves_[field]));
                                                 }));
    }
    std::vector<column_view> views(cursors.size());
    for (std::int64_t row = first_rows_[group]; row < first_rows_[group + 1];) {
      std::size_t size = std::min(batch_rows, static_cast<std::size_t>(first_rows_[group + 1] - row));
      for (const auto& cursor : cursors)
        size = std::min(size, in_file(path_, [&] { return cursor->ready(row); }));
      for (std::size_t i = 0; i < cursors.size(); ++i) views[i] = cursors[i]->take(size);
      const arena::scope scope(here.scratch);
      const batch rows = selected({size, views}, row, request, here.scratch);
      if (rows.size > 0) request.deliver(rows, here);
      row += static_cast<std::int64_t>(size);
    }
  }

  /// Delivers every row group that is wanted, in order.
  void read_all(const scan_request& request, lane& here) const {
    for (std::size_t group = 0; group < group_count(); ++group) {
      if (is_wanted(group, request)) read(group, request, here);
    }
  }

 private:
  const parquet::SchemaDescriptor& schema() const { return *reader_->metadata()->schema(); }

  std::span<const std::uint64_t> selected_between(std::int64_t first, std::int64_t end) const {
    const auto from = [&](std::int64_t row) {
      return std::ranges::lower_bound(selection_.rows, static_cast<std::uint64_t>(row));
    };
    return {from(first), from(end)};
  }

  batch selected(const batch& rows, std::int64_t first, const scan_request& request, arena& scratch) const {
    const auto listed = selected_between(first, first + static_cast<std::int64_t>(rows.size));
    if (listed.empty()) return selection_.are_kept ? batch{} : rows;
    row_list kept;
    for (const std::uint64_t row : listed) kept.add(row - static_cast<std::uint64_t>(first));
    if (!selection_.are_kept) kept = kept.others(rows.size);
    auto* views = scratch.array<column_view>(rows.columns.size());
    for (std::size_t c = 0; c < rows.columns.size(); ++c)
      views[c] = take_cells(rows.columns[c], kept, request.columns[request.wanted[c]].type, scratch);
    return {kept.size(), {views, rows.columns.size()}};
  }

  std::unique_ptr<parquet::PageReader> pages_of(parquet::RowGroupReader& group, int leaf) const {
    const auto chunk = group.metadata()->ColumnChunk(leaf);
    // Early parquet-mr misstates a chunk's size, and only libparquet's own path allows for that.
    const bool is_sized_wrongly = reader_->metadata()->writer_version().VersionLt(
        parquet::ApplicationVersion::PARQUET_816_FIXED_VERSION());
    if (chunk->compression() != parquet::Compression::SNAPPY || chunk->crypto_metadata() || is_sized_wrongly)
      return group.GetColumnPageReader(leaf);
    const bool has_dictionary = chunk->has_dictionary_page() && chunk->dictionary_page_offset() > 0;
    const std::int64_t start = has_dictionary
                                   ? std::min(chunk->dictionary_page_offset(), chunk->data_page_offset())
                                   : chunk->data_page_offset();
    auto compressed = parquet::PageReader::Open(
        properties_.GetStream(source_, start, chunk->total_compressed_size()), chunk->num_values(),
        parquet::Compression::UNCOMPRESSED, properties_, *schema().Column(leaf),
        reader_->metadata()->writer_version().VersionLt(
            parquet::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION()));
    return std::make_unique<snappy_pages>(std::move(compressed));
  }

  int leaf_for(const column& field, std::size_t index) const {
    const parquet::schema::Node& stored = *schema().group_node()->field(static_cast<int>(index));
    const auto refuse = [&](std::string_view type) {
      fail({path_.native(), ": ", type_mismatch(names_[index], type, field)});
    };
    if (stored.is_group() || stored.is_repeated()) refuse("nested");
    if (stored.logical_type()->is_null()) return -1;
    const int leaf = schema().ColumnIndex(stored);
    const data_type type = type_of_column(*schema().Column(leaf));
    if (!type) refuse(stored.logical_type()->ToString());
    if (!is_readable_as(type, field.type)) refuse(name_of(type).view());
    return leaf;
  }

  fs::path path_;
  mutable parquet::ReaderProperties properties_;  // GetStream changes nothing, but is not const
  std::shared_ptr<arrow::io::RandomAccessFile> source_;
  std::unique_ptr<parquet::ParquetFileReader> reader_;
  std::vector<std::string> names_;
  std::vector<std::int64_t> first_rows_;  // of each row group, and the end
  std::vector<field_place> places_;
  std::vector<int> leaves_;
  row_selection selection_;
};

/// Scans files with a row group for a morsel. `open(i)` gives file i, bound to the request's fields.
inline void scan_files(node& step, std::size_t count,
                       function_ref<std::shared_ptr<const file_reader>(std::size_t)> open,
                       const scan_request& request) {
  struct morsel {
    std::shared_ptr<const file_reader> file;
    std::size_t group = 0;
  };
  // A part is a stretch of the files laid end to end, each as long as the next. It may end within one.
  const auto [index, parts] = step.part;
  std::size_t opened = count * index / parts;
  const std::size_t end = (count * (index + 1) + parts - 1) / parts;
  if (opened == end) return;
  morsel next{open(opened++)};
  std::size_t skipped = 0;
  const per_thread<morsel> claimed(step.run().thread_count());
  const auto claim = [&](lane& here) {
    for (;; ++next.group) {
      while (next.group == next.file->group_count()) {
        if (opened == end) return false;
        next = {open(opened++)};
      }
      const std::size_t groups = next.file->group_count();
      if (!step.part.has((opened - 1) * groups + next.group, count * groups)) continue;
      if (next.file->is_wanted(next.group, request)) break;
      ++skipped;
    }
    claimed[here] = {next.file, next.group++};
    return true;
  };
  const std::size_t most = count == 1 ? next.file->group_count() : static_cast<std::size_t>(-1);
  step.run().threads().scan(
      most, claim, [&](lane& here) { claimed[here].file->read(claimed[here].group, request, here); });
  if (skipped > 0) step.note(fmt::format("skipped {} row group{}", skipped, skipped == 1 ? "" : "s"));
}

}  // namespace millrace::detail::pq
