#pragma once

#include <millrace/expr/conditional.hpp>
#include <millrace/expr/date_math.hpp>
#include <millrace/expr/text_edit.hpp>
#include <millrace/record/list.hpp>

namespace millrace {
namespace detail {

template <class T>
list<T> stepped(arena& scratch, std::int64_t first, std::int64_t last, std::int64_t step) {
  if (step == 0 ? first != last : (step > 0 ? first > last : first < last))
    fail({"sequence: the step never reaches the end"});
  const uint128 count = first == last ? 1 : magnitude(int128{last} - first) / magnitude(step) + 1;
  if (count > most_list_items) fail({"sequence: a list has at most 100 million items"});
  auto* items = scratch.array<T>(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < count; ++i) {
    const auto number =
        static_cast<std::int64_t>(static_cast<std::uint64_t>(first) + i * static_cast<std::uint64_t>(step));
    if constexpr (std::same_as<T, date>) {
      items[i] = date(std::chrono::days(number));
    } else {
      items[i] = static_cast<T>(number);
    }
  }
  return {items, static_cast<std::size_t>(count)};
}

struct sequence_of {
  using uses_arena = void;
  static constexpr std::string_view name = "sequence";
  static constexpr std::string_view needs = "two integers or two dates, and an integer step";

  static constexpr data_type rule(data_type first, data_type last, std::same_as<data_type> auto... step) {
    const data_type item = common_type(first, last);
    return {(item.is_integer() || item.is(kind::date)) && (step.is_integer() && ...) ? kind::other
                                                                                     : kind::none};
  }

  template <class A, class B>
  static constexpr data_type item_type = common_type(type_of<A>, type_of<B>);
  template <class A, class B, class... Step>
  using own_type_for = list<described_t<item_type<A, B>>>;

  template <class R, class A, class B, class... Step>
  static R apply(arena& scratch, A first, B last, Step... step) {
    const auto number = [](auto value) {
      if constexpr (integer<decltype(value)>) {
        return convert<std::int64_t>(value);
      } else {
        return std::int64_t{value.time_since_epoch().count()};
      }
    };
    std::int64_t by = number(first) <= number(last) ? 1 : -1;
    ((by = number(step)), ...);
    return stepped<item_t<R>>(scratch, number(first), number(last), by);
  }
};

struct list_size {
  static constexpr std::string_view name = "size";
  static constexpr std::string_view needs = "a list";
  static constexpr data_type rule(data_type /*items*/) { return integer_type(32); }
  template <class List>
  static constexpr bool accepts = any_list<plain_t<List>>;

  template <class R, class List>
  static R apply(const List& items) {
    return convert<R>(item_count(items));
  }
};

/// The type of a list's items; none for anything else.
template <class T>
constexpr data_type item_type_of() {
  if constexpr (any_list<plain_t<T>>) {
    return type_of<item_t<plain_t<T>>>;
  } else {
    return {};
  }
}

/// `Unknowable`: the list may hold nulls, so that a value not found may yet be in it.
template <bool Unknowable>
struct list_search {
  static constexpr data_type rule(data_type /*items*/, data_type /*value*/) {
    return {kind::boolean, Unknowable};
  }

  template <class R, class List, class T>
  static maybe_if<bool, Unknowable> apply(const List& items, const T& value) {
    bool found = false;
    bool known = true;
    for (std::size_t i = 0; i < item_count(items) && !found; ++i) {
      found = compares_operands::equal(item_at(items, i), value);
      known &= is_valid(item_at(items, i));
    }
    return with_validity<maybe_if<bool, Unknowable>>(found, found || known);
  }
};

struct list_membership {
  using binds_itself = void;

  template <class Schema, class List, class Value>
  static auto bind(const List& items, const Value& value) {
    constexpr data_type item = item_type_of<typename List::type>();
    if constexpr (item && common_type(item, type_of<typename Value::type>)) {
      return bound_application<list_search<item.nullable>, List, Value>{{}, tuple_of(items, value)};
    } else {
      return mistake<say("array_contains needs a list and a value like its items, but got ",
                         describe_operands<Schema, List, Value>())>{};
    }
  }
};

struct list_joining {
  using uses_arena = void;
  static constexpr std::string_view name = "array_join";
  static constexpr std::string_view needs = "a list of text, numbers or dates, and text";
  static constexpr data_type rule(data_type /*items*/, std::same_as<data_type> auto... texts) {
    return {(texts.is(kind::text) && ...) ? kind::text : kind::none};
  }
  template <class List, class... Texts>
  static constexpr bool accepts = item_type_of<List>() && !item_type_of<List>().is(kind::other);

  template <class R, class List, class... ForNull>
  static text apply(arena& scratch, const List& items, text separator, const ForNull&... for_null) {
    const std::span parts(scratch.array<maybe<text>>(item_count(items)), item_count(items));
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const auto item = item_at(items, i);
      parts[i] = is_valid(item) ? maybe(to_text(plain(item), scratch), true)
                                : maybe(text(for_null...), sizeof...(ForNull) > 0);
    }
    return join_texts(scratch, parts, separator);
  }
};

}  // namespace detail

/// The integers or dates from `first` to `last`, both included. The step is 1 or -1 unless given.
template <class First, class Last, class... Step>
  requires((expression<First> || detail::integer<First> || std::convertible_to<First, date>)
           && sizeof...(Step) <= 1)
constexpr auto sequence(const First& first, const Last& last, const Step&... step) {
  return detail::applied(detail::sequence_of{}, first, last, step...);
}

template <expression List>
constexpr auto size(const List& items) {
  return detail::applied(detail::list_size{}, items);
}

template <class List, class Value>
  requires detail::some_expression<List, Value>
constexpr auto array_contains(const List& items, const Value& value) {
  return detail::applied(detail::list_membership{}, items, value);
}

/// Null items are skipped, unless there is text to stand for them.
template <expression List, class Separator, class... ForNull>
  requires(sizeof...(ForNull) <= 1)
constexpr auto array_join(const List& items, const Separator& separator, const ForNull&... for_null) {
  return detail::applied(detail::list_joining{}, items, separator, for_null...);
}

}  // namespace millrace
