#pragma once

// The grammar of expressions. It runs in the compiler and at run time alike. Operators become calls.

#include <millrace/sql/tree_builder.hpp>

namespace millrace::detail::sql {

class expression_parser : public tree_builder {
 public:
  using tree_builder::tree_builder;

  constexpr std::size_t formula() {
    const std::size_t root = expression();
    expect_end();
    return root;
  }

 protected:
  constexpr std::size_t expression() {
    if (++nesting_ > most_depth / 2) fail(ahead_.first, say("brackets are nested more than 100 deep"));
    const std::size_t parsed = chain("OR", "OR", &expression_parser::conjunction);
    --nesting_;
    return parsed;
  }

  constexpr std::int64_t whole_number() {
    const scanned_number number = scan_number(ahead_.spelling());
    if (ahead_.kind != token_kind::number || number.exponent != 0 || number.digits > INT64_MAX)
      return expected("a whole number"), 0;
    return advance(), static_cast<std::int64_t>(number.digits);
  }

  constexpr std::string_view text_constant() {
    if (ahead_.kind != token_kind::string && ahead_.kind != token_kind::quoted)
      return expected("text in quotes"), "";
    return take().within_quotes();
  }

  constexpr data_type type() {
    struct named_type {
      keyword name;
      data_type type;
    };
    using id = detail::kind;
    constexpr named_type types[] = {{"TEXT", {id::text}},
                                    {"STRING", {id::text}},
                                    {"VARCHAR", {id::text}},
                                    {"BOOLEAN", {id::boolean}},
                                    {"BOOL", {id::boolean}},
                                    {"TINYINT", integer_type(8)},
                                    {"SMALLINT", integer_type(16)},
                                    {"INT", integer_type(32)},
                                    {"INTEGER", integer_type(32)},
                                    {"BIGINT", integer_type(64)},
                                    {"LONG", integer_type(64)},
                                    {"FLOAT", {id::float32}},
                                    {"REAL", {id::float32}},
                                    {"DOUBLE", {id::float64}},
                                    {"DATE", {id::date}},
                                    {"TIMESTAMP", {id::datetime}},
                                    {"DATETIME", {id::datetime}},
                                    {"NUMBER", decimal_type({38, 18})},
                                    {"NUMERIC", decimal_type({10, 0})},
                                    {"DECIMAL", decimal_type({10, 0})}};
    for (const named_type& each : types) {
      if (!take(each.name)) continue;
      take("PRECISION");
      const char* const at = ahead_.first;
      if (!(each.type.is(id::decimal) || each.type.is(id::text)) || !take("(")) return each.type;
      const std::int64_t precision = whole_number();
      const std::int64_t scale = take(",") ? whole_number() : 0;
      expect(")");
      if (each.type.is(id::text)) return each.type;
      if (precision >= 1 && precision <= max_precision && scale <= precision)
        return decimal_type({static_cast<int>(precision), static_cast<int>(scale)});
      fail(at, say("a decimal has 1 to 38 digits, and no more places than digits"));
    }
    expected("a type such as TEXT, NUMBER, DECIMAL(18, 2), BIGINT, DOUBLE, BOOLEAN, DATE or TIMESTAMP");
    return {};
  }

  std::int64_t joining_ = 0;  // the table whose ON is being read, from 1
  bool allows_aggregates_ = false;

 private:
  /// One call, however many operands.
  constexpr std::size_t chain(keyword word, std::string_view function,
                              std::size_t (expression_parser::*operand)()) {
    std::size_t whole = (this->*operand)();
    if (sees(word)) whole = call(ahead_.first, function, whole);
    while (take(word)) whole = adopt(whole, (this->*operand)());
    return whole;
  }

  constexpr std::size_t conjunction() { return chain("AND", "AND", &expression_parser::negation); }

  constexpr std::size_t negation() {
    const char* const at = ahead_.first;
    std::size_t count = 0;
    while (take("NOT")) ++count;
    std::size_t parsed = predicate();
    for (; count > 0; --count) parsed = call(at, "NOT", parsed);
    return parsed;
  }

  constexpr std::size_t predicate() {
    std::size_t value = concatenation();
    const char* const at = ahead_.first;
    if (sees("=") || sees("==") || sees("<") || sees("<=") || sees(">") || sees(">=") || sees("<>")
        || sees("!=")) {
      const std::string_view relation = sees("==") ? "=" : sees("!=") ? "<>" : ahead_.spelling();
      advance();
      return call(at, relation, value, concatenation());
    }
    const bool is_test = take("IS");
    const bool is_negated = take("NOT");
    if (is_test) {
      expect("NULL");
      value = call(at, "isnull", value);
    } else if (take("BETWEEN")) {
      value = call(at, "BETWEEN", value, concatenation());
      expect("AND");
      value = adopt(value, concatenation());
    } else if (take("IN")) {
      expect("(");
      value = arguments(call(at, "IN", value));
    } else if (sees("LIKE") || sees("RLIKE")) {
      const std::string_view function = sees("LIKE") ? "like" : "regexp_like";
      advance();
      value = call(at, function, value, concatenation());
      if (take("ESCAPE")) value = adopt(value, concatenation());
    } else if (is_negated) {
      expected("IN, BETWEEN or LIKE");
    }
    return is_negated ? call(at, "NOT", value) : value;
  }

  constexpr std::size_t concatenation() { return chain("||", "concat", &expression_parser::sum); }

  constexpr std::size_t sum() {
    std::size_t total = product();
    while (sees("+") || sees("-")) {
      const token sign = take();
      total = sees_interval() ? shifted(total, sign) : call(sign.first, sign.spelling(), total, product());
    }
    return total;
  }

  constexpr bool sees_interval() const {
    return sees("INTERVAL")
           && (after_next().kind == token_kind::string || after_next().kind == token_kind::number);
  }

  /// INTERVAL 3 DAY, INTERVAL '3' DAYS or INTERVAL '3 days'.
  constexpr std::size_t shifted(std::size_t time, const token& sign) {
    advance();
    lexer within(ahead_.kind == token_kind::string ? take().within_quotes() : take().spelling());
    token count = within.next();
    const bool is_negative = count.spelling() == "-";
    if (is_negative) count = within.next();
    token unit = within.next();
    if (unit.kind == token_kind::end) unit = take();
    const std::string_view singular = unit.spelling().substr(
        0, unit.size - (unit.size > 0 && lowered(unit.first[unit.size - 1]) == 's' ? 1 : 0));
    for (const std::string_view function :
         {"INTERVAL YEAR", "INTERVAL MONTH", "INTERVAL WEEK", "INTERVAL DAY", "INTERVAL HOUR",
          "INTERVAL MINUTE", "INTERVAL SECOND"}) {
      if (hash_of(function.substr(9)) != hash_of(singular) || count.kind != token_kind::number
          || within.next().kind != token_kind::end)
        continue;
      return call(sign.first, function, time, number(count, is_negative != (*sign.first == '-')));
    }
    fail(count.first,
         say("an interval is a number and one of YEAR, MONTH, WEEK, DAY, HOUR, MINUTE and SECOND"));
    return 0;
  }

  constexpr std::size_t product() {
    std::size_t total = signed_term();
    while (sees("*") || sees("/") || sees("%")) {
      const token operation = take();
      total = call(operation.first, operation.spelling(), total, signed_term());
    }
    return total;
  }

  constexpr std::size_t signed_term() {
    const char* const at = ahead_.first;
    bool is_negative = false;
    while (sees("-") || sees("+")) is_negative ^= *take().first == '-';
    const bool is_constant = ahead_.kind == token_kind::number;
    std::size_t value = is_constant ? number(take(), std::exchange(is_negative, false)) : term();
    while (sees("::")) {
      const char* const cast_at = take().first;
      value = cast(cast_at, value, type());
    }
    return is_negative ? call(at, "negative", value) : value;
  }

  constexpr std::size_t cast(const char* at, std::size_t value, data_type to, bool may_fail = false) {
    const std::size_t made = adopt(add(kind::cast, at), value);
    nodes_[made].type = to;
    nodes_[made].flag = may_fail;
    return made;
  }

  /// An int, a bigint or an exact decimal; with an exponent, a double.
  constexpr std::size_t number(const token& digits, bool is_negative) {
    const std::size_t made = add(kind::number, digits.first, digits.spelling());
    const scanned_number value = scan_number(digits.spelling());
    data_type type{detail::kind::float64};
    if (digits.spelling().find_first_of("eE") == std::string_view::npos) {
      decimal_shape shape{std::max(-value.exponent, 1), -value.exponent};
      if (shape.scale < 0 || shape.scale > max_precision || value.truncated)
        return fail(digits.first, say("a number has at most 38 digits")), 0;
      while (!fits_digits(value.digits, shape.precision)) ++shape.precision;
      const bool is_whole =
          digits.spelling().find('.') == std::string_view::npos && value.digits <= INT64_MAX;
      type = is_whole ? integer_type(value.digits <= INT32_MAX ? 32 : 64) : decimal_type(shape);
    }
    nodes_[made].type = type;
    nodes_[made].flag = is_negative;
    return made;
  }

  constexpr std::size_t term() {
    const char* const at = ahead_.first;
    if (ahead_.kind == token_kind::string) return add(kind::string, at, take().within_quotes());
    if (ahead_.kind == token_kind::parameter) return add(kind::parameter, at, take().spelling().substr(1));
    if (take("(")) {
      const std::size_t inner = expression();
      expect(")");
      return inner;
    }
    if (sees("SELECT")) fail(at, say("there are no subqueries; pass another sql<...>(...) as a table"));
    if (take("NULL")) return add(kind::null, at);
    if (sees("TRUE") || sees("FALSE")) return add(kind::boolean, at, "", lowered(*take().first) == 't');
    if (take("CASE")) return choice(at);
    if (sees_interval()) fail(at, say("an interval comes after a date or a time and + or -"));
    if (sees("CURRENT_DATE") || sees("CURRENT_TIMESTAMP")) {
      const std::size_t made = add(kind::call, at, take().spelling());
      return take("(") ? arguments(made) : made;
    }
    const bool is_word = ahead_.kind == token_kind::word;
    const bool is_quoted = ahead_.kind == token_kind::quoted;
    if (!sees_name() && !((sees("LEFT") || sees("RIGHT") || sees("LIKE")) && after_next().spelling() == "("))
      return expected("an expression");
    const std::string_view first = name(true);
    if (is_word && take("(")) return function(at, first);
    if (const std::uint64_t word = ahead_.kind == token_kind::string ? hash_of(first) : 0;
        word == keyword("DATE").hash || word == keyword("TIMESTAMP").hash)
      return cast(at, term(), {word == keyword("DATE").hash ? detail::kind::date : detail::kind::datetime});
    if (!take(".")) return add(is_quoted ? kind::quoted : kind::column, at, first, joining_);
    const std::size_t made = add(kind::column, at, name(true), joining_);
    nodes_[made].qualifier = first;
    return made;
  }

  constexpr std::size_t choice(const char* at) {
    const std::size_t subject = sees("WHEN") ? 0 : expression();
    std::size_t made = add(kind::call, at, "CASE");
    if (!sees("WHEN")) expected("WHEN");
    while (sees("WHEN")) {
      const char* const when = take().first;
      std::size_t condition = expression();
      if (subject != 0) condition = call(when, "=", same_as(when, subject), condition);
      expect("THEN");
      made = adopt(made, condition);
      made = adopt(made, expression());
    }
    if (take("ELSE")) made = adopt(made, expression());
    expect("END");
    return made;
  }

  constexpr std::size_t same_as(const char* at, std::size_t other) {
    const std::size_t made = add(kind::same_as, at, "", static_cast<std::int64_t>(other));
    // Each use is a copy, so nesting them must reach the limit soon.
    nodes_[made].depth = static_cast<std::uint16_t>(nodes_[other].depth > 2 ? 4 * nodes_[other].depth : 3);
    return made;
  }

  /// Through the closing bracket.
  constexpr std::size_t arguments(std::size_t made) {
    if (take(")")) return made;
    do made = adopt(made, expression());
    while (take(","));
    expect(")");
    return made;
  }

  constexpr std::size_t function(const char* at, std::string_view called) {
    const std::uint64_t hash = hash_of(called);
    if (hash == keyword("CAST").hash || hash == keyword("TRY_CAST").hash) {
      const std::size_t value = expression();
      expect("AS");
      const std::size_t made = cast(at, value, type(), hash == keyword("TRY_CAST").hash);
      expect(")");
      return made;
    }
    if (hash == keyword("EXTRACT").hash) {
      const std::size_t made = add(kind::call, at, name());
      expect("FROM");
      return arguments(made);
    }
    constexpr keyword covering[] = {"count",   "count_if", "unique",      "sum",      "avg",       "min",
                                    "max",     "median",   "var",         "variance", "var_samp",  "varp",
                                    "var_pop", "stddev",   "stddev_samp", "stddevp",  "stddev_pop"};
    bool is_aggregate = false;
    for (const keyword& each : covering) is_aggregate |= each.hash == hash;
    if (is_aggregate && !allows_aggregates_)
      fail(at, say(called, "(...) belongs in SELECT, HAVING or ORDER BY, and not within another aggregate"));
    const bool is_count = hash == keyword("count").hash;
    if (is_count && take("DISTINCT")) called = "unique";
    if (is_count) take("*");
    const bool allowed = std::exchange(allows_aggregates_, allows_aggregates_ && !is_aggregate);
    const std::size_t made = arguments(add(is_aggregate ? kind::aggregate : kind::call, at, called));
    allows_aggregates_ = allowed;
    if (sees("OVER")) fail(ahead_.first, say("there is no OVER; pipe the result into window(...)"));
    return made;
  }

  std::uint16_t nesting_ = 0;
};

}  // namespace millrace::detail::sql
