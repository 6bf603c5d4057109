#pragma once

// Upserts and erasures: the stored files that they revise, and the rows that they insert.

#include <millrace/lake/objects/file_merge.hpp>

#include <atomic>
#include <ranges>

namespace millrace::detail::objects {

/// The files of a merge, which wait for its commit.
class merge_plan {
 public:
  virtual ~merge_plan() = default;

  /// Writes the files that `table` needs; again after a lost race.
  virtual void prepare(const delta::snapshot& table, scheduler& threads) = 0;

  merge_counts counts() const {
    merge_counts all{inserted_};
    for (const auto& [path, each] : revised_) all.add(each->counts);
    return all;
  }

  void add_to(delta::commit& next) const {
    for (const auto& [path, each] : revised_) {
      if (each->counts.updated + each->counts.erased == 0) continue;
      next.remove(each->file);
      each->written.add_to(next);
    }
    for (const changed_rows& each : inserts_) each.add_to(next);
  }

 protected:
  void keep(std::unique_ptr<revised_file> file) {
    const std::string path = file->file.at("path");
    revised_[path] = std::move(file);
  }

  static void note_stored(const keyed_rows& given, row_id id, std::vector<bool>& is_stored,
                          const field_mapping& layout) {
    // Other writers do not enforce the key.
    if (is_stored[id] && !given.erases(id))
      fail({"the object has several rows with the key ",
            display_row(given.at(id), layout.stored(), layout.key()), "; erase that key first"});
    is_stored[id] = true;
  }

  void start_inserts(const delta::snapshot& table, const field_mapping& layout, std::size_t threads) {
    inserts_.clear();
    while (inserts_.size() < threads) inserts_.emplace_back(table, layout);
  }

  /// Writes the rows that are not stored, and returns how many. `threads` are numbered from `first_thread`.
  std::size_t insert(const keyed_rows& given, const std::vector<bool>& is_stored, bool needs_feed,
                     scheduler& threads, std::size_t first_thread = 0) {
    std::atomic<std::size_t> inserted = 0;
    given.scan_winners(
        threads, [&](row_id id) { return !is_stored[id] && !given.erases(id); },
        [&](const batch& rows, lane& here) {
          changed_rows& mine = inserts_[first_thread + here.thread];
          mine.rows.write(rows);
          if (needs_feed) mine.note("insert", rows, here.scratch);
          inserted += rows.size;
        });
    return inserted;
  }

  void end_inserts(std::size_t inserted) {
    for (changed_rows& each : inserts_) each.close();
    inserted_ = inserted;
  }

  std::map<std::string, std::unique_ptr<revised_file>> revised_;  // by stored file

 private:
  std::vector<changed_rows> inserts_;
  std::size_t inserted_ = 0;
};

/// For rows that are in memory. After a lost race, only the files that the winner added are read.
class merge final : public merge_plan {
 public:
  /// `given` is settled. With `ignores_stored`, every row is new.
  merge(const field_mapping& layout, const keyed_rows& given, bool ignores_stored = false)
      : layout_(layout), given_(given), merger_(layout, given), ignores_stored_(ignores_stored) {}

  void prepare(const delta::snapshot& table, scheduler& threads) override {
    std::erase_if(revised_, [&](const auto& each) { return !table.has(each.second->file); });
    std::vector<const json*> pending;
    for (const auto& [path, file] : table.files()) {
      if (!ignores_stored_ && !revised_.contains(path) && merger_.concerns(table, file))
        pending.push_back(&file);
    }
    std::vector<std::unique_ptr<revised_file>> done(pending.size());
    threads.scan(pending.size(),
                 [&](lane& here) { done[here.morsel] = merger_.revise(table, *pending[here.morsel], here); });
    for (auto& each : done) keep(std::move(each));
    insert_the_rest(table, threads);
  }

 private:
  void insert_the_rest(const delta::snapshot& table, scheduler& threads) {
    std::vector<bool> is_stored(given_.id_limit());
    for (const auto& [path, each] : revised_) {
      for (const key_match& found : each->matches | std::views::join)
        note_stored(given_, found.given, is_stored, layout_);
    }
    start_inserts(table, layout_, threads.threads());
    // Without change files, readers take the added files for the insertions.
    end_inserts(insert(given_, is_stored, counts().updated + counts().erased > 0, threads));
  }

  const field_mapping& layout_;
  const keyed_rows& given_;
  file_merger merger_;
  bool ignores_stored_;
};

}  // namespace millrace::detail::objects
