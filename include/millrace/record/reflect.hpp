#pragma once

// A record's names and types, computed once into flat arrays; everything afterwards goes by index.

#include <millrace/record/column.hpp>
#include <millrace/record/tuple.hpp>
#include <millrace/record/value.hpp>

#include <boost/hana/accessors.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/fwd/at.hpp>
#include <boost/hana/fwd/first.hpp>
#include <boost/hana/fwd/length.hpp>
#include <boost/hana/fwd/second.hpp>
#include <boost/pfr/core.hpp>
#include <boost/pfr/core_name.hpp>

namespace millrace {

namespace detail {
template <class R>
concept hana_struct = hana::Struct<R>::value;
}  // namespace detail

/// A plain aggregate struct, or a Hana Struct.
template <class R>
concept record = std::is_class_v<R> && (std::is_aggregate_v<R> || detail::hana_struct<R>);

namespace detail {

template <class R>
struct fields {
  static constexpr std::size_t count = boost::pfr::tuple_size_v<R>;
  static_assert(count <= 200, "millrace: a record has at most 200 fields");
  static constexpr auto names = boost::pfr::names_as_array<R>();

  template <std::size_t I, class Record>
  static constexpr auto& get(Record& row) {
    return boost::pfr::get<I>(row);
  }
};

template <hana_struct R>
struct fields<R> {
  static constexpr auto accessors = hana::accessors<R>();
  static constexpr std::size_t count = decltype(hana::length(accessors))::value;
  static constexpr auto names = []<std::size_t... I>(std::index_sequence<I...>) {
    return std::array<std::string_view, count>{hana::first(hana::at_c<I>(accessors)).c_str()...};
  }(std::make_index_sequence<count>{});

  template <std::size_t I, class Record>
  static constexpr auto& get(Record& row) {
    return hana::second(hana::at_c<I>(accessors))(row);
  }
};

template <class R, std::size_t I>
using field_t = std::remove_cvref_t<decltype(fields<R>::template get<I>(std::declval<R&>()))>;

/// "Account" for crm::Account, and "Reading" for Reading<int>.
constexpr std::string_view unqualified(std::string_view spelling) {
  std::size_t end = spelling.size();
  for (int depth = 0; spelling[end - 1] == '>' || depth > 0; --end) {
    depth += spelling[end - 1] == '>' ? 1 : spelling[end - 1] == '<' ? -1 : 0;
  }
  spelling = spelling.substr(0, end);
  return spelling.substr(spelling.rfind(':') + 1);
}

/// A schema says what a row is: its `columns`, their `value` types, the `origin` that qualifies new
/// columns, and the user's struct while the row still is one.
template <class R>
struct record_schema {
  using record_type = R;
  template <std::size_t I>
  using value = value_t<field_t<R, I>>;

  static constexpr std::string_view origin = unqualified(spelling_of<R>());
  static constexpr auto columns = []<std::size_t... I>(std::index_sequence<I...>) {
    return std::array<column, sizeof...(I)>{column{fields<R>::names[I], type_of<value<I>>, origin}...};
  }(std::make_index_sequence<fields<R>::count>{});
};

template <class Schema, std::size_t I>
using value_at = typename Schema::template value<I>;

template <class Schema>
inline constexpr std::size_t width = Schema::columns.size();

template <class Schema>
using every_index = std::make_index_sequence<width<Schema>>;

}  // namespace detail
}  // namespace millrace
