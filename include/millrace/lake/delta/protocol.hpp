#pragma once

// Which of Delta's features we have. Any other is refused by name.

#include <millrace/lake/delta/snapshot.hpp>

namespace millrace::detail::delta {

inline void require_known(const snapshot& table, std::string_view list,
                          std::initializer_list<std::string_view> known) {
  for (const json& feature : member(table.protocol(), list)) {
    if (std::ranges::count(known, feature.get<std::string>()) == 0)
      refuse(table.table(), feature.get<std::string>());
  }
}

inline void require_readable(const snapshot& table) {
  if (!table.protocol().is_object() || !table.metadata().is_object())
    fail({table.table().native(), ": the log has no protocol or no metadata"});
  if (table.protocol().value("minReaderVersion", 1) > 3) refuse(table.table(), "a reader version above 3");
  // A column of variants is refused only if it is read.
  require_known(table, "readerFeatures",
                {"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "vacuumProtocolCheck",
                 "variantType"});
  if (table.property("delta.columnMapping.mode") == "id") refuse(table.table(), "columnMapping by id");
}

/// Enough for vacuum and checkpoints, which change no row.
inline void require_maintainable(const snapshot& table) {
  require_readable(table);
  if (table.protocol().value("minWriterVersion", 1) > 7) refuse(table.table(), "a writer version above 7");
  require_known(table, "writerFeatures",
                {"appendOnly", "changeDataFeed", "checkConstraints", "columnMapping", "deletionVectors",
                 "generatedColumns", "identityColumns", "invariants", "timestampNtz", "vacuumProtocolCheck",
                 "variantType"});
}

/// A table may list a feature without using it.
inline void require_writable(const snapshot& table) {
  require_maintainable(table);
  const auto refuse_if = [&](bool is_used, std::string_view feature) {
    if (is_used)
      fail({table.table().native(), " uses ", feature, ", which Millrace reads but does not write"});
  };
  refuse_if(!member(table.metadata(), "partitionColumns").empty(), "partition columns");
  refuse_if(table.property("delta.columnMapping.mode") == "name", "columnMapping");
  refuse_if(table.property("delta.appendOnly") == "true", "appendOnly");
  for (const auto& property : member(table.metadata(), "configuration").items())
    refuse_if(property.key().starts_with("delta.constraints."), "checkConstraints");
  for (const field& each : table.fields()) {
    refuse_if(each.metadata.contains("delta.invariants"), "invariants");
    refuse_if(each.metadata.contains("delta.generationExpression"), "generatedColumns");
    refuse_if(each.metadata.contains("delta.identity.start"), "identityColumns");
    refuse_if(!each.type || spelling_of_type(each.type) != each.spelling,
              joined({"the type ", each.spelling, " for ", each.name}));
  }
}

}  // namespace millrace::detail::delta
