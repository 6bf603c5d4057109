#pragma once

// Rows as JSON objects.

#include <millrace/io/json/plain_text.hpp>
#include <millrace/record/format.hpp>

#include <cmath>

namespace millrace::detail::jsonl {

/// It takes at most six bytes for each of the text's, and two.
inline char* write_string(char* out, std::string_view value) {
  const auto is_special = [](char letter) {
    return (static_cast<unsigned char>(letter) < ' ') | (letter == '"') | (letter == '\\');
  };
  *out++ = '"';
  for (; value.size() >= 8 && special_bytes(load<std::uint64_t>(value.data())) == 0; value.remove_prefix(8))
    out = std::copy_n(value.data(), 8, out);
  for (const char letter : value) {
    if (!is_special(letter)) [[likely]] {
      *out++ = letter;
    } else if (const std::size_t known = std::string_view("\"\\\n\r\t").find(letter);
               known != std::string_view::npos) {
      *out++ = '\\';
      *out++ = "\"\\nrt"[known];
    } else {
      out = fmt::format_to(out, "\\u{:04x}", static_cast<int>(letter));
    }
  }
  *out++ = '"';
  return out;
}

class encoder {
 public:
  explicit encoder(column_span columns) : columns_(columns) {
    for (const column& each : columns) {
      std::string key(6 * each.name.size() + 3, keys_.empty() ? '{' : ',');
      key.resize(static_cast<std::size_t>(write_string(&key[1], each.name) - key.data()));
      keys_.push_back(key + ':');
      row_limit_ += keys_.back().size() + max_cell_chars + 2;
      formats_.push_back(visit_cell_type(each.type, []<class Cell>(Cell) { return &format<Cell>; }));
    }
  }

  /// Enough bytes for each row and one after it.
  std::size_t size_limit(const batch& rows) const {
    std::size_t limit = rows.size * row_limit_;
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      for (std::size_t i = 0; columns_[c].type.is(kind::text) && i < rows.size; ++i)
        limit += 6 * rows.columns[c].as<text>()[i].size();
    }
    return limit;
  }

  char* write(char* out, const batch& rows, std::size_t row) const {
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      copy_text(out, keys_[c]);
      out += keys_[c].size();
      out = rows.columns[c].valid[row] ? formats_[c](out, rows.columns[c], row, columns_[c].type)
                                       : std::copy_n("null", 4, out);
    }
    *out++ = '}';
    return out;
  }

 private:
  template <class Cell>
  static char* format(char* out, const column_view& cells, std::size_t row, const data_type& type) {
    const Cell cell = cells.as<Cell>()[row];
    if constexpr (std::same_as<Cell, text>) {
      return write_string(out, cell);
    } else if constexpr (type_of<Cell>.is_time()) {
      *out = '"';
      out = write_cell(out + 1, cell, type);
      *out = '"';
      return out + 1;
    } else {
      if constexpr (std::floating_point<Cell>) {
        if (!std::isfinite(cell))
          return write_string(out, cell != cell ? "NaN" : cell < 0 ? "-Infinity" : "Infinity");
      }
      return write_cell(out, cell, type);
    }
  }

  column_span columns_;
  std::vector<std::string> keys_;  // each with what comes before and after it
  std::vector<decltype(&format<text>)> formats_;
  std::size_t row_limit_ = 2;
};

}  // namespace millrace::detail::jsonl
