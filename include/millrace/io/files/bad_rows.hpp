#pragma once

// What becomes of a row that cannot be read: an error, or a line in the rejects file.

#include <millrace/io/csv/cells.hpp>
#include <millrace/io/files/text_output.hpp>
#include <millrace/io/files/utf8.hpp>

#include <atomic>

namespace millrace::detail {

struct bad_row {
  std::string_view path;
  std::size_t line = 0;
  std::string_view column;  // empty if the row as a whole is bad
  std::string_view value;
  std::string reason;
  std::string_view row;

  std::string why() const { return column.empty() ? reason : joined({in_quotes(value), " ", reason}); }
};

class bad_row_handler final : public staged_output {
 public:
  /// Without a path, the first bad row stops the run.
  bad_row_handler(node& step, const std::string& rejects_path, std::span<const fs::path> inputs)
      : step_(step) {
    if (rejects_path.empty()) return;
    if (step.run().settings().agreement != nullptr)
      fail({"it cannot be split, as several machines would write its rejects file; load it on one"});
    rejects_.emplace(rejects_path);
    for (const fs::path& input : inputs) {
      if (fs::weakly_canonical(fs::absolute(input)) == rejects_->target())
        fail({"the rejects file ", rejects_path, " is also an input"});
    }
    rejects_->write("file,line,column,reason,row\n");
    step.run().will_write(rejects_->target(), step, *this);
  }

  void handle(const bad_row& bad, lane& here) {
    const std::string line = std::to_string(bad.line);
    if (!rejects_)
      fail({bad.path, ", line ", line, bad.column.empty() ? "" : ", column ", bad.column, ": ", bad.why()});
    plain_vector<char> entry;
    for (const std::string_view cell : {bad.path, std::string_view(line), bad.column})
      csv::append_text(entry, cell, ',');
    csv::append_text(entry, bad.why(), ',');
    csv::append_text(entry, is_utf8(bad.row) ? std::string(bad.row) : fmt::format("{:?}", bad.row), '\n');
    rejects_->write_in_order({entry.data(), entry.size()}, step_, here);
    ++count_;
  }

  void stage() {
    if (!rejects_) return;
    rejects_->stage();
    if (count_ > 0)
      step_.note(fmt::format("{} rejected to {}", count_.load(), rejects_->target().filename().native()));
  }
  void commit() override { rejects_->commit(); }

 private:
  node& step_;
  std::optional<text_output> rejects_;
  std::atomic<std::size_t> count_ = 0;
};

/// Closes the gaps that rejected rows leave in a batch's columns, and returns how many rows remain.
inline std::size_t remove_rows(const batch& rows, const scan_request& request, const bool* rejected) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < rows.size; ++i) {
    if (rejected[i]) continue;
    for (std::size_t c = 0; c < rows.columns.size(); ++c) {
      // The reader owns these buffers; a view is const only for those downstream.
      auto* cells = const_cast<std::byte*>(rows.columns[c].as<std::byte>());
      const std::size_t size = cell_size(request.columns[request.wanted[c]].type);
      std::memmove(cells + kept * size, cells + i * size, size);
      const_cast<bool*>(rows.columns[c].valid)[kept] = rows.columns[c].valid[i];
    }
    ++kept;
  }
  return kept;
}

}  // namespace millrace::detail
