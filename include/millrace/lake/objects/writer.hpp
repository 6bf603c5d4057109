#pragma once

// An object as a target: one run, one commit.

#include <millrace/lake/delta/maintenance.hpp>
#include <millrace/lake/objects/replacement.hpp>
#include <millrace/lake/objects/spilled_merge.hpp>

#include <mutex>

namespace millrace::detail::objects {

/// Tells vacuum and drop that a writer is at work in a folder. Writers do not exclude one another.
class writer_presence {
 public:
  explicit writer_presence(fs::path folder) : folder_(std::move(folder)) {
    if (fs::exists(folder_)) enter();
  }

  const fs::path& folder() const { return folder_; }

  /// Creates the folder if need be.
  void enter() {
    if (has_entered_) return;
    const std::scoped_lock one_thread(entering_);
    if (has_entered_) return;
    create_folders(folder_);
    lock_.emplace(file::open(folder_)).lock_shared();
    has_entered_ = true;
  }

 private:
  fs::path folder_;
  std::mutex entering_;
  std::atomic<bool> has_entered_ = false;
  std::optional<file> lock_;
};

/// Many small upserts would otherwise make every later run slower.
inline void merge_small_files(delta::snapshot& table, scheduler& threads, std::vector<std::string>& notes) {
  constexpr std::size_t most_small_files = 64;
  if (table.files().size() < most_small_files) return;
  try {
    const std::vector<json> small = delta::files_to_compact(table, 16);
    if (small.size() >= most_small_files && delta::compact(table, small, threads))
      notes.push_back(fmt::format("merged {} small files in version {}", small.size(), table.version()));
  } catch (const error& cause) {
    notes.push_back(
        joined({"small files were not merged: ", cause.what()}));  // the rows are committed all the same
  }
}

class writer final : public batch_writer {
 public:
  writer(node& step, const object_address& address, column_span columns, write_settings settings)
      : step_(step),
        name_(address.name),
        given_(columns),
        settings_(std::move(settings)),
        presence_(address.folder()),
        table_(starting_point(address)),
        mapping_(table_, name_, columns, settings_, currency()) {
    enter_space(step.run(), address);
    step.run().will_write(table_.table(), step, *this);
    if (settings_.mode == write_mode::replace) {
      replacement_.emplace(table_.table(), mapping_, step.run().thread_count());
    } else {
      rows_.emplace(mapping_, step.run().thread_count());
    }
  }

  void write(const batch& rows, lane& here) override {
    const arena::scope scope(here.scratch);
    const batch stored = mapping_.apply(rows, here.scratch);
    presence_.enter();
    if (replacement_) return replacement_->write(stored, here);
    rows_->add(stored, here.thread, here.sequence, purpose());
    if (held_[here].is_too_much(rows_->footprint_of(here.thread), step_.run().budget())) spill(here.thread);
  }

  void stage() override {
    presence_.enter();
    dropped_ += replacement_ ? replacement_->finish(threads(), settings_.keep_last) : prepare_merge();
    if (dropped_ > 0) step_.note(fmt::format("dropped {} with a repeated key", dropped_));
  }

  std::string hand_over() override {
    delta::commit mine("", {});
    add_files_to(mine);
    return json{{"actions", mine.hand_over(table_.table())}, {"dropped", dropped_}, {"notes", merge_notes()}}
        .dump();
  }

  void take_over(std::string_view staged) override {
    const json theirs = json::parse(staged);
    handed_over_.insert(handed_over_.end(), theirs["actions"].begin(), theirs["actions"].end());
    handed_notes_.insert(handed_notes_.end(), theirs["notes"].begin(), theirs["notes"].end());
    dropped_ += theirs["dropped"].get<std::size_t>();
  }

  void commit() override {
    const std::int64_t staged_on = table_.version();
    const bool has_changed =
        delta::commit_until_won(table_, [&] { return plan(table_.version() != staged_on); });
    std::vector<std::string> notes = merge_notes();
    notes.push_back(has_changed ? fmt::format("version {}", table_.version()) : "nothing changed");
    if (merge_ && has_changed) merge_small_files(table_, threads(), notes);
    for (std::string& note : notes) step_.note(std::move(note));
  }

 private:
  std::string_view currency() const { return currency_of(step_.run().settings()); }
  scheduler& threads() const { return step_.run().threads(); }

  intent purpose() const { return settings_.mode == write_mode::erase ? intent::erase : intent::upsert; }

  void spill(std::size_t thread) {
    spilled_.get(step_.run(), mapping_, purpose(), settings_.keep_last).take(*rows_, thread);
    held_[thread].release(step_.run().budget());
  }

  /// Returns how many rows lost to another with their key.
  std::size_t prepare_merge() {
    spilled_merge* const spilled = spilled_.if_made();
    if (spilled == nullptr) {
      const std::size_t dropped = rows_->settle(settings_.keep_last);
      merge_ = &merge_in_memory_.emplace(mapping_, *rows_);
      merge_->prepare(table_, threads());
      return dropped;
    }
    step_.note_spill();
    threads().scan(held_.size(), [&](lane& here) { spill(here.morsel); });
    merge_ = spilled;
    merge_->prepare(table_, threads());
    return spilled->dropped();
  }

  delta::snapshot starting_point(const object_address& address) const {
    const auto newest = [&] {
      return settings_.mode == write_mode::erase ? latest(address) : delta::snapshot(presence_.folder());
    };
    source_agreement* const agreement = step_.run().settings().agreement;
    if (agreement == nullptr) return newest();
    return {presence_.folder(),
            agreed_version(*agreement, presence_.folder().native(), [&] { return newest().version(); })};
  }

  std::vector<std::string> merge_notes() const {
    std::vector<std::string> notes = handed_notes_;
    if (merge_) merge_->counts().add_notes(notes);
    return notes;
  }

  void add_files_to(delta::commit& next) const {
    if (replacement_) replacement_->add_to(next);
    if (merge_) merge_->add_to(next);
    for (const json& action : handed_over_) next.add(action);
  }

  delta::commit plan(bool lost_a_race) {
    const field_mapping current(table_, name_, given_, settings_, currency());
    if (lost_a_race) {
      current.require_same_layout(mapping_);
      if (merge_ && step_.run().settings().agreement != nullptr)
        fail({"another writer changed it while executors merged into it; nothing was written, so run again"});
      if (merge_) merge_->prepare(table_, threads());
    }
    delta::commit next =
        replacement_
            ? delta::commit("WRITE", {{"mode", "Overwrite"}})
            : delta::commit(settings_.mode == write_mode::erase ? "DELETE" : "MERGE", json::object());
    for (json& action : current.defined().actions_for(table_, name_)) next.add(std::move(action));
    if (replacement_) {
      for (const auto& [path, file] : table_.files()) next.remove(file);
    }
    add_files_to(next);
    return next;
  }

  node& step_;
  std::string name_;
  column_span given_;
  write_settings settings_;
  writer_presence presence_;
  delta::snapshot table_;
  field_mapping mapping_;
  std::optional<replacement> replacement_;
  std::optional<keyed_rows> rows_;
  per_thread<holding> held_{step_.run().thread_count()};
  std::optional<merge> merge_in_memory_;
  made_on_demand<spilled_merge> spilled_;
  merge_plan* merge_ = nullptr;
  std::size_t dropped_ = 0;
  std::vector<json> handed_over_;
  std::vector<std::string> handed_notes_;
};

}  // namespace millrace::detail::objects
