#pragma once

// A Delta table at one version: a checkpoint, and the replay of the entries after it.

#include <millrace/lake/delta/checkpoint.hpp>

namespace millrace::detail::delta {

inline constexpr std::int64_t checkpoint_interval = 100;

class snapshot {
 public:
  /// The latest version; one that does not exist() if the folder holds no table.
  explicit snapshot(fs::path table, tombstones removed = tombstones::skipped)
      : table_(std::move(table)), keeps_(removed) {
    if (!follow_hint()) {
      const log_listing log(table_);
      replay_to(log.latest(), log);
    }
    advance();
  }

  /// An earlier version, or with -1 the time before the first.
  snapshot(fs::path table, std::int64_t version, tombstones removed = tombstones::skipped)
      : table_(std::move(table)), keeps_(removed) {
    const log_listing log(table_);
    if (version > log.latest() || version < -1)
      fail({table_.native(), " has no version ", std::to_string(version), "; its latest is ",
            std::to_string(log.latest())});
    if (version >= 0 && version < log.earliest())
      fail({table_.native(), " no longer has version ", std::to_string(version), "; its earliest is ",
            std::to_string(log.earliest())});
    replay_to(version, log);
  }

  bool has_next() const { return fs::exists(entry_path(table_, version_ + 1)); }

  /// False once this version is vacuumed or dropped.
  bool is_in_log() const {
    return fs::exists(entry_path(table_, version_)) || fs::exists(checkpoint_path(table_, version_));
  }

  /// Applies the commits made since this version.
  void advance() {
    while (has_next()) apply_next(read_entry(table_, version_ + 1));
  }

  void apply_next(std::vector<json> actions) {
    // A file whose deletion vector changes is removed and added by one commit, in either order.
    std::stable_partition(actions.begin(), actions.end(),
                          [](const json& action) { return action.contains("remove"); });
    reading(entry_path(table_, ++version_), [&] {
      for (json& action : actions) {
        if (action.contains("remove")) files_.erase(action["remove"].at("path").get<std::string>());
        take(std::move(action));
      }
    });
  }

  const fs::path& table() const { return table_; }
  bool exists() const { return version_ >= 0; }
  std::int64_t version() const { return version_; }
  const json& protocol() const { return protocol_; }
  const json& metadata() const { return metadata_; }
  const std::vector<field>& fields() const { return fields_; }
  /// Each live file's add action, by its path.
  const std::map<std::string, json>& files() const { return files_; }
  /// The remove actions, if they are kept.
  const std::map<std::string, json>& removed_files() const { return removed_; }
  /// Each application's last txn action.
  const std::map<std::string, json>& transactions() const { return transactions_; }

  /// Whether an add action is still live, with the same rows.
  bool has(const json& file) const {
    const auto live = files_.find(file.at("path"));
    return live != files_.end() && member(live->second, "deletionVector") == member(file, "deletionVector");
  }

  std::string property(std::string_view name) const {
    const json& value = member(member(metadata_, "configuration"), name);
    return value.is_string() ? value.get<std::string>() : "";
  }

  /// The name that data files, statistics and partition values know a field by.
  std::string stored_name(const field& of) const {
    return property("delta.columnMapping.mode") == "name"
               ? of.metadata.value("delta.columnMapping.physicalName", of.name)
               : of.name;
  }

 private:
  /// Spares listing a long log. False if the hint is missing, damaged or stale.
  bool follow_hint() {
    if (!fs::exists(hint_path(table_))) return false;
    const json hinted = member(json::parse(read_whole(hint_path(table_)), nullptr, false), "version");
    // A log is cleaned from its start, so where one entry is left all later ones are.
    if (!hinted.is_number_unsigned() || !fs::exists(entry_path(table_, hinted))
        || !load(hinted, std::vector{checkpoint_path(table_, hinted)}))
      return false;
    advance();
    for (std::int64_t later = 2; later <= checkpoint_interval; ++later) {
      if (fs::exists(entry_path(table_, version_ + later))) return false;
    }
    return true;
  }

  void replay_to(std::int64_t version, const log_listing& log) {
    clear();
    auto checkpoint = std::make_reverse_iterator(log.checkpoints.upper_bound(version));
    while (checkpoint != log.checkpoints.rend() && !load(checkpoint->first, checkpoint->second)) ++checkpoint;
    while (version_ < version) {
      if (!has_next()) {
        if (log.has_v2_checkpoint) refuse(table_, "v2Checkpoint");
        fail(
            {entry_path(table_, version_ + 1).native(), " is missing, though later versions exist", damage_});
      }
      apply_next(read_entry(table_, version_ + 1));
    }
  }

  /// False for a checkpoint that is cut off or damaged, since the entries may still be there.
  bool load(std::int64_t version, std::span<const fs::path> parts) {
    try {
      for (const fs::path& part : parts)
        read_checkpoint(part, keeps_, [&](json action) { take(std::move(action)); });
      if (!protocol_.is_object() || !metadata_.is_object())
        fail({parts[0].native(), " has no protocol or no metadata"});
      version_ = version;
      return true;
    } catch (const std::exception& cause) {
      clear();
      damage_ = joined({", and a checkpoint cannot be read: ", cause.what()});
      return false;
    }
  }

  void take(json action) {
    const auto file_identity = [](const json& file) {
      return file.at("path").get<std::string>() + member(file, "deletionVector").dump();
    };
    if (action.contains("add")) {
      if (keeps_ == tombstones::kept) removed_.erase(file_identity(action["add"]));
      const std::string path = action["add"].at("path");
      files_[path] = std::move(action["add"]);
    } else if (action.contains("remove") && keeps_ == tombstones::kept) {
      const std::string identity = file_identity(action["remove"]);
      removed_[identity] = std::move(action["remove"]);
    } else if (action.contains("txn")) {
      const std::string application = action["txn"].at("appId");
      transactions_[application] = std::move(action["txn"]);
    } else if (action.contains("protocol")) {
      protocol_ = std::move(action["protocol"]);
    } else if (action.contains("metaData")) {
      metadata_ = std::move(action["metaData"]);
      fields_ = parse_schema(metadata_.at("schemaString"));
      const json& partitions = member(metadata_, "partitionColumns");
      for (field& each : fields_)
        each.is_partition = std::count(partitions.begin(), partitions.end(), each.name) > 0;
    }
  }

  void clear() {
    version_ = -1;
    protocol_ = metadata_ = json();
    fields_.clear();
    files_ = removed_ = transactions_ = {};
  }

  fs::path table_;
  tombstones keeps_;
  std::int64_t version_ = -1;
  json protocol_;
  json metadata_;
  std::vector<field> fields_;
  std::map<std::string, json> files_;
  std::map<std::string, json> removed_;
  std::map<std::string, json> transactions_;
  std::string damage_;
};

}  // namespace millrace::detail::delta
