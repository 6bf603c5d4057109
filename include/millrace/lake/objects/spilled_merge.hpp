#pragma once

// An upsert or erasure whose rows exceed the memory limit. They go to bins by the hash of their key, and so
// do the stored keys. Each bin then tells which rows are new, and which stored file each of the others is
// for; and each such file is merged with just its own rows.

#include <millrace/exec/spill.hpp>
#include <millrace/lake/objects/merge.hpp>
#include <millrace/stream/row_codec.hpp>

namespace millrace::detail::objects {

inline std::vector<cell_codec> codec_for(column_span columns, column_list chosen) {
  std::vector<cell_codec> codec;
  for (const std::size_t c : chosen) {
    const data_type& type = columns[c].type;
    codec.push_back(
        visit_cell_type(type, [&]<class Cell>(Cell) { return cell_codec::of<maybe<Cell>>(type); }));
  }
  return codec;
}

/// Rows of batches in bins on disk, each with a tag.
class batch_bins {
 public:
  batch_bins(memory_budget& budget, std::vector<cell_codec> codec, std::size_t bins, std::size_t threads)
      : codec_(std::move(codec)),
        bins_(budget, row_format::of<encoded, relocate<encoded>>(), bins),
        writers_(threads, std::ref(bins_), budget.portion() / threads / 2),
        spare_(threads) {}

  void add(std::size_t bin, std::uint64_t tag, const row_ref& row, std::size_t thread) {
    std::string& bytes = spare_[thread];
    bytes.clear();
    put_row(bytes, row.rows->columns, row.row, codec_);
    const encoded held{bytes};
    writers_[thread].add(bin, {tag, &held});
  }

  /// Ends the adding.
  void close() {
    for (std::size_t thread = 0; thread < writers_.size(); ++thread) writers_[thread].close();
  }

  std::size_t bytes_in(std::size_t bin) const { return bins_.bytes_in(bin); }

  /// Calls `visit(rows, tag)` with runs of rows that have one tag. Those of a thread keep their order.
  void read(std::size_t bin, arena& scratch, function_ref<void(const batch&, std::uint64_t)> visit) const {
    std::vector<std::string_view> run;
    for (const row_bins::piece& each : bins_.pieces_in(bin)) {
      const arena::scope scope(scratch);
      const std::span<const tagged_row> rows = bins_.read(each, scratch);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        run.push_back(static_cast<const encoded*>(rows[i].row)->bytes);
        if (i + 1 < rows.size() && rows[i + 1].tag == rows[i].tag) continue;
        for_each_batch_of(run, codec_, scratch, [&](const batch& decoded) { visit(decoded, rows[i].tag); });
        run.clear();
      }
    }
  }

 private:
  struct encoded {
    std::string_view bytes;

    void relocate(relocator& mover) {
      const char* moved = mover.move(bytes.data(), bytes.size());
      if (!mover.is_saving()) bytes = {moved, bytes.size()};
    }
  };

  std::vector<cell_codec> codec_;
  row_bins bins_;
  per_thread<row_bins::writer> writers_;
  per_thread<std::string> spare_;
};

class spilled_merge final : public merge_plan {
 public:
  spilled_merge(run_state& run, const field_mapping& layout, intent purpose, bool keep_last)
      : run_(run),
        layout_(layout),
        columns_(layout.stored()),
        purpose_(purpose),
        keep_last_(keep_last),
        given_(run.budget(), codec_for(columns_, every_column(columns_)), hash_bins, run.thread_count()) {}

  /// Moves one thread's rows to disk.
  void take(keyed_rows& rows, std::size_t thread) {
    rows.drain(thread, [&](const row_ref& row, std::uint64_t hash, std::size_t sequence) {
      given_.add(bin_of(hash), sequence, row, thread);
    });
  }

  /// How many rows lost to another with their key.
  std::size_t dropped() const { return dropped_; }

  void prepare(const delta::snapshot& table, scheduler& threads) override {
    given_.close();
    revised_.clear();
    std::vector<const json*> files;
    for (const auto& [path, file] : table.files()) files.push_back(&file);
    batch_bins by_file(run_.budget(), codec_for(columns_, every_column(columns_)),
                       std::max<std::size_t>(files.size(), 1), threads.threads());
    sort_out(table, stored_keys(table, files, threads), by_file, threads);
    by_file.close();
    revise(table, files, by_file, threads);
  }

 private:
  /// Tagged with their file.
  std::unique_ptr<batch_bins> stored_keys(const delta::snapshot& table, std::span<const json* const> files,
                                          scheduler& threads) const {
    auto keys = std::make_unique<batch_bins>(run_.budget(), codec_for(columns_, layout_.key()), hash_bins,
                                             threads.threads());
    const std::vector<delta::origin> origins = delta::origins_of(layout_.defined().fields);
    threads.scan(files.size(), [&](lane& here) {
      const auto add = [&](const batch& rows, lane& /*here*/) {
        std::uint64_t hashes[batch_rows];
        hash_rows(spread_out(rows, layout_, here.scratch), columns_, layout_.key(), hashes);
        for (std::size_t i = 0; i < rows.size; ++i)
          keys->add(bin_of(hashes[i]), here.morsel, {&rows, i}, here.thread);
      };
      delta::open_data_file(table, *files[here.morsel], columns_, origins)
          ->read_all({columns_, layout_.key(), add}, here);
    });
    keys->close();
    return keys;
  }

  /// Writes the new rows, and puts the others in `by_file`.
  void sort_out(const delta::snapshot& table, const std::unique_ptr<batch_bins>& stored, batch_bins& by_file,
                scheduler& threads) {
    start_inserts(table, layout_, threads.threads());
    std::atomic<std::size_t> dropped = 0;
    std::atomic<std::size_t> inserted = 0;
    threads.scan(hash_bins, [&](lane& here) {
      keyed_rows rows(layout_, 1);
      given_.read(here.morsel, here.scratch,
                  [&](const batch& some, std::uint64_t sequence) { rows.add(some, 0, sequence, purpose_); });
      dropped += rows.settle(keep_last_);
      std::vector<bool> is_stored(rows.id_limit());
      stored->read(here.morsel, here.scratch, [&](const batch& keys, std::uint64_t file) {
        row_id found[batch_rows];
        rows.find(spread_out(keys, layout_, here.scratch), found, here.scratch);
        for (const row_id id : std::span(found, keys.size)) {
          if (id == no_row) continue;
          note_stored(rows, id, is_stored, layout_);
          by_file.add(file, 0, rows.at(id), here.thread);
        }
      });
      // It is not yet known whether any stored row will change, and so whether change files are needed.
      scheduler alone(1);
      inserted += insert(rows, is_stored, !table.files().empty(), alone, here.thread);
    });
    end_inserts(inserted);
    dropped_ = dropped;
  }

  /// Files with many rows to merge go one at a time.
  void revise(const delta::snapshot& table, std::span<const json* const> files, const batch_bins& by_file,
              scheduler& threads) {
    std::vector<std::unique_ptr<revised_file>> revised(files.size());
    const auto is_large = [&](std::size_t file) {
      return by_file.bytes_in(file) > 2 * run_.budget().portion() / threads.threads();
    };
    const auto revise_one = [&](std::size_t file, lane& here) {
      if (by_file.bytes_in(file) == 0) return;
      keyed_rows rows(layout_, 1);
      by_file.read(file, here.scratch,
                   [&](const batch& some, std::uint64_t) { rows.add(some, 0, 0, purpose_); });
      rows.settle(true);
      revised[file] = file_merger(layout_, rows).revise(table, *files[file], here);
      revised[file]->matches = {};
    };
    threads.scan(files.size(), [&](lane& here) {
      if (!is_large(here.morsel)) revise_one(here.morsel, here);
    });
    threads.scan(1, [&](lane& here) {
      for (std::size_t file = 0; file < files.size(); ++file) {
        if (is_large(file)) revise_one(file, here);
      }
    });
    for (auto& each : revised) {
      if (each) keep(std::move(each));
    }
  }

  run_state& run_;
  const field_mapping& layout_;
  column_span columns_;
  intent purpose_;
  bool keep_last_;
  batch_bins given_;
  std::size_t dropped_ = 0;
};

}  // namespace millrace::detail::objects
