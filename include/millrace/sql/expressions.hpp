#pragma once

// From a parsed expression to the bound one that the piped form would give.
//
// A scope has `key`, `tables`, `width`, `has_keys`, and base_in<Schema>, the place in the joined row at which
// a schema starts.

#include <millrace/sql/functions.hpp>
#include <millrace/sql/parsed.hpp>

namespace millrace::detail::sql {

/// An operand that is bound already.
template <class Bound>
struct prebound {
  using is_expression = void;
  Bound bound;

  template <class Schema>
  Bound bind() const {
    return bound;
  }
};

template <class Key, std::size_t Node, message Problem>
auto mistake_at() {
  return mistake<tree_for<Key>.located(tree_for<Key>[Node].at, Problem)>{};
}

/// Gives a mistake the place of `Node`, unless it has one.
template <class Key, std::size_t Node, class Result>
auto placed(const Result& result) {
  if constexpr (!mistaken<Result>) {
    return result;
  } else if constexpr (constexpr std::size_t line = Result::complaint.view().find("line ");
                       Result::complaint.empty() || line == 0) {
    return result;
  } else if constexpr (line != std::string_view::npos
                       && Result::complaint.view().substr(line - 2).starts_with(": ")) {
    return mistake<say(Result::complaint.view().substr(line))>{};
  } else {
    return mistake_at<Key, Node, Result::complaint>();
  }
}

template <class Key, std::size_t Node>
std::string text_at() {
  static constexpr auto letters = [] {
    std::array<char, tree_for<Key>[Node].name.size() + 1> all{};
    std::size_t size = 0;
    unquote(tree_for<Key>[Node], [&](char letter) { all[size++] = letter; });
    return std::pair(all, size);
  }();
  return {letters.first.data(), letters.second};
}

template <class Key, std::size_t Node>
inline constexpr data_type type_at_node = tree_for<Key>[Node].type;

template <class Key, std::size_t Node>
auto number_at() {
  using type = described_t<type_at_node<Key, Node>>;
  constexpr int sign = tree_for<Key>[Node].flag ? -1 : 1;
  constexpr int128 digits = sign * scan_number(tree_for<Key>[Node].name).digits;
  if constexpr (std::floating_point<type>) {
    const maybe<double> real = from_text<double>(name_at<Key, Node>.view());
    if (!real.valid) fail({"the number ", name_at<Key, Node>.view(), " does not fit a double"});
    return sign * real.value;
  } else if constexpr (is_decimal<type>) {
    return type::from_units(digits);
  } else {
    return static_cast<type>(digits);
  }
}

template <class Key, std::size_t Node, class Beside>
struct constant_at {
  static constexpr data_type beside = [] {
    if constexpr (std::is_void_v<Beside>) {
      return data_type{};
    } else {
      return type_of<Beside>;
    }
  }();
  static constexpr data_type described = constant_type(tree_for<Key>[Node], beside);
  using type = described_t<described>;
  using field = std::conditional_t<textual<type>, std::string, type>;

  static auto bound() {
    if constexpr (tree_for<Key>[Node].kind == node_kind::null) {
      return literal<std::optional<field>>{};
    } else if constexpr (tree_for<Key>[Node].kind == node_kind::parameter) {
      return parameter<type>{std::string(name_at<Key, Node>.view())};
    } else if constexpr (textual<type>) {
      return literal<std::string>{text_at<Key, Node>()};
    } else {
      arena unused;
      return literal<type>{cast_to<type, true>::template apply<type>(unused, text(text_at<Key, Node>()))};
    }
  }
};

template <class Scope, std::size_t Node, class Schema, class Beside = void>
auto lower();

template <class Scope, std::size_t Node, class Schema>
auto lower_column() {
  using key = typename Scope::key;
  constexpr resolution result = resolve(tree_for<key>[Node], Scope::tables);
  if constexpr (!result.found || result.rival) {
    return mistake_at<key, Node, unresolved(tree_for<key>[Node], Scope::tables)>();
  } else if constexpr (tree_for<key>[Node].flag) {
    return mistake_at<key, Node, ungrouped(tree_for<key>[Node])>();
  } else {
    constexpr std::size_t index =
        Scope::tables[result.found.table].offset + result.found.column - Scope::template base_in<Schema>();
    if constexpr (index < width<Schema>) {
      return column_at<index, value_at<Schema, index>>{};
    } else {
      return mistake<say("it is on the other side")>{};  // only a join asks, to see whether its sides are
                                                         // swapped
    }
  }
}

template <class Scope, std::size_t Node, class Schema, class Beside, char Parameter>
auto lower_argument() {
  if constexpr (Parameter == 's') {
    return text_at<typename Scope::key, Node>();
  } else if constexpr (Parameter == 'i') {
    return number_at<typename Scope::key, Node>();
  } else if constexpr (mistaken<decltype(lower<Scope, Node, Schema, Beside>())>) {
    return lower<Scope, Node, Schema, Beside>();
  } else {
    return prebound<decltype(lower<Scope, Node, Schema, Beside>())>{lower<Scope, Node, Schema, Beside>()};
  }
}

template <class Scope, std::size_t Model, class Schema>
auto type_of_model() {
  if constexpr (Model == 0) {
    return std::type_identity<void>{};
  } else if constexpr (mistaken<decltype(lower<Scope, Model, Schema>())>) {
    return std::type_identity<void>{};
  } else {
    return std::type_identity<plain_t<typename decltype(lower<Scope, Model, Schema>())::type>>{};
  }
}

/// Only a constant heeds its neighbour, so the rest are lowered once.
template <class Scope, std::size_t Node, class Model>
using beside_t =
    std::conditional_t<is_untyped(
                           tree_for<typename Scope::key>[tree_for<typename Scope::key>.through_aliases(Node)])
                           || is_text_constant(tree_for<typename Scope::key>[Node], Scope::tables),
                       Model, void>;

template <class Scope, std::size_t Node, class Schema, std::size_t Entry, std::size_t... Argument,
          std::size_t... Rank>
auto lower_call(std::index_sequence<Argument...> /*arguments*/, std::index_sequence<Rank...> /*ranks*/) {
  using key = typename Scope::key;
  using model = typename decltype(type_of_model<Scope, model_argument(tree_for<key>, Node, Scope::tables),
                                                Schema>())::type;
  const auto bind = []<class... Given>(const Given&... given) {
    if constexpr (any_mistaken<Given...>) {
      return first_mistake<Given...>();
    } else if constexpr (tree_for<key>[Node].kind == node_kind::aggregate) {
      return placed<key, Node>(
          bind_aggregate<Schema, "aggregate", !Scope::has_keys>(at<Entry>(functions).build(given...)));
    } else {
      return placed<key, Node>(at<Entry>(functions).build(given...).template bind<Schema>());
    }
  };
  return bind(lower_argument<Scope, Argument, Schema, beside_t<Scope, Argument, model>,
                             signatures[Entry].parameter(Rank)>()...);
}

template <class Key, std::size_t Node, class Schema, bool MayFail, class Bound>
auto cast_to_type_at(const Bound& value) {
  using to = described_t<type_at_node<Key, Node>>;
  if constexpr (mistaken<Bound>) {
    return value;
  } else if constexpr (std::same_as<plain_t<typename Bound::type>, to>) {
    return value;
  } else {
    return placed<Key, Node>(bind_function<Schema>(cast_to<to, !MayFail>{}, value));
  }
}

template <class Scope, std::size_t Node, class Schema, class Beside>
auto lower() {
  using key = typename Scope::key;
  constexpr node_kind kind = tree_for<key>[Node].kind;
  [[maybe_unused]] constexpr auto value = static_cast<std::size_t>(tree_for<key>[Node].value);
  if constexpr (kind == node_kind::same_as) {
    return lower<Scope, value, Schema, Beside>();
  } else if constexpr (is_column(tree_for<key>[Node], Scope::tables)) {
    return lower_column<Scope, Node, Schema>();
  } else if constexpr (kind == node_kind::grouped || kind == node_kind::exploded) {
    constexpr std::size_t index = kind == node_kind::grouped ? value : Scope::width + value;
    return column_at<index, value_at<Schema, index>>{};
  } else if constexpr (kind == node_kind::number) {
    return to_expression(number_at<key, Node>());
  } else if constexpr (kind == node_kind::boolean) {
    return literal<bool>{value != 0};
  } else if constexpr (kind == node_kind::cast) {
    constexpr std::size_t operand = tree_for<key>[Node].first;
    using given = std::conditional_t<is_untyped(tree_for<key>[operand]) || !tree_for<key>[Node].flag,
                                     described_t<type_at_node<key, Node>>, void>;
    return cast_to_type_at<key, Node, Schema, tree_for<key>[Node].flag>(
        lower<Scope, operand, Schema, beside_t<Scope, operand, given>>());
  } else if constexpr (kind != node_kind::call && kind != node_kind::aggregate) {
    return constant_at<key, Node, Beside>::bound();
  } else if constexpr (constexpr std::size_t entry = function_for(tree_for<key>, Node); entry == no_column) {
    return mistake_at<key, Node, unfit_call(tree_for<key>, Node)>();
  } else {
    return lower_call<Scope, Node, Schema, entry>(
        children_of<key, Node>(), std::make_index_sequence<tree_for<key>.child_count(Node)>{});
  }
}

/// An expression for any node.
template <class Scope, std::size_t Node>
struct expression_at {
  using is_expression = void;

  template <class Schema>
  auto bind() const {
    return lower<Scope, Node, Schema>();
  }
};

/// The columns of one schema, by their own names and qualifiers.
template <class Key, class Schema>
struct plain_scope {
  using key = Key;
  static constexpr scope_table tables[] = {{"", Schema::columns}};
  static constexpr std::size_t width = detail::width<Schema>;
  static constexpr bool has_keys = false;

  template <class>
  static constexpr std::size_t base_in() {
    return 0;
  }
};

template <class Key, std::size_t Node>
struct formula_at {
  using is_expression = void;

  template <class Schema>
  auto bind() const {
    return lower<plain_scope<Key, Schema>, Node, Schema>();
  }
};

}  // namespace millrace::detail::sql
