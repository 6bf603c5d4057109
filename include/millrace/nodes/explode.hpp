#pragma once

#include <millrace/nodes/transform.hpp>
#include <millrace/record/list.hpp>

namespace millrace {
namespace detail {

/// Stands in a compute_plan's schema for one item of `List`.
template <class List, bool Outer>
struct item_of {
  using type = maybe_if<item_t<plain_t<typename List::type>>, Outer>;
  static constexpr expression_traits traits = List::traits;
};

template <std::size_t Target, class List, bool Outer, class Next>
struct explode_sink : relay<Next> {
  using item = item_of<List, Outer>;
  List formula;

  void start() {
    prime(formula, this->step);
    this->next.start();
  }

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    using exploded = computed_flow<Flow, Target, item>;
    const site where{this->step, here};
    const listed_flow<Flow> rows = list_rows(flow, where);
    auto* results = where.buffer<position_t<exploded>>(batch_rows);
    std::size_t count = 0;
    const auto emit = [&] {
      const arena::scope scope(here.scratch);
      this->step.count(here, count);
      this->next.push(listed_flow<exploded>{{flow, {}, where}, results, std::exchange(count, 0)}, here);
    };
    const auto add = [&](const position_t<Flow>& at, const typename item::type& value) {
      results[count].base = at;
      set_value(results[count].value, value);
      if (++count == batch_rows) emit();
    };
    // Lists are let go once a batch of their items has passed, so that long ones do not pile up.
    for (std::size_t i = 0; i < rows.size;) {
      const arena::scope scope(here.scratch);
      for (std::size_t made = 0; i < rows.size && made < 16 * batch_rows; ++i) {
        auto items = where.evaluate(formula, flow, rows.rows[i]);
        const std::size_t size = is_valid(items) ? item_count(plain(items)) : 0;
        for (std::size_t k = 0; k < size; ++k)
          add(rows.rows[i], convert<typename item::type>(item_at(plain(items), k)));
        if (Outer && size == 0) add(rows.rows[i], {});
        made += size;
      }
      if (count > 0) emit();
    }
  }
};

template <class In, std::size_t Target, class Name, class List, bool Outer>
struct explode_plan : same_schema<compute_plan<In, Target, Name, item_of<List, Outer>>> {
  static constexpr bool stateful = In::stateful || List::traits.stateful;
  static constexpr std::string_view role = "cut, to list the items";
  In input;
  List formula;

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    auto& sink = step.run().make<explode_sink<Target, List, Outer, Next>>(relay<Next>{step, next}, formula);
    return input.template attach<Needed.without(Target) | List::traits.reads>(step, sink);
  }
};

template <class Entry, bool Outer>
struct explode_stage {
  static constexpr std::string_view name = Outer ? "explode_outer" : "explode";
  Entry entry;

  template <class In>
  auto after(const In& input) const {
    if constexpr (!named_entry<Entry>) {
      return unnamed_entry{};
    } else {
      using bound = bound_entry_t<In, Entry>;
      using target = decltype(target_column<In, Entry>());
      if constexpr (any_mistaken<bound, target>) {
        return first_mistake<bound, target>();
      } else if constexpr (!any_list<plain_t<typename bound::type>>) {
        return mistake<say("it needs a list, but got ", describe_operand<In, bound>())>{};
      } else {
        return explode_plan<In, target::value, typename Entry::target, bound, Outer>{
            {}, input, expression_of(entry).template bind<In>()};
      }
    }
  }
};

}  // namespace detail

/// A row for each item of a list: explode("Tags"_col), or explode("Tag"_col = expression). A row whose list
/// is empty or null is dropped.
template <detail::entry Entry>
auto explode(const Entry& entry) {
  return detail::chain_of(detail::explode_stage<Entry, false>{entry});
}

/// As explode, but such a row passes once, with a null.
template <detail::entry Entry>
auto explode_outer(const Entry& entry) {
  return detail::chain_of(detail::explode_stage<Entry, true>{entry});
}

}  // namespace millrace
