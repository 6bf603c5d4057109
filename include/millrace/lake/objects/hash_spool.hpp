#pragma once

#include <millrace/exec/scheduler.hpp>
#include <millrace/io/files/file.hpp>

#include <boost/unordered/unordered_flat_set.hpp>

#include <numeric>
#include <optional>

namespace millrace::detail::objects {

using hash_set = boost::unordered_flat_set<std::uint64_t>;

/// Finds the hashes that occur twice. Past a few MiB they wait in a nameless file, so that memory does not
/// follow the input.
class hash_spool {
 public:
  hash_spool(fs::path folder, std::size_t threads) : folder_(std::move(folder)), shares_(threads) {}

  /// Room for `count` hashes, which the caller fills.
  std::uint64_t* extend(std::size_t count, const lane& here) {
    share& mine = shares_[here];
    if (mine.latest.size() + count > run_size) spill(mine);
    return mine.latest.extend(count);
  }

  hash_set repeated(scheduler& threads) {
    std::size_t total = 0;
    for (std::size_t thread = 0; thread < shares_.size(); ++thread)
      total += shares_[thread].runs.size() * run_size + shares_[thread].latest.size();
    for (std::size_t thread = 0; thread < shares_.size(); ++thread) partition(shares_[thread]);
    const std::size_t step =
        partitions / std::min(partitions, std::bit_ceil(total / 32'768 + 1));  // a table that fits the cache
    hash_set all;
    threads.scan(partitions / step, [&](lane& here) {
      std::vector<std::uint64_t> found =
          repeated_within(here.morsel * step, (here.morsel + 1) * step, here.scratch);
      if (!found.empty())
        here.in_order([&all, found = std::move(found)] { all.insert(found.begin(), found.end()); });
    });
    return all;
  }

 private:
  static constexpr std::size_t run_size = std::size_t{1} << 19;
  static constexpr std::size_t partitions = 1024;  // by the top bits
  using starts = std::array<std::uint32_t, partitions + 1>;

  struct run {
    std::size_t offset;
    starts of_partitions;
  };
  struct share {
    plain_vector<std::uint64_t> latest;
    plain_vector<std::uint64_t> partitioned;
    starts of_partitions{};
    std::optional<file> spilled;
    std::vector<run> runs;
  };

  static void partition(share& of) {
    starts next{};
    for (const std::uint64_t hash : of.latest) ++next[(hash >> 54) + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    of.of_partitions = next;
    of.partitioned.resize(of.latest.size());
    for (const std::uint64_t hash : of.latest) of.partitioned[next[hash >> 54]++] = hash;
    of.latest.clear();
  }

  void spill(share& of) const {
    if (!of.spilled) {
      of.spilled.emplace(file::create(folder_ / fmt::format(".{}.tmp", random_id()), 0600));
      fs::remove(of.spilled->path());
    }
    partition(of);
    of.runs.push_back({of.spilled->bytes_written(), of.of_partitions});
    of.spilled->write({reinterpret_cast<const char*>(of.partitioned.data()), 8 * of.partitioned.size()});
  }

  std::vector<std::uint64_t> repeated_within(std::size_t first, std::size_t end, arena& scratch) const {
    std::string bytes;
    for (std::size_t thread = 0; thread < shares_.size(); ++thread) {
      const share& of = shares_[thread];
      for (const auto& [offset, at] : of.runs)
        bytes +=
            of.spilled->read_at(offset + std::size_t{8} * at[first], std::size_t{8} * (at[end] - at[first]));
      if (const starts& at = of.of_partitions; at[end] > at[first])
        bytes.append(reinterpret_cast<const char*>(&of.partitioned[at[first]]),
                     std::size_t{8} * (at[end] - at[first]));
    }
    const std::size_t mask = std::bit_ceil(bytes.size() / 2 + 2) - 1;
    auto* slots = scratch.array<std::uint64_t>(mask + 1);
    std::fill_n(slots, mask + 1, 0);
    hash_set found;
    for (std::size_t at = 0; at < bytes.size(); at += 8) {
      const auto hash = load<std::uint64_t>(&bytes[at]);
      std::size_t slot = hash & mask;
      while (slots[slot] != 0 && slots[slot] != hash) slot = (slot + 1) & mask;
      if (std::exchange(slots[slot], hash) == hash) found.insert(hash);  // a hash of 0 is always a suspect
    }
    return {found.begin(), found.end()};
  }

  fs::path folder_;
  per_thread<share> shares_;
};

}  // namespace millrace::detail::objects
