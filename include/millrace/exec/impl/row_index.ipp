#pragma once

#include <millrace/exec/row_index.hpp>

#include <atomic>

namespace millrace::detail {

MILLRACE_DEFINE void row_index::build(const row_store& rows, scheduler& threads,
                                      function_ref<bool(row_id, row_id)> same_key) {
  const auto segments = rows.segments();
  directory_ = hash_directory(rows.size());
  const auto hash_of = [&](row_id id) { return segments[id / batch_rows].hashes[id % batch_rows]; };

  struct repeat {
    row_id from;
    row_id to;
  };
  struct share {
    plain_vector<repeat> links;
    plain_vector<row_id> spilled;  // past the share's last bucket
  };
  // Rows go in last to first, so each new one heads its chain.
  const auto insert = [&](row_id id, std::uint64_t hash, std::size_t fence, share& mine) {
    row_id* slot = directory_.find_or_add(
        hash, [&](row_id other) { return hash_of(other) == hash && same_key(id, other); }, fence);
    if (slot == nullptr) return mine.spilled.push_back(id);
    if (*slot != no_row) mine.links.push_back({id, *slot});
    *slot = id;
  };

  // Each thread fills its own run of buckets, so none needs a lock.
  const std::size_t parts = std::clamp<std::size_t>(rows.size() / morsel_rows / 2, 1, threads.threads());
  const std::size_t buckets = directory_.bucket_count();
  per_thread<share> shares(parts);
  threads.scan(parts, [&](lane& here) {
    const std::size_t first = buckets * here.morsel / parts;
    const std::size_t last = buckets * (here.morsel + 1) / parts;
    directory_.clear(first, last);
    auto* own = here.scratch.array<std::uint32_t>(batch_rows);
    for (std::size_t s = segments.size(); s-- > 0;) {
      const std::uint64_t* hashes = segments[s].hashes;
      std::size_t count = 0;
      for (std::size_t i = segments[s].size; i-- > 0;) {
        own[count] = static_cast<std::uint32_t>(i);
        count += (directory_.home_of(hashes[i]) - first < last - first) & (hashes[i] != unkeyed);
      }
      for (std::size_t i = 0; i < count; ++i) directory_.prefetch(hashes[own[i]]);
      for (std::size_t i = 0; i < count; ++i) {
        insert(row_store::id_of(s, own[i]), hashes[own[i]], last % buckets, shares[here.morsel]);
      }
    }
  });

  for (std::size_t part = 0; part < parts; ++part) {
    for (const row_id id : shares[part].spilled) insert(id, hash_of(id), buckets, shares[part]);
    for (const auto [from, to] : shares[part].links) link(from, to, rows);
  }
}

MILLRACE_DEFINE void row_index::build_direct(const row_store& rows, std::size_t range, scheduler& threads) {
  const auto segments = rows.segments();
  direct_.resize(range + 1);
  const auto clear = [&](std::size_t first, std::size_t count, lane& /*here*/) {
    std::fill_n(&direct_[first], count, no_row);
  };
  // Threads race as if keys were unique, and counting the entries then shows whether they are.
  std::atomic<std::size_t> unaccounted = 0;
  threads.scan_rows(direct_.size(), clear, 16 * morsel_rows, 1);
  threads.scan_rows(
      segments.size(),
      [&](std::size_t s, std::size_t /*one*/, lane& /*here*/) {
        const std::span<const std::uint64_t> places(segments[s].hashes, segments[s].size);
        std::size_t keyed = 0;
        for (std::size_t i = 0; i < places.size(); ++i) {
          if (places[i] == unkeyed) continue;
          if (i + 32 < places.size()) __builtin_prefetch(&direct_[places[i + 32]], 1);
          std::atomic_ref(direct_[places[i] - 1]).store(row_store::id_of(s, i), std::memory_order_relaxed);
          ++keyed;
        }
        unaccounted += keyed;
      },
      1, 64);
  threads.scan_rows(
      direct_.size(),
      [&](std::size_t first, std::size_t count, lane& /*here*/) {
        unaccounted -=
            count - static_cast<std::size_t>(std::count(&direct_[first], &direct_[first] + count, no_row));
      },
      16 * morsel_rows, 1);
  if (unaccounted == 0) return;

  threads.scan_rows(direct_.size(), clear, 16 * morsel_rows, 1);
  for (std::size_t s = segments.size(); s-- > 0;) {
    for (std::size_t i = segments[s].size; i-- > 0;) {
      if (segments[s].hashes[i] == unkeyed) continue;
      const row_id id = row_store::id_of(s, i);
      if (const row_id later = std::exchange(direct_[segments[s].hashes[i] - 1], id); later != no_row)
        link(id, later, rows);
    }
  }
}

MILLRACE_DEFINE void row_index::link(row_id from, row_id to, const row_store& rows) {
  if (next_.empty()) std::fill_n(next_.extend(rows.id_limit()), rows.id_limit(), no_row);
  next_[from] = to;
  repeated_ = std::min(repeated_, from);
}

}  // namespace millrace::detail
