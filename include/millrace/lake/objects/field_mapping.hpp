#pragma once

// Which of a pipeline's columns fills which field of its target.

#include <millrace/lake/objects/definition.hpp>

namespace millrace::detail::objects {

class field_mapping {
 public:
  /// A table that does not exist yet takes its fields from the pipeline.
  field_mapping(const delta::snapshot& table, column_span given, std::span<const std::size_t> key)
      : given_(given),
        fields_(table.exists() ? table.fields() : delta::fields_for(given)),
        sources_(fields_.size(), no_column) {
    const std::vector<std::string> names = delta::names_of(fields_);
    const field_matches matches = match_fields(given, names);
    if (!matches.problem.empty()) fail({"the object has ", matches.problem});
    for (std::size_t i = 0; i < given.size(); ++i) pair(i, matches.columns[i]);
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (sources_[i] == no_column)
        fail({"no column fills the object's field ", names[i],
              ", and write_mode::replace carries nothing over"});
      stored_.push_back({fields_[i].name, fields_[i].type});
    }
    for (const std::size_t index : key) {
      key_.push_back(matches.columns[index]);
      key_names_.push_back(names[key_.back()]);
    }
    const std::vector<std::string> declared = primary_key_of(table);
    if (!declared.empty()
        && !std::is_permutation(declared.begin(), declared.end(), key_names_.begin(), key_names_.end())) {
      fail({"the object's primary key is ", listed(declared), ", not ", listed(key_names_)});
    }
  }
  field_mapping(const field_mapping&) = delete;
  field_mapping& operator=(const field_mapping&) = delete;
  ~field_mapping() = default;

  const std::vector<delta::field>& fields() const { return fields_; }
  column_span stored() const { return stored_; }
  const std::vector<std::size_t>& key() const { return key_; }
  const std::vector<std::string>& key_names() const { return key_names_; }

  /// The pipeline's batch as the object stores it.
  batch apply(const batch& rows, arena& scratch) const {
    auto* views = scratch.array<column_view>(stored_.size());
    for (std::size_t c = 0; c < stored_.size(); ++c) {
      const data_type& from = given_[sources_[c]].type;
      views[c] = rows.columns[sources_[c]];
      if (!stored_[c].type.nullable
          && std::find(views[c].valid, views[c].valid + rows.size, false) != views[c].valid + rows.size) {
        fail({"the object's field ", stored_[c].name, " cannot be null"});
      }
      if (!from.same_values(stored_[c].type)) views[c].cells = widened(views[c], rows.size, from, scratch);
    }
    return {rows.size, {views, stored_.size()}};
  }

 private:
  void pair(std::size_t source, std::size_t index) {
    const delta::field& field = fields_[index];
    const column& from = given_[source];
    if (sources_[index] != no_column)
      fail({"columns ", given_[sources_[index]].name, " and ", from.name, " would both fill field ",
            field.name});
    if (delta::spelling_of_type(delta::stored_type(from.type)) != field.spelling) {
      const bool has_our_name = field.type && delta::spelling_of_type(field.type) == field.spelling;
      fail({"column ", from.name, " is ", name_of(from.type).view(), ", but the object's field is ",
            has_our_name ? name_of(field.type).view() : field.spelling});
    }
    sources_[index] = source;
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
  std::vector<delta::field> fields_;
  std::vector<std::size_t> sources_;  // for each field
  std::vector<column> stored_;
  std::vector<std::size_t> key_;
  std::vector<std::string> key_names_;
};

}  // namespace millrace::detail::objects
