#pragma once

// A run of state changes that can be searched where it lies. docs/format.md has the layout.

#include <millrace/io/files/file.hpp>
#include <millrace/record/function_ref.hpp>
#include <millrace/stream/state.hpp>

#include <sys/mman.h>

namespace millrace::detail::streams {

/// The table comes first, so that one that is read often is not spread among those that are only written.
inline std::uint64_t place_of(std::string_view key) {
  return std::uint64_t{__builtin_bswap16(load<std::uint16_t>(key.data()))} << 48 | hash_text(key) >> 16;
}

class segment {
 public:
  /// Nets `changes`. `note` is any text to keep with them.
  segment(std::span<const change> changes, std::string_view note) {
    std::vector<std::pair<std::uint64_t, const change*>> sorted;
    std::size_t size = note.size() + sizeof(trailer);
    for (const change& each : changes) {
      sorted.emplace_back(place_of(each.key), &each);
      size += sizeof(header) + each.key.size() + each.row.size() + sizeof(slot);
    }
    std::sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) {
      return a.first != b.first
                 ? a.first < b.first
                 : std::tie(a.second->key, a.second->row) < std::tie(b.second->key, b.second->row);
    });
    built_.reserve(size);
    const auto append = [&](const auto& part) {
      built_.append({reinterpret_cast<const char*>(&part), sizeof part});
    };
    plain_vector<slot> slots;
    for (auto at = sorted.begin(); at != sorted.end();) {
      const auto [place, first] = *at;
      std::int64_t weight = 0;
      for (; at != sorted.end() && at->first == place && at->second->key == first->key
             && at->second->row == first->row;
           ++at)
        weight += at->second->weight;
      if (weight == 0) continue;
      if (first->key.size() + first->row.size() > UINT32_MAX) fail({"a row is longer than 4 GiB"});
      if (slots.empty() || slots.end()[-1].place != place) slots.push_back({place, built_.size()});
      append(header{static_cast<std::uint32_t>(first->key.size()),
                    static_cast<std::uint32_t>(first->row.size()), weight});
      built_.append(first->key);
      built_.append(first->row);
    }
    sizes_ = {built_.size(), slots.size(), note.size(), magic};
    for (const slot& each : slots) append(each);
    built_.append(note);
    append(sizes_);
    bytes_ = {built_.data(), built_.size()};
  }

  explicit segment(const fs::path& path) : name_(path) {
    const std::size_t size = fs::file_size(path);
    require(size >= sizeof(trailer));
    void* const start = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file::open(path).descriptor(), 0);
    if (start == MAP_FAILED) fail_on("read", path);
    mapped_.reset(start, [size](void* address) { ::munmap(address, size); });
    bytes_ = {static_cast<const char*>(start), size};
    sizes_ = load<trailer>(bytes_.data() + size - sizeof(trailer));
    require(sizes_.magic == magic && std::max({sizes_.entries, sizes_.slots, sizes_.note}) < size
            && sizes_.entries + sizes_.slots * sizeof(slot) + sizes_.note + sizeof(trailer) == size);
  }

  std::string_view bytes() const { return bytes_; }
  std::string_view note() const {
    return bytes_.substr(bytes_.size() - sizeof(trailer) - sizes_.note, sizes_.note);
  }

  /// The changes whose keys have a place from `first` to `last`.
  void for_each(std::uint64_t first, std::uint64_t last, function_ref<void(const change&)> visit) const {
    const std::size_t from = first_slot_from(first);
    std::size_t to = from;
    while (to < sizes_.slots && slot_at(to).place <= last) ++to;
    if (from == to) return;
    const std::size_t end = to == sizes_.slots ? sizes_.entries : slot_at(to).offset;
    require(end <= sizes_.entries);
    for (std::size_t at = slot_at(from).offset; at < end;) {
      require(sizeof(header) <= end - at);
      const auto [key, row, weight] = load<header>(bytes_.data() + std::exchange(at, at + sizeof(header)));
      require(std::size_t{key} + row <= end - at);
      visit({bytes_.substr(at + key, row), weight, bytes_.substr(at, key)});
      at += std::size_t{key} + row;
    }
  }

 private:
  static constexpr std::uint64_t magic = 0x3145'5441'5453'524d;  // MRSTATE1

  struct header {
    std::uint32_t key_size;
    std::uint32_t row_size;
    std::int64_t weight;
  };
  struct slot {
    std::uint64_t place;
    std::uint64_t offset;
  };
  struct trailer {
    std::uint64_t entries;  // in bytes
    std::uint64_t slots;
    std::uint64_t note;
    std::uint64_t magic;
  };

  void require(bool is_sound) const {
    if (!is_sound) fail({name_.native(), " is damaged; rebuild the transform"});
  }

  slot slot_at(std::size_t index) const {
    return load<slot>(bytes_.data() + sizes_.entries + index * sizeof(slot));
  }

  std::size_t bisect(std::uint64_t place, std::size_t low, std::size_t high) const {
    while (low < high) {
      const std::size_t middle = (low + high) / 2;
      slot_at(middle).place < place ? low = middle + 1 : high = middle;
    }
    return low;
  }

  /// Within a table places are hashes, so a few guesses come close and touch few pages.
  std::size_t first_slot_from(std::uint64_t place) const {
    constexpr std::uint64_t within_table = ~std::uint64_t{0} >> 16;
    std::uint64_t least = place & ~within_table;
    std::uint64_t most = place | within_table;
    if (!last_table_ || last_table_->least != least)
      last_table_ = {least, bisect(least, 0, sizes_.slots), bisect(most, 0, sizes_.slots)};
    std::size_t low = last_table_->low;
    std::size_t high = last_table_->high;
    for (int guesses = 0; guesses < 12 && low < high; ++guesses) {
      const std::size_t guess =
          low + static_cast<std::size_t>(uint128{place - least} * (high - low) / (most - least + 1));
      if (const std::uint64_t found = std::clamp(slot_at(guess).place, least, most); found < place) {
        std::tie(low, least) = std::pair(guess + 1, found);
      } else {
        std::tie(high, most) = std::pair(guess, found);
      }
    }
    return bisect(place, low, high);
  }

  fs::path name_;
  plain_vector<char> built_;
  std::shared_ptr<void> mapped_;
  std::string_view bytes_;
  trailer sizes_{};

  struct table_slots {
    std::uint64_t least;
    std::size_t low;
    std::size_t high;
  };
  mutable std::optional<table_slots> last_table_;  // searches come a table at a time
};

}  // namespace millrace::detail::streams
