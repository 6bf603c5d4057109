#pragma once

// The files of a table's log.

#include <millrace/io/files/file.hpp>
#include <millrace/lake/delta/schema.hpp>

#include <charconv>
#include <map>
#include <set>

namespace millrace::detail::delta {

inline constexpr std::string_view log_folder = "_delta_log";
inline constexpr std::string_view change_folder = "_change_data";

using timestamp = std::chrono::sys_time<std::chrono::milliseconds>;

inline timestamp now() { return std::chrono::floor<timestamp::duration>(std::chrono::system_clock::now()); }
inline std::int64_t now_in_milliseconds() { return now().time_since_epoch().count(); }

inline fs::path entry_path(const fs::path& table, std::int64_t version) {
  return table / log_folder / fmt::format("{:020}.json", version);
}
inline fs::path checkpoint_path(const fs::path& table, std::int64_t version) {
  return table / log_folder / fmt::format("{:020}.checkpoint.parquet", version);
}
inline fs::path hint_path(const fs::path& table) { return table / log_folder / "_last_checkpoint"; }

[[noreturn]] inline void refuse(const fs::path& table, std::string_view feature) {
  fail({table.native(), " uses ", feature, ", which Millrace does not support"});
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

/// A member of an action. One that is left out is null, as the protocol has it.
inline const json& member(const json& object, std::string_view name) {
  static const json null;
  const auto found = object.find(name);
  return found == object.end() ? null : *found;
}

/// Runs `work`, blaming `source` for JSON that is not as the protocol says.
template <class Work>
decltype(auto) reading(const fs::path& source, const Work& work) {
  try {
    return work();
  } catch (const json::exception& cause) {
    fail({source.native(), " is damaged: ", cause.what()});
  }
}

/// One version's actions.
inline std::vector<json> read_entry(const fs::path& table, std::int64_t version) {
  const fs::path entry = entry_path(table, version);
  const std::string contents = read_whole(entry);
  std::vector<json> actions;
  for (std::string_view rest = contents; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (!trimmed(line, " \r").empty()) actions.push_back(reading(entry, [&] { return json::parse(line); }));
  }
  if (actions.empty()) fail({entry.native(), " is empty"});
  return actions;
}

inline timestamp modified_at(const fs::path& path) {
  return std::chrono::floor<timestamp::duration>(std::chrono::file_clock::to_sys(fs::last_write_time(path)));
}

inline json commit_info(std::span<const json> actions) {
  for (const json& action : actions) {
    if (action.contains("commitInfo")) return action["commitInfo"];
  }
  return json::object();
}

/// The entry's own word comes first, since copying a lake changes its files' times.
inline timestamp commit_time(const fs::path& table, std::int64_t version, std::span<const json> actions) {
  const json written = member(commit_info(actions), "timestamp");
  return written.is_number_integer() ? timestamp(timestamp::duration(written.get<std::int64_t>()))
                                     : modified_at(entry_path(table, version));
}

/// What the log's folder holds. Listing it takes time that grows with the log.
struct log_listing {
  std::set<std::int64_t> entries;
  std::map<std::int64_t, std::vector<fs::path>> checkpoints;  // the parts of each whole one
  std::multimap<std::int64_t, fs::path> files;                // every file that has a version
  bool has_v2_checkpoint = false;

  explicit log_listing(const fs::path& table) {
    if (!fs::exists(table / log_folder)) return;
    std::map<std::pair<std::int64_t, std::int64_t>, std::vector<fs::path>> parts;  // by version and count
    for (const fs::directory_entry& entry : fs::directory_iterator(table / log_folder)) {
      const std::string name = entry.path().filename();
      const auto number_at = [&](std::size_t first, std::size_t digits) {
        std::int64_t number = -1;
        const char* const end = name.data() + std::min(first + digits, name.size());
        return name.size() > first + digits && std::from_chars(&name[first], end, number).ptr == end ? number
                                                                                                     : -1;
      };
      const std::int64_t version = number_at(0, 20);
      if (version < 0) continue;
      files.emplace(version, entry.path());
      const std::string_view kind = std::string_view(name).substr(20);
      if (kind == ".json") {
        entries.insert(version);
      } else if (kind == ".checkpoint.parquet") {
        checkpoints[version] = {entry.path()};
      } else if (kind.starts_with(".checkpoint.") && kind.ends_with(".parquet") && number_at(32, 10) > 0) {
        parts[{version, number_at(43, 10)}].push_back(entry.path());
      } else if (kind.starts_with(".checkpoint.") && kind.size() > 48) {
        has_v2_checkpoint = true;
      }
    }
    for (auto& [which, paths] : parts) {
      if (std::cmp_equal(which.second, paths.size())) checkpoints.try_emplace(which.first, std::move(paths));
    }
  }

  std::int64_t latest() const {
    return std::max(entries.empty() ? -1 : *entries.rbegin(),
                    checkpoints.empty() ? -1 : checkpoints.rbegin()->first);
  }
  /// The first version that can be replayed.
  std::int64_t earliest() const {
    return entries.contains(0) || checkpoints.empty() ? 0 : checkpoints.begin()->first;
  }

  /// The last version committed by `time`, or -1.
  std::int64_t version_at(const fs::path& table, timestamp time) const {
    const auto later = std::partition_point(entries.begin(), entries.end(), [&](std::int64_t version) {
      return commit_time(table, version, read_entry(table, version)) <= time;
    });
    return later == entries.begin() ? -1 : *std::prev(later);
  }
};

}  // namespace millrace::detail::delta
