#pragma once

// Where a transform's name leads, and the pins with which it keeps vacuum from what it has yet to read.

#include <millrace/lake/delta/commit.hpp>
#include <millrace/lake/object.hpp>
#include <millrace/lake/streams/stored_state.hpp>

namespace millrace::detail::streams {

inline constexpr std::string_view own_folder = "_millrace";

inline json read_json(const fs::path& path) {
  return fs::exists(path) ? delta::reading(path, [&] { return json::parse(read_whole(path)); }) : json();
}

inline void write_json(const fs::path& path, const json& contents) {
  create_folders(path.parent_path());
  file_replacement next(path);
  next.contents().write(contents.dump(-1, ' ', false, json::error_handler_t::replace));
  next.stage();
  next.commit();
}

class registration {
 public:
  registration(std::shared_ptr<const fs::path> lake, std::string_view name)
      : lake_(std::move(lake)),
        name_(name),
        path_(this->lake() / own_folder / "transforms" / (name_ + ".json")) {}

  /// It has "space" and "target", and may have "has_run", "error", "sent" and "rebuild". Null for a name that
  /// is not in use.
  json read() const { return read_json(path_); }
  void update(const json& changes) const {
    const json held = read();
    json next = held;
    next.merge_patch(changes);
    if (next != held) write_json(path_, next);
  }
  void erase() const { fs::remove(path_); }

  fs::path lake() const { return fs::weakly_canonical(*lake_); }
  std::string application() const { return "millrace:" + name_; }
  fs::path target_folder(const json& entry) const {
    return object_address{lake_, entry.at("space"), entry.at("target")}.folder();
  }
  fs::path state_folder(const fs::path& target) const { return target / own_folder / "state" / name_; }

  /// The number of its last commit to a table, or 0.
  std::int64_t commits_to(const delta::snapshot& target) const {
    const auto found = target.transactions().find(application());
    return found == target.transactions().end() ? 0 : found->second.at("version").get<std::int64_t>();
  }

  /// Held for as long as it runs; none if another holds it.
  std::optional<file> try_lock() const {
    create_folders(path_.parent_path());
    return file::try_lock_soon(fs::path(path_).replace_extension(".lock"));
  }

  file lock() const {
    std::optional<file> held = try_lock();
    if (!held) fail({"it is running elsewhere"});
    return std::move(*held);
  }

  /// What its last commit said of itself, and that commit's number.
  std::pair<json, std::int64_t> progress(const json& entry) const {
    std::pair<json, std::int64_t> found{{}, 0};
    // A running stream may supersede its state between the two reads.
    for (std::int64_t seen = -1; found.first.is_null() && seen != found.second;) {
      const delta::snapshot target(target_folder(entry));
      seen = std::exchange(found.second, commits_to(target));
      found.first = stored_state::manifest_of(state_folder(target.table()), found.second);
    }
    return found;
  }

  /// Tells a table's vacuum to ask for this transform's progress. Until it has any, it needs `version`.
  void pin(const fs::path& table, std::int64_t version) const {
    write_json(table / own_folder / "pins"
                   / fmt::format("{:016x}.json", hash_text(path_.lexically_relative(table).native())),
               {{"version", version}, {"lake", lake().lexically_relative(table)}, {"name", name_}});
  }

 private:
  std::shared_ptr<const fs::path> lake_;
  std::string name_;
  fs::path path_;
};

/// Calls `visit(folder, version)` for each table that a transform has read.
template <class Visit>
void for_each_position(const registration& entry, const json& manifest, const Visit& visit) {
  for (const json& source : delta::member(manifest, "sources")) {
    for (const json& at : delta::member(source, "tables"))
      visit(fs::weakly_canonical(entry.lake() / at.at("folder").get<std::string>()),
            at.at("version").get<std::int64_t>());
  }
}

/// The earliest version of a table that a transform still needs.
inline std::int64_t earliest_needed(const fs::path& table, std::int64_t earliest) {
  std::error_code absent;
  for (const fs::directory_entry& file : fs::directory_iterator(table / own_folder / "pins", absent)) {
    if (file.path().extension() != ".json") continue;
    const json pin = read_json(file.path());
    const registration owner(std::make_shared<fs::path>(table / pin.at("lake").get<std::string>()),
                             pin.at("name").get<std::string>());
    const json entry = owner.read();
    if (entry.is_null()) continue;
    const json manifest = owner.progress(entry).first;
    const auto need = [&](const fs::path& folder, std::int64_t version) {
      if (folder == table) earliest = std::min(earliest, version);
    };
    manifest.is_null() ? need(table, pin.at("version"))
                       : need(owner.target_folder(entry), manifest.at("after"));
    for_each_position(owner, manifest, need);
  }
  return earliest;
}

}  // namespace millrace::detail::streams
