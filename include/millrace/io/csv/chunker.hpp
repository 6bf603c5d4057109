#pragma once

// The sequential part of reading: cuts a file into chunks of whole rows, which threads then decode.

#include <millrace/io/csv/header.hpp>
#include <millrace/io/files/text_input.hpp>

namespace millrace::detail::csv {

inline constexpr std::size_t most_footer_bytes = std::size_t{16} << 10;

struct file_layout {
  std::string path;
  header head;
  bool keep_empty_rows = false;

  std::size_t width() const { return head.names.size(); }

  /// Whether a row, without its terminator, is one that reading skips.
  bool is_empty(std::string_view row) const {
    std::size_t breaks = 0;
    for (const char letter : row) {
      if (letter == head.format.delimiter) {
        ++breaks;
      } else if (letter != ' ' && letter != '\r' && letter != '\t' && !(letter == '"' && head.all_quoted)) {
        return false;
      }
    }
    return row.find("\"\"\"") == std::string_view::npos && row.find("\" ") == std::string_view::npos
           && !(keep_empty_rows && breaks + 1 == width());
  }
};

struct chunk {
  std::shared_ptr<const file_layout> layout;
  plain_vector<char> bytes;
  structure marks;
  std::size_t size = 0;  // of its rows, each of which ends in a terminator
  std::size_t first_line = 0;

  std::string_view rows() const { return {bytes.data(), size}; }
};

/// Loads the lines among which the header must be.
inline std::string_view read_start(text_input& input, plain_vector<char>& bytes) {
  input.read(bytes, std::size_t{16} << 10);
  if (!input.exhausted()) input.read(bytes, most_header_bytes);
  bytes.reserve(bytes.size() + padding);
  const std::string_view loaded(bytes.data(), bytes.size());
  if (input.exhausted()) return loaded;
  // Whole lines only, so that a character cut in two is not taken for bad UTF-8.
  const std::size_t end = loaded.find_last_of("\r\n", loaded.size() - 2) + 1;
  if (end == 0) fail({input.path().native(), " has no header in its first MiB"});
  return loaded.substr(0, end);
}

class chunker {
 public:
  chunker(const fs::path& path, column_span fields, const text_settings& settings)
      : input_(path, settings.encoding), chunk_bytes_(settings.chunk_bytes) {
    const std::string_view start = read_start(input_, carried_);
    const header head = find_header(start, mark_size(start), fields, settings, path.native());
    line_ = 1
            + static_cast<std::size_t>(
                std::count(start.begin(), start.begin() + head.end, head.format.terminator));
    carried_from_ = head.end;
    layout_ = std::make_shared<file_layout>(file_layout{path.native(), head, settings.keep_empty_rows});
  }

  const file_layout& layout() const { return *layout_; }
  /// The lines of the report footer, once the file is read.
  const std::vector<std::string>& footer() const { return footer_; }

  /// False at the end of the file.
  bool next(chunk& out) {
    if (finished_) return false;
    out.layout = layout_;
    out.first_line = line_;
    out.bytes.clear();
    const char terminator = layout_->head.format.terminator;
    for (std::size_t wanted = chunk_bytes_;; wanted = out.bytes.size()) {
      fill(out.bytes, wanted);
      finished_ = input_.exhausted() && carried_from_ == carried_.size();
      if (finished_ && !out.bytes.empty() && out.bytes.end()[-1] != terminator)
        out.bytes.push_back(terminator);
      out.bytes.reserve(out.bytes.size() + padding);
      scan({out.bytes.data(), out.bytes.size()}, layout_->head.format, finished_, out.marks);
      out.size = footer_start(out, out.marks.row_start_before(out.bytes.size()));
      if (out.size > 0 || finished_) break;
      if (out.bytes.size() >= most_row_bytes) {
        fail({layout_->path, ", line ", std::to_string(line_),
              ": the row is longer than 64 MiB; is a quote left open?"});
      }
    }
    const std::span<const char> rest(out.bytes.data() + out.size, out.bytes.end());
    line_ += out.marks.lines - static_cast<std::size_t>(std::count(rest.begin(), rest.end(), terminator));
    put_back(rest);
    return true;
  }

 private:
  void fill(plain_vector<char>& bytes, std::size_t wanted) {
    const std::size_t at_hand = std::min(wanted, carried_.size() - carried_from_);
    bytes.append({carried_.data() + carried_from_, at_hand});
    carried_from_ += at_hand;
    if (at_hand < wanted) input_.read(bytes, wanted - at_hand);
  }

  void put_back(std::span<const char> rest) {
    if (carried_from_ < carried_.size()) {
      carried_from_ -= rest.size();  // all of the chunk came from here
    } else {
      carried_.clear();
      carried_.append(rest);
      carried_from_ = 0;
    }
  }

  /// Where the rows before `end` may turn into a footer: at an empty row that only empty rows and lone first
  /// cells follow. Such rows wait for the next chunk; at the end of the file they are the footer.
  std::size_t footer_start(const chunk& from, std::size_t end) {
    if (layout_->width() == 1) return end;
    arena scratch;
    std::vector<std::string> lines;
    std::size_t start = end;
    std::size_t line_count = 0;
    for (std::size_t row_end = end; row_end > 0 && end - row_end < most_footer_bytes;) {
      const std::size_t row_start = from.marks.row_start_before(row_end - 1);
      const std::string_view row(from.bytes.data() + row_start, row_end - 1 - row_start);
      row_end = row_start;
      if (layout_->is_empty(row)) {
        start = finished_ && lines.empty() ? end : row_start;
        line_count = lines.size();
        continue;
      }
      std::size_t cell_end = row_start;
      while ((from.marks.separators[cell_end / 64] >> cell_end % 64 & 1) == 0) ++cell_end;
      const std::string_view cell = row.substr(0, cell_end - row_start);
      if (cell.empty() || !layout_->is_empty(row.substr(cell.size()))) break;
      lines.emplace_back(unquoted(without_line_end(cell), scratch));
    }
    if (finished_) footer_.assign(lines.rend() - static_cast<std::ptrdiff_t>(line_count), lines.rend());
    return start;
  }

  text_input input_;
  std::size_t chunk_bytes_;
  std::shared_ptr<const file_layout> layout_;
  plain_vector<char> carried_;  // read, and from carried_from_ on not yet handed out
  std::size_t carried_from_ = 0;
  std::size_t line_ = 1;
  bool finished_ = false;
  std::vector<std::string> footer_;
};

}  // namespace millrace::detail::csv
