#pragma once

#include <millrace/nodes/storage.hpp>
#include <millrace/record/batch_rows.hpp>

/// Copies every column that a field could hold, for inputs that have no struct.
inline void copy_columns(const millrace::detail::batch_source& source,
                         const millrace::detail::batch_target& target, bool as_text = false) {
  using namespace millrace::detail;
  const std::vector<found_column> found = source.columns();
  std::vector<column> columns;
  for (const found_column& each : found) {
    if (each.type) columns.push_back({each.name, as_text ? data_type{kind::text} : each.type});
  }
  if (columns.empty()) fail({"no column can be read"});
  run_state run({}, false);
  node& step = run.add_root("copy");
  const auto writer = target.open(step, columns);
  source.scan(step, {columns, every_column(columns),
                     [&](const batch& rows, lane& here) { writer->write(rows, here); }});
  writer->stage();
  run.commit();
}
