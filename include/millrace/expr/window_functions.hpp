#pragma once

// Functions of a row's place in its partition.

#include <millrace/expr/aggregates.hpp>

namespace millrace {
namespace detail {

/// Where a row stands, counting from 0. Its peers are the rows that tie with it.
struct window_place {
  std::size_t row;
  std::size_t first_peer;
  std::size_t end_of_peers;
  std::size_t earlier_ties;  // how many sets of peers come before
  std::size_t size;
};

struct window_function {
  static constexpr std::string_view node = "window";
  static constexpr bool null_if_empty = false;
};

/// Has `of(place)`.
struct ranking : window_function {
  using ranks = void;
  static constexpr std::string_view needs = "nothing";
  static constexpr data_type rule(data_type /*unused*/) { return integer_type(64); }
};

struct row_count : ranking {
  static constexpr std::string_view name = "row_number";
  static std::size_t of(const window_place& at) { return at.row + 1; }
};

struct sparse_ranking : ranking {
  static constexpr std::string_view name = "rank";
  static std::size_t of(const window_place& at) { return at.first_peer + 1; }
};

struct dense_ranking : ranking {
  static constexpr std::string_view name = "dense_rank";
  static std::size_t of(const window_place& at) { return at.earlier_ties + 1; }
};

struct quantile_ranking : ranking {
  static constexpr std::string_view name = "quantile_bucket";
  std::size_t buckets;
  std::size_t of(const window_place& at) const { return at.first_peer * buckets / at.size + 1; }
};

struct neighbour : window_function {
  static constexpr std::string_view name = "lag or lead";
  static constexpr std::string_view needs = "a value";
  static constexpr data_type rule(data_type a) { return a.or_null(); }
  std::int64_t offset;
};

template <bool Last>
struct end_value : window_function {
  static constexpr std::string_view name = Last ? "last_value" : "first_value";
  static constexpr std::string_view needs = "a value";
  static constexpr data_type rule(data_type a) { return a; }

  /// A window's rows outlive it, but a value computed from them may not.
  template <class T, class R>
  struct state {
    replaceable<T> held;
    bool valid;
    bool seen;

    void add(const T& value, bool counts, arena& memory) {
      if (seen && !Last) return;
      if (counts) held.set(value, memory);
      valid = counts;
      seen = true;
    }
    R result() const { return with_validity<R>(held.value, valid); }
  };
};

/// Which rows a window's aggregate covers: from the partition's first to...
enum class frame : std::uint8_t { peers, row, partition };

template <class Function, frame End>
struct framed : Function {
  static constexpr std::string_view node = "window";
  static constexpr frame end = End;
};

}  // namespace detail

/// 1, 2, 3, ...; ties in input order.
template <std::same_as<void> = void>
constexpr auto row_number() {
  return detail::aggregated(detail::row_count{}, true);
}

/// 1, 1, 3, ...
template <std::same_as<void> = void>
constexpr auto rank() {
  return detail::aggregated(detail::sparse_ranking{}, true);
}

/// 1, 1, 2, ...
template <std::same_as<void> = void>
constexpr auto dense_rank() {
  return detail::aggregated(detail::dense_ranking{}, true);
}

/// From 1 to `buckets`, about equally filled. Ties stay together, in the lowest bucket that they reach.
template <detail::integer Count>
auto quantile_bucket(Count buckets) {
  if (buckets < 1 || !std::in_range<int>(buckets))
    detail::fail({"quantile_bucket: there must be at least one bucket"});
  return detail::aggregated(detail::quantile_ranking{{}, static_cast<std::size_t>(buckets)}, true);
}

/// The value `rows` before; null where there is no such row.
template <expression E>
constexpr auto lag(const E& value, int rows = 1) {
  return detail::aggregated(detail::neighbour{{}, -std::int64_t{rows}}, value);
}

template <expression E>
constexpr auto lead(const E& value, int rows = 1) {
  return detail::aggregated(detail::neighbour{{}, rows}, value);
}

template <expression E>
constexpr auto first_value(const E& value) {
  return detail::aggregated(detail::end_value<false>{}, value);
}

/// Like an aggregate it reaches only as far as the row's ties, so this is usually
/// whole_partition(last_value(x)).
template <expression E>
constexpr auto last_value(const E& value) {
  return detail::aggregated(detail::end_value<true>{}, value);
}

/// The aggregate over the whole partition, whatever its order.
template <class Function, class Operand>
constexpr auto whole_partition(const detail::aggregate_call<Function, Operand>& call) {
  return detail::aggregated(detail::framed<Function, detail::frame::partition>{call.function}, call.operand);
}

/// The aggregate up to this very row, leaving out later rows that tie with it.
template <class Function, class Operand>
constexpr auto running(const detail::aggregate_call<Function, Operand>& call) {
  return detail::aggregated(detail::framed<Function, detail::frame::row>{call.function}, call.operand);
}

}  // namespace millrace
