#pragma once

// For nodes that keep their input's rows and add a value from other rows to each: window and hierarchies.

#include <millrace/nodes/aggregate.hpp>

namespace millrace::detail {

/// The input's columns, then a nameless one for each call.
template <class In, class... Calls>
struct with_call_columns {
  static constexpr std::size_t input_width = width<In>;
  static constexpr std::string_view origin = In::origin;
  static constexpr std::string_view role = breaks_loop;
  using record_type = void;

  template <std::size_t I>
  using value = type_at<(I < input_width ? 0 : I - input_width + 1), value_at<In, (I < input_width ? I : 0)>,
                        typename Calls::type...>;

  static constexpr auto columns = [] {
    std::array<column, input_width + sizeof...(Calls)> all{};
    std::size_t i = 0;
    for (; i < input_width; ++i) all[i] = In::columns[i];
    ((all[i++].type = type_of<typename Calls::type>), ...);
    return all;
  }();

  /// The calls that `needed` asks for.
  static constexpr column_set used_by(const column_set& needed) {
    return needed.slice(input_width, columns.size());
  }
};

template <class... Calls, std::size_t... Used>
auto chosen_calls([[maybe_unused]] const tuple<Calls...>& calls, std::index_sequence<Used...> /*used*/) {
  return tuple_of(at<Used>(calls)...);
}

template <class Calls>
inline constexpr expression_traits traits_of_all{};
template <class... Calls>
inline constexpr expression_traits traits_of_all<tuple<Calls...>> = traits_of<Calls...>;

/// Binds the calls in `entries`; a tuple of them, or a mistake.
template <class In, fixed_string Node, class... Entries>
auto bind_calls(const tuple<Entries...>& entries) {
  if constexpr (!(is_assignment<Entries> && ...)) {
    return unnamed_entry{};
  } else {
    const auto together = []<class... Calls>(const Calls&... calls) {
      if constexpr (any_mistaken<Calls...>) {
        return first_mistake<Calls...>();
      } else {
        return tuple_of(calls...);
      }
    };
    return unpack(
        unpack(entries, [](const Entries&... each) { return concatenated(calls_in(each.value)...); }),
        [&](const auto&... calls) { return together(bind_aggregate<In, Node, false>(calls)...); });
  }
}

template <class Plan>
constexpr column_set named_columns() {
  column_set named;
  for (std::size_t i = 0; i < width<Plan>; ++i) {
    if (!Plan::columns[i].name.empty()) named.add(i);
  }
  return named;
}

template <class Plan>
auto without_nameless(const Plan& plan) {
  if constexpr (mistaken<Plan>) {
    return plan;
  } else {
    return project_plan<Plan, subset_layout<named_columns<Plan>()>>{plan};
  }
}

/// Computes the entries from the call columns of `plan`, and drops those.
template <class Plan, class... Entries>
auto with_entries(const Plan& plan, const tuple<Entries...>& entries) {
  return [&]<std::size_t... E>(std::index_sequence<E...>) {
    return without_nameless(with_assignments(
        plan,
        without_calls<Plan::input_width + calls_before<decltype(Entries::value)...>(E)>(at<E>(entries))...));
  }(std::index_sequence_for<Entries...>{});
}

}  // namespace millrace::detail
