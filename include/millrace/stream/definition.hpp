#pragma once

// What tells one pipeline from another, in terms that do not depend on the compiler.

#include <millrace/expr/arithmetic.hpp>
#include <millrace/expr/date_math.hpp>
#include <millrace/nodes/param.hpp>
#include <millrace/nodes/windowing.hpp>
#include <millrace/stream/circuit.hpp>

namespace millrace::detail {

/// Adds bound expressions, and the parts of nodes that hold them, to a circuit's definition.
struct definer {
  circuit& whole;

  template <class First, class Second, class... Rest>
  void operator()(const First& first, const Second& second, const Rest&... rest) const {
    (*this)(first);
    (*this)(second, rest...);
  }

  template <class... T>
  void operator()(const tuple<T...>& parts) const {
    whole.define(std::to_string(sizeof...(T)));
    unpack(parts, [&](const T&... each) { ((*this)(each), ...); });
  }

  template <class T>
  void operator()(const literal<T>& constant) const {
    whole.define(joined({name_of(type_of<value_t<T>>).view(), " ", display_quoted(constant(nullptr))}));
  }

  template <class T>
  void operator()(const parameter<T>& given) const {
    whole.define(given.name);
  }

  template <class Time>
  void operator()(const current<Time>& /*now*/) const {
    whole.reads_clock = true;
    whole.define(name_of(type_of<Time>).view());
  }

  /// What it holds follows from its operands.
  void operator()(const remainder_of& /*function*/) const { whole.define(remainder_of::name); }

  /// Users' code cannot be seen into; definition_version stands for it.
  template <class F>
  void operator()(const shared_callable<F>& /*callable*/) const {
    whole.define("call");
  }

  template <class Key, bool Descending, bool NullsFirst>
  void operator()(const directed<Key, Descending, NullsFirst>& order) const {
    (*this)(Descending, NullsFirst, order.key);
  }

  template <class T>
  void operator()(const T& part) const {
    if constexpr (requires { std::string_view(T::name); }) whole.define(T::name);
    if constexpr (requires { typename T::type; }) {
      // Compilers spell other types in their own ways.
      constexpr data_type type = type_of<typename T::type>;
      if constexpr (!type.is(kind::other)) whole.define(name_of(type).view());
    }
    if constexpr (requires { T::traits.reads; }) add_bytes(T::traits.reads);
    if constexpr (requires { T::end; }) add_bytes(T::end);
    add_members(part);
  }

 private:
  template <class T>
  void add_bytes(const T& value) const {
    static_assert(std::has_unique_object_representations_v<T>,
                  "millrace: this function cannot be streamed yet");
    whole.define(std::to_string(hash_text({reinterpret_cast<const char*>(&value), sizeof value})));
  }

  template <class T>
  void add_members(const T& part) const {
    if constexpr (requires { part.digest; }) {
      add_bytes(part.digest);
    } else if constexpr (requires { part.operands; }) {
      (*this)(part.function, part.operands);
    } else if constexpr (requires { part.operand; }) {
      (*this)(part.function, part.operand);
    } else if constexpr (requires { part.function; }) {
      (*this)(part.function);
    } else if constexpr (requires { part.left; }) {
      (*this)(part.left, part.right);
    } else if constexpr (requires { part.parts; }) {
      (*this)(part.parts);
    } else if constexpr (requires { part.keys; }) {
      (*this)(part.keys);
    } else if constexpr (requires { part.bound; }) {
      (*this)(part.bound);
    } else if constexpr (requires { part.body; }) {
      (*this)(part.body);
    } else if constexpr (std::has_unique_object_representations_v<T>) {
      add_bytes(part);
    } else if constexpr (!std::is_empty_v<T>) {
      boost::pfr::for_each_field(part, *this);
    }
  }
};

}  // namespace millrace::detail
