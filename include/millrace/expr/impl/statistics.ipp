#pragma once

#include <millrace/expr/statistics.hpp>

namespace millrace::detail {

MILLRACE_DEFINE void number_pile::grow(arena& memory) {
  const std::size_t size = std::clamp<std::size_t>(count, 4, 4096);
  latest = ::new (memory.allocate(sizeof(block) + size * sizeof(double), alignof(block))) block{latest, size};
  next = reinterpret_cast<double*>(latest + 1);
  end = next + size;
}

template <class Visit>
void number_pile::for_each_block(Visit visit) const {
  for (const block* each = latest; each != nullptr; each = each->earlier) {
    const auto* first = reinterpret_cast<const double*>(each + 1);
    visit(std::span<const double>(first, each == latest ? next : first + each->size));
  }
}

MILLRACE_DEFINE void number_pile::merge(const number_pile& other, arena& memory) {
  other.for_each_block([&](std::span<const double> values) {
    for (const double value : values) add(value, memory);
  });
}

MILLRACE_DEFINE void number_pile::relocate(relocator& mover) {
  mover.align(alignof(block));
  const block whole{nullptr, count};
  char* const loaded = mover.place();
  mover.move(&whole, sizeof whole);
  if (mover.is_saving())
    return for_each_block(
        [&](std::span<const double> values) { mover.move(values.data(), values.size_bytes()); });
  latest = reinterpret_cast<block*>(loaded);
  mover.move(nullptr, count * sizeof(double));
  next = end = reinterpret_cast<double*>(mover.place());
}

/// A large pile is first cut down to the values near the middle, in one pass without branches.
MILLRACE_DEFINE double number_pile::median() const {
  plain_vector<double> kept;
  std::size_t below = 0;
  const std::size_t low = (count - 1) / 2;
  const std::size_t high = count / 2;
  if (count < 4096) {
    for_each_block([&](std::span<const double> values) { kept.append(values); });
  } else {
    // A sample brackets the middle nearly always; if it fails to, everything is kept.
    plain_vector<double> sample;
    const std::size_t stride = static_cast<std::size_t>(__builtin_cbrt(static_cast<double>(count)));
    std::size_t at = 0;
    for_each_block([&](std::span<const double> values) {
      for (; at < values.size(); at += stride) sample.push_back(values[at]);
      at -= values.size();
    });
    const auto margin = static_cast<std::size_t>(2 * __builtin_sqrt(static_cast<double>(sample.size())));
    const auto ranked = [&](std::size_t rank) {
      std::nth_element(sample.begin(), sample.begin() + rank, sample.end(), less_values<double, double>);
      return sample[rank];
    };
    const double floor = ranked(sample.size() / 2 - margin);
    const double ceiling = ranked(sample.size() / 2 + margin);
    for_each_block([&](std::span<const double> values) {
      double* out = kept.extend(values.size());
      for (const double value : values) {
        *out = value;
        below += less_values(value, floor);
        out += both(!less_values(value, floor), !less_values(ceiling, value));
      }
      kept.resize(static_cast<std::size_t>(out - kept.begin()));
    });
    if (below > low || below + kept.size() <= high) {
      kept.clear();
      below = 0;
      for_each_block([&](std::span<const double> values) { kept.append(values); });
    }
  }
  const auto less = [](double a, double b) { return less_values(a, b); };
  double* const upper = kept.begin() + (high - below);
  std::nth_element(kept.begin(), upper, kept.end(), less);
  return low == high ? *upper : *std::max_element(kept.begin(), upper, less) / 2 + *upper / 2;
}

}  // namespace millrace::detail
