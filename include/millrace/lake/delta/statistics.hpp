#pragma once

// The bounds that the log keeps for each file. We write only true ones, and trust nobody's to the last digit.

#include <millrace/io/files/value_parser.hpp>
#include <millrace/io/parquet/column_encoder.hpp>
#include <millrace/lake/delta/log.hpp>

namespace millrace::detail::delta {

/// A value as the log spells it; null if it is no value of `type`.
inline any_value parse_value(std::string_view spelling, const data_type& type) {
  return visit_cell_type(type, [&]<class Cell>(Cell cell) -> any_value {
    if constexpr (std::same_as<Cell, text>) {
      return any_value::of_cell(spelling, type);
    } else {
      const value_parser parser(text_settings_from(decimal_point('.')), type, false);
      return !spelling.empty() && parser.parse(spelling, cell) == misread::none
                 ? any_value::of_cell(cell, type)
                 : any_value{};
    }
  });
}

/// Null for a file without statistics, or with damaged ones.
inline json statistics_of(const json& file) {
  const json& text = member(file, "stats");
  return text.is_string() ? json::parse(text.get_ref<const std::string&>(), nullptr, false) : json();
}

/// A bound, moved outward by all that a writer may have rounded or cut. `outward` is 1 for a most, else -1.
inline any_value safe_bound(const json& written, const data_type& type, int outward) {
  if (type.is(kind::decimal) && written.is_number()) {
    const double rounded = written;
    const int128 whole = double_to_units(rounded + outward * (1 + std::abs(rounded) * 1e-6), 0);
    return whole == too_large ? any_value{} : any_value{decimal_type({max_precision, 0}), whole};
  }
  if (type.is_integer() && written.is_number_integer()) return {type, written.get<std::int64_t>()};
  // NaN is the greatest value, but writers leave it out.
  if (type.is_floating() && written.is_number() && outward < 0)
    return {type, 0, written.get<double>() - std::abs(written.get<double>()) * 1e-6};
  if (!written.is_string() || !(type.is(kind::text) || type.is_time())) return {};
  any_value bound = parse_value(written.get_ref<const std::string&>(), type);
  if (type.is(kind::datetime)) bound.units += int128{outward} * 1'000'000;
  if (type.is(kind::text)) {
    // Writers cut text short, and some add a last character that is not the greatest.
    const auto cut = std::ranges::find_if(
        bound.bytes, [](char letter) { return static_cast<unsigned char>(letter) >= 0x7f; });
    bound.bytes.erase(cut, bound.bytes.end());
    if (outward > 0) bound.bytes += '\xff';
  }
  return bound;
}

inline value_range range_in(const json& statistics, const std::string& name, const field& of) {
  if (!of.type || of.spelling == "binary") return {};
  const json& nulls = member(member(statistics, "nullCount"), name);
  return {safe_bound(member(member(statistics, "minValues"), name), of.type, -1),
          safe_bound(member(member(statistics, "maxValues"), name), of.type, 1),
          nulls.is_number() && nulls == member(statistics, "numRecords")
              && member(statistics, "tightBounds") != false};
}

/// JSON for a true bound; empty if there is none.
inline std::string spelling_of_bound(any_value bound, bool is_most) {
  constexpr std::size_t longest_text = 64;
  const data_type& type = bound.type;
  char letters[max_cell_chars];
  if (type.is(kind::text)) {
    std::string& bytes = bound.bytes;
    if (bytes.size() <= longest_text) return json(bytes).dump();
    const auto is_plain = [](char letter) { return static_cast<unsigned char>(letter) < 0x7f; };
    bytes.erase(std::find_if(bytes.rend() - longest_text, bytes.rend(), is_plain).base(), bytes.end());
    if (is_most && bytes.empty()) return {};
    if (is_most) ++bytes.back();
    return json(bytes).dump();
  }
  if (type.is_time()) {
    const auto exact = bound.as_cell<datetime>();
    const timestamp rounded = is_most ? std::chrono::ceil<timestamp::duration>(exact)
                                      : std::chrono::floor<timestamp::duration>(exact);
    if (rounded < *date_from(1, 1, 1) || rounded >= *date_from(10'000, 1, 1)) return {};
    char* end =
        type.is(kind::date) ? write_date(letters, bound.as_cell<date>()) : write_datetime(letters, rounded);
    return joined({"\"", {letters, end}, "\""});
  }
  if (type.is_floating()) return std::isfinite(bound.real) ? json(bound.real).dump() : "";
  if (type.is(kind::boolean)) return json(bound.units != 0).dump();
  return type ? std::string(letters, write_units(letters, bound.units, type.shape.scale)) : "";
}

/// The `stats` of an add action, for the first of `columns`. If one of them has values but no bounds, none
/// gets any, since delta-rs would take the missing bound for one that no row meets.
inline std::string format_statistics(std::size_t rows, column_span columns,
                                     std::span<const pq::column_statistics> found) {
  std::string least;
  std::string most;
  std::string nulls;
  for (std::size_t c = 0; c < found.size(); ++c) {
    const auto add = [name = json(columns[c].name).dump()](std::string& list, std::string_view value) {
      list += joined({list.empty() ? "" : ",", name, ":", value});
    };
    add(nulls, std::to_string(found[c].nulls));
    if (found[c].range.is_empty) continue;
    const std::string low = spelling_of_bound(found[c].range.least, false);
    const std::string high = spelling_of_bound(found[c].range.most, true);
    if (low.empty() || high.empty()) return json{{"numRecords", rows}}.dump();
    add(least, low);
    add(most, high);
  }
  return fmt::format(R"({{"numRecords":{},"minValues":{{{}}},"maxValues":{{{}}},"nullCount":{{{}}}}})", rows,
                     least, most, nulls);
}

}  // namespace millrace::detail::delta
