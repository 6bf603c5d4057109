#pragma once

// What an upsert or erasure does to one stored file. It is rewritten only if one of its rows really changes.

#include <millrace/lake/delta/commit.hpp>
#include <millrace/lake/objects/keyed_rows.hpp>

namespace millrace::detail::objects {

struct merge_counts {
  std::size_t inserted = 0;
  std::size_t updated = 0;
  std::size_t erased = 0;
  std::size_t outdated = 0;  // left out, as the stored row is newer

  void add(const merge_counts& other) {
    inserted += other.inserted;
    updated += other.updated;
    erased += other.erased;
    outdated += other.outdated;
  }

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
  changed_rows(const delta::snapshot& table, const field_mapping& layout)
      : rows(table.table(), layout.stored()),
        has_feed_(layout.defined().has_change_feed(table)),
        change_columns_(with_change_column(layout.stored())),
        feed_(table.table() / delta::change_folder, change_columns_) {}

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
  static std::vector<column> with_change_column(column_span stored) {
    std::vector<column> all(stored.begin(), stored.end());
    all.push_back({delta::change_column, {kind::text, true}});
    return all;
  }

  bool has_feed_;
  std::vector<column> change_columns_;
  delta::staged_files feed_;
};

/// A batch of just the key's columns, with each in its place among the stored ones.
inline batch spread_out(const batch& keys, const field_mapping& layout, arena& scratch) {
  auto* views = scratch.array<column_view>(layout.stored().size());
  for (std::size_t k = 0; k < keys.columns.size(); ++k) views[layout.key()[k]] = keys.columns[k];
  return {keys.size, {views, layout.stored().size()}};
}

struct key_match {
  std::uint32_t row;  // among those of its row group that count
  row_id given;
};

struct revised_file {
  json file;
  changed_rows written;
  std::vector<std::vector<key_match>> matches{};  // in each row group
  merge_counts counts{};
};

class file_merger {
 public:
  /// `given` is settled.
  file_merger(const field_mapping& layout, const keyed_rows& given)
      : layout_(layout), given_(given), columns_(layout.stored()), ranges_(given.key_ranges()) {
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      if (!layout.is_kept(c) && std::ranges::count(layout.key(), c) == 0) replaced_.push_back(c);
    }
  }

  /// False if the log shows that the file has none of the keys.
  bool concerns(const delta::snapshot& table, const json& file) const {
    return delta::is_wanted(table, file, origins_, {columns_, {}, [](const batch&, lane&) {}, ranges_});
  }

  std::unique_ptr<revised_file> revise(const delta::snapshot& table, const json& file, lane& here) const {
    auto result = std::make_unique<revised_file>(revised_file{file, {table, layout_}});
    merge_into(table, *result, here);
    return result;
  }

 private:
  /// What happens to the rows of one stored batch.
  struct verdict {
    row_list erased;
    row_list updated;
    batch updates;  // the new rows of `updated`
    std::size_t outdated = 0;
  };

  void merge_into(const delta::snapshot& table, revised_file& result, lane& here) const {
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

  std::vector<key_match> find_matches(const pq::file_reader& reader, std::size_t group, lane& here) const {
    std::vector<key_match> matches;
    std::uint32_t row = 0;
    const auto probe = [&](const batch& keys, lane& /*here*/) {
      row_id found[batch_rows];
      given_.find(spread_out(keys, layout_, here.scratch), found, here.scratch);
      for (std::size_t i = 0; i < keys.size; ++i, ++row) {
        if (found[i] != no_row) matches.push_back({row, found[i]});
      }
    };
    const scan_request request{columns_, layout_.key(), probe, ranges_};
    if (reader.is_wanted(group, request)) reader.read(group, request, here);
    return matches;
  }

  void judge_group(const pq::file_reader& reader, std::size_t group, std::span<const key_match> matches,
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

  void rewrite(const batch& stored, const verdict& judged, revised_file& result, arena& scratch) const {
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

  const field_mapping& layout_;
  const keyed_rows& given_;
  column_span columns_;
  std::vector<field_range> ranges_;
  std::vector<delta::origin> origins_ = delta::origins_of(layout_.defined().fields);
  std::size_t modified_ = layout_.defined().place_of(layout_.defined().record_modified);
  std::vector<std::size_t> replaced_;
};

}  // namespace millrace::detail::objects
