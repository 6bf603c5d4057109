#pragma once

// A Delta table at one version: the replay of its log.

#include <millrace/io/files/file.hpp>
#include <millrace/lake/delta/schema.hpp>

#include <charconv>
#include <map>

namespace millrace::detail::delta {

inline constexpr std::string_view log_folder = "_delta_log";

inline fs::path entry_path(const fs::path& table, std::int64_t version) {
  return table / log_folder / fmt::format("{:020}.json", version);
}

/// A data file's path as the log spells it, a relative URI, made a path.
inline fs::path data_path(const fs::path& table, std::string_view uri) {
  std::string decoded;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    unsigned char byte = 0;
    const bool escaped = uri[i] == '%' && i + 2 < uri.size()
                         && std::from_chars(&uri[i + 1], &uri[i + 1] + 2, byte, 16).ptr == &uri[i + 1] + 2;
    decoded += escaped ? static_cast<char>(byte) : uri[i];
    i += escaped ? 2 : 0;
  }
  const fs::path relative = fs::path(decoded).lexically_normal();
  if (relative.empty() || relative.is_absolute() || *relative.begin() == ".."
      || uri.find(":/") != std::string_view::npos) {
    fail({table.native(), " refers to a file outside its folder, ", in_quotes(uri),
          ", which Millrace does not follow"});
  }
  return table / relative;
}

class snapshot {
 public:
  /// The latest version; one that does not exist() if the folder holds no table.
  explicit snapshot(fs::path table) : table_(std::move(table)) {
    const std::int64_t listed = latest_listed_version();
    advance();
    if (version_ >= listed) return;
    if (version_ < 0) refuse("a checkpoint in place of its early log entries");
    fail({entry_path(table_, version_ + 1).native(), " is missing, though later log entries exist"});
  }

  /// Applies the commits made since this version.
  void advance() {
    while (fs::exists(entry_path(table_, version_ + 1))) apply(entry_path(table_, ++version_));
  }

  const fs::path& table() const { return table_; }
  bool exists() const { return version_ >= 0; }
  std::int64_t version() const { return version_; }
  const json& metadata() const { return metadata_; }
  const std::vector<field>& fields() const { return fields_; }
  /// Each live file's add action, by its path.
  const std::map<std::string, json>& files() const { return files_; }

  std::string property(std::string_view name) const {
    const auto all = metadata_.find("configuration");
    return all != metadata_.end() && all->is_object() ? all->value(name, "") : "";
  }

  void require_readable() const {
    if (!protocol_.is_object() || !metadata_.is_object())
      fail({table_.native(), ": the log has no protocol or no metadata"});
    if (protocol_.value("minReaderVersion", 1) > 3) refuse("a reader version above 3");
    for (const json& feature : protocol_.value("readerFeatures", json())) {
      if (feature != "timestampNtz") refuse(feature.get<std::string>());
    }
    if (const std::string mode = property("delta.columnMapping.mode"); !mode.empty() && mode != "none")
      refuse("columnMapping");
    if (!metadata_.value("partitionColumns", json()).empty()) refuse("partition columns");
  }

  void require_writable() const {
    require_readable();
    if (protocol_.value("minWriterVersion", 1) > 2) refuse("a writer version above 2");
    if (property("delta.appendOnly") == "true") refuse("appendOnly");
    for (const field& each : fields_) {
      if (each.metadata.contains("delta.invariants")) refuse("invariants");
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view feature) const {
    fail({table_.native(), " uses ", feature, ", which Millrace does not support"});
  }

  std::int64_t latest_listed_version() const {
    std::int64_t latest = -1;
    if (!fs::exists(table_ / log_folder)) return latest;
    for (const fs::directory_entry& entry : fs::directory_iterator(table_ / log_folder)) {
      const std::string name = entry.path().filename();
      std::int64_t version = 0;
      if (std::from_chars(name.data(), name.data() + name.size(), version).ptr == name.data() + 20)
        latest = std::max(latest, version);
    }
    return latest;
  }

  void apply(const fs::path& entry) {
    const std::string contents = read_whole(entry);
    if (contents.empty()) fail({entry.native(), " is empty"});
    try {
      for (std::string_view rest = contents; !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        if (!trimmed(line, " \r").empty()) apply_action(json::parse(line));
      }
    } catch (const json::exception& cause) {
      fail({entry.native(), " is damaged: ", cause.what()});
    }
  }

  void apply_action(json action) {
    if (action.contains("add")) {
      const std::string path = action["add"].at("path");
      files_[path] = std::move(action["add"]);
    } else if (action.contains("remove")) {
      files_.erase(action["remove"].at("path").get<std::string>());
    } else if (action.contains("protocol")) {
      protocol_ = std::move(action["protocol"]);
    } else if (action.contains("metaData")) {
      metadata_ = std::move(action["metaData"]);
      fields_ = parse_schema(metadata_.at("schemaString"));
    }
  }

  fs::path table_;
  std::int64_t version_ = -1;
  json protocol_;
  json metadata_;
  std::vector<field> fields_;
  std::map<std::string, json> files_;
};

}  // namespace millrace::detail::delta
