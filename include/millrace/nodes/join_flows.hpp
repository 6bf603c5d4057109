#pragma once

// What flows out of a join. Each of these reads rows that a listed_flow supplies.

#include <millrace/nodes/join_build.hpp>
#include <millrace/nodes/join_schema.hpp>

namespace millrace::detail {

/// A left row and a row of `Side`, or its blank row where there was no match.
template <class Base, class Schema, class Side>
struct joined_flow {
  struct position {
    position_t<Base> left;
    const typename Side::row* right;
  };
  static constexpr typename Side::row blank{};

  Base base;

  template <std::size_t I>
  value_at<Schema, I> get(const position& at) const {
    if constexpr (I < Schema::left_width) {
      return convert<value_at<Schema, I>>(base.template get<I>(at.left));
    } else {
      auto value = Side::columns::template get<I - Schema::left_width>(at.right->payload);
      return with_validity<value_at<Schema, I>>(plain(value), both(is_valid(value), at.right != &blank));
    }
  }
};

/// Each of some left rows with each of some right rows.
template <class Base, class Schema, class Side>
struct product_flow : joined_flow<Base, Schema, Side> {
  std::span<const position_t<Base>> left;
  std::span<const typename Side::row> right;

  std::size_t capacity() const { return left.size() * right.size(); }

  template <class F>
  void for_each(F visit) const {
    for (const position_t<Base>& at : left) {
      for (const typename Side::row& row : right) visit(typename product_flow::position{at, &row});
    }
  }
};

/// A right row that nothing matched.
template <class Schema, class Side>
struct right_only_flow {
  using position = const typename Side::row*;

  template <std::size_t I>
  value_at<Schema, I> get([[maybe_unused]] position row) const {
    if constexpr (I < Schema::left_width) {
      return {};
    } else {
      return convert<value_at<Schema, I>>(Side::columns::template get<I - Schema::left_width>(row->payload));
    }
  }
};

/// A left row and all of its matches.
template <class Base, class Schema, class Side>
struct gathered_flow {
  struct position {
    position_t<Base> left;
    list<const typename Side::row*> matches;
  };

  Base base;
  arena& scratch;

  template <std::size_t I>
  value_at<Schema, I> get(const position& at) const {
    if constexpr (I < Schema::left_width) {
      return base.template get<I>(at.left);
    } else {
      auto* items = scratch.array<item_t<value_at<Schema, I>>>(at.matches.count);
      for (std::size_t i = 0; i < at.matches.count; ++i)
        set_value(items[i],
                  Side::columns::template get<I - Schema::left_width>(at.matches.first[i]->payload));
      return {items, at.matches.count};
    }
  }
};

}  // namespace millrace::detail
