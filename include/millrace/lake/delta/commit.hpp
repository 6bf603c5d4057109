#pragma once

// The one step that changes a table.

#include <millrace/lake/delta/snapshot.hpp>
#include <millrace/record/function_ref.hpp>

#include <thread>

namespace millrace::detail::delta {

inline std::int64_t now_in_milliseconds() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now())
      .time_since_epoch()
      .count();
}

/// Makes `actions` the table's next version; false if another writer took that version first.
///
/// The entry is synced under a temporary name and then hard-linked into place. A link, unlike a rename,
/// fails if the name exists, and no reader can see half an entry. `on_visible` runs as soon as readers can
/// see the commit, before the last sync, which may still fail.
inline bool try_commit(const snapshot& base, std::span<const json> actions, function_ref<void()> on_visible) {
  const fs::path folder = base.table() / log_folder;
  create_folders(folder);
  file entry = file::create(folder / fmt::format(".{}.tmp", random_id()));
  const removal_guard temporary_name(entry.path());
  std::string lines;
  for (const json& action : actions) lines += action.dump() + '\n';
  entry.write(lines);
  entry.sync_and_close();

  const fs::path name = entry_path(base.table(), base.version() + 1);
  if (::link(entry.path().c_str(), name.c_str()) != 0) {
    const int cause = errno;
    // NFS can report a failure for a link that it made.
    if (std::error_code absent; !fs::equivalent(entry.path(), name, absent)) {
      if (cause == EEXIST) return false;
      errno = cause;
      fail_on("create", name);
    }
  }
  on_visible();
  try {
    sync_folder(folder);
  } catch (const error& cause) {
    fail({"version ", std::to_string(base.version() + 1),
          " is committed but may not survive a power cut: ", cause.what()});
  }
  return true;
}

/// Waits a random time that grows with each lost race, so that writers fall out of step.
inline void back_off(int lost_races) {
  const unsigned longest = 1000U << std::min(lost_races, 8);
  std::this_thread::sleep_for(std::chrono::microseconds(std::random_device()() % longest));
}

}  // namespace millrace::detail::delta
