#pragma once

#include <millrace/record/format.hpp>

namespace millrace::detail {

/// Data must not move the terminal's cursor or break a row in two.
inline std::string printable(std::string_view cell) {
  std::string shown;
  for (const char letter : cell) {
    if (static_cast<unsigned char>(letter) >= ' ' && letter != '\x7f') {
      shown += letter;
    } else {
      const std::string escaped = in_quotes({&letter, 1});
      shown.append(escaped, 1, escaped.size() - 2);
    }
  }
  return shown;
}

inline std::size_t display_width(std::string_view cell) {
  const std::size_t room = 2 * cell.size();  // fmt pads by display width, and the padding tells it
  return room - (fmt::formatted_size("{:{}}", cell, room) - cell.size());
}

MILLRACE_DEFINE std::string display_cell(const column_view& cells, std::size_t row, const data_type& type) {
  if (!cells.valid[row]) return "null";
  return visit_cell_type(type, [&]<class Cell>(Cell) {
    if constexpr (std::same_as<Cell, text>) {
      return std::string(cells.as<text>()[row]);
    } else {
      char letters[max_cell_chars];
      return std::string(letters, write_cell(letters, cells.as<Cell>()[row], type));
    }
  });
}

MILLRACE_DEFINE std::string format_grid(column_span columns, std::span<const std::string> cells) {
  const std::size_t count = columns.size();
  plain_vector<std::size_t> widths(count);
  for (std::size_t i = 0; i < count; ++i) widths[i] = display_width(columns[i].name);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    widths[i % count] = std::max(widths[i % count], display_width(printable(cells[i])));
  }

  std::string grid;
  const auto add = [&](std::size_t i, std::string_view cell) {
    const std::size_t padding = widths[i] - display_width(cell);
    const std::size_t before = columns[i].type.is_number() ? padding : 0;
    grid.append(before, ' ').append(cell).append(padding - before + 2, ' ');
    if (i + 1 == count) grid.erase(grid.find_last_not_of(' ') + 1) += '\n';
  };
  for (std::size_t i = 0; i < count; ++i) add(i, columns[i].name);
  for (std::size_t i = 0; i < count; ++i) add(i, std::string(widths[i], '-'));
  for (std::size_t i = 0; i < cells.size(); ++i) add(i % count, printable(cells[i]));
  return grid;
}

}  // namespace millrace::detail
