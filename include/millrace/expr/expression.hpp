#pragma once

// An expression is what the user wrote. Its bind<Schema>() checks it and gives a mistake or a bound
// expression, which has:
//   type        the value that it yields
//   traits      the columns that it reads, and what evaluating it may do
//   operator()  the value for a row
//   prime()     optional: work to do once a run

#include <millrace/record/column_set.hpp>
#include <millrace/record/reflect.hpp>
#include <millrace/record/text_pool.hpp>

namespace millrace {

template <class T>
concept expression = requires { typename std::remove_cvref_t<T>::is_expression; };

namespace detail {

struct expression_traits {
  column_set reads{};
  bool guarded = false;        // it may throw or be slow, so it runs only for rows that ask for its value
  bool stateful = false;       // it holds a callable that threads must not share
  bool runs_pipeline = false;  // it holds a scalar(...)

  friend constexpr expression_traits operator|(const expression_traits& a, const expression_traits& b) {
    return {a.reads | b.reads, a.guarded || b.guarded, a.stateful || b.stateful,
            a.runs_pipeline || b.runs_pipeline};
  }
};

template <class... Bound>
inline constexpr expression_traits traits_of = (expression_traits{} | ... | Bound::traits);

template <class Schema, class Expression>
using bound_t = decltype(std::declval<const Expression&>().template bind<Schema>());

template <class Bound, class Context>
void prime(Bound& bound, Context& context) {
  if constexpr (requires { bound.prime(context); }) bound.prime(context);
}

template <class... Bound, class Context>
void prime(tuple<Bound...>& all, Context& context) {
  unpack(all, [&](Bound&... each) { (detail::prime(each, context), ...); });
}

template <std::size_t Index, class T>
struct column_at {
  using type = T;
  static constexpr std::size_t index = Index;
  static constexpr expression_traits traits{column_set::of(Index)};

  template <class Row>
  T operator()(const Row& row) const {
    return row.template get<Index>();
  }
};

template <class Bound>
concept bound_column = requires { Bound::index; };

/// False for text that must be copied to outlast its batch.
template <class Schema, class Bound>
constexpr bool is_pooled() {
  if constexpr (!std::same_as<plain_t<typename Bound::type>, text>) {
    return !textual<plain_t<typename Bound::type>>;
  } else if constexpr (bound_column<Bound>) {
    return Schema::columns[Bound::index].pooled;
  } else if constexpr (requires { Bound::template pooled<Schema>; }) {
    return Bound::template pooled<Schema>;
  } else {
    return false;
  }
}

template <class Schema, std::size_t I>
inline constexpr bool is_pooled_at = is_pooled<Schema, column_at<I, value_at<Schema, I>>>();

template <class T>
struct literal {
  using is_expression = void;
  using type = value_t<T>;
  static constexpr expression_traits traits{};

  T value;

  template <class Schema>
  literal bind() const {
    return *this;
  }
  template <class Row>
  type operator()(const Row& /*row*/) const {
    return to_value(value);
  }
};

template <>
struct literal<std::string> {
  using is_expression = void;
  using type = text;
  static constexpr expression_traits traits{};
  template <class Schema>
  static constexpr bool pooled = true;

  constant_text value;

  explicit literal(std::string_view given) : value(given) {}

  template <class Schema>
  literal bind() const {
    return *this;
  }

  template <class Context>
  void prime(Context& context) const {
    context.run().borrow(value.lent());
  }

  template <class Row>
  text operator()(const Row& /*row*/) const {
    return value.view();
  }
};

/// An expression as it is, and any other value as a literal that owns it.
template <class T>
constexpr auto to_expression(const T& value) {
  if constexpr (expression<T>) {
    return value;
  } else if constexpr (std::convertible_to<const T&, std::string_view>) {
    return literal<std::string>(value);
  } else if constexpr (std::convertible_to<const T&, date> && !std::same_as<T, date>) {
    return literal<date>{value};  // 2025y / 1 / 31
  } else if constexpr (std::convertible_to<const T&, datetime> && !std::same_as<T, date>) {
    return literal<datetime>{value};
  } else {
    return literal<T>{value};
  }
}
template <class T>
using expression_t = decltype(to_expression(std::declval<const T&>()));

/// How a message names an operand: "Amount" (decimal<18, 2>) for a column, and otherwise just its type.
template <class Schema, class Bound>
constexpr message describe_operand() {
  const message type = name_of(type_of<typename Bound::type>);
  if constexpr (bound_column<Bound>) {
    if (!Schema::columns[Bound::index].name.empty()) {
      return say("\"", spelling_in(Schema::columns, Bound::index), "\" (", type, ")");
    }
  }
  return type;
}

template <class Schema, class... Bound>
constexpr message describe_operands() {
  message list;
  std::size_t left = sizeof...(Bound);
  ((list.add(describe_operand<Schema, Bound>()), --left,
    list.add(left > 1    ? ", "
             : left == 1 ? " and "
                         : "")),
   ...);
  return list;
}

}  // namespace detail
}  // namespace millrace
