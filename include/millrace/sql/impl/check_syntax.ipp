#pragma once

#include <millrace/sql/check_syntax.hpp>

#include <millrace/sql/checker.hpp>
#include <millrace/sql/parser.hpp>

namespace millrace::detail::sql {

inline void check_union(std::vector<result_column>& results, std::span<const result_column> others,
                        std::size_t select, problem_list& problems) {
  if (results.size() != others.size())
    return void(problems.add(select, unequal_widths(results.size(), others.size()).view()));
  for (std::size_t i = 0; i < results.size(); ++i) {
    const data_type first = results[i].type;
    const data_type second = others[i].type;
    results[i].type = appended_type(first, second);
    if (first && second && !results[i].type)
      problems.add(others[i].item, say(results[i].name, " is ", name_of(first), " in the first SELECT and ",
                                       name_of(second), " here; cast one")
                                       .view());
  }
}

inline void check_target(std::span<const result_column> results, const table_description& target,
                         std::size_t select, problem_list& problems) {
  std::vector<column> fields;
  for (const found_column& each : target.columns) fields.push_back({each.name, each.type});
  const scope_table tables[] = {{target.name, fields}};
  std::vector<std::string_view> filled;
  for (const result_column& each : results) {
    const place found = resolve({.kind = node_kind::column, .name = each.name}, tables).found;
    if (!found) {
      problems.add(each.item,
                   say(target.name, " has no field ", each.name, hint_among(fields, each.name)).view());
      continue;
    }
    const column& field = fields[found.column];
    if (std::ranges::count(filled, field.name) > 0)
      problems.add(each.item, joined({"two columns would fill ", field.name}));
    filled.push_back(field.name);
    if (each.type && !each.type.same_values(field.type))
      problems.add(each.item, say(each.name, " is ", name_of(each.type), ", but the field of ", target.name,
                                  " is ", name_of(field.type), "; cast it")
                                  .view());
  }
  const auto require = [&](const std::string& field, std::string_view role) {
    if (!field.empty() && std::ranges::count(filled, field) == 0)
      problems.add(select, joined({field, " must be selected, as it is ", role, " of ", target.name}));
  };
  for (const std::string& each : target.primary_key) require(each, "in the primary key");
  require(target.event_time, "the event time");
}

/// Whether a join's side is all of its table's key but the qualifier, or its event time.
inline bool is_key_or_event_time(const tree& parsed, std::size_t side, const select_checker& checked) {
  const place found = resolve(parsed[side], checked.scope.tables).found;
  const table_description* table = checked.descriptions[found.table];
  if (table == nullptr) return false;
  const std::string_view name = table->columns[found.column].name;
  const auto is_of_it = [&](const std::string& part) {
    return part == name || is_qualifier_name(part, name);
  };
  return name == table->event_time
         || (!table->primary_key.empty() && std::ranges::all_of(table->primary_key, is_of_it));
}

inline void check_data_360(const tree& parsed, std::size_t select, const select_checker& checked,
                           problem_list& problems) {
  const auto refuse = [&](std::size_t node, std::string_view what) {
    problems.add(node, joined({"Data 360 would refuse ", what}));
  };
  if (parsed[select].flag) refuse(select, "DISTINCT");
  if (parsed[select].value != 0) refuse(select, "groups and aggregates");
  std::size_t objects = 0;
  for (std::size_t node = parsed[checked.list(tables)].first, rank = 0; node != 0;
       node = parsed[node].next, ++rank) {
    if (parsed[node].kind != node_kind::table) continue;
    if (++objects == 6) refuse(node, "more than five objects");
    if (rank == 0) continue;
    const auto how = static_cast<join_kind>(parsed[node].value);
    const key_sides sides = as_key(parsed, parsed[node].first, checked.scope.tables, rank);
    const column* left = checked.scope.column_at(sides.left);
    const column* right = checked.scope.column_at(sides.right);
    if (how != join_kind::inner && how != join_kind::left) {
      refuse(node, "any join but INNER and LEFT");
    } else if (left == nullptr || right == nullptr || left->type.is_number() != right->type.is_number()) {
      refuse(parsed[node].first,
             "a join on anything but one equality between columns of one type, one from each side");
    } else if (!is_key_or_event_time(parsed, sides.left, checked)
               && !is_key_or_event_time(parsed, sides.right, checked)) {
      refuse(parsed[node].first, "a join without a primary key or an event time field on one side");
    }
  }
}

MILLRACE_DEFINE std::vector<syntax_problem> check_statement(std::string_view text,
                                                            std::span<const table_description> known,
                                                            std::string_view target, dialect rules) {
  if (text.empty()) text = "";  // which has an address
  std::vector<tree_node> nodes(node_capacity(std::min(text.size(), most_letters)));
  parser grammar(text, nodes.data());
  const tree parsed{nodes.data(), text, grammar.statement()};
  if (grammar.problem_at != nullptr) {
    const auto [line, column] = parsed.position_of(grammar.problem_at);
    return {{std::string(grammar.problem.view()), line, column}};
  }

  problem_list problems(parsed);
  const std::size_t first = parsed[parsed.child(parsed.root, 0)].first;
  const std::size_t orders = parsed.child(parsed.root, 1);
  const auto check_order = [&](const expression_checker& scope) {
    for (std::size_t each = parsed[orders].first; each != 0; each = parsed[each].next)
      scope.type_of_node(parsed[each].first);
  };
  std::vector<result_column> results;
  bool is_whole = true;
  for (std::size_t select = first; select != 0; select = parsed[select].next) {
    const select_checker checked(parsed, select, known, problems);
    is_whole &= !checked.scope.has_unknown_table;
    if (select == first) results = checked.results;
    if (select != first && is_whole) check_union(results, checked.results, select, problems);
    if (!parsed[parsed.root].flag) check_order(checked.scope);
    if (rules == dialect::data_360) check_data_360(parsed, select, checked, problems);
  }
  if (parsed[parsed.root].flag && problems.found.empty()) {
    std::vector<column> columns;
    for (const result_column& each : results) columns.push_back({each.name, each.type});
    expression_checker scope(parsed, problems);
    scope.tables.push_back({"", columns});
    scope.grouped = results;
    check_order(scope);
  }
  if (rules == dialect::data_360) {
    if (parsed[orders].first != 0 || parsed[parsed.root].value >= 0)
      problems.add(parsed[orders].first != 0 ? parsed[orders].first : first,
                   "Data 360 would refuse ORDER BY and LIMIT");
    if (text.size() > 20'000) problems.add(first, "Data 360 would refuse more than 20,000 characters");
  }
  if (const auto found = std::ranges::find(known, target, &table_description::name);
      found != known.end() && is_whole)
    check_target(results, *found, first, problems);
  std::ranges::stable_sort(problems.found, {},
                           [](const syntax_problem& each) { return std::pair(each.line, each.column); });
  return problems.found;
}

}  // namespace millrace::detail::sql
