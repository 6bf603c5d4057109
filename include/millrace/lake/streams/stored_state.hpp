#pragma once

// A transform's state on disk. Each commit adds one file: its changes, merged with the newest files that are
// not much larger, so the cost follows the change and the files stay few.

#include <millrace/lake/delta/log.hpp>
#include <millrace/lake/streams/segment.hpp>

namespace millrace::detail::streams {

using delta::json;

class stored_state final : public state_backing {
 public:
  /// Empty, if commit `number` left no state.
  stored_state(fs::path folder, std::int64_t number)
      : folder_(std::move(folder)), manifest_(manifest_of(folder_, number)) {
    for (const std::int64_t each : delta::member(manifest_, "segments"))
      segments_.emplace(each, path_of(each));
  }

  static json manifest_of(const fs::path& folder, std::int64_t number) {
    const fs::path path = folder / fmt::format("{}.state", number);
    try {
      return delta::reading(path, [&] { return json::parse(segment(path).note()); });
    } catch (const std::exception&) {
      if (fs::exists(path)) throw;
      return {};
    }
  }

  bool has_changes() const { return !pending_.items.empty() || !sealed_.empty(); }

  /// What the last commit said of itself; null if there was none.
  const json& manifest() const { return manifest_; }

  bool is_empty() const override { return segments_.empty(); }

  void load(std::string_view key, bag& rows) override {
    if (unsearchable_.contains(table_of(key))) {
      sealed_.emplace_back(pending_.items, "");
      pending_.clear();
      unsearchable_.clear();
    }
    const auto take = [&](const change& each) {
      if (each.key == key) add_to(rows, each.row, each.weight);
    };
    const std::uint64_t place = place_of(key);
    for (const auto& [number, each] : segments_) each.for_each(place, place, take);
    for (const segment& each : sealed_) each.for_each(place, place, take);
  }

  void record(const change& each, bool is_loaded) override {
    pending_.add(each.row, each.weight, each.key);
    if (!is_loaded) unsearchable_.insert(table_of(each.key));
  }

  /// The committed keys of one table that have rows.
  std::vector<std::string> keys_in(std::string_view table) const {
    bag counts;
    const std::uint64_t first = place_of(table) >> 48 << 48;
    for (const auto& [number, each] : segments_)
      each.for_each(first, first | ~std::uint64_t{0} >> 16,
                    [&](const change& found) { add_to(counts, found.key, found.weight); });
    std::vector<std::string> keys;
    for (const auto& [key, count] : counts) keys.push_back(key);
    return keys;
  }

  /// Makes this step's state durable, to count once a commit carries `number`.
  void save(std::int64_t number, json manifest) {
    std::vector<change> all = pending_.items;
    std::size_t size = 0;
    const auto absorb = [&](const segment& older) {
      older.for_each(0, UINT64_MAX, [&](const change& each) { all.push_back(each); });
      size += older.bytes().size();
    };
    for (const change& each : all) size += each.key.size() + each.row.size() + 32;
    for (const segment& each : sealed_) absorb(each);
    auto kept_end = segments_.end();
    while (kept_end != segments_.begin() && std::prev(kept_end)->second.bytes().size() <= 2 * size + 4096)
      absorb((--kept_end)->second);
    manifest["segments"] = json::array();
    for (auto kept = segments_.begin(); kept != kept_end; ++kept) manifest["segments"].push_back(kept->first);
    manifest["segments"].push_back(number);

    create_folders(folder_);
    fs::remove(path_of(number));  // a killed run's
    file saved = file::create(path_of(number));
    saved.write(segment(all, manifest.dump()).bytes());
    saved.sync_and_close();
    sync_folder(folder_);
    segments_.erase(kept_end, segments_.end());
    segments_.emplace(number, path_of(number));
    manifest_ = std::move(manifest);
    sealed_.clear();
    pending_.clear();
    unsearchable_.clear();
  }

  /// Once the commit stands.
  void remove_superseded() const {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      if (std::ranges::none_of(segments_,
                               [&](const auto& each) { return path_of(each.first) == entry.path(); }))
        fs::remove(entry.path());
    }
  }

 private:
  static std::uint16_t table_of(std::string_view key) { return detail::load<std::uint16_t>(key.data()); }
  fs::path path_of(std::int64_t number) const { return folder_ / fmt::format("{}.state", number); }

  fs::path folder_;
  json manifest_;
  std::map<std::int64_t, segment> segments_;
  change_list pending_;
  std::set<std::uint16_t> unsearchable_;  // tables with pending changes to bags that are not loaded
  std::vector<segment> sealed_;           // pending changes that a search has needed
};

}  // namespace millrace::detail::streams
