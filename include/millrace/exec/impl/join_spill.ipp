#pragma once

#include <millrace/exec/join_spill.hpp>
#include <millrace/exec/row_index.hpp>

#include <optional>

namespace millrace::detail {

/// One bin of the right side, by hash. Rows with one hash are adjacent, in input order.
class right_bin {
 public:
  static constexpr std::uint64_t without_key = std::uint64_t{1} << 63;  // in a tag

  struct entry {
    std::uint64_t hash;
    tagged_row held;
  };

  right_bin(const row_bins& bins, std::size_t bin, std::uint64_t (*hash_of)(const void*), arena& memory) {
    for (const row_bins::piece& each : bins.pieces_in(bin)) {
      for (const tagged_row& row : bins.read(each, memory))
        entries.push_back(
            {(row.tag & without_key) != 0 ? row_index::unkeyed : row_index::keyed(hash_of(row.row)), row});
    }
    if (index()) return;
    std::sort(entries.begin(), entries.end(), [](const entry& a, const entry& b) {
      return std::pair(a.hash, a.held.tag) < std::pair(b.hash, b.held.tag);
    });
    index();
  }

  row_id first_with(std::uint64_t hash) const {
    return directory_.find(hash, [&](row_id id) { return entries[id].hash == hash; });
  }

  std::span<const entry> run_from(row_id first) const {
    std::size_t end = first + std::size_t{1};
    while (end < entries.size() && entries[end].hash == entries[first].hash) ++end;
    return {&entries[first], end - first};
  }

  plain_vector<entry> entries;

 private:
  /// False if a hash comes twice.
  bool index() {
    directory_ = hash_directory::of({}, entries.size());
    bool is_unique = true;
    for (row_id id = 0; id < entries.size(); ++id) {
      if (entries[id].hash == row_index::unkeyed) continue;
      row_id& first = *directory_.find_or_add(
          entries[id].hash, [&](row_id other) { return entries[other].hash == entries[id].hash; });
      is_unique &= first == no_row;
      first = std::min(first, id);
    }
    return is_unique;
  }

  hash_directory directory_;
};

struct join_spill::state {
  struct left_batch {
    std::size_t sequence;
    std::size_t number;  // in order of arrival
    row_bins::piece rows;
  };

  struct left_writers {
    std::optional<row_bins::writer> hashes;
    std::vector<left_batch> batches;
  };

  memory_budget& budget;
  right_side side;
  row_bins right{budget, side.format, hash_bins};
  std::atomic<std::size_t> right_count = 0;
  std::optional<row_bins> left{};
  row_bins hashes{budget, row_format::of<std::uint64_t, relocate<std::uint64_t>>(),
                  hash_bins};  // tagged by batch
  per_thread<left_writers> writers;
  std::atomic<std::size_t> batch_count = 0;

  std::vector<left_batch> batches{};          // in input order
  std::vector<std::size_t> stretch_starts{};  // among those, and the end
  std::vector<std::uint32_t> stretch_of{};    // by a batch's number
  std::vector<std::vector<bool>> is_matched{hash_bins};

  state(memory_budget& memory, const right_side& given, std::size_t threads)
      : budget(memory), side(given), writers(threads) {}

  /// Calls `visit(batch, first)` for each left key of a bin that finds something.
  void match(const right_bin& rows, std::size_t bin, arena& scratch,
             function_ref<void(std::size_t, row_id)> visit) const {
    for (const row_bins::piece& each : hashes.pieces_in(bin)) {
      const arena::scope scope(scratch);
      for (const tagged_row& key : hashes.read(each, scratch)) {
        if (const row_id first = rows.first_with(load<std::uint64_t>(key.row)); first != no_row)
          visit(key.tag, first);
      }
    }
  }

  /// A stretch's table should fill a portion. A few bins show how many right rows a left row brings.
  void cut_stretches() {
    constexpr std::size_t sampled = 4;
    for (std::size_t thread = 0; thread < writers.size(); ++thread) {
      if (writers[thread].hashes) writers[thread].hashes->flush();
      writers[thread].hashes.reset();
      batches.insert(batches.end(), writers[thread].batches.begin(), writers[thread].batches.end());
    }
    std::ranges::sort(batches, {},
                      [](const left_batch& each) { return std::pair(each.sequence, each.number); });
    std::size_t keys = 1;
    std::size_t pairs = 1;
    for (std::size_t bin = 0; bin < sampled; ++bin) {
      arena memory;
      const right_bin rows(right, bin, side.hash_of, memory);
      std::vector<std::uint32_t> brings(rows.entries.size());
      match(rows, bin, memory, [&](std::size_t /*batch*/, row_id first) {
        if (brings[first] == 0) brings[first] = static_cast<std::uint32_t>(rows.run_from(first).size());
        ++keys;
        pairs += brings[first];
      });
    }
    const std::size_t row_bytes = right.bytes() / (right_count + 1) + side.format.size + 64;
    const std::size_t most_rows = budget.portion() / (row_bytes * ((pairs + keys / 2) / keys));
    stretch_of.resize(batches.size());
    for (std::size_t i = 0, rows = most_rows; i < batches.size(); rows += batches[i++].rows.rows) {
      if (rows >= most_rows) {
        stretch_starts.push_back(i);
        rows = 0;
      }
      stretch_of[batches[i].number] = static_cast<std::uint32_t>(stretch_starts.size() - 1);
    }
    stretch_starts.push_back(batches.size());
  }

  /// Gives each stretch its rows of one bin, tagged with the bin and their place in it.
  void deal(std::size_t bin, row_bins& tables, arena& scratch) {
    const right_bin rows(right, bin, side.hash_of, scratch);
    is_matched[bin].resize(side.keeps_unmatched ? rows.entries.size() : 0);
    std::vector<std::vector<row_id>> wanted(tables.count());
    std::vector<std::uint32_t> last_stretch(rows.entries.size(), no_row);
    match(rows, bin, scratch, [&](std::size_t batch, row_id first) {
      if (std::exchange(last_stretch[first], stretch_of[batch]) != stretch_of[batch])
        wanted[stretch_of[batch]].push_back(first);
    });
    std::ranges::fill(last_stretch, no_row);  // threads' keys came interleaved, so some are listed twice
    row_bins::writer to(tables, budget.portion() / writers.size());
    for (std::uint32_t stretch = 0; stretch < wanted.size(); ++stretch) {
      for (const row_id first : wanted[stretch]) {
        if (std::exchange(last_stretch[first], stretch) == stretch) continue;
        for (std::uint64_t place = first; const right_bin::entry& each : rows.run_from(first))
          to.add(stretch, {bin << 32 | place++, each.held.row});
      }
    }
    to.flush();
  }

  /// False once no more rows are wanted.
  bool join_stretch(std::size_t stretch, const row_bins& tables, row_store& table, scheduler& threads,
                    const steps& join) {
    join.clear_table();
    const auto pieces = tables.pieces_in(stretch);
    threads.scan_rows(
        pieces.size(),
        [&](std::size_t piece, std::size_t /*one*/, lane& here) {
          table.add(tables.read(pieces[piece], table.heap(here).memory), here);
        },
        1, 8);
    table.seal();
    std::vector<std::pair<row_id, std::uint64_t>> places;
    threads.scan_rows(
        table.segments().size(),
        [&](std::size_t s, std::size_t /*one*/, lane& here) {
          const row_store::segment& segment = table.segments()[s];
          if (side.keeps_unmatched) here.await_turn();
          for (std::size_t i = 0; i < segment.size; ++i) {
            if (side.keeps_unmatched) places.emplace_back(row_store::id_of(s, i), segment.hashes[i]);
            segment.hashes[i] = row_index::keyed(side.hash_of(table.address_of(row_store::id_of(s, i))));
          }
        },
        1, 64);
    join.build_table();

    std::atomic<bool> wants_more = true;
    const std::size_t first = stretch_starts[stretch];
    threads.scan_rows(
        stretch_starts[stretch + 1] - first,
        [&](std::size_t batch, std::size_t /*one*/, lane& here) {
          if (join.probe(left->read(batches[first + batch].rows, here.scratch), here)) return;
          wants_more = false;
          throw enough_rows{};
        },
        1, 4);
    for (const auto& [id, place] : places) {
      if (join.was_matched(id)) is_matched[place >> 32][place & no_row] = true;
    }
    return wants_more;
  }

  void emit_unmatched(std::size_t bin, row_store& table, scheduler& threads, const steps& join) const {
    join.clear_table();
    arena memory;
    const right_bin rows(right, bin, side.hash_of, memory);
    std::vector<tagged_row> unmatched;
    for (std::size_t i = 0; i < rows.entries.size(); ++i) {
      if (!is_matched[bin][i]) unmatched.push_back(rows.entries[i].held);
    }
    threads.scan(1, [&](lane& here) { table.add(unmatched, here); });
    table.seal();
    join.emit_unmatched();
  }
};

MILLRACE_DEFINE join_spill::join_spill(memory_budget& budget, const right_side& right, std::size_t threads)
    : state_(std::make_unique<state>(budget, right, threads)) {}

MILLRACE_DEFINE join_spill::~join_spill() {}

MILLRACE_DEFINE void join_spill::take_right(row_store& rows, std::size_t thread) {
  state_->right_count += rows.size_of(thread);
  row_bins::writer to(state_->right, state_->budget.portion() / state_->writers.size());
  rows.drain(thread, [&](tagged_row row, std::uint64_t hash) {
    if (hash != row_index::unkeyed) {
      to.add(bin_of(state_->side.hash_of(row.row)), row);
    } else if (state_->side.keeps_unmatched) {
      to.add(row.tag % hash_bins, {row.tag | right_bin::without_key, row.row});
    }
  });
  to.flush();
}

MILLRACE_DEFINE void join_spill::start_left(const row_format& format) {
  state_->left.emplace(state_->budget, format, 0);
}

MILLRACE_DEFINE void join_spill::add_left(const void* rows, std::size_t count,
                                          std::span<const std::uint64_t> hashes, const lane& here) {
  if (count == 0) return;
  state::left_writers& mine = state_->writers[here];
  const std::size_t number = state_->batch_count++;
  mine.batches.push_back({here.sequence, number, state_->left->write(rows, count)});
  if (!mine.hashes) mine.hashes.emplace(state_->hashes, state_->budget.portion() / state_->writers.size());
  for (const std::uint64_t hash : hashes) {
    const std::uint64_t keyed = row_index::keyed(hash);
    mine.hashes->add(bin_of(hash), {number, &keyed});
  }
}

MILLRACE_DEFINE void join_spill::run(row_store& table, scheduler& threads, const steps& join) {
  state_->cut_stretches();
  row_bins tables(state_->budget, state_->side.format, state_->stretch_starts.size());
  threads.scan(hash_bins, [&](lane& here) { state_->deal(here.morsel, tables, here.scratch); });
  bool wants_more = true;
  for (std::size_t stretch = 0; wants_more && stretch + 1 < state_->stretch_starts.size(); ++stretch)
    wants_more = state_->join_stretch(stretch, tables, table, threads, join);
  for (std::size_t bin = 0; wants_more && state_->side.keeps_unmatched && bin < hash_bins; ++bin)
    state_->emit_unmatched(bin, table, threads, join);
  join.clear_table();
}

}  // namespace millrace::detail
