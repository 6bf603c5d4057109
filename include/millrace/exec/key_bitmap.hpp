#pragma once

#include <millrace/record/buffer.hpp>

#include <algorithm>
#include <atomic>

namespace millrace::detail {

/// A bit for each integer in a range. It is a small part of a join table's size, so it stays in cache while
/// it turns keys away.
class key_bitmap {
 public:
  /// Without bits, it lets every key pass.
  struct tester {
    const std::uint64_t* words = nullptr;
    std::uint64_t lowest = 0;
    std::uint64_t range = 0;

    bool passes(std::uint64_t key) const {
      if (words == nullptr) return true;
      const std::uint64_t place = std::min(key - lowest, range);
      return (words[place / 64] >> place % 64 & 1) != 0;
    }
  };

  void cover(std::uint64_t lowest, std::uint64_t range) {
    std::fill_n(words_.extend(range / 64 + 1), range / 64 + 1, 0);
    test_ = {words_.data(), lowest, range};
  }

  /// Threads may add at once. Neighbouring keys of one word share an atomic step.
  void add(std::span<const std::uint64_t> places) const {
    for (std::size_t i = 0; i < places.size();) {
      const std::uint64_t word = places[i] / 64;
      std::uint64_t bits = 0;
      for (; i < places.size() && places[i] / 64 == word; ++i) bits |= std::uint64_t{1} << places[i] % 64;
      std::atomic_ref(words_[word]).fetch_or(bits, std::memory_order_relaxed);
    }
  }

  bool empty() const { return words_.empty(); }
  tester test() const { return test_; }

 private:
  plain_vector<std::uint64_t> words_;
  tester test_;
};

}  // namespace millrace::detail
