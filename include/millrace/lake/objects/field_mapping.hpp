#pragma once

// What an output makes of its target's definition, and which of its columns fills which field.

#include <millrace/io/files/utf8.hpp>
#include <millrace/lake/currency.hpp>
#include <millrace/lake/delta/change_feed.hpp>
#include <millrace/lake/objects/definition.hpp>
#include <millrace/lake/write_options.hpp>

namespace millrace::detail::objects {

class field_mapping {
 public:
  /// A table that does not exist yet takes its fields from the pipeline. `currency` is the run's, if any.
  field_mapping(const delta::snapshot& table, std::string_view name, column_span given,
                const write_settings& settings, std::string_view currency)
      : given_(given), defined_(table) {
    if (defined_.mappings) fail({name, " is mapped from DLOs, so write to one of those"});
    if (table.exists()) delta::require_writable(table);
    if (!table.exists()) create_fields();
    add_filled_fields(settings, currency);
    pair_columns(settings);
    declare(settings, defined_.format == format_version);
    if (settings.mode != write_mode::erase)
      settle_currency(currency, !table.exists() || settings.mode == write_mode::replace);
    defined_.validate();
    stored_ = delta::columns_of(defined_.fields);
    for (const std::string& part : defined_.primary_key) key_.push_back(defined_.find(part));
    fill_other_fields(settings, name, currency);
    order_rivals(settings);
  }

  const definition& defined() const { return defined_; }
  column_span stored() const { return stored_; }
  const std::vector<std::size_t>& key() const { return key_; }
  /// Which of two rows with one key wins; the columns are the stored ones.
  const std::vector<sort_column>& precedence() const { return precedence_; }
  /// Whether a field is the same in every row that apply() gives, which then need not be copied.
  bool is_constant(std::size_t field) const { return sources_[field] == no_column; }
  const column_view& constant(std::size_t field) const { return constants_[field]; }
  /// Whether an upsert leaves a field of an existing row as it is.
  bool is_kept(std::size_t field) const { return is_kept_[field]; }

  /// After a lost race, files that were written for `staged` must still do.
  void require_same_layout(const field_mapping& staged) const {
    object_definition expected = staged.defined_;
    std::tie(expected.label, expected.description) = std::tie(defined_.label, defined_.description);
    if (defined_.fields != staged.defined_.fields || expected != defined_)
      fail({"another writer changed the object's fields or key during this run"});
  }

  /// The pipeline's batch as the object stores it.
  batch apply(const batch& rows, arena& scratch) const {
    auto* views = scratch.array<column_view>(stored_.size());
    for (std::size_t c = 0; c < stored_.size(); ++c) {
      views[c] = is_constant(c) ? constants_[c] : rows.columns[sources_[c]];
      if (is_constant(c)) continue;
      const data_type& from = given_[sources_[c]].type;
      if (!from.same_values(stored_[c].type)) views[c].cells = widened(views[c], rows.size, from, scratch);
      if (stored_[c].name == defined_.event_time
          && std::count(views[c].valid, views[c].valid + rows.size, false) > 0)
        fail({"the event time field, ", stored_[c].name, ", cannot be null"});
      require_utf8({rows.size, {&views[c], 1}}, {&stored_[c], 1});
    }
    return {rows.size, {views, stored_.size()}};
  }

 private:
  void create_fields() {
    for (const column& each : given_) {
      if (std::ranges::count(delta::change_fields(), delta::lower_case(each.name), &delta::field::name) > 0)
        fail({"the change feed needs the name ", each.name, " for itself; rename the column"});
      defined_.add_field(each.name, each.type);
    }
  }

  /// Those that the library fills.
  void add_filled_fields(const write_settings& settings, std::string_view currency) {
    for (const std::string_view name : system_fields) {
      if (!settings.data_source) break;
      const std::size_t place = defined_.place_of(name);
      if (place == no_column) defined_.fields.push_back(system_field(name));
      if (place != no_column && !is_system(defined_.fields[place]))
        fail({"the object has a field of its own called ", name});
    }
    const column code{settings.currency_field};
    if (!currency.empty() && !code.name.empty()
        && match_fields({&code, 1}, delta::names_of(defined_.fields)).named == 0)
      defined_.add_field(code.name, {kind::text});
  }

  void pair_columns(const write_settings& settings) {
    sources_.assign(defined_.fields.size(), no_column);
    for (std::size_t i = 0; i < given_.size(); ++i) {
      const auto is_in_key = [&](std::size_t key) {
        return key == i || is_qualifier_name(given_[i].name, given_[key].name);
      };
      const bool is_used = settings.mode != write_mode::erase || std::ranges::any_of(settings.key, is_in_key);
      places_.push_back(is_used ? defined_.find(given_[i].name) : no_column);
      if (is_used) pair(i, places_[i]);
    }
  }

  void pair(std::size_t source, std::size_t index) {
    const delta::field& field = defined_.fields[index];
    const column& from = given_[source];
    if (is_system(field)) fail({field.name, " is a system field, which the library fills; drop the column"});
    if (sources_[index] != no_column)
      fail({"columns ", given_[sources_[index]].name, " and ", from.name, " would both fill field ",
            field.name});
    if (delta::spelling_of_type(delta::stored_type(from.type)) != field.spelling)
      fail({"column ", from.name, " is ", name_of(from.type).view(), ", but the object's field is ",
            name_of(field.type).view()});
    sources_[index] = source;
  }

  /// What the options say must agree with what the object has, and adds to it where it has nothing.
  void declare(const write_settings& settings, bool has_types) {
    const auto field_of = [&](std::size_t column) {
      return column == no_column ? "" : defined_.fields[defined_.find(given_[column].name)].name;
    };
    const auto agree = [](std::string& held, const std::string& said, std::string_view role) {
      if (!held.empty() && !said.empty() && held != said)
        fail({"the object's ", role, " field is ", held, ", not ", said});
      if (held.empty()) held = said;
    };
    std::vector<std::string> key;
    for (const std::size_t column : settings.key) key.push_back(field_of(column));
    if (defined_.primary_key.empty()) defined_.primary_key = defined_.with_qualifiers(key);
    if (!std::ranges::is_permutation(defined_.with_qualifiers(defined_.primary_key),
                                     defined_.with_qualifiers(key)))
      fail({"the object's primary key is ", listed(defined_.primary_key), ", not ", listed(key)});
    agree(defined_.event_time, field_of(settings.event_time), "event time");
    agree(defined_.record_modified, field_of(settings.record_modified), "record-modified");
    if (!settings.currency_field.empty())
      agree(defined_.currency_field, defined_.fields[defined_.find(settings.currency_field)].name,
            "currency");
    if (settings.category && defined_.category != object_category::other
        && defined_.category != settings.category)
      fail({"the object's category is ", format_as(defined_.category), ", not ",
            format_as(*settings.category)});
    defined_.category = settings.category.value_or(defined_.category);
    for (const auto& [column, type] : settings.types) {
      delta::field& field = defined_.fields[defined_.find(given_[column].name)];
      if (has_types && type_of_field(field) != type)
        fail({"the object's field ", field.name, " is ", format_as(type_of_field(field)), ", not ",
              format_as(type)});
      set_type(field, type);
    }
    if (!settings.label.empty()) defined_.label = settings.label;
    if (!settings.description.empty()) defined_.description = settings.description;
  }

  void settle_currency(std::string_view currency, bool writes_every_row) {
    if (defined_.currency.empty() && writes_every_row) defined_.currency = currency;
    if (defined_.currency == currency) return;
    fail({"the object is written ", defined_.currency.empty() ? "without a currency" : "in ",
          defined_.currency, ", but this run ",
          currency.empty() ? "has none; pass in_currency(...)" : "is in ", currency});
  }

  void fill_other_fields(const write_settings& settings, std::string_view name, std::string_view currency) {
    const auto origin = settings.data_source.value_or(std::array{std::string("Millrace"), std::string(name)});
    for (std::size_t c = 0; c < stored_.size(); ++c) {
      const delta::field& field = defined_.fields[c];
      any_value value;
      if (is_system(field))
        value = any_value::of_cell(text(origin[field.name == system_fields[0] ? 0 : 1]), field.type);
      if (field.name == defined_.currency_field && !currency.empty())
        value = any_value::of_cell(text(currency), field.type);
      if (value) sources_[c] = no_column;
      is_kept_.push_back(is_constant(c) && !value && settings.unmapped_fields == unmapped::keep);
      if (is_constant(c) && !value) require_optional(field, settings.mode);
      constants_.push_back(
          !is_constant(c) ? column_view{} : visit_cell_type(field.type, [&]<class Cell>(Cell) {
            return repeated_cell<Cell>({keep(value.as_cell<Cell>(), memory_), static_cast<bool>(value)},
                                       memory_);
          }));
    }
  }

  void require_optional(const delta::field& field, write_mode mode) const {
    const auto refuse_if = [&](bool is_needed, std::string_view why) {
      if (is_needed) fail({"no column fills the object's field ", field.name, why});
    };
    refuse_if(std::ranges::count(defined_.primary_key, field.name) > 0, ", which is in its primary key");
    refuse_if(mode == write_mode::replace, ", and write_mode::replace carries nothing over");
    refuse_if(mode == write_mode::upsert && field.name == defined_.event_time, ", which is its event time");
    refuse_if(mode == write_mode::upsert && field.name == defined_.record_modified,
              ", which says which row is newer");
  }

  void order_rivals(const write_settings& settings) {
    if (settings.mode == write_mode::erase) return;
    if (!defined_.record_modified.empty())
      precedence_.push_back({defined_.find(defined_.record_modified), true, false});
    for (const sort_column& each : settings.dedup_order)
      precedence_.push_back({places_[each.index], each.descending, each.nulls_first});
  }

  static const void* widened(const column_view& cells, std::size_t rows, const data_type& from,
                             arena& scratch) {
    return visit_cell_type(from, [&]<class Cell>(Cell) -> const void* {
      if constexpr (integer<Cell> && std::is_unsigned_v<Cell>) {
        using wider =
            type_at<std::countr_zero(sizeof(Cell)), std::int16_t, std::int32_t, std::int64_t, int128>;
        auto* wide = scratch.array<wider>(rows);
        std::copy_n(cells.as<Cell>(), rows, wide);
        return wide;
      } else {
        return cells.cells;
      }
    });
  }

  column_span given_;
  definition defined_;
  std::vector<std::size_t> places_;   // each column's field
  std::vector<std::size_t> sources_;  // each field's column
  std::vector<column_view> constants_;
  std::vector<bool> is_kept_;
  std::vector<column> stored_;
  std::vector<std::size_t> key_;
  std::vector<sort_column> precedence_;
  arena memory_;
};

}  // namespace millrace::detail::objects
