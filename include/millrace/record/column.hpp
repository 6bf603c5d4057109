#pragma once

// Column descriptors, and how a name finds one.

#include <millrace/record/data_type.hpp>

#include <span>

namespace millrace::detail {

struct column {
  std::string_view name = "";
  data_type type{};
  std::string_view qualifier = "";  // its record's or join's name: "Account" in "Account.Name"
  bool equated = false;             // an inner join made it equal to an earlier column of the same name
  bool pooled = false;              // its text is a pooled_text's, in memory that is lent to the run
  std::size_t side = 0;             // grows from the left side of a join to the right
};

using column_span = std::span<const column>;

inline constexpr std::size_t no_column = static_cast<std::size_t>(-1);

/// Whether `name` is the column's qualifier and name around `separator`.
constexpr bool is_qualified_as(const column& candidate, std::string_view name, char separator) {
  const std::size_t split = candidate.qualifier.size();
  return name.size() == split + 1 + candidate.name.size() && name[split] == separator
         && name.starts_with(candidate.qualifier) && name.ends_with(candidate.name);
}

constexpr bool answers_to(const column& candidate, std::string_view name) {
  return candidate.name == name || is_qualified_as(candidate, name, '.');
}

/// Whether `name` is that of the key qualifier of the column `key`.
constexpr bool is_qualifier_name(std::string_view name, std::string_view key) {
  return name.size() == key.size() + 3 && name.starts_with("KQ_") && name.ends_with(key);
}

struct column_match {
  std::size_t index = no_column;
  std::size_t rival = no_column;  // a second column that answers to the name

  constexpr bool missing() const { return index == no_column; }
  constexpr bool unique() const { return !missing() && rival == no_column; }
};

/// Finds "Name" or "Account.Name", or failing that "Account_Name".
constexpr column_match find_column(column_span columns, std::string_view name) {
  column_match match;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!answers_to(columns[i], name)) continue;
    if (match.missing()) {
      match.index = i;
    } else if (!columns[i].equated) {
      return {match.index, i};
    }
  }
  for (std::size_t i = columns.size(); match.missing() && i-- > 0;) {
    if (is_qualified_as(columns[i], name, '_')) match.index = i;
  }
  return match;
}

constexpr std::size_t edit_distance(std::string_view a, std::string_view b) {
  constexpr std::size_t longest = 64;
  a = a.substr(0, longest);
  b = b.substr(0, longest);
  std::size_t costs[longest + 1]{};
  for (std::size_t j = 0; j <= b.size(); ++j) costs[j] = j;
  for (const char letter : a) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + ((letter | 0x20) == (b[j] | 0x20) ? 0 : 1);  // ignoring case
      diagonal = costs[j + 1];
      costs[j + 1] = std::min(replaced, std::min(costs[j], diagonal) + 1);
    }
  }
  return costs[b.size()];
}

constexpr message qualified_name(const column& of) { return say(of.qualifier, ".", of.name); }

/// The shortest name that finds the column.
constexpr message spelling_in(column_span columns, std::size_t index) {
  const column_match match = find_column(columns, columns[index].name);
  return match.unique() && match.index == index ? say(columns[index].name) : qualified_name(columns[index]);
}

constexpr message list_columns(column_span columns) {
  constexpr std::size_t room = 300;
  message list;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (list.size() > room) return say(list, " and ", columns.size() - i, " more");
    if (columns[i].name.empty()) continue;
    if (!list.empty()) list.add(", ");
    list.add(spelling_in(columns, i));
  }
  return list;
}

constexpr std::size_t nearest_column(column_span columns, std::string_view name) {
  name.remove_prefix(name.find('.') + 1);
  std::size_t nearest = no_column;
  std::size_t best = std::min<std::size_t>(name.size() / 2, 3) + 1;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::size_t size = columns[i].name.size();
    if (size + best <= name.size() || name.size() + best <= size) continue;  // spares the constexpr budget
    if (const std::size_t distance = edit_distance(name, columns[i].name); distance < best) {
      best = distance;
      nearest = i;
    }
  }
  return nearest;
}

/// Why `name` does not find exactly one column; empty if it does.
constexpr message lookup_problem(column_span columns, std::string_view name) {
  const column_match match = find_column(columns, name);
  if (match.unique()) return {};
  if (match.missing()) {
    const std::size_t nearest = nearest_column(columns, name);
    const message hint =
        nearest == no_column ? say(".") : say("; did you mean \"", spelling_in(columns, nearest), "\"?");
    return say("no column \"", name, "\"", hint, " Columns: ", list_columns(columns));
  }
  const column& first = columns[match.index];
  const column& second = columns[match.rival];
  if (first.qualifier == second.qualifier) {
    return say("\"", name, "\" is ambiguous: both sides of a join are called ", first.qualifier,
               "; name the right one, as in join<\"Other\">(...), and write \"Other.", first.name, "\"");
  }
  return say("\"", name, "\" is ambiguous; write \"", qualified_name(first), "\" or \"",
             qualified_name(second), "\"");
}

/// On output, of columns with one name all but that from the leftmost side take their qualifier as a prefix.
constexpr bool is_prefixed_on_output(column_span columns, std::size_t index) {
  const column& own = columns[index];
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if ((columns[i].side == own.side ? i < index : columns[i].side < own.side) && columns[i].name == own.name)
      return true;
  }
  return false;
}

/// Finds the column that an output, or a field of its record, calls `name`.
constexpr column_match find_output_column(column_span columns, std::string_view name) {
  column_match match;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool bare = columns[i].name == name;
    if (!bare && !is_qualified_as(columns[i], name, '_')) continue;
    if (bare != is_prefixed_on_output(columns, i)) (match.missing() ? match.index : match.rival) = i;
  }
  return match.missing() ? find_column(columns, name) : match;
}

}  // namespace millrace::detail
