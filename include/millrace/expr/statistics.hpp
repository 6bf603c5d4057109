#pragma once

// The aggregates beyond count, sum, avg, min and max. All skip nulls.

#include <millrace/expr/aggregates.hpp>

namespace millrace {
namespace detail {

struct true_count : count_of {
  static constexpr std::string_view name = "count_if";
  static constexpr std::string_view needs = "a condition";
  static constexpr data_type rule(data_type a) {
    return a.is(kind::boolean) ? integer_type(64) : data_type{};
  }

  template <class T, class R>
  struct state : count_of::state<T, R> {
    void add(bool value, bool counts, arena& /*memory*/) { this->count += both(value, counts); }
  };
};

/// Sums of deviations from a centre, which moves to the mean each time that the count doubles. That is as
/// stable as Welford's method, without its division for every row.
struct moments {
  double centre;
  double sum;
  double squares;
  std::uint64_t count;

  void add(double value, bool counts, arena& /*memory*/) {
    if (!counts) return;
    if ((count & (count - 1)) == 0) [[unlikely]]
      move_to(count == 0 ? value : mean());
    const double deviation = value - centre;
    sum += deviation;
    squares += deviation * deviation;
    ++count;
  }

  void merge(moments other, arena& /*memory*/) {
    if (other.count == 0) return;
    const double share = static_cast<double>(other.count) / static_cast<double>(count + other.count);
    move_to(count == 0 ? other.centre : mean() + (other.mean() - mean()) * share);
    other.move_to(centre);
    sum += other.sum;
    squares += other.squares;
    count += other.count;
  }

  double mean() const { return centre + sum / static_cast<double>(count); }
  double spread() const { return std::max(squares - sum * sum / static_cast<double>(count), 0.0); }

  void move_to(double place) {
    const double shift = count == 0 ? 0 : place - centre;
    squares += shift * (static_cast<double>(count) * shift - 2 * sum);
    sum -= static_cast<double>(count) * shift;
    centre = place;
  }
};

template <bool Sample, bool Root>
struct variance_of : aggregate_function {
  static constexpr std::string_view name = Root ? (Sample ? "stddev" : "stddevp") : (Sample ? "var" : "varp");
  static constexpr std::string_view needs = "a number";
  static constexpr data_type rule(data_type a) {
    return {a.is_number() ? kind::float64 : kind::none, Sample};
  }

  template <class T, class R>
  struct state : moments {
    void add(T value, bool counts, arena& memory) { moments::add(convert<double>(value), counts, memory); }
    R result() const {
      if (count <= (Sample ? 1 : 0)) return {};
      const double variance = spread() / static_cast<double>(count - (Sample ? 1 : 0));
      return with_validity<R>(Root ? __builtin_sqrt(variance) : variance, true);
    }
  };
};

/// A group's numbers, in blocks that double in size up to a limit.
struct number_pile {
  struct block {
    const block* earlier;
    std::size_t size;
  };
  block* latest;
  double* next;
  double* end;
  std::size_t count;

  void add(double value, arena& memory) {
    if (next == end) [[unlikely]]
      grow(memory);
    *next++ = value;
    ++count;
  }
  void merge(const number_pile& other, arena& memory);
  void relocate(relocator& mover);
  double median() const;

 private:
  void grow(arena& memory);
  template <class Visit>
  void for_each_block(Visit visit) const;
};

struct median_of : aggregate_function {
  static constexpr std::string_view name = "median";
  static constexpr std::string_view needs = "a number";
  static constexpr bool slow_result = true;
  static constexpr data_type rule(data_type a) { return {a.is_number() ? kind::float64 : kind::none}; }

  template <class T, class R>
  struct state : number_pile {
    void add(T value, bool counts, arena& memory) {
      if (counts) number_pile::add(convert<double>(value), memory);
    }
    R result() const { return count == 0 ? R{} : with_validity<R>(median(), true); }
  };
};

struct distinct_count : count_of {
  static constexpr std::string_view name = "unique";
  static constexpr std::string_view needs = "a value that has == and std::hash";
  template <class T>
  static constexpr bool accepts = hashable<T>;

  /// A set with linear probing.
  template <class T, class R>
  struct state {
    struct slot {
      std::uint32_t tag;  // zero where the slot is free
      stored_part<T> value;
    };
    slot* slots;
    std::uint32_t capacity;
    std::uint32_t count;

    void add(const T& value, bool counts, arena& memory) {
      if (counts) insert(value, static_cast<std::uint32_t>(hash_value(value, 0)) | 1U << 31, memory);
    }
    void prefetch(const T& value) const {
      if (capacity > 1024)
        __builtin_prefetch(&slots[static_cast<std::uint32_t>(hash_value(value, 0)) & (capacity - 1)]);
    }
    void merge(const state& other, arena& memory) {
      while (capacity < 2 * std::size_t{other.count} || capacity < other.capacity)
        grow(memory);  // or the other's order would pile its values up
      for (const slot& each : std::span(other.slots, other.capacity)) {
        if (each.tag != 0) insert(each.value.get(), each.tag, memory);
      }
    }
    /// Only the slots in use go to disk, and then the text of each.
    void relocate(relocator& mover) {
      mover.align(alignof(slot));
      if (!mover.is_saving()) {
        slots = reinterpret_cast<slot*>(mover.place());
        capacity = count;
      }
      for (const slot& each : std::span(slots, capacity)) {
        if (each.tag != 0) mover.move(&each, sizeof each);
      }
      for (slot& each : std::span(slots, capacity)) {
        if (each.tag != 0) detail::relocate(each.value, mover);
      }
    }

    R result() const { return count; }

   private:
    void insert(const T& value, std::uint32_t tag, arena& memory) {
      if (count >= capacity / 2) [[unlikely]]
        grow(memory);
      for (std::uint32_t at = tag;; ++at) {
        slot& here = slots[at & (capacity - 1)];
        if (here.tag == tag && here.value.equals(value)) return;
        if (here.tag != 0) continue;
        here.value.set(value, memory);
        here.tag = tag;
        ++count;
        return;
      }
    }

    [[gnu::noinline]] void grow(arena& memory) {
      if (capacity == 1U << 31) fail({"unique: a group has more than a billion distinct values"});
      const std::span<const slot> old(slots, capacity);
      capacity = std::max(4U, 2 * capacity);
      slots = memory.array<slot>(capacity);
      for (slot& each : std::span(slots, capacity)) each.tag = 0;
      for (const slot& each : old) {
        if (each.tag == 0) continue;
        std::uint32_t at = each.tag;
        while (slots[at & (capacity - 1)].tag != 0) ++at;
        slots[at & (capacity - 1)] = each;
      }
    }
  };
};

}  // namespace detail

/// The number of rows for which the condition is true.
template <expression E>
constexpr auto count_if(const E& value) {
  return detail::aggregated(detail::true_count{}, value);
}

/// The number of distinct values.
template <expression E>
constexpr auto unique(const E& value) {
  return detail::aggregated(detail::distinct_count{}, value);
}

/// A double: the middle value, or the mean of the middle two.
template <expression E>
constexpr auto median(const E& value) {
  return detail::aggregated(detail::median_of{}, value);
}

/// The sample variance; null for fewer than two values.
template <expression E>
constexpr auto var(const E& value) {
  return detail::aggregated(detail::variance_of<true, false>{}, value);
}

/// The population variance.
template <expression E>
constexpr auto varp(const E& value) {
  return detail::aggregated(detail::variance_of<false, false>{}, value);
}

/// The sample standard deviation; null for fewer than two values.
template <expression E>
constexpr auto stddev(const E& value) {
  return detail::aggregated(detail::variance_of<true, true>{}, value);
}

/// The population standard deviation.
template <expression E>
constexpr auto stddevp(const E& value) {
  return detail::aggregated(detail::variance_of<false, true>{}, value);
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/expr/impl/statistics.ipp>
#endif
