#pragma once

#include <millrace/exec/sort.hpp>

namespace millrace::detail {

class radix_sorter {
 public:
  radix_sorter(sorted_rows& result, const row_store& rows, const sort_keys& keys, scheduler& threads)
      : entries_(result.entries.data()),
        splits_(result.splits.data()),
        spare_(result.entries.size()),
        rows_(rows),
        keys_(keys),
        threads_(threads) {}

  void sort() {
    large_.push_back({0, spare_.size(), {}, false});
    while (!large_.empty()) {
      const task next = large_.back();
      large_.pop_back();
      if (next.size < 4 * morsel_rows || threads_.threads() == 1) {
        small_.push_back(next);
      } else {
        divide(next, threads_.threads(), scratch_, large_);
      }
    }
    // Neighbouring small tasks share a morsel.
    std::vector<std::size_t> starts{0};
    for (std::size_t i = 0, rows = 0; i < small_.size(); ++i) {
      rows += small_[i].size;
      if (rows < morsel_rows && i + 1 < small_.size()) continue;
      starts.push_back(i + 1);
      rows = 0;
    }
    threads_.scan(starts.size() - 1, [&](lane& here) {
      std::vector<task> stack(&small_[starts[here.morsel]], &small_[starts[here.morsel + 1] - 1] + 1);
      while (!stack.empty()) {
        const task next = stack.back();
        stack.pop_back();
        // Ties are mostly tiny tasks, each of which would wait for its own rows.
        if (stack.size() >= 8) prefetch_rows(stack.end()[-8]);
        divide(next, 1, here.scratch, stack);
      }
    });
  }

 private:
  /// Rows that tie on everything before `level`.
  struct task {
    std::size_t first;
    std::size_t size;
    sort_level level;
    bool has_words;
    bool in_spare = false;  // they have been scattered there and not yet back
  };

  static constexpr std::size_t few = 24;

  void prefetch_rows(const task& soon) const {
    for (std::size_t i = 0; !soon.has_words && i < std::min(soon.size, few); ++i)
      prefetch(rows_.address_of(entries_[soon.first + i].id), rows_.row_size());
  }

  /// Runs `work(part, first, last)` over equal shares of [0, size).
  template <class Work>
  void share_out(std::size_t size, std::size_t parts, const Work& work) {
    const auto run = [&](std::size_t part) { work(part, size * part / parts, size * (part + 1) / parts); };
    parts == 1 ? run(0) : threads_.scan(parts, [&](lane& here) { run(here.morsel); });
  }

  /// Queues rows with equal words for the next level, if there is one.
  void continue_tie(std::size_t first, std::size_t size, sort_level level, std::vector<task>& later) const {
    // Texts that have tied for long are often equal, which one look at each can show.
    const bool is_worth_a_look = level.depth >= 2 && std::has_single_bit(level.depth);
    const bool may_differ = keys_.continues(entries_[first].word, level)
                            && !(is_worth_a_look && keys_.all_tie({entries_ + first, size}, level.key));
    level = may_differ ? sort_level{level.key, level.depth + 1} : sort_level{level.key + 1, 0};
    if (level.key < keys_.count()) later.push_back({first, size, level, false});
  }

  /// Finishes rows that are nearly in order, or few.
  void insert_each(const sort_entry* from, std::size_t first, std::size_t size, sort_level level,
                   std::vector<task>& later) const {
    sort_entry* rows = entries_ + first;
    for (std::size_t i = 0; i < size; ++i) {
      const sort_entry next = from[i];
      std::size_t at = i;
      for (; at > 0 && rows[at - 1].word > next.word; --at) rows[at] = rows[at - 1];
      rows[at] = next;
    }
    for (std::size_t i = 1, tie = 0; i <= size; ++i) {
      if (i < size && rows[i].word == rows[tie].word) continue;
      if (i - tie > 1) continue_tie(first + tie, i - tie, level, later);
      if (i < size) splits_[first + i] = static_cast<std::uint8_t>(level.key);
      tie = i;
    }
  }

  /// Spreads the rows over buckets by the leading bits in which their words differ.
  void divide(const task& job, std::size_t parts, arena& scratch, std::vector<task>& later) {
    const arena::scope scope(scratch);
    sort_entry* const from = (job.in_spare ? spare_.data() : entries_) + job.first;
    sort_entry* const to = (job.in_spare ? entries_ : spare_.data()) + job.first;
    if (job.size <= few) {
      if (!job.has_words) keys_.fill({from, job.size}, job.level);
      return insert_each(from, job.first, job.size, job.level, later);
    }
    auto* bounds = scratch.array<std::uint64_t>(2 * parts);
    share_out(job.size, parts, [&](std::size_t part, std::size_t first, std::size_t last) {
      std::uint64_t low = ~std::uint64_t{0};
      std::uint64_t high = 0;
      for (; first < last; first += batch_rows) {
        const std::span<sort_entry> piece(from + first, std::min(batch_rows, last - first));
        if (!job.has_words) keys_.fill(piece, job.level);
        for (const sort_entry& each : piece) {
          low = std::min(low, std::uint64_t{each.word});
          high = std::max(high, std::uint64_t{each.word});
        }
      }
      bounds[part] = low;
      bounds[parts + part] = high;
    });
    const std::uint64_t low = *std::min_element(bounds, bounds + parts);
    const std::uint64_t high = *std::max_element(bounds + parts, bounds + 2 * parts);
    if (low == high) {
      if (job.in_spare) std::copy_n(from, job.size, to);
      return continue_tie(job.first, job.size, job.level, later);
    }

    // Beyond the cache, few buckets keep the writes sequential; within it, about one for each row.
    const int bits =
        job.size > 4 * morsel_rows ? 10 : std::min(static_cast<int>(std::bit_width(job.size)), 15);
    const int shift = std::max(static_cast<int>(std::bit_width(high - low)) - bits, 0);
    const auto bucket_of = [low, shift](const sort_entry& entry) {
      return static_cast<std::size_t>((entry.word - low) >> shift);
    };
    const std::size_t buckets = static_cast<std::size_t>((high - low) >> shift) + 1;
    auto* places = scratch.array<std::uint32_t>(buckets * parts);
    std::fill_n(places, buckets * parts, 0);
    share_out(job.size, parts, [=](std::size_t part, std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) ++places[part * buckets + bucket_of(from[i])];
    });
    std::uint32_t total = 0;
    for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
      for (std::size_t part = 0; part < parts; ++part)
        total += std::exchange(places[part * buckets + bucket], total);
    }
    share_out(job.size, parts, [=](std::size_t part, std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) to[places[part * buckets + bucket_of(from[i])]++] = from[i];
    });

    // A run of small buckets is finished at once; each larger one is a task.
    const std::uint32_t* ends = places + (parts - 1) * buckets;
    std::size_t done = 0;
    const auto split_at = [&](std::size_t place) {
      if (place > 0) splits_[job.first + place] = static_cast<std::uint8_t>(job.level.key);
    };
    const auto finish_up_to = [&](std::size_t end) {
      if (end == done) return;
      split_at(done);
      insert_each(to + done, job.first + done, end - done, job.level, later);
    };
    for (std::size_t bucket = 0, start = 0; bucket < buckets; start = ends[bucket++]) {
      if (ends[bucket] - start <= few) continue;
      finish_up_to(start);
      split_at(start);
      later.push_back({job.first + start, ends[bucket] - start, job.level, true, !job.in_spare});
      done = ends[bucket];
    }
    finish_up_to(job.size);
  }

  sort_entry* entries_;
  std::uint8_t* splits_;
  plain_vector<sort_entry> spare_;
  const row_store& rows_;
  const sort_keys& keys_;
  scheduler& threads_;
  arena scratch_;
  std::vector<task> large_;
  std::vector<task> small_;
};

MILLRACE_DEFINE sorted_rows sort_rows(const row_store& rows, const sort_keys& keys, scheduler& threads) {
  sorted_rows result{plain_vector<sort_entry>(rows.size()), plain_vector<std::uint8_t>(rows.size())};
  if (rows.size() == 0) return result;
  const auto segments = rows.segments();
  std::vector<std::size_t> starts{0};
  for (const row_store::segment& each : segments) starts.push_back(starts.back() + each.size);
  const auto list_segment = [&](std::size_t segment, std::size_t /*one*/, lane& /*here*/) {
    for (std::size_t i = 0; i < segments[segment].size; ++i)
      result.entries[starts[segment] + i] = {0, row_store::id_of(segment, i)};
    std::fill_n(&result.splits[starts[segment]], segments[segment].size,
                static_cast<std::uint8_t>(keys.count()));
  };
  threads.scan_rows(segments.size(), list_segment, 1, 64);
  if (keys.count() > 0) radix_sorter(result, rows, keys, threads).sort();
  return result;
}

}  // namespace millrace::detail
