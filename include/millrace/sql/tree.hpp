#pragma once

// A parsed statement: nodes in one array, which refer to one another by place. Node 0 stands for none.

#include <millrace/nodes/join_schema.hpp>
#include <millrace/sql/lexer.hpp>

namespace millrace::detail::sql {

enum class node_kind : std::uint8_t {
  none,
  list,
  // Expressions.
  column,
  quoted,  // a column if one has that name, and otherwise text
  string,
  number,
  boolean,
  null,
  parameter,
  call,       // a function or an operator
  aggregate,  // a call that covers a group
  cast,
  grouped,   // column `value` of a group: its keys, then its aggregates
  exploded,  // the item of explode number `value`
  same_as,   // node `value`
  // The parts of a statement.
  star,
  item,
  order,
  table,        // its child is its ON
  json_table,   // its children are its document and then its columns
  json_column,  // its qualifier is its path
  select,       // its children are a list for each clause
  statement,    // its children are lists of selects and of orders; `value` is the limit, or -1
};

enum clause : std::uint8_t { items, tables, where, keys, having, aggregates, explodes, clause_count };

struct tree_node {
  node_kind kind = node_kind::none;
  const char* at = nullptr;
  std::string_view name = "";
  std::string_view qualifier = "";  // of a column; a table's alias
  std::size_t first = 0;            // child
  std::size_t next = 0;
  std::int64_t value = 0;  // also: the table whose ON a column is in, from 1, and a table's join_kind
  data_type type{};
  std::uint16_t depth = 1;
  bool flag = false;         // negative, TRY_CAST, DESC, DISTINCT; a column that its groups lack
  bool second_flag = false;  // NULLS FIRST, UNION ALL
};

struct position {
  std::size_t line = 1;
  std::size_t column = 1;
};

struct tree {
  const tree_node* nodes;
  std::string_view text;
  std::size_t root;

  constexpr const tree_node& operator[](std::size_t place) const { return nodes[place]; }

  constexpr std::size_t child(std::size_t parent, std::size_t rank) const {
    std::size_t place = nodes[parent].first;
    for (; rank > 0; --rank) place = nodes[place].next;
    return place;
  }

  constexpr std::size_t child_count(std::size_t parent) const {
    std::size_t count = 0;
    for (std::size_t place = nodes[parent].first; place != 0; place = nodes[place].next) ++count;
    return count;
  }

  constexpr std::size_t through_aliases(std::size_t place) const {
    while (nodes[place].kind == node_kind::same_as) place = static_cast<std::size_t>(nodes[place].value);
    return place;
  }

  /// Columns count characters.
  constexpr position position_of(const char* at) const {
    position found;
    for (const char* letter = text.data(); letter != at; ++letter) {
      if (*letter == '\n') found = {found.line + 1, 0};
      found.column += (*letter & 0xC0) != 0x80 ? 1 : 0;
    }
    return found;
  }

  constexpr message located(const char* at, const message& problem) const {
    const position where = position_of(at);
    return say("line ", where.line, ", column ", where.column, ": ", problem);
  }
};

/// Calls `put` with each letter of a quoted token, whose own quotes are doubled within it.
template <class Put>
constexpr void unquote(const tree_node& literal, Put put) {
  for (std::size_t i = 0; i < literal.name.size(); i += literal.name[i] == literal.name.data()[-1] ? 2U : 1U)
    put(literal.name[i]);
}

constexpr message ungrouped(const tree_node& column) {
  return say(column.name, " must be in GROUP BY or within an aggregate such as max(...)");
}

/// Whether two names differ only by case, spaces, underscores or a __c suffix.
constexpr bool same_loosely(std::string_view a, std::string_view b) {
  const auto end_of = [](std::string_view name) {
    const char* end = name.data() + name.size();
    return name.size() > 3 && end[-2] == '_' && end[-3] == '_' && lowered(end[-1]) == 'c' ? end - 3 : end;
  };
  const char *x = a.data(), *y = b.data(), *const x_end = end_of(a), *const y_end = end_of(b);
  for (;; ++x, ++y) {
    while (x != x_end && (*x == '_' || *x == ' ')) ++x;
    while (y != y_end && (*y == '_' || *y == ' ')) ++y;
    if (x == x_end || y == y_end) return x == x_end && y == y_end;
    if (lowered(*x) != lowered(*y)) return false;
  }
}

}  // namespace millrace::detail::sql
