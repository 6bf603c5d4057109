#pragma once

// What the grammar is written with: taking tokens, adding nodes and giving up.

#include <millrace/sql/tree.hpp>

namespace millrace::detail::sql {

inline constexpr std::size_t most_letters = 100'000;
inline constexpr std::uint16_t most_depth = 200;

/// Enough for any text of that size.
constexpr std::size_t node_capacity(std::size_t letters) { return letters + 32; }

class tree_builder {
 public:
  /// The first error ends the parse: from then on the text seems to have ended.
  message problem;
  const char* problem_at = nullptr;

  constexpr tree_builder(std::string_view text, tree_node* nodes)
      : nodes_(nodes), tree_{nodes, text, 0}, lexer_(text), capacity_(node_capacity(text.size())) {
    text.size() > most_letters ? fail(text.data(), say("the text is longer than 100,000 bytes")) : advance();
  }

 protected:
  using kind = node_kind;

  constexpr void fail(const char* at, const message& what) {
    if (problem_at == nullptr) problem = what;
    if (problem_at == nullptr) problem_at = at;
    ahead_ = {token_kind::end, at};
  }

  constexpr std::size_t expected(std::string_view what) {
    if (ahead_.kind == token_kind::end) {
      fail(ahead_.first, say("expected ", what, ", but the text ends"));
    } else {
      fail(ahead_.first, say("expected ", what, ", but found ", ahead_.spelling().substr(0, 40),
                             keyword_hint(ahead_.spelling())));
    }
    return 0;
  }

  constexpr void advance() {
    if (problem_at != nullptr) return;
    ahead_ = lexer_.next();
    if (ahead_.kind == token_kind::unclosed)
      fail(ahead_.first, say(*ahead_.first == '/' ? "this comment" : "this quote", " is never closed"));
  }

  constexpr token take() {
    const token taken = ahead_;
    advance();
    return taken;
  }
  constexpr bool sees(keyword word) const { return ahead_.hash == word.hash; }
  constexpr bool take(keyword word) { return ahead_.hash == word.hash && (advance(), true); }
  constexpr void expect(keyword word) {
    if (!take(word)) expected(word.spelling);
  }
  constexpr token after_next() const { return lexer(lexer_).next(); }

  constexpr void expect_end() {
    take(";");
    if (ahead_.kind == token_kind::end) return;
    // A misspelt keyword is taken for an alias, and what follows it is the surprise.
    if (!last_bare_alias_.empty() && !keyword_hint(last_bare_alias_).empty())
      fail(last_bare_alias_.data(), say("unexpected ", last_bare_alias_, keyword_hint(last_bare_alias_)));
    expected("the end");
  }

  /// Type and function names are not among them.
  static constexpr keyword reserved[] = {
      "SELECT", "FROM", "WHERE", "GROUP", "HAVING",   "ORDER",  "LIMIT",     "UNION",   "JOIN",
      "INNER",  "LEFT", "RIGHT", "FULL",  "CROSS",    "SEMI",   "ANTI",      "NATURAL", "ON",
      "USING",  "AS",   "AND",   "OR",    "NOT",      "IS",     "IN",        "BETWEEN", "LIKE",
      "WHEN",   "THEN", "ELSE",  "END",   "DISTINCT", "EXCEPT", "INTERSECT", "OVER"};

  static constexpr message keyword_hint(std::string_view word) {
    for (const keyword& each : reserved) {
      const std::string_view known = each.spelling;
      const std::size_t distance = edit_distance(word, known);
      if (distance > 0 && known.size() > 3
          && distance <= (word.size() == known.size() && lowered(word[0]) == lowered(known[0]) ? 2U : 1U))
        return say("; did you mean ", known, "?");
    }
    return {};
  }

  constexpr bool sees_name() const {
    if (ahead_.kind != token_kind::word)
      return ahead_.kind == token_kind::quoted || ahead_.kind == token_kind::backticked;
    for (const keyword& each : reserved) {
      if (ahead_.hash == each.hash) return false;
    }
    return true;
  }

  /// After a dot or AS, even a reserved word is a name.
  constexpr std::string_view name(bool may_be_reserved = false) {
    if (!sees_name() && !(may_be_reserved && ahead_.kind == token_kind::word)) return expected("a name"), "";
    return ahead_.kind == token_kind::word ? take().spelling() : take().within_quotes();
  }

  constexpr std::size_t add(kind of, const char* at, std::string_view name = "", std::int64_t value = 0) {
    if (size_ == capacity_) fail(at, say("the statement is too intricate"));
    if (problem_at != nullptr) return 0;
    nodes_[size_] = {of, at, name, "", 0, 0, value};
    return size_++;
  }

  /// Gives `parent` a last child, and returns `parent`.
  constexpr std::size_t adopt(std::size_t parent, std::size_t child) {
    if (problem_at != nullptr) return 0;
    std::size_t* link = parent == last_parent_ ? &nodes_[last_child_].next : &nodes_[parent].first;
    while (*link != 0) link = &nodes_[*link].next;
    *link = last_child_ = child;
    last_parent_ = parent;
    nodes_[parent].depth =
        std::max(nodes_[parent].depth, static_cast<std::uint16_t>(nodes_[child].depth + 1));
    if (nodes_[parent].depth > most_depth)
      fail(nodes_[child].at, say("expressions are nested more than 200 deep"));
    return parent;
  }

  constexpr std::size_t call(const char* at, std::string_view name, std::size_t a, std::size_t b = 0) {
    const std::size_t made = adopt(add(kind::call, at, name), a);
    return b == 0 ? made : adopt(made, b);
  }

  tree_node* nodes_;
  tree tree_;
  token ahead_;
  std::string_view last_bare_alias_ = "";

 private:
  lexer lexer_;
  std::size_t capacity_;
  std::size_t size_ = 1;
  std::size_t last_parent_ = 0;
  std::size_t last_child_ = 0;
};

}  // namespace millrace::detail::sql
