#pragma once

// Rows in memory, of which one wins for each key.

#include <millrace/exec/hash_directory.hpp>
#include <millrace/io/parquet/writer.hpp>
#include <millrace/lake/objects/field_mapping.hpp>
#include <millrace/lake/objects/row_keys.hpp>

namespace millrace::detail::objects {

enum class intent : std::uint8_t {
  upsert,
  overwrite,  // even a row that is newer
  erase,
};

class keyed_rows {
 public:
  keyed_rows(const field_mapping& layout, std::size_t threads)
      : layout_(layout), columns_(layout.stored()), shares_(threads) {}

  /// Copies rows that the mapping has been applied to. `sequence` is their place in the input.
  void add(const batch& rows, std::size_t thread, std::size_t sequence, intent purpose = intent::upsert) {
    if (rows.size == 0) return;
    arena& memory = shares_[thread].memory;
    auto* views = memory.array<column_view>(columns_.size());
    for (std::size_t c = 0; c < columns_.size(); ++c)
      views[c] = layout_.is_constant(c) ? layout_.constant(c)
                                        : copy_cells(rows.columns[c], rows.size, columns_[c].type, memory);
    auto* hashes = memory.array<std::uint64_t>(rows.size);
    auto* has_lost = memory.array<bool>(rows.size);
    hash_rows(rows, columns_, layout_.key(), hashes);
    std::fill_n(has_lost, rows.size, false);
    shares_[thread].rows += rows.size;
    shares_[thread].pieces.push_back(
        {{rows.size, {views, columns_.size()}}, hashes, has_lost, sequence, purpose});
  }

  /// What a thread's rows take, and will once they are settled.
  std::size_t footprint_of(std::size_t thread) const {
    return shares_[thread].memory.footprint() + shares_[thread].rows * 16;
  }

  /// Calls `visit(row, hash, sequence)` with each of a thread's rows, and forgets them.
  void drain(std::size_t thread, function_ref<void(const row_ref&, std::uint64_t, std::size_t)> visit) {
    for (const piece& each : shares_[thread].pieces) {
      for (std::size_t i = 0; i < each.rows.size; ++i) visit({&each.rows, i}, each.hashes[i], each.sequence);
    }
    std::destroy_at(&shares_[thread]);
    std::construct_at(&shares_[thread]);
  }

  /// Picks each key's winner, and returns how many rows lost. Different rows that tie are an error, unless
  /// `keep_last`.
  std::size_t settle(bool keep_last,
                     std::string_view advice = "pass keep_last() or keep_first_by(...) to pick one") {
    for (std::size_t thread = 0; thread < shares_.size(); ++thread) {
      for (const piece& each : shares_[thread].pieces) size_ += pieces_.emplace_back(each).rows.size;
    }
    if (pieces_.size() >= no_row / batch_rows) fail({"too many rows for one commit"});
    std::ranges::stable_sort(pieces_, {}, &piece::sequence);
    directory_ = hash_directory(size_);
    directory_.clear(0, directory_.bucket_count());
    std::set<row_id> tied;
    std::size_t losers = 0;
    for (std::size_t p = 0; p < pieces_.size(); ++p) {
      const piece& each = pieces_[p];
      for (std::size_t i = 0; i < each.rows.size; ++i) {
        directory_.prefetch(each.hashes[std::min(i + 16, each.rows.size - 1)]);
        row_id& holder = *directory_.find_or_add(
            each.hashes[i], [&](row_id id) { return has_key(id, {&each.rows, i}, each.hashes[i]); });
        losers += holder != no_row;
        holder = holder == no_row ? id_of(p, i) : winner_of(holder, id_of(p, i), keep_last, tied);
      }
    }
    if (!tied.empty()) {
      fail({"two different rows have the key ", display_row(at(*tied.begin()), columns_, layout_.key()), "; ",
            advice});
    }
    return losers;
  }

  std::size_t added_by(std::size_t thread) const { return shares_[thread].pieces.size(); }
  /// Above every id.
  std::size_t id_limit() const { return pieces_.size() * batch_rows; }
  row_ref at(row_id id) const { return {&pieces_[id / batch_rows].rows, id % batch_rows}; }
  intent purpose(row_id id) const { return pieces_[id / batch_rows].purpose; }
  bool erases(row_id id) const { return purpose(id) == intent::erase; }

  /// Sets `found` to the winner with each row's key, or no_row. Only the key columns are read.
  void find(const batch& rows, row_id* found, arena& scratch) const {
    auto* hashes = scratch.array<std::uint64_t>(rows.size);
    hash_rows(rows, columns_, layout_.key(), hashes);
    for (std::size_t i = 0; i < rows.size; ++i) directory_.prefetch(hashes[i]);
    row_list likely;
    for (std::size_t i = 0; i < rows.size; ++i) {
      found[i] = directory_.candidate(hashes[i]);
      likely.add_if(found[i] != no_row, i);
    }
    prefetch_cells(likely, found, layout_.key());
    for (const std::uint32_t i : likely)
      found[i] = directory_.find(
          hashes[i], [&](row_id id) { return same_cells(at(id), {&rows, i}, columns_, layout_.key()); });
  }

  /// The rows `ids[i]`, for each i of `chosen`. Their text is at hand by the time that it is read.
  batch gather(const row_list& chosen, const row_id* ids, arena& scratch) const {
    auto* views = scratch.array<column_view>(columns_.size());
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      views[c] = layout_.is_constant(c)
                     ? layout_.constant(c)
                     : gather_cells(chosen.size(), columns_[c].type, scratch, [&](std::size_t i) {
                         const row_ref from = at(ids[chosen[i]]);
                         return std::pair(&from[c], from.row);
                       });
      for (std::size_t i = 0; columns_[c].type.is(kind::text) && i < chosen.size(); ++i)
        __builtin_prefetch(views[c].as<text>()[i].data());
    }
    return {chosen.size(), {views, columns_.size()}};
  }

  /// Calls `visit` with the winners that `is_wanted` accepts, in input order, as a share of them to each
  /// thread.
  void scan_winners(scheduler& threads, function_ref<bool(row_id)> is_wanted,
                    function_ref<void(const batch&, lane&)> visit) const {
    const std::size_t shares =
        std::clamp<std::size_t>(size_ / pq::file_writer::group_rows, 1, threads.threads());
    threads.scan(shares, [&](lane& here) {
      for (std::size_t p = pieces_.size() * here.morsel / shares;
           p < pieces_.size() * (here.morsel + 1) / shares; ++p) {
        const arena::scope scope(here.scratch);
        row_list chosen;
        for (std::size_t i = 0; i < pieces_[p].rows.size; ++i)
          chosen.add_if(!pieces_[p].has_lost[i] && is_wanted(id_of(p, i)), i);
        if (!chosen.empty()) visit(take_rows(pieces_[p].rows, chosen, columns_, here.scratch), here);
      }
    });
  }

  /// The span of the key's first column; none if it has a null.
  std::vector<field_range> key_ranges() const {
    const std::size_t c = layout_.key()[0];
    return visit_cell_type(columns_[c].type, [&]<class Cell>(Cell) -> std::vector<field_range> {
      if (pieces_.empty()) return {{c, {.is_empty = true}}};
      Cell least = pieces_[0].rows.columns[c].as<Cell>()[0];
      Cell most = least;
      for (const piece& each : pieces_) {
        for (std::size_t i = 0; i < each.rows.size; ++i) {
          const Cell cell = each.rows.columns[c].as<Cell>()[i];
          if (!each.rows.columns[c].valid[i]) return {};
          if (less_values(cell, least)) least = cell;
          if (less_values(most, cell)) most = cell;
        }
      }
      return {{c, {any_value::of_cell(least, columns_[c].type), any_value::of_cell(most, columns_[c].type)}}};
    });
  }

 private:
  struct piece {
    batch rows;
    const std::uint64_t* hashes;
    bool* has_lost;
    std::size_t sequence;
    intent purpose;
  };
  struct share {
    arena memory;
    std::vector<piece> pieces;
    std::size_t rows = 0;
  };

  static row_id id_of(std::size_t piece, std::size_t row) {
    return static_cast<row_id>(piece * batch_rows + row);
  }

  bool has_key(row_id id, const row_ref& other, std::uint64_t hash) const {
    return pieces_[id / batch_rows].hashes[id % batch_rows] == hash
           && same_cells(at(id), other, columns_, layout_.key());
  }

  row_id winner_of(row_id holder, row_id rival, bool keep_last, std::set<row_id>& tied) const {
    int order = 0;
    for (const sort_column& by : layout_.precedence()) {
      if (order == 0)
        order = compare_cells(at(rival), at(holder), columns_, by.index, by.descending, by.nulls_first);
    }
    const bool rival_wins = order < 0 || (order == 0 && keep_last);
    if (rival_wins) tied.erase(holder);
    if (order == 0 && !keep_last && !same_cells(at(rival), at(holder), columns_, all_)) tied.insert(holder);
    const row_id loser = rival_wins ? holder : rival;
    pieces_[loser / batch_rows].has_lost[loser % batch_rows] = true;
    return rival_wins ? rival : holder;
  }

  void prefetch_cells(const row_list& chosen, const row_id* ids, column_list which) const {
    for (const std::size_t c : which) {
      const std::size_t size = cell_size(columns_[c].type);
      for (const std::uint32_t i : chosen)
        __builtin_prefetch(at(ids[i])[c].as<char>() + at(ids[i]).row * size);
      if (!columns_[c].type.is(kind::text)) continue;
      for (const std::uint32_t i : chosen)
        __builtin_prefetch(at(ids[i])[c].as<text>()[at(ids[i]).row].data());
    }
  }

  const field_mapping& layout_;
  column_span columns_;
  std::vector<std::size_t> all_ = every_column(columns_);
  per_thread<share> shares_;
  std::vector<piece> pieces_;
  hash_directory directory_;
  std::size_t size_ = 0;
};

}  // namespace millrace::detail::objects
