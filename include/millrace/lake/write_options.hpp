#pragma once

// What output() takes after an object.

#include <millrace/lake/object_info.hpp>
#include <millrace/nodes/ordering.hpp>
#include <millrace/nodes/primary_key.hpp>

namespace millrace {

enum class write_mode : std::uint8_t {
  replace,  ///< leaves exactly this run's rows
  upsert,   ///< inserts or replaces rows by key, and leaves the others alone
  erase,    ///< deletes the rows with these keys
};

/// What an upsert does to a row's fields that no column fills.
enum class unmapped : std::uint8_t { keep, null };

namespace detail {

struct sort_column {
  std::size_t index;
  bool descending;
  bool nulls_first;
};

/// Columns are numbered as the pipeline's.
struct write_settings {
  write_mode mode = write_mode::replace;
  std::vector<std::size_t> key{};
  std::vector<sort_column> dedup_order{};
  bool keep_last = false;
  unmapped unmapped_fields = unmapped::keep;
  std::string label{};
  std::string description{};
  std::optional<object_category> category{};
  std::size_t event_time = no_column;
  std::size_t record_modified = no_column;
  std::string currency_field{};
  std::vector<std::pair<std::size_t, field_type>> types{};
  std::optional<std::array<std::string, 2>> data_source{};
};

/// An option is `Apply`, called with the settings and the place of each column that it names.
template <class Apply, class... Names>
struct write_setting {
  Apply apply;

  template <class Schema>
  static auto check() {
    if constexpr (any_mistaken<bound_t<Schema, Names>...>) return first_mistake<bound_t<Schema, Names>...>();
  }
  template <class Schema>
  void apply_to(write_settings& settings) const {
    apply(settings, bound_t<Schema, Names>::index...);
  }
};

template <class... Names, class Apply>
write_setting<Apply, Names...> setting(Apply apply) {
  return {std::move(apply)};
}

template <class Apply, class... Names>
write_setting<Apply, Names...> as_setting(const write_setting<Apply, Names...>& option) {
  return option;
}
inline auto as_setting(object_category category) {
  return setting([category](write_settings& settings) { settings.category = category; });
}
inline auto as_setting(unmapped choice) {
  return setting([choice](write_settings& settings) { settings.unmapped_fields = choice; });
}

template <class Name, bool Descending, bool NullsFirst>
sort_column sort_column_for(directed<Name, Descending, NullsFirst> /*direction*/, std::size_t index) {
  return {index, Descending, NullsFirst};
}

template <class Key>
using sorted_name = typename decltype(direction_of(std::declval<Key>()))::expression_type;

}  // namespace detail

template <class T>
concept write_option = requires(const T& option) { detail::as_setting(option); };

/// Of different rows with one key, the last in input order wins; without this they are an error.
inline auto keep_last() {
  return detail::setting([](detail::write_settings& settings) { settings.keep_last = true; });
}

/// Of different rows with one key, the first in the order of these columns wins.
template <detail::order_key... Keys>
  requires(sizeof...(Keys) > 0 && (detail::is_column_name<detail::sorted_name<Keys>> && ...))
auto keep_first_by(const Keys&... keys) {
  return detail::setting<detail::sorted_name<Keys>...>([=](detail::write_settings& settings, auto... index) {
    settings.dedup_order = {detail::sort_column_for(detail::direction_of(keys), index)...};
  });
}

/// When each row was last changed at its source. An older row never replaces a newer.
template <detail::fixed_string Name>
auto record_modified(detail::column_name<Name> /*column*/) {
  return detail::setting<detail::column_name<Name>>(
      [](detail::write_settings& settings, std::size_t index) { settings.record_modified = index; });
}

/// When each row's event happened. An Engagement object needs it.
template <detail::fixed_string Name>
auto event_time(detail::column_name<Name> /*column*/) {
  return detail::setting<detail::column_name<Name>>(
      [](detail::write_settings& settings, std::size_t index) { settings.event_time = index; });
}

/// The field that holds each row's currency code. A run that has a currency fills it.
template <detail::fixed_string Name>
auto currency_field(detail::column_name<Name> /*field*/) {
  return detail::setting([](detail::write_settings& settings) { settings.currency_field = Name.view(); });
}

/// Makes text fields Email, Phone or URL, or numbers Percent or Currency.
template <detail::fixed_string... Names>
  requires(sizeof...(Names) > 0)
auto typed_as(field_type type, detail::column_name<Names>... /*columns*/) {
  return detail::setting<detail::column_name<Names>...>(
      [type](detail::write_settings& settings, auto... index) {
        (settings.types.emplace_back(index, type), ...);
      });
}

/// An object's name for people, and what it is for.
inline auto labelled(std::string label, std::string description = {}) {
  return detail::setting(
      [label = std::move(label), description = std::move(description)](detail::write_settings& settings) {
        settings.label = label;
        settings.description = description;
      });
}

/// What the system fields DataSource and DataSourceObject say of the rows that this output writes.
inline auto data_source(std::string source, std::string object) {
  return detail::setting([names = std::array{std::move(source), std::move(object)}](
                             detail::write_settings& settings) { settings.data_source = names; });
}

}  // namespace millrace
