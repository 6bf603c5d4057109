#pragma once

#include <millrace/io/parquet/conversion.hpp>
#include <millrace/record/any_value.hpp>

#include <parquet/metadata.h>
#include <parquet/statistics.h>

namespace millrace::detail::pq {

/// What the footer proves of one column's values in one row group.
inline value_range range_of(const parquet::FileMetaData& footer, int group, int leaf) {
  const auto chunk = footer.RowGroup(group)->ColumnChunk(leaf);
  const parquet::ColumnDescriptor& stored = *footer.schema()->Column(leaf);
  const data_type type = type_of_column(stored);
  const auto statistics = chunk->statistics();  // none from writers that libparquet knows to get them wrong
  value_range range;
  if (!statistics || !type) return range;
  range.is_empty = statistics->HasNullCount() && statistics->null_count() == chunk->num_values();
  if (!statistics->HasMinMax()) return range;
  visit_physical_type(stored.physical_type(), [&]<class Physical>(Physical) {
    visit_cell_type(type, [&]<class Cell>(Cell) {
      if constexpr (converts_to<typename Physical::c_type, Cell>) {
        const auto& typed = static_cast<const parquet::TypedStatistics<Physical>&>(*statistics);
        const typename Physical::c_type ends[] = {typed.min(), typed.max()};
        Cell cells[2]{};
        if (conversion(stored, type)(ends, 2, cells) < 2) return;
        range.least = any_value::of_cell(cells[0], type);
        // NaN is the greatest value, but writers leave it out.
        if (!type.is_floating()) range.most = any_value::of_cell(cells[1], type);
      }
    });
  });
  return range;
}

}  // namespace millrace::detail::pq
