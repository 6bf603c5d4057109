#pragma once

// The sources that a stream follows: objects, and folders in which files land.

#include <millrace/io/files/listing.hpp>
#include <millrace/lake/objects/reader.hpp>
#include <millrace/lake/streams/followed_log.hpp>
#include <millrace/lake/streams/registry.hpp>

namespace millrace::detail::streams {

/// Of a table.
inline json position_of(const delta::snapshot& table) {
  return {{"id", table.metadata().at("id")}, {"version", table.version()}};
}

inline void require_same_table(const json& position, const delta::snapshot& table, std::string_view name) {
  if (position.at("id") != delta::member(table.metadata(), "id"))
    throw lost_place{joined({name, " was dropped and made again"})};
  if (position.at("version") > table.version())
    throw lost_place{joined({name, " was put back to an earlier version"})};
}

class object_changes final : public followed_source {
 public:
  object_changes(stored_reading reading, json& position, const registration& owner)
      : followed_source(std::move(reading), position), owner_(owner) {}

  bool has_news() override {
    return std::ranges::any_of(
        tables_, [](const auto& each) { return each.second.has_next() || !each.second.is_in_log(); });
  }

 private:
  void read(circuit& whole, node& input) override {
    if (!whole.is_first_step() && !has_news()) return;
    const auto& source = static_cast<const objects::object_source&>(*reading_.source);
    const auto parts = input.guard([&] { return source.tables(input, reading_.columns); });
    const version_choice latest;
    const objects::opened_object& object = objects::opened_object::in(input.run(), source.address(), latest);
    const json mappings = object.defined.mappings ? json(*object.defined.mappings) : json();
    if (!position_.is_null() && position_["mappings"] != mappings)
      throw lost_place{"the mappings of " + name() + " changed"};
    position_["mappings"] = mappings;
    if (object.defined.mappings) tables_.insert_or_assign(object.table.table(), object.table);
    for (const objects::table_reading& part : parts) {
      const delta::snapshot& table = part.object->table;
      json& at = position_["tables"][part.object->address.name];
      if (at.is_null()) {
        owner_.pin(table.table(), table.version());
        input.guard([&] { read_rows(part, input); });
      } else {
        require_same_table(at, table, part.object->address.name);
        const std::vector<delta::changed_file> changes = changes_since(at["version"], *part.object);
        input.guard([&] { read_changes(part, changes, input); });
      }
      at = position_of(table);
      at["folder"] = table.table().lexically_relative(owner_.lake());
      tables_.insert_or_assign(table.table(), table);
    }
  }

  void read_rows(const objects::table_reading& part, node& input) {
    part.read(input, {reading_.columns, reading_.wanted, [&](const batch& rows, lane&) { emit(rows, 1); }},
              [&](const std::vector<delta::origin>& origins, const scan_request& request) {
                delta::scan_files(part.object->table, origins, input, request);
              });
  }

  std::vector<delta::changed_file> changes_since(std::int64_t version, const objects::opened_object& object) {
    if (version == object.table.version()) return {};
    try {
      const fs::path& folder = object.table.table();
      delta::snapshot& earlier = tables_.try_emplace(folder, folder, version).first->second;
      std::vector<delta::changed_file> changes =
          delta::advance_listing_changes(earlier, object.table.version());
      for (const delta::changed_file& each : changes) {
        if (!fs::exists(delta::data_path(folder, each.file.at("path").get<std::string>())))
          fail({"a file of version ", std::to_string(each.version), " was vacuumed"});
      }
      return changes;
    } catch (const error& cause) {
      throw lost_place{joined({"the history of ", object.address.name, " is missing: ", cause.what()})};
    }
  }

  void read_changes(objects::table_reading part, std::span<const delta::changed_file> changes, node& input) {
    std::vector<column> columns(reading_.columns.begin(), reading_.columns.end());
    std::vector<std::size_t> wanted(reading_.wanted.begin(), reading_.wanted.end());
    wanted.push_back(columns.size());
    columns.push_back({delta::change_column, {kind::text}});
    part.origins.push_back({delta::change_fields().data()});
    const auto take = [&](const batch& rows, lane& /*here*/) {
      const text* kinds = rows.columns.back().as<text>();
      for (std::size_t i = 0; i < rows.size; ++i)
        emit(rows, i, kinds[i] == "insert" || kinds[i] == "update_postimage" ? 1 : -1);
    };
    part.read(input, {columns, wanted, take},
              [&](const std::vector<delta::origin>& origins, const scan_request& request) {
                delta::scan_changes(part.object->table, changes, origins, input, request);
              });
  }

  const registration& owner_;
  std::map<fs::path, delta::snapshot> tables_;  // as last read
};

/// Each file is read once, and its rows stay if it is moved away.
class landing_folder final : public followed_source {
 public:
  landing_folder(stored_reading reading, json& position, circuit& whole)
      : followed_source(std::move(reading), position), state_(whole.state), table_(whole.new_table()) {}

  bool has_news() override {
    return std::ranges::any_of(
        files(), [&](const fs::path& each) { return !state_.get(key_of(each)).contains(size_of(each)); });
  }

 private:
  void read(circuit& /*whole*/, node& input) override {
    for (const fs::path& each : files()) {
      const std::string size = size_of(each);
      const bag& seen = state_.get(key_of(each));
      if (seen.contains(size)) continue;
      if (!seen.empty())
        throw lost_place{each.native()
                         + " changed after it was read; move files into the folder once they are whole"};
      input.guard([&] {
        reading_.source->reading(each.native())
            ->scan(input,
                   {reading_.columns, reading_.wanted, [&](const batch& rows, lane&) { emit(rows, 1); }});
      });
      state_.add(key_of(each), size, 1);
    }
  }

  std::vector<fs::path> files() const { return files_matching(reading_.source->pattern()); }
  std::string key_of(const fs::path& path) const {
    const fs::path pattern = reading_.source->pattern();
    return table_
           + path.lexically_relative(fs::is_directory(pattern) ? pattern : pattern.parent_path()).native();
  }
  static std::string size_of(const fs::path& path) { return std::to_string(fs::file_size(path)); }

  state_store& state_;
  std::string table_;
};

/// A circuit over a lake's objects.
class stored_circuit final : public circuit {
 public:
  stored_circuit(const run_settings& given, state_backing& backing, const registration& owner,
                 const object_address& target)
      : circuit(given, &backing), owner_(owner), target_(target), checks_(given, true) {
    if (target.space != own_folder) objects::enter_space(checks_, target);
  }

  json positions = json::object();  // by source
  std::vector<const followed_source*> sources;

  change_source* follow(const stored_reading& given) override {
    node& input = checks_.add_root(checks_.make<std::string>("input " + given.source->name()));
    stored_reading reading = given;
    std::tie(reading.source, reading.columns) = without_renaming(input, given.source, given.columns);
    for (const std::size_t field : reading.wanted) define(reading.columns[field].name);
    define(reading.source->name());
    json& position = positions[std::to_string(sources.size())];
    std::unique_ptr<followed_source> source;
    if (const auto* object = dynamic_cast<const objects::object_source*>(reading.source.get());
        object != nullptr && object->is_latest()) {
      define(object->address().space);
      input.guard([&] {
        for (const objects::table_reading& part : object->tables(input, reading.columns)) {
          if (part.object->table.table() == target_.folder())
            fail({target_.name, " is both an input and an output of this job"});
        }
      });
      source = std::make_unique<object_changes>(reading, position, owner_);
    } else if (auto log =
                   input.guard([&] { return reading.source->follow(reading.columns, reading.wanted); })) {
      source = std::make_unique<followed_log>(reading, std::move(log), position, *this);
    } else if (const fs::path pattern = reading.source->pattern();
               !pattern.empty() && !fs::is_regular_file(pattern)) {
      if (!fs::is_directory(pattern) && !is_glob(pattern)) input.guard([&] { file::open(pattern); });
      source = std::make_unique<landing_folder>(reading, position, *this);
    } else {
      return nullptr;
    }
    source->has_trigger = trigger == source->name();
    sources.push_back(source.get());
    return &add(std::move(source));
  }

  void announce(function_ref<void(node&)> keys, std::string_view label) override {
    keys(checks_.add_root(label));
  }

 private:
  const registration& owner_;
  object_address target_;
  run_state checks_;  // for what a batch run would refuse
};

}  // namespace millrace::detail::streams
