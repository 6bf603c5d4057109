#pragma once

// From a pipeline's changes to one commit. The state keeps every row for each key, so that a key leaves with
// its last row and a deleted winner yields to the runner-up.

#include <millrace/lake/objects/writer.hpp>
#include <millrace/lake/streams/hook.hpp>
#include <millrace/lake/streams/sources.hpp>
#include <millrace/stream/operators.hpp>

namespace millrace::detail::streams {

/// circuit::new_table never gives it.
inline constexpr std::string_view target_table{"\0\0", 2};

class target_changes {
 public:
  target_changes(const delta::snapshot& table, const transform_request& request, column_span columns,
                 const write_settings& writing)
      : mapping_(table, request.target.name, columns, writing, currency_of(request.settings.run)),
        rows_(mapping_, 1),
        key_codec_(objects::codec_for(mapping_.stored(), mapping_.key())) {}

  const objects::field_mapping& mapping() const { return mapping_; }
  const objects::keyed_rows& rows() const { return rows_; }

  /// `earlier_keys` are those that the transform wrote before it started afresh.
  void gather(change_source& result, state_store& state, std::span<const std::string> earlier_keys) {
    boost::unordered_flat_map<std::string_view, bool, bytes_hash> was_written;  // by each key that is touched
    for (const std::string& key : earlier_keys) was_written.emplace(key, true);
    row_views changed;
    for (const change& each : result.out.items) changed.push_back(each.row);
    auto next = result.out.items.begin();
    std::string key;
    for_each_stored_batch(changed, result.codec, [&](const batch& rows) {
      std::vector<column_view> key_cells;
      for (const std::size_t field : mapping_.key()) key_cells.push_back(rows.columns[field]);
      for (std::size_t i = 0; i < rows.size; ++i, ++next) {
        put_row(key = target_table, key_cells, i, key_codec_, true);
        next->key = result.out.keep(key);
        was_written.try_emplace(next->key, !state.get(key).empty());
        state.add(key, next->row, next->weight);
      }
    });

    row_views fresh;
    row_views revised;
    row_views gone;
    for (const auto& [touched, is_ours] : was_written) {
      const bag& rivals = state.get(touched);
      if (rivals.empty()) gone.push_back(touched.substr(target_table.size()));
      for (const auto& [row, count] : rivals) {
        if (count < 0) throw lost_place{"a source deleted a row that it never had"};
        (is_ours ? revised : fresh).push_back(row);
      }
    }
    for_each_stored_batch(fresh, result.codec,
                          [&](const batch& rows) { rows_.add(rows, 0, 0, objects::intent::upsert); });
    for_each_stored_batch(revised, result.codec,
                          [&](const batch& rows) { rows_.add(rows, 0, 0, objects::intent::overwrite); });
    for_each_batch_of(gone, key_codec_, scratch_, [&](const batch& keys) {
      std::vector<column_view> views(mapping_.stored().size(),
                                     repeated_cell<int128>({}, scratch_, keys.size));
      for (std::size_t k = 0; k < keys.columns.size(); ++k) views[mapping_.key()[k]] = keys.columns[k];
      rows_.add({keys.size, views}, 0, 0, objects::intent::erase);
    });
  }

  void settle() { rows_.settle(false, "changes have no order, so pass keep_first_by(...) to pick one"); }

 private:
  void for_each_stored_batch(std::span<const std::string_view> rows, row_codec codec,
                             function_ref<void(const batch&)> visit) {
    for_each_batch_of(rows, codec, scratch_,
                      [&](const batch& given) { visit(mapping_.apply(given, scratch_)); });
  }

  objects::field_mapping mapping_;
  objects::keyed_rows rows_;
  std::vector<cell_codec> key_codec_;
  arena scratch_;
};

/// Brings a rejects object up to date. Doing so twice changes nothing, so it needs no place in the commit.
inline void write_rejects(const change_list& rejected, state_store& state, const std::string& table,
                          const transform_request& request) {
  constexpr column columns[] = {{"Transform", {kind::text}}, {"Row", {kind::text}}, {"Error", {kind::text}}};
  for (const change& each : rejected.items) state.add(joined({table, each.key}), each.row, each.weight);
  for (const write_mode mode : {write_mode::upsert, write_mode::erase}) {
    run_state run(settings_from(threads(1)), true);
    node& step = run.add_root("rejects");
    std::optional<objects::writer> writer;
    run.threads().scan(1, [&](lane& here) {
      for (const change& each : rejected.items) {
        if (state.get(joined({table, each.key})).contains(each.row) != (mode == write_mode::upsert)) continue;
        if (!writer)
          writer.emplace(step, *request.settings.rejects, columns, write_settings{mode, {0, 1, 2}});
        const text cells[] = {request.name, each.row, each.key};
        const column_view views[] = {{&cells[0]}, {&cells[1]}, {&cells[2]}};
        writer->write({1, views}, here);
      }
    });
    if (writer) writer->stage();
    run.commit();
  }
}

}  // namespace millrace::detail::streams
