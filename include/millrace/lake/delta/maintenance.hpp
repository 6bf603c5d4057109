#pragma once

// Compaction and vacuum. Neither changes a row.

#include <millrace/lake/delta/commit.hpp>
#include <millrace/lake/delta/data_reader.hpp>

namespace millrace::detail::delta {

/// The files that are under `1 / fraction` of a full one, or have lost over that share of their rows.
inline std::vector<json> files_to_compact(const snapshot& table, std::size_t fraction) {
  std::vector<json> small;
  bool has_vector = false;
  for (const auto& [path, file] : table.files()) {
    const auto rows = static_cast<std::size_t>(live_rows(table, file));
    const json& deleted = member(member(file, "deletionVector"), "cardinality");
    if (!deleted.is_null() && (fraction <= 2 || deleted.get<std::size_t>() > rows / 2)) {
      small.push_back(file);
      has_vector = true;
    } else if (rows < staged_file::most_rows / fraction
               && file.at("size") < staged_file::most_bytes / fraction) {
      small.push_back(file);
    }
  }
  // Rows that arrived together stay together, which keeps the bounds tight.
  std::ranges::stable_sort(small, {},
                           [](const json& file) { return file.value("modificationTime", std::int64_t{0}); });
  return small.size() > 1 || has_vector ? small : std::vector<json>();
}

/// Rewrites `files` as few. False if another writer changed one of them first.
inline bool compact(snapshot& table, std::span<const json> files, scheduler& threads) {
  require_writable(table);
  const std::vector<field> fields = table.fields();
  const std::vector<column> columns = columns_of(fields);
  std::vector<std::size_t> starts;  // of each share of the files that fills about one
  std::size_t rows = staged_file::most_rows;
  for (std::size_t i = 0; i < files.size(); rows += static_cast<std::size_t>(live_rows(table, files[i++]))) {
    if (rows < staged_file::most_rows / 2) continue;
    starts.push_back(i);
    rows = 0;
  }
  const per_thread<staged_files> merged(starts.size(), table.table(), column_span(columns));
  starts.push_back(files.size());
  threads.scan(merged.size(), [&](lane& here) {
    const auto copy = [&](const batch& read, lane& /*here*/) { merged[here.morsel].write(read); };
    for (std::size_t i = starts[here.morsel]; i < starts[here.morsel + 1]; ++i)
      open_data_file(table, files[i], columns, origins_of(fields))
          ->read_all({columns, every_column(columns), copy}, here);
    merged[here.morsel].close();
  });
  return commit_until_won(table, [&] {
    require_writable(table);
    commit next("OPTIMIZE", json::object());
    if (!std::ranges::all_of(files, [&](const json& file) { return table.has(file); })) return next;
    for (const json& file : files) next.remove(file, false);
    for (std::size_t i = 0; i < merged.size(); ++i) next.add(merged[i], false);
    return next;
  });
}

struct removed_files {
  std::size_t files = 0;
  std::uintmax_t bytes = 0;

  void remove(const fs::path& path) {
    std::error_code gone;
    const std::uintmax_t size = fs::file_size(path, gone);
    if (gone || !fs::remove(path)) return;
    ++files;
    bytes += size;
  }
};

/// Every file that `table` or a later version reads.
inline std::set<fs::path> files_needed_from(const snapshot& table) {
  std::set<fs::path> needed;
  const auto need = [&](const json& file) {
    if (file.is_null()) return;
    needed.insert(data_path(table.table(), file.at("path").get<std::string>()));
    needed.insert(vector_path(table.table(), file));
  };
  for (const auto& [path, file] : table.files()) need(file);
  for (std::int64_t later = table.version() + 1; fs::exists(entry_path(table.table(), later)); ++later) {
    for (const json& action : read_entry(table.table(), later)) {
      need(member(action, "add"));
      need(member(action, "cdc"));
    }
  }
  return needed;
}

/// Removes what only versions that ended before `cutoff`, and before version `pinned`, need; and what killed
/// writers left.
inline removed_files vacuum(const fs::path& folder, timestamp cutoff, std::int64_t pinned) {
  const log_listing log(folder);
  const std::int64_t first_kept = std::max(log.earliest(), std::min(log.version_at(folder, cutoff), pinned));
  const snapshot table(folder, first_kept, tombstones::kept);
  require_maintainable(snapshot(folder));
  const std::set<fs::path> needed = files_needed_from(table);
  removed_files removed;
  // The log goes first, so that no version that it offers lacks its files.
  if (first_kept > log.earliest()) {
    save_checkpoint(table);
    read_checkpoint(checkpoint_path(folder, first_kept), tombstones::skipped, [](const json&) {});
    sync_folder(folder / log_folder);
    for (const auto& [version, path] : log.files) {
      if (version < first_kept) removed.remove(path);
    }
  }
  for (fs::recursive_directory_iterator entry(folder); entry != fs::recursive_directory_iterator(); ++entry) {
    const std::string name = entry->path().filename();
    if (entry->is_directory()) {
      const bool is_hidden =
          name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos);
      if ((is_hidden && name != change_folder && name != log_folder)
          || fs::exists(entry->path() / log_folder))
        entry.disable_recursion_pending();
      continue;
    }
    const bool is_data =
        name.ends_with(".parquet") || (name.starts_with("deletion_vector_") && name.ends_with(".bin"));
    const bool is_ours =
        entry->path().parent_path().filename() == log_folder ? name.ends_with(".tmp") : is_data;
    if (std::error_code gone; is_ours && !needed.contains(entry->path())
                              && std::chrono::floor<timestamp::duration>(
                                     std::chrono::file_clock::to_sys(entry->last_write_time(gone)))
                                     <= cutoff)
      removed.remove(entry->path());
  }
  return removed;
}

}  // namespace millrace::detail::delta
