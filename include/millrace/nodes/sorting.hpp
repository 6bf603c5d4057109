#pragma once

// What order_by and window share: holding rows, and sorting them by some of their columns.

#include <millrace/nodes/ordering.hpp>
#include <millrace/nodes/select.hpp>
#include <millrace/nodes/stored_rows.hpp>

namespace millrace::detail {

/// An input with its keys computed, so that `Order` reads only columns.
template <class In, class Order>
struct keyed_input {
  using order = Order;
  In input;
};

template <class In, class... Keys>
auto with_key_columns(const In& input, const ordering<Keys...>& order) {
  auto computed = unpack(order.keys, [&](const Keys&... each) { return with_computed(input, each.key...); });
  return [&]<std::size_t... K>(std::index_sequence<K...>) {
    [[maybe_unused]] constexpr auto& places = computed_places<In, typename Keys::expression_type...>;
    return keyed_input<decltype(computed),
                       ordering<typename Keys::template with<
                           column_at<places[K], typename Keys::expression_type::type>>...>>{computed};
  }(std::index_sequence_for<Keys...>{});
}

template <class Columns, class Order>
class sortable_rows;

template <class Columns, class... Keys>
class sortable_rows<Columns, ordering<Keys...>> final : sort_keys {
 public:
  using row = typename Columns::type;

  explicit sortable_rows(const node& step) : store(step.run().thread_count(), row::size_, sizeof(row)) {}

  sorted_rows sort(scheduler& threads) {
    store.seal();
    return sort_rows(store, *this, threads);
  }

  /// The rows that `entries` name, on their way into the cache.
  const row** fetch(std::span<const sort_entry> entries, arena& scratch) const {
    auto* rows = scratch.array<const row*>(entries.size());
    for (std::size_t i = 0; i < entries.size(); ++i)
      prefetch(rows[i] = &store.get<row>(entries[i].id), sizeof(row));
    return rows;
  }

  row_store store;

 private:
  template <class Key>
  using rule = typename Key::template rule<typename Key::expression_type::type>;

  std::size_t count() const override { return sizeof...(Keys); }

  [[gnu::flatten]] void fill([[maybe_unused]] std::span<sort_entry> entries,
                             [[maybe_unused]] sort_level level) const override {
    for_each_index<sizeof...(Keys)>([&](auto k) {
      if (level.key != k) return;
      using key = type_at<k, Keys...>;
      constexpr std::size_t ahead = 32;
      for (std::size_t i = 0; i < entries.size(); ++i) {
        if (i + ahead < entries.size()) prefetch(&store.get<row>(entries[i + ahead].id), sizeof(row));
        entries[i].word = rule<key>::word(
            Columns::template get<key::expression_type::index>(store.get<row>(entries[i].id)), level.depth);
      }
    });
  }

  bool continues([[maybe_unused]] std::uint64_t word, [[maybe_unused]] sort_level level) const override {
    [[maybe_unused]] std::size_t k = 0;
    return ((k++ == level.key && rule<Keys>::continues(word, level.depth)) || ...);
  }
};

}  // namespace millrace::detail
