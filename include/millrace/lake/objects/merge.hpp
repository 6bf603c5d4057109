#pragma once

// Upserts and erasures. A file is rewritten only if one of its rows really changes.

#include <millrace/lake/delta/commit.hpp>
#include <millrace/lake/objects/keyed_rows.hpp>

#include <atomic>
#include <ranges>

namespace millrace::detail::objects {

struct merge_counts {
  std::size_t inserted = 0;
  std::size_t updated = 0;
  std::size_t erased = 0;
  std::size_t outdated = 0;  // left out, as the stored row is newer

  void add_notes(std::vector<std::string>& notes) const {
    for (const auto& [count, what] : {std::pair(inserted, "inserted"),
                                      {updated, "updated"},
                                      {erased, "erased"},
                                      {outdated, "older than the stored row"}}) {
      if (count > 0) notes.push_back(fmt::format("{} {}", count, what));
    }
  }
};

/// Files of rows, and of the change feed's entries for them if the table has one.
class changed_rows {
 public:
  changed_rows(const delta::snapshot& table, const field_mapping& layout, column_span change_columns)
      : rows(table.table(), layout.stored()),
        has_feed_(layout.defined().has_change_feed(table)),
        feed_(table.table() / delta::change_folder, change_columns) {}

  delta::staged_files rows;

  void note(std::string_view change, const batch& changed, arena& scratch) {
    if (!has_feed_ || changed.size == 0) return;
    auto* views = scratch.array<column_view>(changed.columns.size() + 1);
    *std::ranges::copy(changed.columns, views).out =
        repeated_cell<text>({change, true}, scratch, changed.size);
    feed_.write({changed.size, {views, changed.columns.size() + 1}});
  }

  void close() {
    rows.close();
    feed_.close();
  }

  void add_to(delta::commit& next) const {
    next.add(rows);
    next.add(feed_);
  }

 private:
  bool has_feed_;
  delta::staged_files feed_;
};

class merge {
 public:
  /// `given` is settled.
  merge(const field_mapping& layout, const keyed_rows& given)
      : layout_(layout),
        given_(given),
        columns_(layout.stored()),
        change_columns_(columns_.begin(), columns_.end()),
        ranges_(given.key_ranges()) {
    change_columns_.push_back({delta::change_column, {kind::text, true}});
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      if (!layout.is_kept(c) && std::ranges::count(layout.key(), c) == 0) replaced_.push_back(c);
    }
  }

  /// Writes the files that `table` needs. After a lost race, only those that the winner added are read. With
  /// `ignores_stored`, every row is new.
  void prepare(const delta::snapshot& table, scheduler& threads, bool ignores_stored = false) {
    std::erase_if(outcomes_, [&](const auto& each) { return !table.has(each.second->file); });
    std::vector<outcome*> pending;
    for (const auto& [path, file] : table.files()) {
      if (ignores_stored || outcomes_.contains(path)
          || !delta::is_wanted(table, file, origins_, {columns_, {}, ignore_rows, ranges_}))
        continue;
      pending.push_back(
          (outcomes_[path] = std::make_unique<outcome>(outcome{file, {table, layout_, change_columns_}}))
              .get());
    }
    threads.scan(pending.size(), [&](lane& here) { merge_into(table, *pending[here.morsel], here); });
    insert_the_rest(table, threads);
  }

  const merge_counts& counts() const { return counts_; }

  void add_to(delta::commit& next) const {
    for (const auto& [path, each] : outcomes_) {
      if (each->counts.updated + each->counts.erased == 0) continue;
      next.remove(each->file);
      each->written.add_to(next);
    }
    for (const changed_rows& each : inserts_) each.add_to(next);
  }

 private:
  static constexpr auto ignore_rows = [](const batch&, lane&) {};

  struct match {
    std::uint32_t row;  // among those of its row group that count
    row_id given;
  };
  struct outcome {
    json file;
    changed_rows written;
    std::vector<std::vector<match>> matches{};  // in each row group
    merge_counts counts{};
  };

  /// What happens to the rows of one stored batch.
  struct verdict {
    row_list erased;
    row_list updated;
    batch updates;  // the new rows of `updated`
    std::size_t outdated = 0;
  };

  void merge_into(const delta::snapshot& table, outcome& result, lane& here) const {
    const auto reader = delta::open_data_file(table, result.file, columns_, origins_);
    for (std::size_t group = 0; group < reader->group_count(); ++group)
      result.matches.push_back(find_matches(*reader, group, here));
    // Rows are often sent again unchanged, so look for a change before writing anything.
    struct found_change {};
    try {
      for (std::size_t group = 0; group < reader->group_count(); ++group) {
        if (result.matches[group].empty()) continue;
        judge_group(*reader, group, result.matches[group], here,
                    [&](const batch& /*stored*/, const verdict& judged) {
                      if (!judged.erased.empty() || !judged.updated.empty()) throw found_change{};
                      result.counts.outdated += judged.outdated;
                    });
      }
    } catch (const found_change&) {
      result.counts = {};
      for (std::size_t group = 0; group < reader->group_count(); ++group) {
        judge_group(*reader, group, result.matches[group], here,
                    [&](const batch& stored, const verdict& judged) {
                      rewrite(stored, judged, result, here.scratch);
                    });
      }
      result.written.close();
    }
  }

  std::vector<match> find_matches(const pq::file_reader& reader, std::size_t group, lane& here) const {
    std::vector<match> matches;
    std::vector<column_view> views(columns_.size());
    std::uint32_t row = 0;
    const auto probe = [&](const batch& keys, lane& /*here*/) {
      row_id found[batch_rows];
      for (std::size_t k = 0; k < keys.columns.size(); ++k) views[layout_.key()[k]] = keys.columns[k];
      given_.find({keys.size, views}, found, here.scratch);
      for (std::size_t i = 0; i < keys.size; ++i, ++row) {
        if (found[i] != no_row) matches.push_back({row, found[i]});
      }
    };
    const scan_request request{columns_, layout_.key(), probe, ranges_};
    if (reader.is_wanted(group, request)) reader.read(group, request, here);
    return matches;
  }

  void judge_group(const pq::file_reader& reader, std::size_t group, std::span<const match> matches,
                   lane& here, function_ref<void(const batch&, const verdict&)> use) const {
    std::size_t first = 0;
    const auto judge_batch = [&](const batch& stored, lane& /*here*/) {
      row_id ids[batch_rows];
      verdict judged;
      row_list matched;
      for (; !matches.empty() && matches[0].row < first + stored.size; matches = matches.subspan(1)) {
        ids[matches[0].row - first] = matches[0].given;
        (given_.erases(matches[0].given) ? judged.erased : matched).add(matches[0].row - first);
      }
      first += stored.size;
      if (!matched.empty()) judge(stored, matched, ids, judged, here.scratch);
      use(stored, judged);
    };
    reader.read(group, {columns_, every_column(columns_), judge_batch}, here);
  }

  /// `ids` has the rival of each row of `matched`.
  void judge(const batch& stored, const row_list& matched, const row_id* ids, verdict& judged,
             arena& scratch) const {
    const batch rivals = given_.gather(matched, ids, scratch);
    row_list winners;
    for (std::size_t i = 0; i < matched.size(); ++i) {
      const row_ref held{&stored, matched[i]};
      if (modified_ != no_column && given_.purpose(ids[matched[i]]) == intent::upsert
          && compare_cells({&rivals, i}, held, columns_, modified_, false, true) < 0) {
        ++judged.outdated;
      } else if (!same_cells({&rivals, i}, held, columns_, replaced_)) {
        winners.add(i);
        judged.updated.add(matched[i]);
      }
    }
    auto* views = scratch.array<column_view>(columns_.size());
    const batch won = take_rows(rivals, winners, columns_, scratch);
    for (std::size_t c = 0; c < columns_.size(); ++c)
      views[c] = layout_.is_kept(c) ? take_cells(stored.columns[c], judged.updated, columns_[c].type, scratch)
                                    : won.columns[c];
    judged.updates = {winners.size(), {views, columns_.size()}};
  }

  void rewrite(const batch& stored, const verdict& judged, outcome& result, arena& scratch) const {
    result.counts.updated += judged.updated.size();
    result.counts.erased += judged.erased.size();
    result.counts.outdated += judged.outdated;
    batch rows = stored;
    if (!judged.updated.empty()) {
      auto* views = scratch.array<column_view>(columns_.size());
      std::ranges::copy(stored.columns, views);
      for (const std::size_t c : replaced_)
        views[c] = patched_cells(stored.columns[c], stored.size, judged.updated, judged.updates.columns[c],
                                 columns_[c].type, scratch);
      rows.columns = {views, columns_.size()};
      result.written.note("update_preimage", take_rows(stored, judged.updated, columns_, scratch), scratch);
      result.written.note("update_postimage", judged.updates, scratch);
    }
    if (!judged.erased.empty()) {
      result.written.note("delete", take_rows(stored, judged.erased, columns_, scratch), scratch);
      rows = take_rows(rows, judged.erased.others(stored.size), columns_, scratch);
    }
    result.written.rows.write(rows);
  }

  void insert_the_rest(const delta::snapshot& table, scheduler& threads) {
    counts_ = {};
    std::vector<bool> is_stored(given_.id_limit());
    for (const auto& [path, each] : outcomes_) {
      counts_.updated += each->counts.updated;
      counts_.erased += each->counts.erased;
      counts_.outdated += each->counts.outdated;
      for (const match& found : each->matches | std::views::join) {
        // Other writers do not enforce the key.
        if (is_stored[found.given] && !given_.erases(found.given))
          fail({"the object has several rows with the key ",
                display_row(given_.at(found.given), columns_, layout_.key()), "; erase that key first"});
        is_stored[found.given] = true;
      }
    }
    inserts_.clear();
    while (inserts_.size() < threads.threads()) inserts_.emplace_back(table, layout_, change_columns_);
    std::atomic<std::size_t> inserted = 0;
    // Without change files, readers take the added files for the insertions.
    const bool needs_feed = counts_.updated + counts_.erased > 0;
    given_.scan_winners(
        threads, [&](row_id id) { return !is_stored[id] && !given_.erases(id); },
        [&](const batch& rows, lane& here) {
          inserts_[here.thread].rows.write(rows);
          if (needs_feed) inserts_[here.thread].note("insert", rows, here.scratch);
          inserted += rows.size;
        });
    for (changed_rows& each : inserts_) each.close();
    counts_.inserted = inserted;
  }

  const field_mapping& layout_;
  const keyed_rows& given_;
  column_span columns_;
  std::vector<column> change_columns_;
  std::vector<field_range> ranges_;
  std::vector<delta::origin> origins_ = delta::origins_of(layout_.defined().fields);
  std::size_t modified_ = layout_.defined().place_of(layout_.defined().record_modified);
  std::vector<std::size_t> replaced_;
  std::map<std::string, std::unique_ptr<outcome>> outcomes_;  // by stored file
  std::vector<changed_rows> inserts_;
  merge_counts counts_;
};

}  // namespace millrace::detail::objects
