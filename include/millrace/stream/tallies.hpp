#pragma once

// How each aggregate survives deletes. Its group keeps a bag, from which the result follows; so the result
// depends on the rows that are there, and never on those that were.

#include <millrace/expr/statistics.hpp>
#include <millrace/stream/row_codec.hpp>
#include <millrace/stream/state.hpp>

namespace millrace::detail {

/// A bag that holds a count and an exact sum. The sum is in digits of 26 bits, which are never carried.
struct exact_sum {
  static void count(bag& to, std::int64_t weight) { add_to(to, "", weight); }
  static void add(bag& to, int128 value, std::int64_t weight);
  static void add(bag& to, double value, std::int64_t weight);

  static std::int64_t count_of(const bag& of) {
    return !of.empty() && of.begin()->first.empty() ? of.begin()->second : 0;
  }
  static int128 whole_of(const bag& of);
  static double real_of(const bag& of);
};

struct tally {
  void (*add)(bag& to, const column_view& operand, std::size_t row, std::int64_t weight);
  void (*put_result)(std::string& out, const bag& of);
};

/// `Call` is a bound_aggregate.
template <class Call>
struct tally_rule {
  using function = typename Call::function_type;
  using input = plain_t<typename Call::input>;
  using result = typename Call::type;

  static constexpr bool counts = std::same_as<function, count_of> || std::same_as<function, true_count>;
  static constexpr bool sums = std::same_as<function, sum_of> || std::same_as<function, average_of>;

  static void add(bag& to, const column_view& operand, std::size_t row, std::int64_t weight) {
    if (!operand.valid[row]) return;
    const auto value = operand.get<input>(row);
    if constexpr (std::same_as<function, true_count>) {
      if (value) exact_sum::count(to, weight);
    } else if constexpr (counts || sums) {
      exact_sum::count(to, weight);
      if constexpr (sums)
        exact_sum::add(to, std::conditional_t<std::floating_point<input>, double, int128>{to_cell(value)},
                       weight);
    } else {
      std::string bytes;
      put_value(bytes, value, std::same_as<function, distinct_count>);
      add_to(to, bytes, weight);
    }
  }

  static void put_result(std::string& out, const bag& of) {
    arena memory;
    if constexpr (counts || std::same_as<function, distinct_count>) {
      put_value(out, counts ? exact_sum::count_of(of) : static_cast<std::int64_t>(of.size()));
    } else {
      put_value(out, state_from(of, memory).result());
    }
  }

 private:
  /// The batch state, so that results have one definition.
  static typename Call::state state_from(const bag& of, arena& memory) {
    typename Call::state state{};
    const auto see = [&](const std::string& bytes, std::int64_t times) {
      const char* at = bytes.c_str();
      for (const auto value = take_value<input>(at, memory); times > 0; --times)
        state.add(value, true, memory);
    };
    if (of.empty()) return state;
    if constexpr (sums) {
      if constexpr (std::floating_point<input>) {
        state.total.set(exact_sum::real_of(of));
      } else {
        state.total.set(exact_sum::whole_of(of));
      }
      if constexpr (std::same_as<function, sum_of>) {
        state.seen.note(true);
      } else {
        state.count = exact_sum::count_of(of);
      }
    } else if constexpr (std::same_as<function, extreme_of<false>>
                         || std::same_as<function, extreme_of<true>>) {
      see(of.begin()->first, 1);
      see(of.rbegin()->first, 1);
    } else {
      for (const auto& [bytes, times] : of) see(bytes, times);
    }
    return state;
  }
};

template <class Call>
inline constexpr tally tally_of{&tally_rule<Call>::add, &tally_rule<Call>::put_result};

}  // namespace millrace::detail
