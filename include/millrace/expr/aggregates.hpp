#pragma once

// count, sum, avg, min and max. All skip nulls.

#include <millrace/exec/keys.hpp>
#include <millrace/expr/aggregate_call.hpp>
#include <millrace/record/convert.hpp>

namespace millrace {
namespace detail {

/// A sum that cannot overflow on the way, so that its result does not depend on the order of rows.
template <class Cell>
class running_total {
 public:
  void add(Cell cell, bool counts) {
    if (__builtin_add_overflow(low_, cell & -static_cast<Cell>(counts), &low_)) [[unlikely]]
      wraps_ += cell < 0 ? -1 : 1;
  }

  void merge(const running_total& other) { set(get() + other.get()); }
  int128 get() const { return int128{wraps_} * (int128{1} << 64) + low_; }

  void set(int128 total) {
    low_ = static_cast<Cell>(total);
    wraps_ = static_cast<std::int64_t>((total - low_) >> 64);
  }

 private:
  Cell low_ = 0;
  std::int64_t wraps_ = 0;
};

template <>
class running_total<int128> {
 public:
  void add(int128 cell, bool counts) {
    if (__builtin_add_overflow(total_, counts ? cell : 0, &total_)) [[unlikely]]
      wraps_ += cell < 0 ? -1 : 1;
  }
  void set(int128 total) { total_ = total; }
  void merge(const running_total& other) {
    add(other.total_, true);
    wraps_ += other.wraps_;
  }
  int128 get() const {
    if (wraps_ != 0) fail_overflow("sum");
    return total_;
  }

 private:
  int128 total_ = 0;
  std::int64_t wraps_ = 0;
};

template <>
class running_total<double> {
 public:
  void add(double cell, bool counts) {
    total_ += std::bit_cast<double>(std::bit_cast<std::uint64_t>(cell) & -static_cast<std::uint64_t>(counts));
  }
  void merge(const running_total& other) { total_ += other.total_; }
  void set(double total) { total_ = total; }
  double get() const { return total_; }

 private:
  double total_ = 0;
};

template <class T>
using summand_t = std::conditional_t<std::floating_point<T>, double,
                                     std::conditional_t<(sizeof(T) < 8), std::int64_t, cell_t<T>>>;

/// Whether a group has had a value. It takes no room where the result cannot be null.
template <class R>
struct presence {
  void note(bool /*counts*/) {}
  explicit operator bool() const { return true; }
};
template <class R>
struct presence<maybe<R>> {
  bool seen = false;
  void note(bool counts) { seen |= counts; }
  explicit operator bool() const { return seen; }
};

struct count_of : aggregate_function {
  static constexpr std::string_view name = "count";
  static constexpr std::string_view needs = "a value";
  static constexpr bool null_if_empty = false;
  static constexpr data_type rule(data_type /*a*/) { return integer_type(64); }

  template <class T, class R>
  struct state {
    std::int64_t count = 0;

    void add(const T& /*value*/, bool counts, arena& /*memory*/) { count += counts; }
    void merge(const state& other, arena& /*memory*/) { count += other.count; }
    R result() const { return count; }
  };
};

struct sum_of : aggregate_function {
  static constexpr std::string_view name = "sum";
  static constexpr std::string_view needs = "a number";
  static constexpr data_type rule(data_type a) {
    if (a.is(kind::decimal)) return decimal_type({max_precision, a.shape.scale});
    if (a.is_integer()) return integer_type(64, !a.is(kind::uint64));
    return {a.is_floating() ? kind::float64 : kind::none};
  }

  template <class T, class R>
  struct state {
    running_total<summand_t<T>> total;
    [[no_unique_address]] presence<R> seen;

    void add(T value, bool counts, arena& /*memory*/) {
      total.add(static_cast<summand_t<T>>(to_cell(value)), counts);
      seen.note(counts);
    }
    void merge(const state& other, arena& /*memory*/) {
      total.merge(other.total);
      seen.note(static_cast<bool>(other.seen));
    }
    R result() const {
      plain_t<R> sum{};
      if constexpr (is_decimal<T>) {
        sum = plain_t<R>::from_units(total.get());
      } else if constexpr (integer<T>) {
        if (__builtin_add_overflow(total.get(), 0, &sum)) fail_overflow("sum");
      } else {
        sum = total.get();
      }
      return with_validity<R>(sum, static_cast<bool>(seen));
    }
  };
};

struct average_of : aggregate_function {
  static constexpr std::string_view name = "avg";
  static constexpr std::string_view needs = "a number";
  static constexpr data_type rule(data_type a) {
    if (!a.is(kind::decimal)) return {a.is_number() ? kind::float64 : kind::none};
    const int whole_digits = a.shape.whole_digits();
    return decimal_type(
        shape_with(whole_digits, std::max(6, std::min(a.shape.scale + 4, max_precision - whole_digits))));
  }

  template <class T, class R>
  struct state {
    running_total<summand_t<T>> total;
    std::int64_t count = 0;

    void add(T value, bool counts, arena& /*memory*/) {
      total.add(static_cast<summand_t<T>>(to_cell(value)), counts);
      count += counts;
    }
    void merge(const state& other, arena& /*memory*/) {
      total.merge(other.total);
      count += other.count;
    }
    R result() const {
      if (count == 0) return {};
      if constexpr (is_decimal<T>) {
        using mean = plain_t<R>;
        return with_validity<R>(mean::from_units(divide_units(total.get(), count, mean::scale - T::scale)),
                                true);
      } else {
        return with_validity<R>(static_cast<double>(total.get()) / static_cast<double>(count), true);
      }
    }
  };
};

/// A value that a state replaces often. Text reuses its room, so sorted input does not pile up copies.
template <class T>
struct replaceable {
  T value{};
  void set(const T& from, arena& memory) { value = keep(from, memory); }
};
template <>
struct replaceable<text> {
  text value;
  char* room = nullptr;
  std::size_t capacity = 0;

  void set(text from, arena& memory) {
    if (from.size() > capacity) {
      capacity = std::max(from.size(), 2 * capacity);
      room = memory.array<char>(capacity);
    }
    copy_text(room, from);
    value = {room, from.size()};
  }

  void relocate(relocator& mover) {
    const char* bytes = mover.move(value.data(), value.size());
    if (!mover.is_saving()) value = {bytes, value.size()};
  }
};

template <bool Greatest>
struct extreme_of : aggregate_function {
  static constexpr std::string_view name = Greatest ? "max" : "min";
  static constexpr std::string_view needs = "a value that has an order";
  static constexpr data_type rule(data_type a) { return a.or_null(false); }
  template <class T>
  static constexpr bool accepts = orderable<T>;

  template <class T, class R>
  struct state {
    replaceable<T> best;
    bool seen = false;

    void add(const T& value, bool counts, arena& memory) {
      if constexpr (is_carried<T>) {
        if (!counts) return;
      }
      if (both(counts, !seen || is_better(value))) {
        best.set(value, memory);
        seen = true;
      }
    }
    /// In a small group, whether a value is the best so far is anyone's guess.
    void add_among_few(const T& value, bool counts)
      requires(std::integral<T> || type_of<T>.is_time() || (is_decimal<T> && sizeof(T) == 8))
    {
      best.value = chosen(both(counts, !both(seen, !is_better(value))), value, best.value);
      seen |= counts;
    }
    bool is_better(const T& value) const {
      return Greatest ? less_values(best.value, value) : less_values(value, best.value);
    }
    void relocate(relocator& mover) { detail::relocate(best, mover); }
    void merge(const state& other, arena& memory) { add(other.best.value, other.seen, memory); }
    R result() const { return with_validity<R>(best.value, seen); }
  };
};

}  // namespace detail

/// The number of rows.
template <std::same_as<void> = void>
constexpr auto count() {
  return detail::aggregated(detail::count_of{}, true);
}

/// The number of values that are not null.
template <expression E>
constexpr auto count(const E& value) {
  return detail::aggregated(detail::count_of{}, value);
}

/// Exact for integers (as int64_t) and decimals (as decimal<38, S>); overflow is an error.
template <expression E>
constexpr auto sum(const E& value) {
  return detail::aggregated(detail::sum_of{}, value);
}

/// A decimal with at least six places for decimals, and otherwise a double.
template <expression E>
constexpr auto avg(const E& value) {
  return detail::aggregated(detail::average_of{}, value);
}

template <expression E>
constexpr auto min(const E& value) {
  return detail::aggregated(detail::extreme_of<false>{}, value);
}

template <expression E>
constexpr auto max(const E& value) {
  return detail::aggregated(detail::extreme_of<true>{}, value);
}

}  // namespace millrace
