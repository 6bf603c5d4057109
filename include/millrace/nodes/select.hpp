#pragma once

#include <millrace/nodes/computed_columns.hpp>
#include <millrace/nodes/projection.hpp>
#include <millrace/nodes/transform.hpp>

namespace millrace {
namespace detail {

/// A bound expression and what the result calls it. `Name` is unnamed for a column that keeps its name.
template <class Name, class Bound>
struct selected {
  using name_type = Name;
  using bound_type = Bound;
  Bound bound;
};

struct unnamed {
  static constexpr std::string_view name = "";
};

template <class Schema, class Entry>
auto bind_entry(const Entry& entry) {
  if constexpr (!named_entry<Entry>) {
    return unnamed_entry{};
  } else if constexpr (mistaken<bound_entry_t<Schema, Entry>>) {
    return bound_entry_t<Schema, Entry>{};
  } else {
    using name = std::conditional_t<is_assignment<Entry>, typename Entry::target, unnamed>;
    return selected<name, bound_entry_t<Schema, Entry>>{expression_of(entry).template bind<Schema>()};
  }
}

template <class Bound>
constexpr std::size_t source_of(std::size_t& next_computed) {
  if constexpr (bound_column<Bound>) {
    return Bound::index;
  } else {
    return next_computed++;
  }
}

template <std::size_t FirstComputed, class... Selected>
struct selection_layout {
  static constexpr auto picks = [] {
    std::size_t next = FirstComputed;
    return std::array<pick, sizeof...(Selected)>{
        pick{source_of<typename Selected::bound_type>(next), Selected::name_type::name}...};
  }();
};

/// Two columns may share a name only if they come from different sides of a join.
template <std::size_t N>
constexpr message repeated_name(column_span columns, const std::array<pick, N>& picks) {
  for (std::size_t i = 0; i < N; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const bool both_kept = picks[i].name.empty() && picks[j].name.empty();
      if (both_kept ? picks[i].source == picks[j].source : columns[i].name == columns[j].name) {
        return say("two columns are called \"", columns[i].name, "\"");
      }
    }
  }
  return {};
}

template <class In, class... Selected>
auto selection_of(const In& input, const Selected&... entries) {
  if constexpr (any_mistaken<Selected...>) {
    return first_mistake<Selected...>();
  } else {
    using layout = selection_layout<width<In>, Selected...>;
    using plan = project_plan<decltype(with_computed(input, entries.bound...)), layout>;
    if constexpr (repeated_name(plan::columns, layout::picks).empty()) {
      return plan{with_computed(input, entries.bound...)};
    } else {
      return mistake<repeated_name(plan::columns, layout::picks)>{};
    }
  }
}

/// Where with_computed puts each of `Bound`.
template <class In, class... Bound>
inline constexpr auto computed_places = [] {
  [[maybe_unused]] std::size_t next = width<In>;
  return std::array<std::size_t, sizeof...(Bound)>{source_of<Bound>(next)...};
}();

template <class Plan>
auto with_all_rows(const Plan& plan) {
  if constexpr (mistaken<Plan>) {
    return plan;
  } else {
    return all_rows_plan<Plan>{plan};
  }
}

template <class... Entries>
struct select_stage {
  static constexpr std::string_view name = "select";
  tuple<Entries...> entries;

  template <class In>
  auto after(const In& input) const {
    return unpack(entries, [&](const Entries&... each) {
      return with_all_rows(selection_of(input, bind_entry<In>(each)...));
    });
  }
};

}  // namespace detail

/// Keeps just these columns, in this order: "Id"_col, or "Who"_col = expression. Entries see the input's
/// columns, not one another.
template <detail::entry First, detail::entry... Rest>
auto select(const First& first, const Rest&... rest) {
  return detail::chain_of(detail::select_stage<First, Rest...>{detail::tuple_of(first, rest...)});
}

}  // namespace millrace
