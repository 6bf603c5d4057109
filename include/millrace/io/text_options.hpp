#pragma once

// Options of csv_file and jsonl_file.

#include <millrace/record/calendar.hpp>
#include <millrace/record/error.hpp>
#include <millrace/record/setting.hpp>

#include <concepts>
#include <string>
#include <vector>

namespace millrace {
namespace detail {

struct text_settings {
  bool blank_is_false = false;
  bool keep_empty_rows = false;
  bool escape_formulas = true;
  char decimal_point = 0;  // 0: a number must show which it uses
  std::optional<date_order> order;
  std::vector<std::string> null_values;
  std::string encoding;
  std::string rejects;
  std::size_t chunk_bytes = std::size_t{256} << 10;  // one morsel; it should fit a core's own cache
};

inline const text_settings& for_one_of_many(const text_settings& settings) {
  if (!settings.rejects.empty())
    fail({"a stream cannot use a rejects file, which each file that lands would replace"});
  return settings;
}

inline void require_default_spellings(const text_settings& settings) {
  if (!settings.encoding.empty() || settings.decimal_point == ',' || !settings.null_values.empty())
    fail(
        {"encoding, decimal_point and null_values are for reading; files are written in UTF-8, with '.' for "
         "the point"});
}

inline void apply_option(text_settings& settings, date_order order) { settings.order = order; }

}  // namespace detail

template <class T>
concept file_option =
    requires(detail::text_settings& settings, const T& option) { detail::apply_option(settings, option); };

/// Reads an empty cell in a bool field as false, which is how Salesforce exports it.
inline detail::sets<&detail::text_settings::blank_is_false> blank_is_false() { return {true}; }

/// Reads a row of nothing but delimiters as a row of nulls, where it would be skipped.
inline detail::sets<&detail::text_settings::keep_empty_rows> keep_empty_rows() { return {true}; }

/// Whether text that a spreadsheet would run as a formula gains an apostrophe when written, and loses it
/// when read. On by default.
inline detail::sets<&detail::text_settings::escape_formulas> escape_formulas(bool escape) { return {escape}; }

/// Settles numbers such as 1,234: the point is '.' or ','.
inline detail::sets<&detail::text_settings::decimal_point> decimal_point(char point) {
  if (point != '.' && point != ',') detail::fail({"decimal_point: it is '.' or ','"});
  return {point};
}

/// Cells to read as null, besides the empty one.
template <std::convertible_to<std::string_view>... Markers>
detail::sets<&detail::text_settings::null_values> null_values(const Markers&... markers) {
  return {{std::string(markers)...}};
}

/// The file's encoding as iconv names it, such as "CP1252" or "UTF-16", if it is not UTF-8.
inline detail::sets<&detail::text_settings::encoding> encoding(std::string name) { return {std::move(name)}; }

/// Sends bad rows to this CSV file, with where and why, instead of stopping the run.
inline detail::sets<&detail::text_settings::rejects> rejects(std::string path) { return {std::move(path)}; }

namespace detail {

template <file_option... Options>
text_settings text_settings_from(const Options&... options) {
  text_settings settings;
  (apply_option(settings, options), ...);
  return settings;
}

}  // namespace detail
}  // namespace millrace
