#pragma once

// Keys and rows of batches, without their C++ types.

#include <millrace/exec/keys.hpp>

namespace millrace::detail::objects {

/// Hashes each row's cells in the columns `key`.
inline void hash_rows(const batch& rows, column_span columns, std::span<const std::size_t> key,
                      std::uint64_t* hashes) {
  std::fill_n(hashes, rows.size, 0);
  for (const std::size_t c : key) {
    visit_cell_type(columns[c].type, [&]<class Cell>(Cell) {
      for (std::size_t i = 0; i < rows.size; ++i) {
        if constexpr (std::same_as<Cell, int128>) {
          hashes[i] = hash_value(rows.columns[c].get<maybe<decimal<max_precision, 0>>>(i), hashes[i]);
        } else {
          hashes[i] = hash_value(rows.columns[c].get<maybe<Cell>>(i), hashes[i]);
        }
      }
    });
  }
}

/// Bytes that are equal exactly when two rows' cells in the columns `chosen` are.
inline std::string encode_row(const batch& rows, std::size_t row, column_span columns,
                              std::span<const std::size_t> chosen) {
  std::string bytes;
  const auto append = [&](const auto& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  for (const std::size_t c : chosen) {
    append(rows.columns[c].valid[row]);
    if (!rows.columns[c].valid[row]) continue;
    visit_cell_type(columns[c].type, [&]<class Cell>(Cell) {
      const Cell cell = rows.columns[c].as<Cell>()[row];
      if constexpr (std::same_as<Cell, text>) {
        append(cell.size());
        bytes += cell;
      } else if constexpr (std::floating_point<Cell>) {
        append(cell == cell ? cell + Cell{} : std::numeric_limits<Cell>::quiet_NaN());
      } else {
        append(cell);
      }
    });
  }
  return bytes;
}

/// Id = "a", Year = 2025
inline std::string display_row(const batch& rows, std::size_t row, column_span columns,
                               std::span<const std::size_t> chosen) {
  std::string shown;
  for (const std::size_t c : chosen) {
    shown += joined({shown.empty() ? "" : ", ", columns[c].name, " = "});
    const std::string cell = display_cell(rows.columns[c], row, columns[c].type);
    shown += columns[c].type.is(kind::text) && rows.columns[c].valid[row] ? in_quotes(cell) : cell;
  }
  return shown;
}

/// The rows `chosen` of a batch, in `scratch`.
inline batch take_rows(const batch& rows, std::span<const std::uint32_t> chosen, column_span columns,
                       arena& scratch) {
  auto* views = scratch.array<column_view>(columns.size());
  for (std::size_t c = 0; c < columns.size(); ++c) {
    visit_cell_type(columns[c].type, [&]<class Cell>(Cell) {
      auto* cells = scratch.array<Cell>(chosen.size());
      auto* valid = scratch.array<bool>(chosen.size());
      for (std::size_t i = 0; i < chosen.size(); ++i) {
        cells[i] = rows.columns[c].as<Cell>()[chosen[i]];
        valid[i] = rows.columns[c].valid[chosen[i]];
      }
      views[c] = {cells, valid};
    });
  }
  return {chosen.size(), {views, columns.size()}};
}

}  // namespace millrace::detail::objects
