#pragma once

// The window operator: sorts its input, then walks the partitions in parallel.

#include <millrace/expr/window_functions.hpp>
#include <millrace/nodes/leaders.hpp>
#include <millrace/nodes/sorting.hpp>

namespace millrace::detail {

template <class Function>
constexpr frame frame_of() {
  if constexpr (requires { Function::end; }) {
    return Function::end;
  } else {
    return frame::peers;
  }
}

/// Computes one call for each row of a partition in turn. `rows(i)` is the partition's row i.
template <class Call>
class window_cursor {
  using function = typename Call::function_type;

 public:
  void restart() {
    state_ = {};
    covered_ = 0;
  }

  template <class Rows>
  typename Call::type next(const Call& call, const window_place& at, const Rows& rows, arena& memory,
                           arena& scratch) {
    if constexpr (requires { typename function::ranks; }) {
      return static_cast<std::int64_t>(call.function.of(at));
    } else if constexpr (std::same_as<function, neighbour>) {
      const std::size_t other =
          at.row + static_cast<std::size_t>(call.function.offset);  // wraps past the start
      return other < at.size ? convert<typename Call::type>(call.operand(rows(other)))
                             : typename Call::type{};
    } else {
      constexpr frame end = frame_of<function>();
      const std::size_t wanted = end == frame::row     ? at.row + 1
                                 : end == frame::peers ? at.end_of_peers
                                                       : at.size;
      if (covered_ < wanted) {
        for (; covered_ < wanted; ++covered_) call.add(state_, rows(covered_), memory);
        set_value(result_, state_.result());
      }
      return keep(result_, scratch);  // the state may reuse its room for a later row
    }
  }

 private:
  typename Call::state state_{};
  typename Call::type result_{};
  std::size_t covered_ = 0;
};

/// Stored rows, then a column for each call, of which `Used` are computed.
template <class Columns, std::size_t Width, class Results, column_set Used>
struct window_flow {
  using position = std::uint32_t;
  static constexpr bool dense = true;

  const typename Columns::type* const* rows;
  const Results* results;
  std::size_t size;

  std::size_t capacity() const { return size; }
  template <std::size_t I>
  auto get(position row) const {
    if constexpr (I < Width) {
      return Columns::template get<I>(*rows[row]);
    } else {
      return at<Used.rank(I - Width)>(results[row]);
    }
  }
  template <class F>
  void for_each(F visit) const {
    for (position row = 0; row < size; ++row) visit(row);
  }
};

template <class Window, class Columns, column_set Used, class Calls, class Next>
class window_sink;

template <class Window, class Columns, column_set Used, class... Calls, class Next>
class window_sink<Window, Columns, Used, tuple<Calls...>, Next> {
  using row = typename Columns::type;
  using results = tuple<typename Calls::type...>;

  /// Rows that come later in a partition change nothing for those before them.
  static constexpr bool only_ranks = sizeof...(Calls) == 1 && Window::partition_keys > 0
                                     && Window::all_keys > Window::partition_keys
                                     && ((std::same_as<typename Calls::function_type, row_count>
                                          || std::same_as<typename Calls::function_type, sparse_ranking>)
                                         && ...);
  using best_rows = leaders<typename Window::order, Window::partition_keys>;

 public:
  window_sink(node& step, Next& next, const tuple<Calls...>& calls)
      : step_(step), next_(next), calls_(calls), rows_(step), memory_(step.run().thread_count()) {}

  void start() {
    prime(calls_, step_);
    next_.start();
    if constexpr (only_ranks) {
      const std::size_t wanted = highest_wanted<Window::input_width + members_of<Used>[0]>(next_);
      if (wanted != any_value_at_all)
        leaders_.emplace(step_.run().thread_count(), std::max<std::size_t>(wanted, 1));
    }
  }

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    [[maybe_unused]] const site where{step_, here};
    step_.guard([&] {
      if constexpr (only_ranks) {
        rows_.add(leaders_ ? (*leaders_)[here].contenders(flow, where) : list_rows(flow, where), here);
      } else {
        rows_.add(flow, here);
      }
    });
  }

  void finish() {
    scheduler& threads = step_.run().threads();
    const auto walk_part = [&](sorted_rows part) {
      sorted_ = std::move(part);
      plain_vector<std::size_t> starts;  // of morsels, which are whole partitions
      for (std::size_t at = 0; at < size();
           at = next_split(std::min(at + morsel_rows, size()) - 1, Window::partition_keys))
        starts.push_back(at);
      starts.push_back(size());
      threads.scan(starts.size() - 1,
                   [&](lane& here) { walk(starts[here.morsel], starts[here.morsel + 1], here); });
      sorted_ = {};
      return !is_satisfied(next_);
    };
    step_.guard([&] { rows_.for_each_part(walk_part); });
    next_.finish();
  }

 private:
  std::size_t size() const { return sorted_.splits.size(); }

  /// The first row after `at` that differs from the one before it in one of the first `keys`.
  std::size_t next_split(std::size_t at, std::size_t keys) const {
    if (keys == 0) return size();
    for (++at; at < size() && sorted_.splits[at] >= keys;) ++at;
    return at;
  }

  const row* row_at(std::size_t place, sorted_pages::reader& pages) const {
    if (sorted_.on_disk != nullptr) [[unlikely]]
      return static_cast<const row*>(pages.at(*sorted_.on_disk, place));
    constexpr std::size_t ahead = 24;
    if (place + ahead < size())
      prefetch(&rows_.store.template get<row>(sorted_.entries[place + ahead].id), sizeof(row));
    return &rows_.store.template get<row>(sorted_.entries[place].id);
  }

  [[gnu::noinline]] void walk(std::size_t first, std::size_t last, lane& here) {
    tuple<window_cursor<Calls>...> cursors{};
    window_place place{};
    std::size_t partition = first;
    const row* current = nullptr;
    const packed_flow<Columns> reader;
    sorted_pages::reader pages[sizeof...(Calls) + 1];  // each call reads at its own pace
    std::optional<arena::scope> partition_scope;

    for (; first < last; first += batch_rows) {
      const arena::scope scope(here.scratch);
      const std::size_t count = std::min(batch_rows, last - first);
      auto* stored = here.scratch.array<const row*>(count);
      auto* values = here.scratch.array<results>(count);
      for (std::size_t i = 0; i < count; ++i, ++place.row) {
        if (place.row == place.size) {
          partition = first + i;
          place = {0, 0, 0, static_cast<std::size_t>(-1),
                   next_split(partition, Window::partition_keys) - partition};
          partition_scope.emplace(memory_[here]);
          unpack(cursors, [](auto&... each) { (each.restart(), ...); });
        }
        if (place.row == place.end_of_peers) {
          place.first_peer = place.row;
          place.end_of_peers = next_split(first + i, Window::all_keys) - partition;
          ++place.earlier_ties;
        }
        stored[i] = row_at(first + i, pages[sizeof...(Calls)]);
        for_each_index<sizeof...(Calls)>([&](auto k) {
          const auto rows = [&](std::size_t other) {
            return cursor{reader, current = row_at(partition + other, pages[k]), here.scratch};
          };
          set_value(at<k>(values[i]),
                    at<k>(cursors).next(at<k>(calls_), place, rows, memory_[here], here.scratch));
        });
      }
      next_.push(window_flow<Columns, Window::input_width, results, Used>{stored, values, count}, here);
    }
  }

  node& step_;
  Next& next_;
  tuple<Calls...> calls_;
  sortable_rows<Columns, typename Window::order, Window::partition_keys> rows_;
  std::optional<per_thread<std::conditional_t<only_ranks, best_rows, no_state>>> leaders_;
  sorted_rows sorted_;
  per_thread<arena> memory_;  // for states, a partition at a time
};

}  // namespace millrace::detail
