#pragma once

#include <millrace/io/files/utf8.hpp>
#include <millrace/lake/object.hpp>
#include <millrace/lake/objects/field_mapping.hpp>
#include <millrace/lake/objects/keyed_files.hpp>

namespace millrace::detail::objects {

/// Replaces an object's rows in one commit.
class writer final : public batch_writer {
 public:
  writer(node& step, const object_address& address, column_span columns, const write_settings& settings)
      : step_(step),
        name_(address.name),
        keep_last_(settings.keep_last),
        table_(writable(delta::snapshot(address.folder()))),
        mapping_(table_, columns, settings.key),
        files_(table_.table(), mapping_.stored(), mapping_.key(), step.run().thread_count()) {
    step.run().will_write(table_.table(), step, *this);
  }

  void write(const batch& rows, lane& here) override {
    const arena::scope scope(here.scratch);
    const batch stored = mapping_.apply(rows, here.scratch);
    require_utf8(stored, mapping_.stored());
    files_.write(stored, here);
  }

  void stage() override {
    create_folders(table_.table());
    const std::size_t dropped = files_.finish(step_.run().threads(), keep_last_);
    if (dropped > 0) step_.note(fmt::format("dropped {} with a repeated key", dropped));
    sync_folder(table_.table());
  }

  void commit() override {
    const auto keep_files = [&] { files_.for_each_file([](staged_file& each) { each.keep(); }); };
    for (int lost_races = 0; !delta::try_commit(table_, actions(), keep_files); ++lost_races) {
      delta::back_off(lost_races);
      table_.advance();
      table_ = writable(std::move(table_));
      const std::vector<std::string> key = primary_key_of(table_);
      if (delta::format_schema(table_.fields()) != delta::format_schema(mapping_.fields())
          || (!key.empty() && !std::ranges::is_permutation(key, mapping_.key_names()))) {
        fail({"another writer changed the object's fields or key during this run"});
      }
    }
    step_.note(fmt::format("version {}", table_.version() + 1));
  }

 private:
  static delta::snapshot writable(delta::snapshot table) {
    if (table.exists()) table.require_writable();
    require_known_format(table);
    return table;
  }

  std::vector<delta::json> actions() const {
    const std::int64_t now = delta::now_in_milliseconds();
    std::vector<delta::json> all;
    all.push_back({{"commitInfo",
                    {{"timestamp", now},
                     {"operation", "WRITE"},
                     {"operationParameters", {{"mode", "Overwrite"}}},
                     {"engineInfo", "Millrace"}}}});
    for (delta::json& action : defining_actions(table_, name_, mapping_.fields(), mapping_.key_names()))
      all.push_back(std::move(action));
    for (const auto& [path, added] : table_.files()) {
      all.push_back({{"remove",
                      {{"path", path},
                       {"deletionTimestamp", now},
                       {"dataChange", true},
                       {"extendedFileMetadata", true},
                       {"partitionValues", added.at("partitionValues")},
                       {"size", added.at("size")}}}});
    }
    files_.for_each_file([&](staged_file& each) { all.push_back(each.add_action()); });
    return all;
  }

  node& step_;
  std::string name_;
  bool keep_last_;
  delta::snapshot table_;
  field_mapping mapping_;
  keyed_files files_;
};

}  // namespace millrace::detail::objects
