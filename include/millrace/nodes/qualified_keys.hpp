#pragma once

// Key qualifiers. KQ_Id says which source an Id is from, so a join on Id compares both.

#include <millrace/nodes/join_keys.hpp>

namespace millrace {
namespace detail {

/// The column that qualifies a bound key, or no_column.
template <class Schema, class Bound>
constexpr std::size_t qualifier_of() {
  if constexpr (bound_column<Bound>) {
    const column& key = Schema::columns[Bound::index];
    for (std::size_t i = 0; i < width<Schema>; ++i) {
      const column& other = Schema::columns[i];
      if (is_qualifier_name(other.name, key.name) && other.side == key.side && other.type.is(kind::text))
        return i;
    }
  }
  return no_column;
}

/// Rows without a qualifier are from one source, so null matches null.
template <std::size_t Index>
struct qualifier_at {
  using type = text;
  static constexpr expression_traits traits{column_set::of(Index)};

  template <class Row>
  text operator()(const Row& row) const {
    const auto value = row.template get<Index>();
    return is_valid(value) ? text(plain(value)) : text("");
  }
};

/// What becomes of one equality's qualifiers. `Left` and `Right` are its key_parts.
template <class LeftSchema, class RightSchema, class Left, class Right>
struct qualified_pair {
  static constexpr std::size_t left = qualifier_of<LeftSchema, typename Left::bound_type>();
  static constexpr std::size_t right = qualifier_of<RightSchema, typename Right::bound_type>();
  static constexpr bool exists = left != no_column && right != no_column;

  /// A key_part for one side's qualifier, unless the user's own keys read it.
  template <std::size_t Index, column_set LeftReads>
  static auto part() {
    if constexpr (exists && !LeftReads.has(exists ? left : 0)) {
      return tuple_of(key_part<text, qualifier_at<Index>, false>{});
    } else {
      return tuple<>();
    }
  }

  static void announce([[maybe_unused]] node& step) {
    using a = typename Left::bound_type;
    using b = typename Right::bound_type;
    if constexpr (!exists && bound_column<a> && bound_column<b>)
      step.run().will_join_unqualified(step, LeftSchema::columns[a::index], RightSchema::columns[b::index]);
  }
};

template <class... Parts>
join_key<Parts...> join_key_of(const tuple<Parts...>& parts) {
  return {parts};
}

/// The keys, and then the qualifiers that both sides have for them.
template <class LeftSchema, class RightSchema, class... Left, class... Right>
auto with_qualifiers(const key_pair<join_key<Left...>, join_key<Right...>>& keys) {
  if constexpr ((qualified_pair<LeftSchema, RightSchema, Left, Right>::exists || ...)) {
    constexpr column_set reads = traits_of<Left...>.reads;
    const auto both_sides = [&]<class... Pair>(Pair...) {
      const auto left =
          join_key_of(concatenated(keys.left.parts, Pair::template part<Pair::left, reads>()...));
      const auto right =
          join_key_of(concatenated(keys.right.parts, Pair::template part<Pair::right, reads>()...));
      return key_pair<std::remove_const_t<decltype(left)>, std::remove_const_t<decltype(right)>>{left, right};
    };
    return both_sides(qualified_pair<LeftSchema, RightSchema, Left, Right>{}...);
  } else {
    return keys;
  }
}
template <class LeftSchema, class RightSchema, mistaken Mistake>
Mistake with_qualifiers(const Mistake& problem) {
  return problem;
}

/// Lets the run refuse a join whose objects have qualifiers that its records left out.
template <class LeftSchema, class RightSchema, class... Left, class... Right>
void announce_keys([[maybe_unused]] node& step,
                   const key_pair<join_key<Left...>, join_key<Right...>>& /*keys*/) {
  (qualified_pair<LeftSchema, RightSchema, Left, Right>::announce(step), ...);
}

struct without_qualifier {
  static constexpr std::string_view name = "unqualified";
  static constexpr std::string_view needs = "a value";
  static constexpr bool picks_text = true;
  static constexpr data_type rule(data_type a) { return a.or_null(false); }
  static constexpr bool is_total(data_type /*a*/) { return true; }

  template <class R, class T>
  static T apply(const T& value) {
    return value;
  }
};

}  // namespace detail

/// In on(...), a key that matches whatever its qualifier.
template <expression Key>
constexpr auto unqualified(const Key& key) {
  return detail::applied(detail::without_qualifier{}, key);
}

}  // namespace millrace
