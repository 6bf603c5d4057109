#pragma once

// Reading a table's data files, with their partition values and deletion vectors.

#include <millrace/io/parquet/reader.hpp>
#include <millrace/lake/delta/deletion_vector.hpp>
#include <millrace/lake/delta/snapshot.hpp>
#include <millrace/lake/delta/statistics.hpp>

namespace millrace::detail::delta {

/// Where a wanted column comes from: a field, or in a file that lacks the field, a constant.
struct origin {
  const field* stored = nullptr;
  any_value constant{};
};

inline std::vector<origin> origins_of(std::span<const field> fields) {
  std::vector<origin> all;
  for (const field& each : fields) all.push_back({&each});
  return all;
}

inline any_value partition_value(const snapshot& table, const json& file, const field& of,
                                 const data_type& as) {
  const json& spelling = member(member(file, "partitionValues"), table.stored_name(of));
  if (spelling.is_null() || spelling.get_ref<const std::string&>().empty()) return {};
  any_value value = parse_value(spelling.get<std::string>(), as);
  if (!value)
    fail({"column ", of.name, ": the partition value ", spelling.dump(), " is not a ", name_of(as).view()});
  return value;
}

/// False if the log shows that the request has no use for a file.
inline bool is_wanted(const snapshot& table, const json& file, std::span<const origin> origins,
                      const scan_request& request) {
  if (request.ranges.empty()) return true;
  const json statistics = statistics_of(file);
  return std::ranges::all_of(request.ranges, [&](const field_range& wanted) {
    const field* stored = origins[wanted.field].stored;
    if (stored == nullptr) return true;
    if (!stored->is_partition)
      return wanted.values.overlaps(range_in(statistics, table.stored_name(*stored), *stored));
    const any_value value = partition_value(table, file, *stored, request.columns[wanted.field].type);
    return wanted.values.overlaps({value, value, !value});
  });
}

/// A reader of the rows that count in `file`, an add, remove or cdc action.
inline std::shared_ptr<pq::file_reader> open_data_file(const snapshot& table, const json& file,
                                                       column_span columns, std::span<const origin> origins) {
  const fs::path path = data_path(table.table(), file.at("path").get<std::string>());
  if (!fs::exists(path)) fail({path.native(), " is missing; vacuum removes the files of old versions"});
  auto reader = std::make_shared<pq::file_reader>(path);
  const std::vector<std::string>& names = reader->names();
  std::vector<pq::field_place> places;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto& [stored, constant] = origins[i];
    pq::field_place& place = places.emplace_back(pq::field_place{no_column, constant});
    if (stored == nullptr) continue;
    if (stored->is_partition) {
      place.constant = partition_value(table, file, *stored, columns[i].type);
    } else if (const auto found = std::ranges::find(names, table.stored_name(*stored));
               found != names.end()) {
      place.column = static_cast<std::size_t>(found - names.begin());
    }
  }
  reader->bind(columns, std::move(places));
  reader->select({deleted_rows(table.table(), file)});
  return reader;
}

inline std::int64_t live_rows(const snapshot& table, const json& file) {
  const json counted = member(statistics_of(file), "numRecords");
  const json& deleted = member(member(file, "deletionVector"), "cardinality");
  return (counted.is_number() ? counted.get<std::int64_t>()
                              : open_data_file(table, file, {}, {})->row_count())
         - (deleted.is_null() ? 0 : deleted.get<std::int64_t>());
}

/// Reads one version of a table.
inline void scan_files(const snapshot& table, std::span<const origin> origins, node& step,
                       const scan_request& request) {
  std::vector<const json*> files;
  for (const auto& [path, file] : table.files()) {
    if (is_wanted(table, file, origins, request)) files.push_back(&file);
  }
  if (files.size() < table.files().size())
    step.note(
        fmt::format("skipped {} of {} files", table.files().size() - files.size(), table.files().size()));
  pq::scan_files(
      step, files.size(),
      [&](std::size_t i) { return open_data_file(table, *files[i], request.columns, origins); }, request);
}

}  // namespace millrace::detail::delta
