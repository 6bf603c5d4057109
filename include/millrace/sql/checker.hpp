#pragma once

// Names and types at run time. A part with a problem has no type, and so causes no more.

#include <millrace/nodes/catalogue.hpp>
#include <millrace/sql/call_types.hpp>
#include <millrace/sql/syntax_problem.hpp>

namespace millrace::detail::sql {

class problem_list {
 public:
  explicit problem_list(const tree& parsed) : parsed_(parsed) {}

  std::vector<syntax_problem> found;

  data_type add(std::size_t node, std::string_view message) {
    constexpr std::size_t most = 100;
    if (found.size() == most) return {};
    const auto [line, column] = parsed_.position_of(parsed_[node].at);
    const auto is_same = [&](const syntax_problem& each) {
      return each.line == line && each.column == column && each.message == message;
    };
    if (std::ranges::none_of(found, is_same)) found.push_back({std::string(message), line, column});
    return {};
  }

 private:
  const tree& parsed_;
};

struct result_column {
  std::string name;
  data_type type;
  std::size_t item;
};

/// The expressions of one scope.
class expression_checker {
 public:
  expression_checker(const tree& parsed, problem_list& problems) : parsed_(parsed), problems_(problems) {}

  std::vector<scope_table> tables;
  bool has_unknown_table = false;
  std::vector<result_column> grouped;
  std::vector<data_type> exploded;

  const column* column_at(std::size_t node) const {
    if (!is_column(parsed_[node], tables)) return nullptr;
    const auto [found, rival] = resolve(parsed_[node], tables);
    return found && !rival ? &tables[found.table].columns[found.column] : nullptr;
  }

  data_type type_of_node(std::size_t node, data_type beside = {}) const {
    node = parsed_.through_aliases(node);
    const tree_node& part = parsed_[node];
    if (is_column(part, tables)) {
      const column* found = column_at(node);
      if (found == nullptr)
        return has_unknown_table ? data_type{} : problems_.add(node, unresolved(part, tables).view());
      if (!found->type) return problems_.add(node, joined({"no field can hold the column ", found->name}));
      return part.flag ? problems_.add(node, ungrouped(part).view()) : found->type;
    }
    switch (part.kind) {
      case node_kind::grouped: return grouped[static_cast<std::size_t>(part.value)].type;
      case node_kind::exploded: return exploded[static_cast<std::size_t>(part.value)];
      case node_kind::number: return part.type;
      case node_kind::boolean: return {kind::boolean};
      case node_kind::cast: {
        const data_type from =
            type_of_node(part.first, part.flag && !is_untyped(parsed_[part.first]) ? data_type{} : part.type);
        return !from || casts(from, part.type)
                   ? part.type
                   : problems_.add(node,
                                   say("cannot cast ", name_of(from), " to ", name_of(part.type)).view());
      }
      case node_kind::call:
      case node_kind::aggregate: return type_of_function(node);
      default: break;
    }
    const data_type type = constant_type(part, beside);
    if (type.is_time() && !is_untyped(part) && !from_text<datetime>(part.name).valid)
      return problems_.add(node, in_quotes(part.name) + " is not a date or a time");
    return type;
  }

  void check_condition(std::size_t node) const {
    for_each_conjunct(parsed_, node, [&](std::size_t part) {
      if (const data_type type = type_of_node(part); type && !type.is(kind::boolean))
        problems_.add(part, not_a_condition(type).view());
    });
  }

  data_type call(std::size_t node, std::size_t entry, std::span<const typed_argument> given) const {
    if (std::ranges::any_of(given, [](const typed_argument& each) { return !each.type; })) return {};
    try {
      return type_of_call(entry, given);
    } catch (const error& cause) {
      return problems_.add(node, cause.what());
    }
  }

 private:
  data_type type_of_function(std::size_t node) const {
    const std::size_t entry = function_for(parsed_, node);
    const std::size_t model = model_argument(parsed_, node, tables);
    const data_type beside = model == 0 ? data_type{} : type_of_node(model);
    std::vector<typed_argument> given;
    for (std::size_t each = parsed_[node].first; each != 0; each = parsed_[each].next) {
      const bool is_constant = entry != no_column && signatures[entry].parameter(given.size()) != 'e';
      given.push_back({is_constant     ? data_type{kind::text}
                       : each == model ? beside
                                       : type_of_node(each, beside)});
      if (is_constant && parsed_[each].kind == node_kind::number)
        given.back().letters = joined({parsed_[each].flag ? "-" : "", parsed_[each].name});
      if (is_constant && parsed_[each].kind != node_kind::number)
        unquote(parsed_[each], [&](char letter) { given.back().letters += letter; });
    }
    return entry == no_column ? problems_.add(node, unfit_call(parsed_, node).view())
                              : call(node, entry, given);
  }

  const tree& parsed_;
  problem_list& problems_;
};

class select_checker {
 public:
  select_checker(const tree& parsed, std::size_t select, std::span<const table_description> known,
                 problem_list& problems)
      : scope(parsed, problems), parsed_(parsed), select_(select), problems_(problems) {
    std::vector<column> names;
    for (const table_description& each : known) names.push_back({each.name});
    for_each_in(clause::tables, [&](std::size_t node) { add_table(node, known, names); });
    for (std::size_t rank = 0; rank < scope.tables.size(); ++rank) check_join(rank);
    scope.check_condition(parsed[list(where)].first);
    for_each_in(explodes, [&](std::size_t node) { scope.exploded.push_back(item_type(node)); });
    for (const clause part : {keys, aggregates}) {
      for_each_in(part, [&](std::size_t node) {
        scope.grouped.push_back({name_of_column(node), scope.type_of_node(node), node});
      });
    }
    scope.check_condition(parsed[list(having)].first);
    for_each_output(parsed, list(items), scope.tables, [&](const output_column& each) { add_result(each); });
  }

  expression_checker scope;
  std::vector<const table_description*> descriptions;  // of each table; null for one that is not stored
  std::vector<result_column> results;

  std::size_t list(clause which) const { return parsed_.child(select_, which); }

 private:
  void for_each_in(clause which, function_ref<void(std::size_t)> visit) const {
    for (std::size_t each = parsed_[list(which)].first; each != 0; each = parsed_[each].next) visit(each);
  }

  void add_table(std::size_t node, std::span<const table_description> known, column_span names) {
    std::vector<column>& columns = columns_.emplace_back();
    const std::size_t found =
        parsed_[node].kind == node_kind::table ? find_table(names, parsed_[node].name) : no_column;
    descriptions.push_back(found == no_column ? nullptr : &known[found]);
    if (parsed_[node].kind == node_kind::json_table) {
      for (std::size_t each = parsed_[node].first; each != 0; each = parsed_[each].next)
        columns.push_back({columns.empty() ? "" : parsed_[each].name, parsed_[each].type});
    } else if (found == no_column) {
      scope.has_unknown_table = true;
      problems_.add(node, unknown_table(names, parsed_[node].name).view());
    } else {
      for (const found_column& each : known[found].columns) columns.push_back({each.name, each.type});
    }
    scope.tables.push_back({parsed_[node].qualifier, columns,
                            scope.tables.empty() ? 0 : end_of(scope.tables.back()),
                            only_filters(static_cast<join_kind>(parsed_[node].value))});
  }

  void check_join(std::size_t rank) const {
    const std::size_t node = parsed_.child(list(clause::tables), rank);
    if (parsed_[node].kind == node_kind::json_table) return check_json_table(node);
    for_each_conjunct(parsed_, parsed_[node].first, [&](std::size_t part) {
      const key_sides sides = as_key(parsed_, part, scope.tables, rank);
      if (sides.left == 0) return scope.check_condition(part);
      const data_type left = scope.type_of_node(sides.left);
      const data_type right = scope.type_of_node(sides.right);
      if (left && right && !join_key_type(left, right))
        problems_.add(part,
                      say("key types must agree, but got ", name_of(left), " and ", name_of(right)).view());
    });
  }

  void check_json_table(std::size_t node) const {
    const std::size_t entry = function_named(json_items_function);
    if (entry == no_column) return void(problems_.add(node, joined({"JSON_TABLE", needs_text})));
    for (std::size_t each = parsed_[node].first; each != 0; each = parsed_[each].next) {
      const bool is_document = each == parsed_[node].first;
      const typed_argument given[] = {
          {is_document ? scope.type_of_node(each) : data_type{kind::text}},
          {{kind::text}, std::string(is_document ? parsed_[node].name : parsed_[each].qualifier)}};
      scope.call(each, entry, given);
    }
  }

  /// A list is made by split, of text, or by sequence, of what it starts with.
  data_type item_type(std::size_t node) const {
    const data_type type = scope.type_of_node(node);
    if (!type.is(kind::other)) return type ? problems_.add(node, not_a_list(type).view()) : type;
    const bool is_sequence = hash_of(parsed_[node].name) == keyword("sequence").hash;
    return is_sequence ? common_type(scope.type_of_node(parsed_.child(node, 0)),
                                     scope.type_of_node(parsed_.child(node, 1)))
                       : data_type{kind::text};
  }

  std::string name_of_column(std::size_t node) const {
    if (parsed_[node].kind == node_kind::grouped)
      return scope.grouped[static_cast<std::size_t>(parsed_[node].value)].name;
    const column* found = scope.column_at(node);
    return found == nullptr ? "" : std::string(found->name);
  }

  void add_result(const output_column& output) {
    const tree_node& item = parsed_[output.item];
    if (results.size() == max_columns) return void(problems_.add(select_, "a row has at most 1024 columns"));
    if (output.source != nullptr)
      return results.push_back({std::string(output.source->name), output.source->type, output.item});
    if (item.kind == node_kind::star)
      return void(scope.has_unknown_table
                  || problems_.add(output.item, unresolved(item, scope.tables).view()));
    std::string name = item.name.empty() ? name_of_column(item.first) : std::string(item.name);
    if (name.empty()) name = default_name(results.size()).view();
    const auto clashes = [&](const result_column& earlier) {
      return earlier.name == name && !(item.name.empty() && parsed_[earlier.item].name.empty());
    };
    if (std::ranges::any_of(results, clashes))
      problems_.add(output.item, joined({"two columns are called ", name}));
    results.push_back({name, scope.type_of_node(item.first), output.item});
  }

  const tree& parsed_;
  std::size_t select_;
  problem_list& problems_;
  std::vector<std::vector<column>> columns_;
};

}  // namespace millrace::detail::sql
