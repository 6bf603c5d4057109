#pragma once

// From a parsed statement to the nodes that the piped form would have.

#include <millrace/sql/expressions.hpp>

namespace millrace::detail::sql {

template <fixed_string Name, class Rows>
struct table_binding {
  static constexpr std::string_view name = Name.view();
  using rows_type = Rows;
  Rows rows;
};

/// A JSON_TABLE's item, which has no name, and then its columns.
template <class Key, std::size_t Node>
inline constexpr auto json_columns = [] {
  std::array<column, tree_for<Key>.child_count(Node)> all{};
  for (std::size_t i = 1; i < all.size(); ++i)
    all[i] = {tree_for<Key>[tree_for<Key>.child(Node, i)].name,
              tree_for<Key>[tree_for<Key>.child(Node, i)].type};
  return all;
}();

template <class Key, std::size_t Select, class... Bindings>
struct select_scope {
  using key = Key;
  static constexpr std::array<column, sizeof...(Bindings)> bound_names{column{Bindings::name}...};

  static constexpr std::size_t list(clause which) { return tree_for<Key>.child(Select, which); }
  static constexpr std::size_t table_node(std::size_t rank) {
    return tree_for<Key>.child(list(clause::tables), rank);
  }
  static constexpr std::size_t binding_of(std::size_t node) {
    return find_table(bound_names, tree_for<Key>[node].name);
  }

  /// The node of a table that nothing is bound to, or 0.
  static constexpr std::size_t unbound = [] {
    std::size_t each = tree_for<Key>[list(clause::tables)].first;
    while (each != 0 && (tree_for<Key>[each].kind == node_kind::json_table || binding_of(each) != no_column))
      each = tree_for<Key>[each].next;
    return each;
  }();

  static constexpr auto tables = []<std::size_t... Node>(std::index_sequence<Node...>) {
    const column_span given[] = {column_span(Bindings::rows_type::columns)..., {}};
    std::array<scope_table, sizeof...(Node)> all{
        scope_table{tree_for<Key>[Node].qualifier,
                    tree_for<Key>[Node].kind == node_kind::json_table
                        ? column_span(json_columns<Key, Node>)
                        : given[std::min(binding_of(Node), sizeof...(Bindings))],
                    0, only_filters(static_cast<join_kind>(tree_for<Key>[Node].value))}...};
    for (std::size_t t = 1; t < all.size(); ++t) all[t].offset = end_of(all[t - 1]);
    return all;
  }(children_of<Key, list(clause::tables)>());

  static constexpr std::size_t width = end_of(tables.back());
  static constexpr bool has_keys = tree_for<Key>[list(keys)].first != 0;

  /// A join binds to its right side alone, which has the table's alias for its name.
  template <class Schema>
  static constexpr std::size_t base_in() {
    if constexpr (requires { Schema::name; }) {
      for (const scope_table& each : tables) {
        if (each.alias == Schema::name) return each.offset;
      }
    }
    return 0;
  }
};

template <fixed_string Name, class MakePlan>
struct lowered_stage {
  static constexpr std::string_view name = Name.view();
  MakePlan after;
};

/// `make_plan(rows)` as a node.
template <fixed_string Name, class Rows, class MakePlan>
auto then(const Rows& rows, const MakePlan& make_plan) {
  return extended(rows, lowered_stage<Name, MakePlan>{make_plan});
}

template <std::size_t Node, class Key>
constexpr auto conjuncts_of() {
  constexpr auto listed = [] {
    std::pair<std::array<std::size_t, max_columns>, std::size_t> all{};
    for_each_conjunct(tree_for<Key>, Node, [&](std::size_t each) { all.first[all.second++] = each; });
    return all;
  }();
  return sequence_of<listed.first>(std::make_index_sequence<listed.second>{});
}

template <class... Parts>
auto all_of(const tuple<Parts...>& parts) {
  return connected<false, 0, sizeof...(Parts)>(parts);
}

template <class Scope, clause Which, class Rows>
auto filtered(const Rows& rows) {
  constexpr std::size_t condition = tree_for<typename Scope::key>[Scope::list(Which)].first;
  if constexpr (condition == 0) {
    return rows;
  } else {
    return [&]<std::size_t... Part>(std::index_sequence<Part...>) {
      return placed<typename Scope::key, condition>(
          extended_by(rows, filter(all_of(tuple_of(expression_at<Scope, Part>{}...)))));
    }(conjuncts_of<condition, typename Scope::key>());
  }
}

template <class Scope, std::size_t Table, class Left, class Right, std::size_t... Part>
auto joined_to(const Left& left, const Right& right, std::index_sequence<Part...> /*conjuncts*/) {
  using key = typename Scope::key;
  constexpr std::size_t node = Scope::table_node(Table);
  const auto equalities = concatenated([] {
    constexpr key_sides sides = as_key(tree_for<key>, Part, Scope::tables, Table);
    return tuple_if<sides.left != 0>(expression_at<Scope, sides.left>{}
                                     == expression_at<Scope, sides.right>{});
  }()...);
  const auto others = concatenated(
      tuple_if<as_key(tree_for<key>, Part, Scope::tables, Table).left == 0>(expression_at<Scope, Part>{})...);
  const auto with = [&](const auto&... options) {
    const auto keys = unpack(equalities, []<class... Each>(const Each&... each) {
      return join_condition<Each...>{tuple_of(each...)};
    });
    return placed<key, node>(extended_by(
        left, join_chain<static_cast<join_kind>(tree_for<key>[node].value), qualifier_at<key, node>>(
                  right, keys, options...)));
  };
  if constexpr (decltype(others)::size_ == 0) {
    return with();
  } else {
    return with(millrace::where(all_of(others)));
  }
}

/// Appends a nameless column, with a row for each item of `items`.
template <class Key, std::size_t Node, class In, class List>
auto exploded(const In& input, const List& items) {
  if constexpr (mistaken<List>) {
    return placed<Key, Node>(items);
  } else if constexpr (!any_list<plain_t<typename List::type>>) {
    return mistake_at<Key, Node, not_a_list(type_of<typename List::type>)>();
  } else {
    return explode_plan<In, width<In>, unnamed, List, false>{{}, input, items};
  }
}

/// They depend on `Key` only so that a build without them does not look at their uses.
template <class Key>
inline constexpr std::size_t json_items_entry = function_named(json_items_function);
template <class Key>
inline constexpr std::size_t json_lookup_entry = function_named("get_json_object");

template <class Key, std::size_t Item, class In>
In with_json_columns(const In& input, std::index_sequence<> /*columns*/) {
  return input;
}

template <class Key, std::size_t Item, class In, std::size_t Node, std::size_t... Rest>
auto with_json_columns(const In& input, std::index_sequence<Node, Rest...> /*columns*/) {
  const auto found = at<json_lookup_entry<Key>>(functions)
                         .build(column_number<Item>{}, qualifier_at<Key, Node>.view())
                         .template bind<In>();
  auto value = cast_to_type_at<Key, Node, In, false>(found);
  return with_json_columns<Key, Item>(
      compute_plan<In, width<In>, column_name<name_at<Key, Node>>, decltype(value)>{input, value},
      std::index_sequence<Rest...>{});
}

template <class Scope, std::size_t Node, class Rows, std::size_t Document, std::size_t... Column>
auto with_json_table(const Rows& rows, std::index_sequence<Document, Column...> /*children*/) {
  using key = typename Scope::key;
  if constexpr (json_items_entry<key> == no_column) {
    return mistake_at<key, Node, say("JSON_TABLE", needs_text)>();
  } else {
    const auto items = then<"JSON_TABLE">(rows, []<class In>(const In& input) {
      return exploded<key, Node>(input,
                                 at<json_items_entry<key>>(functions)
                                     .build(expression_at<Scope, Document>{}, name_at<key, Node>.view())
                                     .template bind<In>());
    });
    return then<"JSON_TABLE columns">(items, []<class In>(const In& input) {
      return with_all_rows(with_json_columns<key, width<In> - 1>(input, std::index_sequence<Column...>{}));
    });
  }
}

/// Joins the tables from `Table` on to `rows`.
template <class Scope, std::size_t Table, class Rows, class Bindings>
auto from(const Rows& rows, const Bindings& bindings) {
  using key = typename Scope::key;
  if constexpr (mistaken<Rows> || Table == Scope::tables.size()) {
    return rows;
  } else if constexpr (constexpr std::size_t node = Scope::table_node(Table);
                       tree_for<key>[node].kind == node_kind::json_table) {
    return from<Scope, Table + 1>(with_json_table<Scope, node>(rows, children_of<key, node>()), bindings);
  } else {
    return from<Scope, Table + 1>(joined_to<Scope, Table>(rows, at<Scope::binding_of(node)>(bindings).rows,
                                                          conjuncts_of<tree_for<key>[node].first, key>()),
                                  bindings);
  }
}

template <class Scope, class Rows>
Rows with_explodes(const Rows& rows, std::index_sequence<> /*lists*/) {
  return rows;
}

template <class Scope, class Rows, std::size_t List, std::size_t... Rest>
auto with_explodes(const Rows& rows, std::index_sequence<List, Rest...> /*lists*/) {
  const auto each_item = []<class In>(const In& input) {
    return exploded<typename Scope::key, List>(input, lower<Scope, List, In>());
  };
  return with_explodes<Scope>(then<"explode">(rows, each_item), std::index_sequence<Rest...>{});
}

template <class Name, class Bound>
auto as_selected(const Bound& bound) {
  if constexpr (mistaken<Bound>) {
    return bound;
  } else {
    return selected<Name, Bound>{bound};
  }
}

template <class Scope, class Rows, std::size_t... Key, std::size_t... Call>
auto in_groups(const Rows& rows, std::index_sequence<Key...> /*keys*/,
               std::index_sequence<Call...> /*calls*/) {
  return then<"aggregate">(rows, []<class In>(const In& input) {
    return grouped(input, tuple_of(checked_key<In>(as_selected<unnamed>(lower<Scope, Key, In>()))...),
                   tuple_of(lower<Scope, Call, In>()...));
  });
}

template <class Scope>
inline constexpr auto outputs_of = [] {
  std::pair<std::array<output_column, max_columns>, std::size_t> all{};
  for_each_output(tree_for<typename Scope::key>, Scope::list(items), Scope::tables,
                  [&](const output_column& each) {
                    if (all.second < max_columns) all.first[all.second++] = each;
                  });
  return all;
}();

template <class In, class Bound>
constexpr bool has_own_name() {
  if constexpr (bound_column<Bound>) return !In::columns[Bound::index].name.empty();
  return false;
}

template <class Scope, std::size_t Rank, class In>
auto lower_output() {
  using key = typename Scope::key;
  constexpr output_column output = outputs_of<Scope>.first[Rank];
  if constexpr (tree_for<key>[output.item].kind == node_kind::star && output.column == no_column) {
    return mistake_at<key, output.item, unresolved(tree_for<key>[output.item], Scope::tables)>();
  } else if constexpr (output.column != no_column) {
    return selected<unnamed, column_at<output.column, value_at<In, output.column>>>{};
  } else {
    auto bound = lower<Scope, tree_for<key>[output.item].first, In>();
    if constexpr (!tree_for<key>[output.item].name.empty()) {
      return as_selected<column_name<name_at<key, output.item>>>(bound);
    } else if constexpr (has_own_name<In, decltype(bound)>()) {
      return as_selected<unnamed>(bound);
    } else {
      return as_selected<column_name<fixed<default_name(Rank).size()>(default_name(Rank).view())>>(bound);
    }
  }
}

/// ORDER BY and LIMIT. `expression_for(node)` gives a key.
template <class Key, class Rows, class ExpressionFor>
auto ordered(const Rows& rows, const ExpressionFor& expression_for) {
  constexpr std::size_t root = tree_for<Key>.root;
  auto sorted = [&]<std::size_t... Order>(std::index_sequence<Order...>) {
    if constexpr (sizeof...(Order) == 0) {
      return rows;
    } else {
      return placed<Key, tree_for<Key>.child(root, 1)>(extended_by(
          rows, order_by(directed<decltype(expression_for(
                                      std::integral_constant<std::size_t, tree_for<Key>[Order].first>{})),
                                  tree_for<Key>[Order].flag, tree_for<Key>[Order].second_flag>{}...)));
    }
  }(children_of<Key, tree_for<Key>.child(root, 1)>());
  if constexpr (constexpr std::int64_t count = tree_for<Key>[root].value; count < 0) {
    return sorted;
  } else {
    return extended_by(sorted, limit(count));
  }
}

/// A filter would otherwise be moved into the user's own join, whose sides this statement does not know.
template <class Plan>
auto sealed(const pipeline<Plan>& rows) {
  if constexpr (requires { typename Plan::takes_filters; }) {
    return pipeline_of(
        with_all_rows(project_plan<pipeline<Plan>, subset_layout<column_set::first(width<Plan>)>>{rows}),
        "table");
  } else {
    return rows;
  }
}

template <class Key, std::size_t Select, class... Bindings>
auto lower_select(const tuple<Bindings...>& bindings) {
  using scope = select_scope<Key, Select, Bindings...>;
  if constexpr (scope::unbound != 0) {
    return mistake_at<Key, scope::unbound,
                      unknown_table(scope::bound_names, tree_for<Key>[scope::unbound].name)>();
  } else {
    const auto joined =
        from<scope, 1>(sealed(at<scope::binding_of(scope::table_node(0))>(bindings).rows), bindings);
    auto rows =
        with_explodes<scope>(filtered<scope, where>(joined), children_of<Key, scope::list(explodes)>());
    auto groups = [&] {
      if constexpr (tree_for<Key>[Select].value == 0) {
        return rows;
      } else {
        return filtered<scope, having>(in_groups<scope>(rows, children_of<Key, scope::list(keys)>(),
                                                        children_of<Key, scope::list(aggregates)>()));
      }
    }();
    const auto in_order = [&] {
      if constexpr (tree_for<Key>[tree_for<Key>.root].flag) {
        return groups;
      } else {
        return ordered<Key>(groups, [](auto node) { return expression_at<scope, node>{}; });
      }
    }();
    auto results = placed<Key, Select>(then<"select">(in_order, []<class In>(const In& input) {
      return [&]<std::size_t... Rank>(std::index_sequence<Rank...>) {
        return with_all_rows(selection_of(input, lower_output<scope, Rank, In>()...));
      }(std::make_index_sequence<outputs_of<scope>.second>{});
    }));
    if constexpr (tree_for<Key>[Select].flag) {
      return placed<Key, Select>(extended_by(results, distinct()));
    } else {
      return results;
    }
  }
}

/// UNION pairs columns by place.
template <class First>
struct named_like {
  static constexpr auto picks = [] {
    std::array<pick, width<First>> all{};
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = {i, First::columns[i].name};
    return all;
  }();
};

template <class Key, class Rows, class Bindings>
Rows united(const Rows& rows, const Bindings& /*bindings*/, std::index_sequence<> /*selects*/) {
  return rows;
}

template <class Key, class Rows, class Bindings, std::size_t Select, std::size_t... Rest>
auto united(const Rows& rows, const Bindings& bindings, std::index_sequence<Select, Rest...> /*selects*/) {
  using other = decltype(lower_select<Key, Select>(bindings));
  if constexpr (any_mistaken<Rows, other>) {
    return first_mistake<Rows, other>();
  } else if constexpr (width<Rows> != width<other>) {
    return mistake_at<Key, Select, unequal_widths(width<Rows>, width<other>)>();
  } else {
    const auto renamed = pipeline_of(
        with_all_rows(project_plan<other, named_like<Rows>>{lower_select<Key, Select>(bindings)}), "union");
    const auto both = placed<Key, Select>(extended_by(rows, append(renamed)));
    if constexpr (tree_for<Key>[Select].second_flag) {
      return united<Key>(both, bindings, std::index_sequence<Rest...>{});
    } else {
      return united<Key>(placed<Key, Select>(extended_by(both, distinct())), bindings,
                         std::index_sequence<Rest...>{});
    }
  }
}

template <class Key, class... Bindings>
auto lower_statement(const tuple<Bindings...>& bindings) {
  constexpr std::size_t root = tree_for<Key>.root;
  const auto rows = [&]<std::size_t First, std::size_t... Rest>(std::index_sequence<First, Rest...>) {
    return united<Key>(lower_select<Key, First>(bindings), bindings, std::index_sequence<Rest...>{});
  }(children_of<Key, tree_for<Key>.child(root, 0)>());
  if constexpr (tree_for<Key>[root].flag) {
    return placed<Key, root>(ordered<Key>(rows, [](auto node) { return formula_at<Key, node>{}; }));
  } else {
    return placed<Key, root>(rows);
  }
}

}  // namespace millrace::detail::sql
