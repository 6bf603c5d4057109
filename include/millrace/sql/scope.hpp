#pragma once

// What names mean, and which types constants take. The compiler and check_syntax share it.

#include <millrace/sql/tree.hpp>

namespace millrace::detail::sql {

/// A formula's one table has no alias; its columns' own qualifiers serve.
struct scope_table {
  std::string_view alias = "";
  column_span columns{};
  std::size_t offset = 0;  // of its first column in the joined row
  bool only_filters = false;
};

constexpr std::size_t end_of(const scope_table& table) {
  return table.offset + (table.only_filters ? 0 : table.columns.size());
}

using scope_tables = std::span<const scope_table>;

constexpr std::string_view without_suffix(std::string_view table) {
  const std::uint64_t suffix = table.size() > 5 ? hash_of(table.substr(table.size() - 5)) : 0;
  return suffix == keyword("__dll").hash || suffix == keyword("__dlm").hash
             ? table.substr(0, table.size() - 5)
             : table;
}

/// Either may leave out __dll or __dlm.
constexpr bool same_table(std::string_view a, std::string_view b) {
  const bool both_have_one = without_suffix(a) != a && without_suffix(b) != b;
  return both_have_one ? same_loosely(a, b) : same_loosely(without_suffix(a), without_suffix(b));
}

/// The table with exactly that name, or else the only one like it.
constexpr std::size_t find_table(column_span known, std::string_view name) {
  std::size_t found = no_column;
  std::size_t count = 0;
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (known[i].name == name) return i;
    if (same_table(known[i].name, name) && ++count == 1) found = i;
  }
  return count == 1 ? found : no_column;
}

constexpr message hint_among(column_span known, std::string_view name) {
  const std::size_t nearest = nearest_column(known, name);
  return nearest == no_column ? message{} : say("; did you mean ", known[nearest].name, "?");
}

constexpr message unknown_table(column_span known, std::string_view name) {
  const message hint = hint_among(known, name);
  return say("no one table is called ", name, hint.empty() ? say(".") : hint,
             " Tables: ", list_columns(known));
}

struct place {
  std::size_t table = no_column;
  std::size_t column = no_column;

  constexpr explicit operator bool() const { return table != no_column; }
};

struct resolution {
  place found;
  place rival;
};

/// Whether a reference can see a table: ON sees those so far, and only its own ON sees a semi or anti join's.
constexpr bool can_see(const tree_node& reference, scope_tables tables, std::size_t table) {
  const auto own = static_cast<std::size_t>(reference.value);
  if ((own != 0 && table >= own) || (tables[table].only_filters && table + 1 != own)) return false;
  return reference.qualifier.empty() || tables[table].alias.empty()
         || same_table(tables[table].alias, reference.qualifier);
}

constexpr resolution resolve(const tree_node& reference, scope_tables tables) {
  resolution result;
  for (std::size_t t = 0; t < tables.size(); ++t) {
    if (!can_see(reference, tables, t)) continue;
    const column_span columns = tables[t].columns;
    const bool needs_qualifier = tables[t].alias.empty() && !reference.qualifier.empty();
    for (const bool exactly : {true, false}) {
      for (const column *first = columns.data(), *each = first, *end = first + columns.size(); each != end;
           ++each) {
        if (exactly ? each->name != reference.name
                    : each->name.empty() || !same_loosely(each->name, reference.name))
          continue;
        if ((needs_qualifier && !same_table(each->qualifier, reference.qualifier))
            || (each->equated && result.found.table == t))
          continue;
        (result.found ? result.rival : result.found) = {t, static_cast<std::size_t>(each - first)};
      }
      if (result.found.table == t || result.rival.table == t) break;
    }
  }
  return result;
}

/// Why a reference does not find exactly one column.
constexpr message unresolved(const tree_node& reference, scope_tables tables) {
  const auto spelled = [&](place at) {
    const column& found = tables[at.table].columns[at.column];
    return say(tables[at.table].alias.empty() ? found.qualifier : tables[at.table].alias, ".", found.name);
  };
  if (const auto [found, rival] = resolve(reference, tables); rival)
    return say(reference.name, " is ambiguous; write ", spelled(found), " or ", spelled(rival));
  const std::string_view bare = reference.name.substr(0, reference.name.rfind("__"));
  message hint;
  message seen;
  message aliases;
  for (std::size_t t = 0; t < tables.size(); ++t) {
    aliases.add(say(t == 0 ? "" : ", ", tables[t].alias));
    if (!can_see(reference, tables, t)) continue;
    for (const std::string_view spelling : {reference.name, bare})
      hint = hint.empty() ? hint_among(tables[t].columns, spelling) : hint;
    seen.add(say(seen.empty() ? "" : ", ", list_columns(tables[t].columns)));
  }
  if (seen.empty() && !reference.qualifier.empty())
    return say("no table here is called ", reference.qualifier, ". Tables: ", aliases);
  return say("no column ", reference.name, hint.empty() ? say(".") : hint, " Columns: ", seen);
}

constexpr bool is_column(const tree_node& part, scope_tables tables) {
  return part.kind == node_kind::column || (part.kind == node_kind::quoted && resolve(part, tables).found);
}

/// The tables that an expression reads, as bits.
constexpr std::uint64_t tables_read(const tree& parsed, std::size_t at, scope_tables tables) {
  at = parsed.through_aliases(at);
  if (is_column(parsed[at], tables)) {
    const place found = resolve(parsed[at], tables).found;
    return found ? std::uint64_t{1} << found.table : 0;
  }
  std::uint64_t read = 0;
  for (std::size_t each = parsed[at].first; each != 0; each = parsed[each].next)
    read |= tables_read(parsed, each, tables);
  return read;
}

/// Calls `visit` with each part that AND joins.
template <class Visit>
constexpr void for_each_conjunct(const tree& parsed, std::size_t at, const Visit& visit) {
  if (at == 0) return;
  if (parsed[at].kind != node_kind::call || parsed[at].name != "AND") return visit(at);
  for (std::size_t each = parsed[at].first; each != 0; each = parsed[each].next)
    for_each_conjunct(parsed, each, visit);
}

struct key_sides {
  std::size_t left = 0;  // 0 if the conjunct is no key
  std::size_t right = 0;
};

/// A join's key equates something of `table` with something of the tables before it.
constexpr key_sides as_key(const tree& parsed, std::size_t conjunct, scope_tables tables, std::size_t table) {
  if (parsed[conjunct].kind != node_kind::call || parsed[conjunct].name != "=") return {};
  const std::uint64_t own = std::uint64_t{1} << table;
  const auto fits = [&](key_sides sides) {
    const std::uint64_t earlier = tables_read(parsed, sides.left, tables);
    return earlier != 0 && earlier < own && tables_read(parsed, sides.right, tables) == own;
  };
  const key_sides written{parsed.child(conjunct, 0), parsed.child(conjunct, 1)};
  return fits(written)                         ? written
         : fits({written.right, written.left}) ? key_sides{written.right, written.left}
                                               : key_sides{};
}

struct output_column {
  std::size_t item = 0;
  std::size_t column = no_column;  // in the joined row, for one that a star stands for
  const detail::column* source = nullptr;
};

/// A star that finds no table is given once, without a column.
template <class Visit>
constexpr void for_each_output(const tree& parsed, std::size_t item_list, scope_tables tables,
                               const Visit& visit) {
  for (std::size_t item = parsed[item_list].first; item != 0; item = parsed[item].next) {
    bool is_expanded = false;
    for (std::size_t t = 0; t < tables.size() && parsed[item].kind == node_kind::star; ++t) {
      if (!can_see(parsed[item], tables, t)) continue;
      is_expanded = true;
      for (std::size_t c = 0; c < tables[t].columns.size(); ++c) {
        if (!tables[t].columns[c].name.empty())
          visit(output_column{item, tables[t].offset + c, &tables[t].columns[c]});
      }
    }
    if (!is_expanded) visit(output_column{item});
  }
}

/// Of a computed column without an alias.
constexpr message default_name(std::size_t rank) { return say("column", rank + 1); }

// NULL and a parameter take the type of the value beside them, and text beside a time is a time.

constexpr bool is_untyped(const tree_node& part) {
  return part.kind == node_kind::null || part.kind == node_kind::parameter;
}

constexpr bool is_text_constant(const tree_node& part, scope_tables tables) {
  return part.kind == node_kind::string || (part.kind == node_kind::quoted && !is_column(part, tables));
}

constexpr bool is_condition_of_case(const tree& parsed, std::size_t call, std::size_t rank) {
  return parsed[call].name == "CASE" && rank % 2 == 0 && parsed[parsed.child(call, rank)].next != 0;
}

/// The argument whose type the others take, or 0.
constexpr std::size_t model_argument(const tree& parsed, std::size_t call, scope_tables tables) {
  std::size_t fallback = 0;
  const bool joins_text = hash_of(parsed[call].name.substr(0, 6)) == keyword("concat").hash;
  const bool skips_first = hash_of(parsed[call].name) == keyword("if").hash;
  for (std::size_t each = parsed[call].first, rank = 0; each != 0 && !joins_text;
       each = parsed[each].next, ++rank) {
    const tree_node& argument = parsed[parsed.through_aliases(each)];
    if (is_untyped(argument) || is_condition_of_case(parsed, call, rank) || (skips_first && rank == 0))
      continue;
    if (!is_text_constant(argument, tables)) return each;
    fallback = each;
  }
  return fallback;
}

constexpr data_type constant_type(const tree_node& constant, data_type beside) {
  const bool adapts = is_untyped(constant) ? beside && !beside.is(kind::other) : beside.is_time();
  if (!adapts) return {kind::text};
  // Or the time of day in '2025-01-01 12:00' would be cut off.
  return !is_untyped(constant) && constant.name.size() > 10 ? data_type{kind::datetime}
                                                            : beside.or_null(false);
}

constexpr message not_a_list(data_type type) { return say("EXPLODE needs a list, but got ", name_of(type)); }
constexpr message unequal_widths(std::size_t first, std::size_t second) {
  return say("the first SELECT has ", first, " columns, but this one has ", second);
}
constexpr message not_a_condition(data_type type) {
  return say("the condition must be true or false, but it is ", name_of(type));
}

}  // namespace millrace::detail::sql
