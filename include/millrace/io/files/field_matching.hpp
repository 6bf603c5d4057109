#pragma once

// How a struct's field finds a file's or an object's column.

#include <millrace/io/files/identifier.hpp>
#include <millrace/record/column.hpp>
#include <millrace/record/error.hpp>

#include <string>
#include <vector>

namespace millrace::detail {

/// A name without case, spaces, underscores or a __c suffix.
inline std::string loosened(std::string_view name) {
  std::string loose;
  while (name.ends_with(' ')) name.remove_suffix(1);
  if (name.ends_with("__c") || name.ends_with("__C")) name.remove_suffix(3);
  for (const char letter : name) {
    if (letter != ' ' && letter != '_')
      loose += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter | 0x20) : letter;
  }
  return loose;
}

inline std::string listed(std::span<const std::string> names) {
  constexpr std::size_t most = 60;
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i)
    list += (i == 0 ? "" : ", ") + in_quotes(names[i]);
  return names.size() > most ? list + " and " + std::to_string(names.size() - most) + " more" : list;
}

/// Whether a field can take a typed column. Exact numbers may narrow, as each value is checked.
constexpr bool is_readable_as(data_type stored, data_type field) {
  return widens(stored, field) || (stored.is_exact() && field.is_exact())
         || (stored.is_integer() && field.is(kind::float64));
}

inline std::string type_mismatch(std::string_view name, std::string_view type, const column& field) {
  return joined({"column ", name, " is ", type, ", which field ", field.name, " (",
                 name_of(field.type).view(), ") cannot hold"});
}

struct field_matches {
  std::vector<std::size_t> columns;  // for each field; no_column where there is none
  std::size_t named = 0;             // how many fields have a candidate
  std::string problem;               // empty if each has exactly one
};

/// Matches by exact name, failing that loosely, and failing that by the name that struct_for gives a column.
inline field_matches match_fields(column_span fields, std::span<const std::string> names) {
  std::vector<std::string> loose_names;
  std::vector<std::string> identifiers;
  field_matches matches;
  for (const column& field : fields) {
    column_match match;
    const auto search = [&](std::span<const std::string> candidates, std::string_view name) {
      for (std::size_t i = 0; i < candidates.size(); ++i) {
        if (candidates[i] == name) (match.missing() ? match.index : match.rival) = i;
      }
    };
    search(names, field.name);
    if (match.missing()) {
      while (loose_names.size() < names.size()) loose_names.push_back(loosened(names[loose_names.size()]));
      search(loose_names, loosened(field.name));
    }
    if (match.missing()) {
      while (identifiers.size() < names.size())
        identifiers.push_back(identifier_for(names[identifiers.size()]));
      search(identifiers, field.name);
    }
    matches.columns.push_back(match.index);
    matches.named += match.missing() ? 0U : 1U;
    if (match.unique() || !matches.problem.empty()) continue;
    matches.problem = match.missing()
                          ? joined({"no column for field ", field.name})
                          : joined({"field ", field.name, " could be ", in_quotes(names[match.index]), " or ",
                                    in_quotes(names[match.rival])});
    matches.problem += "; the columns are " + listed(names);
  }
  return matches;
}

}  // namespace millrace::detail
