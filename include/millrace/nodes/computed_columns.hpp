#pragma once

// Nameless columns for several expressions at once. One node for all of them keeps a long select shallow,
// which the compiler needs.

#include <millrace/nodes/pipeline.hpp>

namespace millrace::detail {

/// The columns from `First` on that are in `Used` are computed as each row passes, and carried in its
/// position.
template <class Base, std::size_t First, column_set Used, class... Formulas>
struct extended_flow {
  struct position {
    position_t<Base> base;
    tuple<typename Formulas::type...> values;
  };
  static constexpr bool dense = is_dense<Base>;

  Base base;
  held_t<tuple<Formulas...>> formulas;
  site where;

  std::size_t capacity() const { return base.capacity(); }
  template <std::size_t I>
  auto get(const position& row) const {
    if constexpr (I < First) {
      return base.template get<I>(row.base);
    } else {
      return at<Used.rank(I - First)>(row.values);
    }
  }
  template <class F>
  void for_each(F visit) const {
    base.for_each([&](const position_t<Base>& row) {
      unpack(formulas, [&](const Formulas&... each) {
        visit(position{row, tuple<typename Formulas::type...>{where.evaluate(each, base, row)...}});
      });
    });
  }
};

template <std::size_t First, column_set Used, class Next, class... Formulas>
struct extending_sink : relay<Next> {
  tuple<Formulas...> formulas;

  void start() {
    prime(formulas, this->step);
    this->next.start();
  }
  template <class Flow>
  void push(const Flow& flow, lane& here) {
    this->next.push(extended_flow<Flow, First, Used, Formulas...>{flow, formulas, {this->step, here}}, here);
  }
};

template <class In, class... Formulas>
struct extended_plan {
  static constexpr std::size_t first = width<In>;
  static constexpr bool stateful = In::stateful || traits_of<Formulas...>.stateful;
  static constexpr std::string_view origin = In::origin;
  static constexpr std::string_view role = role_of<In>();
  using record_type = void;

  template <std::size_t I>
  using value =
      type_at<(I < first ? 0 : I - first + 1), value_at<In, (I < first ? I : 0)>, typename Formulas::type...>;

  static constexpr auto columns = [] {
    std::array<column, first + sizeof...(Formulas)> all{};
    std::size_t i = 0;
    for (; i < first; ++i) all[i] = In::columns[i];
    for (const column& each :
         {column{"", type_of<typename Formulas::type>, origin, false, is_pooled<In, Formulas>()}...})
      all[i++] = each;
    return all;
  }();

  In input;
  tuple<Formulas...> formulas;

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    return attach_used<Needed>(step, next, indices_of<Needed.slice(first, columns.size())>{});
  }

 private:
  template <column_set Needed, class Next, std::size_t... Used>
  decltype(auto) attach_used(node& step, Next& next, std::index_sequence<Used...> /*used*/) const {
    if constexpr (sizeof...(Used) == 0) {
      return input.template attach<Needed>(step, next);
    } else {
      using sink =
          extending_sink<first, Needed.slice(first, columns.size()), Next, type_at<Used, Formulas...>...>;
      return input.template attach<Needed.slice(0, first) | traits_of<type_at<Used, Formulas...>...>.reads>(
          step, step.run().make<sink>(relay<Next>{step, next}, tuple_of(at<Used>(formulas)...)));
    }
  }
};

/// Appends a nameless column for each bound expression.
template <class In, class... Bound>
auto with_appended(const In& input, const Bound&... bound) {
  if constexpr (sizeof...(Bound) == 0) {
    return input;
  } else {
    return extended_plan<In, Bound...>{input, tuple_of(bound...)};
  }
}

template <class... Bound>
inline constexpr column_set computed_among = [] {
  column_set computed;
  std::size_t i = 0;
  for (const bool is_column : std::initializer_list<bool>{bound_column<Bound>...}) {
    if (!is_column) computed.add(i);
    ++i;
  }
  return computed;
}();

/// The same for each that is not just a column.
template <class In, class... Bound>
auto with_computed(const In& input, const Bound&... bound) {
  return [&]<std::size_t... I>([[maybe_unused]] const tuple<Bound...>& all, std::index_sequence<I...>) {
    return with_appended(input, at<I>(all)...);
  }(tuple_of(bound...), indices_of<computed_among<Bound...>>{});
}

}  // namespace millrace::detail
