#pragma once

#include <millrace/exec/external_sort.hpp>
#include <millrace/exec/hash_directory.hpp>
#include <millrace/exec/keys.hpp>

namespace millrace::detail {

inline constexpr std::size_t samples_in_part = 64;

/// The keys, then each row's place in the input, which its store has in place of a hash.
class keys_then_place final : public sort_keys {
 public:
  keys_then_place(const sort_keys& keys, const row_store& rows) : keys_(keys), rows_(rows) {}

  std::size_t count() const override { return keys_.count() + 1; }

  void fill(std::span<sort_entry> entries, sort_level level) const override {
    if (level.key < keys_.count()) return keys_.fill(entries, level);
    for (sort_entry& each : entries)
      each.word = rows_.segments()[each.id / batch_rows].hashes[each.id % batch_rows];
  }

  bool continues(std::uint64_t word, sort_level level) const override {
    return level.key < keys_.count() && keys_.continues(word, level);
  }

  bool all_tie(std::span<const sort_entry> entries, std::size_t key) const override {
    return keys_.all_tie(entries, key);
  }

 private:
  const sort_keys& keys_;
  const row_store& rows_;
};

MILLRACE_DEFINE external_sort::external_sort(memory_budget& budget, const row_format& format,
                                             comparison compare, std::size_t together)
    : budget_(budget),
      compare_(compare),
      together_(together),
      unsorted_(std::make_unique<row_bins>(budget, format, 2)) {}

MILLRACE_DEFINE external_sort::~external_sort() {}

MILLRACE_DEFINE void external_sort::take(row_store& rows, std::size_t thread) {
  // A part's rows also need their sort entries, and the pieces that they were read from.
  const std::size_t count = rows.size_of(thread);
  const std::size_t bytes = rows.footprint_of(thread) + count * (rows.row_size() + 64);
  const std::size_t stride = 1 + count * (budget_.portion() / samples_in_part) / (bytes + 1);
  row_bins::writer to(*unsorted_, budget_.portion() / 16);
  rows.drain(thread, [&](tagged_row row, std::uint64_t /*hash*/) {
    to.add(0, row);
    if (hash_word(row.tag, 0) % stride == 0) to.add(1, row);
  });
  to.flush();
}

MILLRACE_DEFINE bool external_sort::is_before(const tagged_row& a, const tagged_row& b) const {
  const int order = compare_(a.row, b.row);
  return order < 0 || (order == 0 && a.tag < b.tag);
}

MILLRACE_DEFINE bool external_sort::belong_together(const tagged_row& a, const tagged_row& b) const {
  if (together_ == any_cut) return false;
  const int order = compare_(a.row, b.row);
  return order == 0 || std::cmp_greater(std::abs(order), together_);
}

MILLRACE_DEFINE std::vector<tagged_row> external_sort::choose_bounds(arena& memory) const {
  std::vector<tagged_row> sample;
  for (const row_bins::piece& each : unsorted_->pieces_in(1)) {
    for (const tagged_row& row : unsorted_->read(each, memory)) sample.push_back(row);
  }
  std::sort(sample.begin(), sample.end(),
            [&](const tagged_row& a, const tagged_row& b) { return is_before(a, b); });
  std::vector<tagged_row> bounds;
  for (std::size_t i = samples_in_part; i < sample.size(); i += samples_in_part) bounds.push_back(sample[i]);
  return bounds;
}

MILLRACE_DEFINE std::unique_ptr<row_bins> external_sort::cut(std::span<const tagged_row> bounds,
                                                             bool cuts_anywhere, scheduler& threads) {
  const std::unique_ptr<row_bins> all = std::move(unsorted_);
  auto parts = std::make_unique<row_bins>(budget_, all->format(), bounds.size() + 1);
  const per_thread<row_bins::writer> writers(threads.threads(), std::ref(*parts),
                                             budget_.portion() / threads.threads());
  const auto pieces = all->pieces_in(0);
  threads.scan(pieces.size(), [&](lane& here) {
    for (const tagged_row& row : all->read(pieces[here.morsel], here.scratch)) {
      auto part = std::ranges::partition_point(
          bounds, [&](const tagged_row& bound) { return !is_before(row, bound); });
      if (!cuts_anywhere && part != bounds.end() && belong_together(row, *part)) ++part;
      writers[here].add(static_cast<std::size_t>(part - bounds.begin()), row);
    }
  });
  for (std::size_t thread = 0; thread < writers.size(); ++thread) writers[thread].flush();
  return parts;
}

MILLRACE_DEFINE void external_sort::for_each_part(row_store& rows, const sort_keys& keys, scheduler& threads,
                                                  function_ref<bool(sorted_rows)> visit) {
  for (std::size_t thread = 0; thread < threads.threads(); ++thread) take(rows, thread);
  arena sample;
  const std::vector<tagged_row> bounds = choose_bounds(sample);
  const bool is_skewed =
      std::ranges::adjacent_find(bounds, [&](const auto& a, const auto& b) { return belong_together(a, b); })
      != bounds.end();
  const std::unique_ptr<row_bins> parts = cut(bounds, is_skewed, threads);
  const auto sorted_part = [&](std::size_t part) {
    rows.clear();
    const auto pieces = parts->pieces_in(part);
    threads.scan(pieces.size(), [&](lane& here) {
      rows.add(parts->read(pieces[here.morsel], rows.heap(here).memory), here);
    });
    rows.seal();
    return sort_rows(rows, keys_then_place(keys, rows), threads);
  };
  if (!is_skewed) {
    for (std::size_t part = 0; part < parts->count() && visit(sorted_part(part));) ++part;
    return rows.clear();
  }

  sorted_pages pages(budget_, parts->format());
  sorted_rows whole{.entries = {}, .splits = {}, .on_disk = &pages};
  std::size_t next_split = 0;
  for (std::size_t part = 0; part < parts->count(); ++part) {
    sorted_rows sorted = sorted_part(part);
    if (sorted.entries.empty()) continue;
    for (std::size_t i = 0; i < sorted.entries.size(); ++i) {
      prefetch(rows.address_of(sorted.entries[std::min(i + 24, sorted.entries.size() - 1)].id),
               rows.row_size());
      pages.add(rows.address_of(sorted.entries[i].id));
    }
    sorted.splits[0] = static_cast<std::uint8_t>(next_split);
    whole.splits.append(sorted.splits);
    // The next part starts with its bound.
    const int order =
        part < bounds.size() ? compare_(bounds[part].row, rows.address_of(sorted.entries.end()[-1].id)) : 0;
    next_split = order == 0 ? keys.count() : static_cast<std::size_t>(order - 1);
  }
  pages.close();
  rows.clear();
  visit(std::move(whole));
}

}  // namespace millrace::detail
