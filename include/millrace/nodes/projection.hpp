#pragma once

// Reordering, renaming and dropping columns, which costs nothing at run time.

#include <millrace/nodes/pipeline.hpp>

namespace millrace::detail {

/// A column of the result: where it comes from, and its new name, if any.
struct pick {
  std::size_t source = 0;
  std::string_view name = "";
};

template <class Base, class Layout>
struct projected_flow {
  using position = position_t<Base>;
  static constexpr bool dense = is_dense<Base>;

  Base base;

  std::size_t capacity() const { return base.capacity(); }
  template <std::size_t I>
  auto get(const position& at) const {
    return base.template get<Layout::picks[I].source>(at);
  }
  template <std::size_t I>
    requires shares_cells<Base, Layout::picks[I].source>
  const column_view& shared_cells() const {
    return base.template shared_cells<Layout::picks[I].source>();
  }

  template <class F>
  void for_each(F visit) const {
    base.for_each(visit);
  }
};

template <class Layout, class Next>
struct project_sink : relay<Next> {
  template <class Flow>
  void push(const Flow& flow, lane& here) {
    this->next.push(projected_flow<Flow, Layout>{flow}, here);
  }
};

/// `Layout::picks` is an array of the result's columns.
template <class In, class Layout>
struct project_plan {
  static constexpr bool stateful = In::stateful;
  static constexpr std::string_view origin = In::origin;
  static constexpr std::string_view role = role_of<In>();
  using record_type = void;

  template <std::size_t I>
  using value = value_at<In, Layout::picks[I].source>;

  static constexpr auto columns = [] {
    std::array<column, Layout::picks.size()> all{};
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto [source, name] = Layout::picks[i];
      all[i] = name.empty()
                   ? In::columns[source]
                   : column{name, In::columns[source].type, origin, false, In::columns[source].pooled};
      all[i].equated =
          all[i].equated && !find_column({all.data(), i}, all[i].name).missing();  // its twin may be gone
    }
    return all;
  }();

  In input;

  static constexpr column_set sources_of(const column_set& needed) {
    column_set sources;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (needed.has(i)) sources.add(Layout::picks[i].source);
    }
    return sources;
  }

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    auto& sink = step.run().make<project_sink<Layout, Next>>(relay<Next>{step, next});
    return input.template attach<sources_of(Needed)>(step, sink);
  }
};

/// The columns in `Kept`, in their order.
template <column_set Kept>
struct subset_layout {
  static constexpr auto picks = [] {
    std::array<pick, Kept.size()> all{};
    for (std::size_t i = 0; i < all.size(); ++i) all[i].source = members_of<Kept>[i];
    return all;
  }();
};

}  // namespace millrace::detail
