#pragma once

// Hashing and comparing rows of batches, without their C++ types.

#include <millrace/exec/keys.hpp>

namespace millrace::detail::objects {

using column_list = std::span<const std::size_t>;

struct row_ref {
  const batch* rows;
  std::size_t row;

  const column_view& operator[](std::size_t column) const { return rows->columns[column]; }
};

/// Hashes each row's cells in the columns `key`.
inline void hash_rows(const batch& rows, column_span columns, column_list key, std::uint64_t* hashes) {
  std::fill_n(hashes, rows.size, 0);
  for (const std::size_t c : key) {
    visit_cell_type(columns[c].type, [&, cells = rows.columns[c]]<class Cell>(Cell) {
      using value = std::conditional_t<std::same_as<Cell, int128>, decimal<max_precision, 0>, Cell>;
      for (std::size_t i = 0; i < rows.size; ++i)
        hashes[i] = hash_value(cells.get<maybe<value>>(i), hashes[i]);
    });
  }
}

/// Equal as keys are: null to null, NaN to NaN.
inline bool same_cells(const row_ref& a, const row_ref& b, column_span columns, column_list chosen) {
  return std::ranges::all_of(chosen, [&](std::size_t c) {
    if (!a[c].valid[a.row] || !b[c].valid[b.row]) return a[c].valid[a.row] == b[c].valid[b.row];
    return visit_cell_type(columns[c].type, [&]<class Cell>(Cell) {
      return equal_values(a[c].as<Cell>()[a.row], b[c].as<Cell>()[b.row]);
    });
  });
}

/// Negative if `a` comes first.
inline int compare_cells(const row_ref& a, const row_ref& b, column_span columns, std::size_t c,
                         bool descending, bool nulls_first) {
  if (!a[c].valid[a.row] || !b[c].valid[b.row])
    return (a[c].valid[a.row] - b[c].valid[b.row]) * (nulls_first ? 1 : -1);
  return visit_cell_type(columns[c].type, [&]<class Cell>(Cell) {
    const Cell x = a[c].as<Cell>()[a.row];
    const Cell y = b[c].as<Cell>()[b.row];
    return (less_values(y, x) - less_values(x, y)) * (descending ? -1 : 1);
  });
}

/// Id = "a", Year = 2025
inline std::string display_row(const row_ref& at, column_span columns, column_list chosen) {
  std::string shown;
  for (const std::size_t c : chosen) {
    shown += joined({shown.empty() ? "" : ", ", columns[c].name, " = "});
    const std::string cell = display_cell(at[c], at.row, columns[c].type);
    shown += columns[c].type.is(kind::text) && at[c].valid[at.row] ? in_quotes(cell) : cell;
  }
  return shown;
}

}  // namespace millrace::detail::objects
