#pragma once

// The one step that changes a table.

#include <millrace/io/files/replacement.hpp>
#include <millrace/lake/delta/protocol.hpp>
#include <millrace/lake/delta/staged_file.hpp>

#include <thread>

namespace millrace::detail::delta {

inline constexpr std::chrono::days usual_retention{7};

/// Writes a file of the log under a temporary name, syncs it and hard-links it into place. A link, unlike a
/// rename, fails if the name exists, which gives false; and no reader can see half a file.
inline bool try_publish(const fs::path& name, function_ref<void(file&)> write) {
  file draft = file::create(name.parent_path() / fmt::format(".{}.tmp", random_id()));
  const removal_guard temporary_name(draft.path());
  write(draft);
  draft.sync_and_close();
  if (::link(draft.path().c_str(), name.c_str()) == 0) return true;
  const int cause = errno;
  // NFS can report a failure for a link that it made.
  if (std::error_code absent; fs::equivalent(draft.path(), name, absent)) return true;
  errno = cause;
  if (cause != EEXIST) fail_on("create", name);
  return false;
}

/// `table` keeps its tombstones. Those past `usual_retention` are dropped, unless the table sets its own.
inline void save_checkpoint(const snapshot& table) {
  std::vector<json> live;
  live.push_back({{"protocol", table.protocol()}});
  live.push_back({{"metaData", table.metadata()}});
  for (const auto& [application, transaction] : table.transactions()) live.push_back({{"txn", transaction}});
  for (const auto& [path, file] : table.files()) live.push_back({{"add", file}});
  std::vector<json> removed;
  const bool expires = table.property("delta.deletedFileRetentionDuration").empty();
  const std::int64_t oldest = (now() - usual_retention).time_since_epoch().count();
  for (const auto& [identity, file] : table.removed_files()) {
    if (!expires || member(file, "deletionTimestamp") >= oldest) removed.push_back({{"remove", file}});
  }
  const fs::path path = checkpoint_path(table.table(), table.version());
  if (!try_publish(path, [&](file& draft) { write_checkpoint(draft, live, removed); })) return;
  const fs::path hinted = hint_path(table.table());
  if (fs::exists(hinted)
      && member(json::parse(read_whole(hinted), nullptr, false), "version") > table.version())
    return;
  file_replacement hint(hinted);
  hint.contents().write(json{{"version", table.version()}, {"size", live.size() + removed.size()}}.dump());
  hint.stage();
  hint.commit();
}

/// What one version does.
class commit {
 public:
  commit(std::string_view operation, json parameters) {
    actions_.push_back({{"commitInfo",
                         {{"timestamp", now_in_milliseconds()},
                          {"operation", operation},
                          {"operationParameters", std::move(parameters)},
                          {"engineInfo", "Millrace"}}}});
  }

  /// A write that leaves no row where there was none still counts.
  bool is_empty() const { return actions_.size() == 1 && actions_[0]["commitInfo"]["operation"] != "WRITE"; }

  void add(json action) { actions_.push_back(std::move(action)); }

  void add(const staged_files& staged, bool changes_data = true) {
    for (const auto& each : staged.files) {
      actions_.push_back(each->action(changes_data));
      files_.push_back(each.get());
      has_change_files_ |= actions_.back().contains("cdc");
    }
  }

  void remove(const json& file, bool changes_data = true) {
    json removal{{"deletionTimestamp", now_in_milliseconds()},
                 {"dataChange", changes_data},
                 {"extendedFileMetadata", true}};
    for (const std::string_view kept : {"path", "partitionValues", "size", "deletionVector"}) {
      if (!member(file, kept).is_null()) removal[kept] = file[kept];
    }
    actions_.push_back({{"remove", std::move(removal)}});
  }

  /// Its actions, for another process to commit. Their files stay.
  std::vector<json> hand_over(const fs::path& table) {
    sync_folders(table);
    for (staged_file* each : files_) each->keep();
    return {actions_.begin() + 1, actions_.end()};
  }

  /// Makes this the version after `base`, and advances `base` to it; false if another writer was first.
  bool try_after(snapshot& base) {
    const fs::path& table = base.table();
    create_folders(table / log_folder);
    sync_folders(table);
    // A number that vacuum has freed would be taken without anyone ever reading it.
    if (base.exists() && !base.is_in_log()) return false;
    std::string lines;
    for (const json& action : actions_) lines += action.dump() + '\n';
    if (!try_publish(entry_path(table, base.version() + 1), [&](file& draft) { draft.write(lines); }))
      return false;
    for (staged_file* each : files_) each->keep();
    base.apply_next(actions_);
    try {
      sync_folder(table / log_folder);
    } catch (const error& cause) {
      fail({"version ", std::to_string(base.version()),
            " is committed but may not survive a power cut: ", cause.what()});
    }
    try {
      if (base.version() > 0 && base.version() % checkpoint_interval == 0)
        save_checkpoint(snapshot(table, tombstones::kept));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the commit stands, and the next may do
                                       // better
    }
    return true;
  }

 private:
  void sync_folders(const fs::path& table) const {
    if (!files_.empty()) sync_folder(table);
    if (has_change_files_) sync_folder(table / change_folder);
  }

  std::vector<json> actions_;
  std::vector<staged_file*> files_;
  bool has_change_files_ = false;
};

/// Commits what `plan` makes of the table's latest version, asking again whenever another writer is first.
/// False if there was nothing to do.
inline bool commit_until_won(snapshot& table, function_ref<commit()> plan) {
  for (int lost_races = 0;; ++lost_races) {
    commit next = plan();
    if (next.is_empty()) return false;
    if (next.try_after(table)) return true;
    // A random wait that grows with each lost race, so that writers fall out of step.
    const unsigned longest = 1000U << std::min(lost_races, 8);
    std::this_thread::sleep_for(std::chrono::microseconds(std::random_device()() % longest));
    const std::int64_t lost = table.version();
    table = snapshot(table.table());
    if (table.version() <= lost) fail({table.table().native(), " was removed or replaced during this run"});
  }
}

}  // namespace millrace::detail::delta
