#pragma once

// Text that the compiler has parsed. Templates know it by its hash alone, or each of their symbols would
// spell it out.

#include <millrace/record/fixed_string.hpp>
#include <millrace/sql/parser.hpp>

namespace millrace::detail::sql {

#ifndef __clang__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif
template <std::uint64_t Hash>
struct text_key {
  friend constexpr auto tree_of(text_key);
};
#ifndef __clang__
#pragma GCC diagnostic pop
#endif

template <std::size_t Capacity>
struct parse_result {
  tree_node nodes[Capacity]{};
  std::size_t root = 0;
  message problem;
};

/// Unlike hash_of, it tells case apart.
constexpr std::uint64_t exact_hash(std::string_view text, std::uint64_t hash) {
  for (const char *at = text.data(), *end = at + text.size(); at != end; ++at)
    hash = (hash ^ static_cast<unsigned char>(*at)) * 0x100000001b3;
  return hash;
}

template <fixed_string Text, bool IsFormula>
struct parsed_text {
  using key = text_key<exact_hash(Text.view(), IsFormula ? 0x9e3779b97f4a7c15 : 0xcbf29ce484222325)>;

  static constexpr auto result = [] {
    parse_result<node_capacity(Text.view().size())> parsed;
    parser grammar(Text.view(), parsed.nodes);
    parsed.root = IsFormula ? grammar.formula() : grammar.statement();
    if (grammar.problem_at != nullptr)
      parsed.problem = tree{nullptr, Text.view(), 0}.located(grammar.problem_at, grammar.problem);
    return parsed;
  }();

  friend constexpr auto tree_of(key /*unused*/) { return tree{result.nodes, Text.view(), result.root}; }
};

template <class Key>
inline constexpr tree tree_for = tree_of(Key{});

/// A copy that does not refer to the statement.
template <std::size_t Size>
constexpr fixed_string<Size + 1> fixed(std::string_view text) {
  char letters[Size + 1]{};
  for (std::size_t i = 0; i < Size; ++i) letters[i] = text[i];
  return letters;
}

template <class Key, std::size_t Node>
inline constexpr auto name_at = fixed<tree_for<Key>[Node].name.size()>(tree_for<Key>[Node].name);
template <class Key, std::size_t Node>
inline constexpr auto qualifier_at =
    fixed<tree_for<Key>[Node].qualifier.size()>(tree_for<Key>[Node].qualifier);

/// The front of the array `Listed`, as a sequence.
template <auto Listed, std::size_t... I>
constexpr auto sequence_of(std::index_sequence<I...> /*ranks*/) {
  return std::index_sequence<Listed[I]...>{};
}

template <class Key, std::size_t Parent>
constexpr auto children_of() {
  constexpr std::size_t count = tree_for<Key>.child_count(Parent);
  constexpr auto listed = [] {
    std::array<std::size_t, count + 1> all{};
    for (std::size_t each = tree_for<Key>[Parent].first, i = 0; each != 0; each = tree_for<Key>[each].next)
      all[i++] = each;
    return all;
  }();
  return sequence_of<listed>(std::make_index_sequence<count>{});
}

}  // namespace millrace::detail::sql
