#pragma once

#include <millrace/record/batch.hpp>

#include <simdjson.h>

namespace millrace::detail {

inline constexpr std::string_view not_utf8 =
    "the text is not UTF-8; name the file's encoding, as in encoding(\"CP1252\") or encoding(\"UTF-16\")";

inline bool is_utf8(std::string_view bytes) {
  return bytes.empty() || simdjson::validate_utf8(bytes.data(), bytes.size());
}

/// Other programs refuse a whole file for one bad byte, so no writer lets one in.
inline void require_utf8(const batch& rows, column_span columns) {
  for (std::size_t c = 0; c < columns.size(); ++c) {
    if (!columns[c].type.is(kind::text)) continue;
    const text* cells = rows.columns[c].as<text>();
    const bool* valid = rows.columns[c].valid;
    bool is_plain = true;
    for (std::size_t i = 0; i < rows.size; ++i) is_plain &= is_ascii(cells[i]);
    for (std::size_t i = 0; !is_plain && i < rows.size; ++i) {
      if (valid[i] && !is_ascii(cells[i]) && !is_utf8(cells[i]))
        fail({"column ", columns[c].name, ": ", in_quotes(cells[i]), " is not UTF-8"});
    }
  }
}

}  // namespace millrace::detail
