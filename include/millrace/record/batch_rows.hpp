#pragma once

// Picking rows out of batches, without their C++ types.

#include <millrace/record/batch.hpp>

#include <numeric>

namespace millrace::detail {

/// Places within one batch, ascending.
class row_list {
 public:
  void add(std::size_t row) { add_if(true, row); }
  void add_if(bool wanted, std::size_t row) {
    rows_[size_] = static_cast<std::uint32_t>(row);
    size_ += wanted;
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const std::uint32_t* begin() const { return rows_; }
  const std::uint32_t* end() const { return rows_ + size_; }
  std::uint32_t operator[](std::size_t i) const { return rows_[i]; }

  /// The rows below `end` that are not listed.
  row_list others(std::size_t end) const {
    row_list rest;
    for (std::size_t row = 0, next = 0; row < end; ++row) {
      const bool is_listed = next < size_ && rows_[next] == row;
      next += is_listed;
      rest.add_if(!is_listed, row);
    }
    return rest;
  }

 private:
  std::uint32_t rows_[batch_rows + 1];
  std::size_t size_ = 0;
};

inline std::vector<std::size_t> every_column(column_span columns) {
  std::vector<std::size_t> all(columns.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// A column of `size` cells in `memory`, where `source(i)` gives the view and the row that cell i comes from.
template <class Source>
column_view gather_cells(std::size_t size, const data_type& type, arena& memory, const Source& source) {
  return visit_cell_type(type, [&]<class Cell>(Cell) -> column_view {
    auto* cells = memory.array<Cell>(size);
    auto* valid = memory.array<bool>(size);
    for (std::size_t i = 0; i < size; ++i) {
      const auto [view, row] = source(i);
      cells[i] = view->template as<Cell>()[row];
      valid[i] = view->valid[row];
    }
    return {cells, valid};
  });
}

inline column_view take_cells(const column_view& from, const row_list& chosen, const data_type& type,
                              arena& memory) {
  return gather_cells(chosen.size(), type, memory,
                      [&](std::size_t i) { return std::pair(&from, chosen[i]); });
}

/// Text still points where it did.
inline batch take_rows(const batch& rows, const row_list& chosen, column_span columns, arena& memory) {
  if (chosen.size() == rows.size) return rows;
  auto* views = memory.array<column_view>(columns.size());
  for (std::size_t c = 0; c < columns.size(); ++c)
    views[c] = take_cells(rows.columns[c], chosen, columns[c].type, memory);
  return {chosen.size(), {views, columns.size()}};
}

/// A copy in which the rows `chosen` have the cells of `patches`, in order.
inline column_view patched_cells(const column_view& from, std::size_t size, const row_list& chosen,
                                 const column_view& patches, const data_type& type, arena& memory) {
  return visit_cell_type(type, [&]<class Cell>(Cell) -> column_view {
    auto* cells = std::copy_n(from.as<Cell>(), size, memory.array<Cell>(size)) - size;
    auto* valid = std::copy_n(from.valid, size, memory.array<bool>(size)) - size;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      cells[chosen[i]] = patches.as<Cell>()[i];
      valid[chosen[i]] = patches.valid[i];
    }
    return {cells, valid};
  });
}

/// A copy that lasts as long as `memory`, text included.
inline column_view copy_cells(const column_view& from, std::size_t size, const data_type& type,
                              arena& memory) {
  column_view copy;
  if (std::find(from.valid, from.valid + size, false) != from.valid + size)
    copy.valid = static_cast<const bool*>(std::memcpy(memory.array<bool>(size), from.valid, size));
  if (type.is(kind::text)) {
    auto* cells = memory.array<text>(size);
    for (std::size_t i = 0; i < size; ++i)
      set_value(cells[i], from.valid[i] ? memory.copy(from.as<text>()[i]) : text());
    copy.cells = cells;
  } else {
    const std::size_t bytes = size * cell_size(type);
    copy.cells = std::memcpy(memory.allocate(bytes, alignof(int128)), from.cells, bytes);
  }
  return copy;
}

/// A whole batch of one value.
template <class Cell>
column_view repeated_cell(const maybe<Cell>& value, arena& memory, std::size_t size = batch_rows) {
  auto* cells = memory.array<Cell>(size);
  auto* valid = memory.array<bool>(size);
  std::fill_n(cells, size, value.value);
  std::fill_n(valid, size, value.valid);
  return {cells, valid};
}

}  // namespace millrace::detail
