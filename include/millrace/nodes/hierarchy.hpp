#pragma once

// Rows that name their parents: roll_up and flatten_hierarchy.

#include <millrace/exec/forest.hpp>
#include <millrace/nodes/call_columns.hpp>
#include <millrace/nodes/join_build.hpp>

namespace millrace {
namespace detail {

/// The operand's values from the root down to the row.
struct ancestry {
  static constexpr std::string_view name = "path";
  static constexpr std::string_view node = "roll_up";
  static constexpr std::string_view needs = "a value";
  static constexpr bool null_if_empty = false;
  static constexpr data_type rule(data_type /*value*/) { return {kind::other}; }
  template <class T>
  using own_call_type = list<T>;
};

template <class Tree, class Columns, column_set Used, class Calls, class Next>
class hierarchy_sink;

template <class Tree, class Columns, column_set Used, class... Calls, class Next>
class hierarchy_sink<Tree, Columns, Used, tuple<Calls...>, Next> {
  using parent_key = decltype(Tree::keys_type::left);
  using own_key = decltype(Tree::keys_type::right);
  using key = typename own_key::type;
  using builder = build_sink<own_key, Columns>;
  using states = tuple<typename Calls::state...>;

  struct tree_flow {
    using position = row_id;
    const hierarchy_sink& tree;
    arena& scratch;

    template <std::size_t I>
    auto get(row_id id) const {
      if constexpr (I < Tree::input_width) {
        return Columns::template get<I>(tree.table_.rows.template get<typename builder::row>(id).payload);
      } else {
        return tree.step_.guard([&] { return result<Used.rank(I - Tree::input_width)>(id); });
      }
    }

    template <std::size_t K>
    auto result(row_id id) const {
      using call = type_at<K, Calls...>;
      if constexpr (std::same_as<typename call::function_type, ancestry>) {
        std::size_t depth = 0;
        for (row_id above = id; above != no_row; above = tree.parents_[above]) ++depth;
        auto* items = scratch.array<typename call::input>(depth);
        for (std::size_t i = depth; i-- > 0; id = tree.parents_[id])
          items[i] = at<K>(tree.calls_).operand(cursor{*this, id, scratch});
        return typename call::type{items, depth};
      } else {
        return at<K>(tree.states_[id]).result();
      }
    }
  };

 public:
  hierarchy_sink(node& step, Next& next, const typename Tree::keys_type& keys, const tuple<Calls...>& calls)
      : step_(step),
        next_(next),
        parent_key_(keys.left),
        calls_(calls),
        table_(step.run().thread_count(), Columns::type::size_, sizeof(typename builder::row)),
        builder_{step, table_, keys.right} {}

  void start() {
    builder_.start();
    parent_key_.prime(step_);
    prime(calls_, step_);
    next_.start();
  }

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    builder_.push(flow, here);
  }

  void finish() {
    builder_.finish();
    step_.guard([&] {
      if (!table_.index.is_unique()) refuse("two rows have the id ", table_.index.first_repeated());
      parents_.resize(table_.rows.id_limit());
      states_.resize(table_.rows.id_limit());
      const per_thread<arena> memory(step_.run().thread_count());
      for_each_segment(
          [&](const listed_flow<tree_flow>& rows, lane& here) { link(rows, memory[here], here); });
      roll_up(memory[0]);
      for_each_segment([&](const listed_flow<tree_flow>& rows, lane& here) { next_.push(rows, here); });
    });
    next_.finish();
  }

 private:
  template <class Visit>
  void for_each_segment(const Visit& visit) {
    const auto segments = table_.rows.segments();
    const auto list_segment = [&](std::size_t segment, std::size_t /*one*/, lane& here) {
      auto* ids = here.scratch.array<row_id>(segments[segment].size);
      for (std::size_t i = 0; i < segments[segment].size; ++i) ids[i] = row_store::id_of(segment, i);
      visit(listed_flow<tree_flow>{{*this, here.scratch}, ids, segments[segment].size}, here);
    };
    step_.run().threads().scan_rows(segments.size(), list_segment, 1);
  }

  /// Finds each row's parent, and starts its aggregates with its own values.
  void link(const listed_flow<tree_flow>& rows, arena& memory, lane& here) {
    const site where{step_, here};
    key_memo<key> memo;
    const auto probed = probe(rows, parent_key_, table_, memo, where);
    rows.for_each([&](row_id id) {
      parents_[id] = no_row;
      states_[id] = states{};
      for_each_aggregate(
          [&](auto k) { at<k>(calls_).add(at<k>(states_[id]), where.row(rows.base, id), memory); });
    });
    for (std::size_t i = 0; i < probed.matched; ++i) parents_[rows.rows[probed.which[i]]] = probed.found[i];
  }

  void roll_up(arena& memory) {
    row_id in_cycle = no_row;
    const plain_vector<row_id> order = children_first(table_.rows, parents_, in_cycle);
    if (in_cycle != no_row) refuse("a row is its own ancestor; its id is ", in_cycle);
    for (const row_id id : order) {
      if (parents_[id] != no_row)
        for_each_aggregate([&](auto k) { at<k>(states_[parents_[id]]).merge(at<k>(states_[id]), memory); });
    }
  }

  template <class Visit>
  static void for_each_aggregate(const Visit& visit) {
    for_each_index<sizeof...(Calls)>([&](auto k) {
      if constexpr (!std::same_as<typename type_at<k, Calls...>::function_type, ancestry>) visit(k);
    });
  }

  [[noreturn]] void refuse(std::string_view what, row_id id) const {
    key value;
    table_.key_of(id).get(value);
    step_.fail({what, display_key(value)});
  }

  node& step_;
  Next& next_;
  parent_key parent_key_;
  tuple<Calls...> calls_;
  join_table<key> table_;
  builder builder_;
  plain_vector<row_id> parents_;
  plain_vector<states> states_;
};

/// `Keys` joins the input to itself: its parent on the left, its id on the right.
template <class In, class Keys, class... Calls>
struct hierarchy_plan : with_call_columns<In, Calls...> {
  using keys_type = Keys;
  static constexpr expression_traits key_traits = traits_of<decltype(Keys::left), decltype(Keys::right)>;
  static constexpr bool stateful = In::stateful || (key_traits | traits_of<Calls...>).stateful;

  In input;
  Keys keys;
  tuple<Calls...> calls;

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    constexpr column_set used = hierarchy_plan::used_by(Needed);
    auto wanted = chosen_calls(calls, indices_of<used>{});
    constexpr column_set kept = Needed.slice(0, width<In>) | decltype(Keys::left)::traits.reads
                                | traits_of_all<decltype(wanted)>.reads;
    using sink = hierarchy_sink<hierarchy_plan, packed_columns<In, kept>, used, decltype(wanted), Next>;
    return input.template attach<kept | key_traits.reads>(step,
                                                          step.run().make<sink>(step, next, keys, wanted));
  }
};

template <fixed_string Name, class Condition, class... Entries>
struct hierarchy_stage {
  static constexpr std::string_view name = Name.view();
  static constexpr bool holds_rows = true;
  Condition condition;
  tuple<Entries...> entries;

  template <class In>
  auto after(const In& input) const {
    using keys = decltype(bind_keys<In, In>(condition));
    using calls = decltype(bind_calls<In, "roll_up">(entries));
    if constexpr (any_mistaken<keys, calls>) {
      return first_mistake<keys, calls>();
    } else {
      return unpack(bind_calls<In, "roll_up">(entries), [&]<class... Calls>(const Calls&... each) {
        return with_entries(
            hierarchy_plan<In, keys, Calls...>{{}, input, bind_keys<In, In>(condition), tuple_of(each...)},
            entries);
      });
    }
  }
};

template <fixed_string Name, class Id, class Parent, class... Entries>
auto hierarchy_chain(const Id& id, const Parent& parent, const Entries&... entries) {
  return chain_of(
      hierarchy_stage<Name, decltype(on(parent == id)), Entries...>{on(parent == id), tuple_of(entries...)});
}

}  // namespace detail

/// Within roll_up or flatten_hierarchy: the list of this value from the root down to the row.
template <expression E>
constexpr auto path_of(const E& value) {
  return detail::aggregated(detail::ancestry{}, value);
}

/// Adds aggregates over each row and all its descendants. A row whose parent is null or absent is a root; a
/// repeated id or a cycle is an error. Rows keep their order.
template <expression Id, expression Parent, detail::entry... Entries>
auto roll_up(const Id& id, const Parent& parent, const Entries&... entries) {
  return detail::hierarchy_chain<"roll_up">(id, parent, entries...);
}

/// The same node under Data 360's other name for it: "Path"_col = path_of("Name"_col).
template <expression Id, expression Parent, detail::entry... Entries>
auto flatten_hierarchy(const Id& id, const Parent& parent, const Entries&... entries) {
  return detail::hierarchy_chain<"flatten_hierarchy">(id, parent, entries...);
}

}  // namespace millrace
