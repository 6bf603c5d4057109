#pragma once

#include <millrace/io/parquet/reader.hpp>
#include <millrace/lake/objects/definition.hpp>

namespace millrace::detail::objects {

/// Reads one version of a table.
inline void scan_table(const delta::snapshot& table, node& step, const scan_request& request) {
  table.require_readable();
  require_known_format(table);
  const std::vector<std::string> names = delta::names_of(table.fields());
  const field_matches matches = match_fields(request.columns, names);
  if (!matches.problem.empty()) fail({matches.problem});
  for (std::size_t i = 0; i < request.columns.size(); ++i) {
    const delta::field& stored = table.fields()[matches.columns[i]];
    if (!stored.type || !pq::is_readable_as(stored.type, request.columns[i].type)) {
      fail({pq::mismatch(stored.name, stored.type ? name_of(stored.type).view() : stored.spelling,
                         request.columns[i])});
    }
  }

  std::vector<fs::path> paths;
  for (const auto& [path, added] : table.files()) paths.push_back(delta::data_path(table.table(), path));
  const auto open = [&](std::size_t index) -> std::shared_ptr<const pq::file_reader> {
    auto reader = std::make_shared<pq::file_reader>(paths[index]);
    std::vector<std::size_t> places;  // a file that is older than a field lacks it
    for (const std::size_t field : matches.columns) {
      const auto found = std::find(reader->names().begin(), reader->names().end(), names[field]);
      places.push_back(found == reader->names().end()
                           ? no_column
                           : static_cast<std::size_t>(found - reader->names().begin()));
    }
    reader->bind(request.columns, places);
    return reader;
  };
  pq::scan_files(step, paths.size(), open, request);
}

}  // namespace millrace::detail::objects
