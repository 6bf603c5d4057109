#pragma once

// The grammar of statements. It also settles what needs no schema: aliases, ordinals and groups.

#include <millrace/sql/expression_parser.hpp>

namespace millrace::detail::sql {

class parser : public expression_parser {
 public:
  using expression_parser::expression_parser;

  constexpr std::size_t statement() {
    const std::size_t root = add(kind::statement, ahead_.first, "", -1);
    const std::size_t selects = list_in(root);
    const std::size_t orders = list_in(root);
    adopt(selects, select());
    while (take("UNION")) {
      const bool keeps_all = take("ALL");
      if (!keeps_all) take("DISTINCT");
      const std::size_t next = select();
      nodes_[next].second_flag = keeps_all;
      adopt(selects, next);
    }
    if (take("ORDER")) order_by(orders);
    if (take("LIMIT")) nodes_[root].value = whole_number();
    expect_end();
    if (problem_at != nullptr) return 0;

    const std::size_t first = nodes_[selects].first;
    nodes_[root].flag = nodes_[first].next != 0 || nodes_[first].flag;  // ORDER BY sees only the result
    for (std::size_t each = nodes_[orders].first; each != 0; each = nodes_[each].next)
      settle_order(nodes_[each].first, first, nodes_[root].flag);
    for (std::size_t each = first; each != 0; each = nodes_[each].next)
      settle(each, nodes_[root].flag ? 0 : orders);
    return problem_at == nullptr ? root : 0;
  }

 private:
  constexpr std::size_t list_in(std::size_t parent) {
    const std::size_t made = add(kind::list, ahead_.first);
    adopt(parent, made);
    return made;
  }

  constexpr std::string_view alias() {
    if (take("AS")) return ahead_.kind == token_kind::string ? take().within_quotes() : name(true);
    if (!sees_name()) return "";
    const std::string_view bare = name();
    if (last_bare_alias_.empty() || keyword_hint(last_bare_alias_).empty()) last_bare_alias_ = bare;
    return bare;
  }

  constexpr std::size_t select() {
    const std::size_t made = add(kind::select, ahead_.first);
    std::size_t lists[clause_count]{};
    for (std::size_t& each : lists) each = list_in(made);
    expect("SELECT");
    nodes_[made].flag = take("DISTINCT");
    if (!nodes_[made].flag) take("ALL");
    allows_aggregates_ = true;
    do adopt(lists[items], item());
    while (take(","));
    allows_aggregates_ = false;
    if (!sees("FROM") && !keyword_hint(last_bare_alias_).empty()) expect_end();
    expect("FROM");
    from(lists[tables]);
    if (take("WHERE")) adopt(lists[where], expression());
    if (take("GROUP")) {
      expect("BY");
      do adopt(lists[keys], expression());
      while (take(","));
    }
    allows_aggregates_ = true;
    if (take("HAVING")) adopt(lists[having], expression());
    return made;
  }

  constexpr std::size_t item() {
    const char* const at = ahead_.first;
    if (take("*")) return add(kind::star, at);
    if (lexer rest(std::string_view(at, tree_.text.data() + tree_.text.size()));
        sees_name() && (rest.next(), rest.next().spelling() == ".") && rest.next().spelling() == "*") {
      const std::size_t made = add(kind::star, at);
      nodes_[made].qualifier = name();
      advance();
      advance();
      return made;
    }
    const std::size_t made = adopt(add(kind::item, at), expression());
    nodes_[made].name = alias();
    return made;
  }

  constexpr std::optional<join_kind> join_words() {
    if (take(",")) return join_kind::cross;
    join_kind how = take("CROSS")   ? join_kind::cross
                    : take("LEFT")  ? join_kind::left
                    : take("RIGHT") ? join_kind::right
                    : take("FULL")  ? join_kind::full
                                    : join_kind::inner;
    if (how == join_kind::left || how == join_kind::inner)
      how = take("SEMI") ? join_kind::semi : take("ANTI") ? join_kind::anti : how;
    if (how == join_kind::inner && !take("INNER") && !sees("JOIN")) return {};
    take("OUTER");
    expect("JOIN");
    return how;
  }

  constexpr void from(std::size_t list) {
    std::int64_t count = 0;
    for (std::optional<join_kind> how = join_kind::cross; how; how = join_words()) {
      const char* const at = ahead_.first;
      if (sees("(")) fail(at, say("there are no subqueries; pass another sql<...>(...) as a table"));
      const bool is_json = sees("JSON_TABLE") && count > 0;
      const std::size_t made =
          add(is_json ? kind::json_table : kind::table, at, name(), static_cast<std::int64_t>(*how));
      if (is_json && how != join_kind::cross) fail(at, say("JSON_TABLE comes after a comma or CROSS JOIN"));
      joining_ = ++count;
      if (is_json) json_table(made);
      if (nodes_[made].qualifier.empty()) nodes_[made].qualifier = alias();
      if (nodes_[made].qualifier.empty()) nodes_[made].qualifier = nodes_[made].name;
      for (std::size_t other = nodes_[list].first; other != 0; other = nodes_[other].next) {
        if (hash_of(nodes_[other].qualifier) == hash_of(nodes_[made].qualifier))
          fail(at, say("two tables are called ", nodes_[made].qualifier, "; give one an alias"));
      }
      if (count > 32) fail(at, say("a SELECT has at most 32 tables"));
      if (how != join_kind::cross) {
        expect("ON");
        adopt(made, expression());
      }
      adopt(list, made);
    }
    joining_ = 0;
  }

  constexpr void json_table(std::size_t made) {
    expect("(");
    adopt(made, expression());
    expect(",");
    nodes_[made].name = text_constant();
    expect("COLUMNS");
    expect("(");
    do {
      const char* const at = ahead_.first;
      const std::size_t field = add(kind::json_column, at, name());
      nodes_[field].type = type().or_null();
      expect("PATH");
      nodes_[field].qualifier = text_constant();
      adopt(made, field);
    } while (take(","));
    expect(")");
    nodes_[made].qualifier = alias();
    expect(")");
  }

  constexpr void order_by(std::size_t list) {
    expect("BY");
    do {
      const std::size_t made = add(kind::order, ahead_.first);
      adopt(made, expression());
      const bool descends = !take("ASC") && take("DESC");
      nodes_[made].flag = descends;
      nodes_[made].second_flag = take("NULLS") ? take("FIRST") || (expect("LAST"), false) : !descends;
      adopt(list, made);
    } while (take(","));
  }

  constexpr bool is_name(std::size_t place) const {
    return nodes_[place].kind == kind::column || nodes_[place].kind == kind::quoted;
  }

  /// Name and Name__c may both exist, so within a statement only case is ignored.
  constexpr bool are_alike(std::size_t first, std::size_t second) const {
    const tree_node& a = nodes_[tree_.through_aliases(first)];
    const tree_node& b = nodes_[tree_.through_aliases(second)];
    if (is_name(tree_.through_aliases(first)) && is_name(tree_.through_aliases(second)))
      return hash_of(a.name) == hash_of(b.name)
             && (a.qualifier.empty() || b.qualifier.empty() || hash_of(a.qualifier) == hash_of(b.qualifier));
    const bool is_call = a.kind == kind::call || a.kind == kind::aggregate;
    if (a.kind != b.kind || a.value != b.value || a.flag != b.flag || !a.type.same_values(b.type)
        || (is_call ? hash_of(a.name) != hash_of(b.name) : a.name != b.name))
      return false;
    std::size_t x = a.first;
    std::size_t y = b.first;
    for (; x != 0 && y != 0 && are_alike(x, y); x = nodes_[x].next) y = nodes_[y].next;
    return x == 0 && y == 0;
  }

  template <class Test>
  constexpr bool holds(std::size_t place, const Test& test) const {
    if (test(place)) return true;
    for (std::size_t each = nodes_[place].first; each != 0; each = nodes_[each].next) {
      if (holds(each, test)) return true;
    }
    return false;
  }

  constexpr void become(std::size_t place, kind of, std::size_t value) {
    nodes_[place] = {of, nodes_[place].at, "", "", 0, nodes_[place].next, static_cast<std::int64_t>(value)};
  }

  /// The expression of the item that an ordinal or an alias means; 0 if it is neither.
  constexpr std::size_t item_for(std::size_t place, std::size_t select, bool may_be_ordinal) {
    const tree_node& given = nodes_[place];
    const bool is_ordinal = may_be_ordinal && given.kind == kind::number;
    int128 ordinal = scan_number(given.name).digits;
    for (std::size_t each = nodes_[tree_.child(select, items)].first; each != 0; each = nodes_[each].next) {
      if (is_ordinal && nodes_[each].kind == kind::star) break;
      if (is_ordinal ? --ordinal == 0 && !given.flag
                     : is_name(place) && given.qualifier.empty() && !nodes_[each].name.empty()
                           && hash_of(nodes_[each].name) == hash_of(given.name))
        return nodes_[each].first;
    }
    if (is_ordinal) fail(given.at, say("no item before any * has the number ", given.name));
    return 0;
  }

  constexpr void settle_order(std::size_t key, std::size_t select, bool sees_only_result) {
    const std::size_t item = item_for(key, select, true);
    if (!sees_only_result) return item == 0 ? void() : become(key, kind::same_as, item);
    std::size_t rank = 0;
    for (std::size_t each = nodes_[tree_.child(select, items)].first;
         each != 0 && nodes_[each].kind != kind::star; each = nodes_[each].next, ++rank) {
      if (item != 0 ? nodes_[each].first == item : are_alike(nodes_[each].first, key))
        return become(key, kind::grouped, rank);
    }
    if (holds(key, [&](std::size_t part) { return nodes_[part].kind == kind::aggregate; }))
      fail(nodes_[key].at, say("after UNION or DISTINCT, ORDER BY takes the result's columns"));
  }

  /// Moves a node into a list, unless the list has its like, and returns its rank there.
  constexpr std::size_t move_into(std::size_t list, std::size_t place) {
    std::size_t rank = 0;
    for (std::size_t each = nodes_[list].first; each != 0; each = nodes_[each].next, ++rank) {
      if (are_alike(each, place)) return rank;
    }
    const std::size_t copy = add(kind::none, nodes_[place].at);
    if (copy == 0) return 0;
    nodes_[copy] = nodes_[place];
    nodes_[copy].next = 0;
    adopt(list, copy);
    return rank;
  }

  constexpr void settle(std::size_t select, std::size_t orders) {
    const std::size_t key_list = tree_.child(select, keys);
    const std::size_t outputs[] = {tree_.child(select, items), tree_.child(select, having), orders};
    bool is_grouped = nodes_[key_list].first != 0 || nodes_[outputs[1]].first != 0;
    for (const std::size_t list : outputs)
      is_grouped |=
          list != 0 && holds(list, [&](std::size_t part) { return nodes_[part].kind == kind::aggregate; });
    nodes_[select].value = is_grouped;

    for (std::size_t key = nodes_[key_list].first; key != 0; key = nodes_[key].next) {
      const std::size_t item = item_for(key, select, true);
      // In SELECT upper(a) AS a ... GROUP BY a, the key is the input's column.
      if (item == 0 || holds(item, [&](std::size_t part) { return is_name(part) && are_alike(part, key); }))
        continue;
      if (holds(item, [&](std::size_t part) { return nodes_[part].kind == kind::aggregate; }))
        fail(nodes_[key].at, say("an aggregate cannot be a key"));
      const std::size_t next = nodes_[key].next;
      nodes_[key] = nodes_[item];
      nodes_[key].next = next;
    }
    for (std::size_t each = nodes_[outputs[0]].first; each != 0; each = nodes_[each].next) {
      const std::size_t value = nodes_[each].first;
      if (value == 0 || nodes_[value].kind != kind::call
          || hash_of(nodes_[value].name) != keyword("explode").hash)
        continue;
      if (is_grouped || tree_.child_count(value) != 1)
        return fail(nodes_[value].at, say("EXPLODE takes one list, in a SELECT without groups"));
      become(value, kind::exploded, move_into(tree_.child(select, explodes), nodes_[value].first));
    }
    for (const std::size_t list : outputs) {
      if (is_grouped && list != 0) read_from_groups(list, select, list != outputs[0]);
    }
  }

  constexpr void read_from_groups(std::size_t place, std::size_t select, bool may_use_aliases) {
    if (nodes_[place].kind == kind::star) return fail(nodes_[place].at, say("* cannot be used with groups"));
    std::size_t rank = 0;
    for (std::size_t key = nodes_[tree_.child(select, keys)].first; key != 0;
         key = nodes_[key].next, ++rank) {
      if (are_alike(key, place)) return become(place, kind::grouped, rank);
    }
    if (nodes_[place].kind == kind::aggregate)
      return become(place, kind::grouped, rank + move_into(tree_.child(select, aggregates), place));
    if (const std::size_t item = may_use_aliases ? item_for(place, select, false) : 0; item != 0)
      return become(place, kind::same_as, item);
    if (is_name(place)) nodes_[place].flag = true;
    // The subject of a CASE is in no other list.
    if (const auto subject = static_cast<std::size_t>(nodes_[place].value);
        nodes_[place].kind == kind::same_as)
      read_from_groups(subject, select, may_use_aliases);
    for (std::size_t each = nodes_[place].first; each != 0; each = nodes_[each].next)
      read_from_groups(each, select, may_use_aliases);
  }
};

}  // namespace millrace::detail::sql
