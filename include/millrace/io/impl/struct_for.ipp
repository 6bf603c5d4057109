#pragma once

#include <millrace/io/files/field_matching.hpp>
#include <millrace/io/struct_for.hpp>

namespace millrace::detail {

inline std::string cpp_type(const data_type& type) {
  const std::string_view scope = type.is_integer()                          ? "std::"
                                 : type.is_time() || type.is(kind::decimal) ? "millrace::"
                                                                            : "";
  const std::string plain = type.is(kind::text) ? "std::string" : joined({scope, name_of(type).view()});
  return type.nullable ? "std::optional<" + plain + ">" : plain;
}

MILLRACE_DEFINE std::string struct_text(std::string_view name, std::span<const found_column> columns) {
  constexpr std::size_t most_fields = 200;
  if (name.empty() || identifier_for(name) != name)
    fail({"struct_for: ", in_quotes(name), " cannot be the name of a struct"});
  std::vector<std::string> names;
  for (const found_column& each : columns) names.push_back(each.name);

  std::string text = joined({"struct ", name, " {\n"});
  std::size_t fields = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto& [column_name, type, note] = columns[i];
    const std::string identifier = identifier_for(column_name);
    const auto finds_its_column = [&] {
      const column field{identifier};
      const field_matches match = match_fields({&field, 1}, names);
      return !identifier.empty() && match.problem.empty() && match.columns[0] == i;
    };
    const std::string_view obstacle = !type                   ? std::string_view(note)
                                      : fields == most_fields ? "a record has at most 200 fields"
                                      : !finds_its_column()   ? "no field name finds it alone"
                                                              : "";
    if (!type || !obstacle.empty()) {
      text += joined({"  // ", in_quotes(column_name), " is left out: ", obstacle, "\n"});
    } else {
      text += joined({"  ", cpp_type(type), " ", identifier, ";", note.empty() ? "" : "  // ", note, "\n"});
      ++fields;
    }
  }
  return text + "};\n";
}

}  // namespace millrace::detail
