#pragma once

// What order_by and window share: holding rows, and sorting them by some of their columns.

#include <millrace/exec/external_sort.hpp>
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

/// Rows that tie in the first `Together` keys stay in one part. With `any_cut`, none need to.
template <class Columns, class Order, std::size_t Together = any_cut>
class sortable_rows;

template <class Columns, class... Keys, std::size_t Together>
class sortable_rows<Columns, ordering<Keys...>, Together> final : sort_keys {
 public:
  using row = typename Columns::type;

  explicit sortable_rows(node& step)
      : store(step.run().thread_count(), row::size_, sizeof(row)),
        step_(step),
        held_(step.run().thread_count()) {}

  template <class Flow>
  void add(const Flow& flow, lane& here) {
    store_rows<Columns>(store, flow, {step_, here});
    if constexpr (Columns::can_spill) {
      memory_budget& budget = step_.run().budget();
      const std::size_t bytes =
          store.footprint_of(here.thread) + store.size_of(here.thread) * (2 * sizeof(sort_entry) + 1);
      if (!held_[here].is_too_much(bytes, budget)) return;
      spilled_.get(budget, row_format::of<row, Columns::relocate>(), &compare, Together)
          .take(store, here.thread);
      held_[here].release(budget);
    }
  }

  /// Sorts the rows, and gives them in one part or several, for as long as `visit` returns true.
  void for_each_part(function_ref<bool(sorted_rows)> visit) {
    scheduler& threads = step_.run().threads();
    if (external_sort* const spilled = spilled_.if_made()) {
      step_.note_spill();
      for (std::size_t thread = 0; thread < held_.size(); ++thread)
        held_[thread].release(step_.run().budget());
      return spilled->for_each_part(store, *this, threads, visit);
    }
    store.seal();
    visit(sort_rows(store, *this, threads));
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

  static int compare([[maybe_unused]] const void* a, [[maybe_unused]] const void* b) {
    int order = 0;
    for_each_index<sizeof...(Keys)>([&](auto k) {
      using key = type_at<k, Keys...>;
      const auto value = [](const void* of) {
        return Columns::template get<key::expression_type::index>(*static_cast<const row*>(of));
      };
      if (order != 0) return;
      const int sign = rule<key>::compare(value(a), value(b));
      order = ((sign > 0) - (sign < 0)) * static_cast<int>(k + 1);
    });
    return order;
  }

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

  bool all_tie([[maybe_unused]] std::span<const sort_entry> entries,
               [[maybe_unused]] std::size_t key) const override {
    bool do_tie = false;
    for_each_index<sizeof...(Keys)>([&](auto k) {
      using bound = typename type_at<k, Keys...>::expression_type;
      if constexpr (textual<plain_t<typename bound::type>>) {
        if (key != k) return;
        const auto value = [&](const sort_entry& of) {
          return plain(Columns::template get<bound::index>(store.get<row>(of.id)));
        };
        do_tie = std::ranges::all_of(entries, [&, first = value(entries[0])](const sort_entry& each) {
          const auto other = value(each);
          return other.size() == first.size() && (other.data() == first.data() || same_text(other, first));
        });
      }
    });
    return do_tie;
  }

  node& step_;
  per_thread<holding> held_;
  made_on_demand<external_sort> spilled_;
};

}  // namespace millrace::detail
