#pragma once

#include <millrace/io/csv/cells.hpp>
#include <millrace/io/files/text_output.hpp>
#include <millrace/io/files/utf8.hpp>
#include <millrace/io/text_options.hpp>
#include <millrace/record/format.hpp>

namespace millrace::detail::csv {

/// Writes RFC 4180 in UTF-8 with LF line ends. Threads format their own batches.
class writer final : public batch_writer {
 public:
  writer(node& step, const fs::path& path, column_span columns, const text_settings& settings)
      : step_(step), output_(path), columns_(columns), escape_formulas_(settings.escape_formulas) {
    require_default_spellings(settings);
    plain_vector<char> names;
    for (const column& each : columns) {
      append_text(names, each.name, &each == &columns.back() ? '\n' : ',', escape_formulas_);
      formats_.push_back(visit_cell_type(each.type, []<class Cell>(Cell) { return &writer::format<Cell>; }));
    }
    output_.write({names.data(), names.size()});
    step.run().will_write(output_.target(), step, *this);
  }

  void write(const batch& rows, lane& here) override {
    require_utf8(rows, columns_);
    std::size_t limit = rows.size * columns_.size() * (max_cell_chars + 1);
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      if (!columns_[c].type.is(kind::text)) continue;
      for (std::size_t i = 0; i < rows.size; ++i) limit += written_size_limit(rows.columns[c].as<text>()[i]);
    }
    char* const first = here.scratch.array<char>(limit);
    char* out = first;
    for (std::size_t i = 0; i < rows.size; ++i) {
      for (std::size_t c = 0; c < columns_.size(); ++c) {
        if (rows.columns[c].valid[i]) out = (this->*formats_[c])(out, rows.columns[c], i, columns_[c].type);
        *out++ = ',';
      }
      out[-1] = '\n';
    }
    output_.write_in_order({first, out}, step_, here);
  }

  void stage() override { output_.stage(); }
  void commit() override { output_.commit(); }

 private:
  template <class Cell>
  char* format(char* out, const column_view& cells, std::size_t row, const data_type& type) const {
    if constexpr (std::same_as<Cell, text>) {
      return write_text(out, cells.as<text>()[row], escape_formulas_);
    } else {
      return write_cell(out, cells.as<Cell>()[row], type);
    }
  }

  node& step_;
  text_output output_;
  column_span columns_;
  bool escape_formulas_;
  std::vector<decltype(&writer::format<text>)> formats_;
};

}  // namespace millrace::detail::csv
