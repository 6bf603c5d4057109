#pragma once

// A filter such as row_number() <= 3 straight after a window wants only the first few rows of each partition.
// The window then need not hold or sort a row that enough others have beaten already.

#include <millrace/exec/group_table.hpp>
#include <millrace/nodes/projection.hpp>
#include <millrace/nodes/skipping.hpp>
#include <millrace/nodes/sorting.hpp>
#include <millrace/nodes/transform.hpp>

namespace millrace::detail {

inline constexpr std::size_t any_value_at_all = static_cast<std::size_t>(-1);

/// The highest value of an integer column that can pass a filter which is the next thing to see the rows.
template <std::size_t Column, class Sink>
std::size_t highest_wanted([[maybe_unused]] const Sink& sink) {
  std::size_t highest = any_value_at_all;
  if constexpr (requires { typename Sink::is_filter; }) {
    if constexpr (!decltype(sink.condition)::traits.guarded) {
      std::vector<field_range> ranges;
      add_ranges(sink.condition, ranges);
      for (const auto& [field, values] : ranges) {
        for (std::size_t bound = 0; field == Column && bound < std::min<std::size_t>(highest, 9); ++bound) {
          if (!values.overlaps(
                  {any_value::of_cell(static_cast<std::int64_t>(bound + 1), integer_type(64)), {}}))
            highest = bound;
        }
      }
    }
  }
  return highest;
}

template <std::size_t Column, class Layout, class Next>
std::size_t highest_wanted([[maybe_unused]] const project_sink<Layout, Next>& sink) {
  constexpr auto place = static_cast<std::size_t>(std::ranges::find(Layout::picks, Column, &pick::source)
                                                  - Layout::picks.begin());
  return highest_wanted<place>(sink.next);
}

template <std::size_t Column, std::size_t Target, std::size_t Copied, class T, class Next>
std::size_t highest_wanted(const compute_sink<Target, column_at<Copied, T>, Next>& sink) {
  return highest_wanted<Copied == Column ? Target : Column == Target ? no_column : Column>(sink.next);
}

/// One thread's best few rows in each partition, by the first word of their first sort key.
template <class Order, std::size_t PartitionKeys>
class leaders {
  using sort_keys = decltype(Order::keys);
  template <std::size_t K>
  using sort_key = std::remove_cvref_t<decltype(at<K>(std::declval<sort_keys&>()))>;
  template <std::size_t K>
  using column = typename sort_key<K>::expression_type;

  template <std::size_t... K>
  static tuple<typename column<K>::type...> key_of(std::index_sequence<K...>);
  using key = decltype(key_of(std::make_index_sequence<PartitionKeys>{}));

  static constexpr std::size_t key_size = (sizeof(stored_key<key>) + 7) / 8;  // in words

 public:
  explicit leaders(std::size_t count) : count_(count), table_(8 * (key_size + count)) {}

  /// The rows that fewer than `count` earlier ones surely beat.
  template <class Flow>
  [[gnu::flatten, gnu::noinline]] listed_flow<Flow> contenders(const Flow flow, const site where) {
    using first = column<PartitionKeys>;
    auto* keys = where.buffer<key>(flow.capacity());
    auto* merits = where.buffer<std::uint64_t>(flow.capacity());
    auto* rows = where.buffer<position_t<Flow>>(flow.capacity());
    std::size_t size = 0;
    flow.for_each([&](const position_t<Flow>& row) {
      for_each_index<PartitionKeys>(
          [&](auto k) { set_value(at<k>(keys[size]), column<k>{}(where.row(flow, row))); });
      merits[size] = ~sort_key<PartitionKeys>::template rule<typename first::type>::word(
          first{}(where.row(flow, row)), 0);
      rows[size++] = row;
    });
    if (table_.footprint() > where.step.run().budget().portion() / where.step.run().thread_count())
      table_.clear();
    const row_id* ids = table_.find_or_add(keys, size, where.here.scratch);
    const std::size_t count = count_;
    std::uint64_t* const groups = table_.template groups<std::uint64_t>() + key_size;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < size; ++i) {
      if (i + 32 < size) __builtin_prefetch(groups + ids[i + 32] * (key_size + count));
      std::uint64_t* const best = groups + ids[i] * (key_size + count);  // descending, from zeros
      std::uint64_t merit = merits[i];
      rows[kept] = rows[i];
      kept += merit >= best[count - 1];
      for (std::size_t place = 0; place < count; ++place)
        merit = std::min(merit, std::exchange(best[place], std::max(merit, best[place])));
    }
    return {flow, rows, kept};
  }

 private:
  std::size_t count_;
  group_table<key> table_;
};

}  // namespace millrace::detail
