#pragma once

#include <millrace/nodes/storage.hpp>

namespace millrace::detail {

MILLRACE_DEFINE column_span output_columns(run_state& run, column_span columns) {
  auto& named = run.make<plain_vector<column>>();
  named.append(columns);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!is_prefixed_on_output(columns, i)) continue;
    named[i].name = run.make<std::string>(joined({columns[i].qualifier, "_", columns[i].name}));
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (is_prefixed_on_output(named, i))
      fail({"two columns would be written as ", named[i].name, "; rename or drop one"});
  }
  return named;
}

}  // namespace millrace::detail
