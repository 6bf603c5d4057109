#pragma once

// For struct_for, which alone reads a CSV file without knowing its record.

#include <millrace/io/csv/chunker.hpp>
#include <millrace/io/files/type_guess.hpp>
#include <millrace/nodes/storage.hpp>

#include <map>

namespace millrace::detail::csv {

/// Takes the delimiter and width that the most of the first rows share, and the first such row that is mostly
/// filled: titles fill a cell or two.
inline header likely_header(const fs::path& path, const text_settings& settings) {
  text_input input(path, settings.encoding);
  plain_vector<char> bytes;
  const std::string_view source = read_start(input, bytes);
  std::optional<header> best;
  std::pair<std::size_t, std::size_t> best_score;
  for (const char delimiter : delimiters) {
    std::map<std::size_t, std::vector<header>> rows_by_width;
    for (std::size_t start = mark_size(source), row = 0; start < source.size() && row < 4 * most_title_lines;
         ++row) {
      header found = names_at(source, start, delimiter, settings);
      start = found.end;
      const std::size_t width = found.names.size();
      const auto blanks = static_cast<std::size_t>(std::ranges::count(found.names, ""));
      if (std::vector<header>& rows = rows_by_width[width]; !rows.empty() || 2 * blanks < width)
        rows.push_back(std::move(found));
    }
    for (const auto& [width, rows] : rows_by_width) {
      // Every row is one cell wide under a delimiter that the file lacks, so that counts only failing all
      // else.
      const bool splits = width > 1 && (rows.size() > 1 || rows_by_width[1].empty());
      const std::pair score(splits ? rows.size() : 0, splits || width == 1 ? width : 0);
      if (rows.empty() || score <= best_score) continue;
      best = rows.front();
      best_score = score;
    }
  }
  if (!best) fail({path.native(), " has no header"});
  for (const std::string& name : best->names) {
    if (!is_utf8(name) || name.find('\0') != std::string::npos) fail({path.native(), ": ", not_utf8});
  }
  return *best;
}

/// The columns of `first_file`, with types that hold every value of `source`.
inline std::vector<found_column> survey(const batch_source& source, const fs::path& first_file,
                                        const text_settings& settings) {
  const header head = likely_header(first_file, settings);
  std::vector<type_guess> guesses(head.names.size(), {settings, head.format.delimiter == ';'});
  std::vector<column> fields;
  std::vector<std::size_t> wanted;
  std::vector<type_guess*> guess_for;
  for (std::size_t i = 0; i < head.names.size(); ++i) {
    if (names_a_label(head.names[i])) guesses[i].rule_out_numbers();
    if (std::ranges::count(head.names, head.names[i]) > 1) continue;
    wanted.push_back(fields.size());
    fields.push_back({head.names[i], {kind::text, true}});
    guess_for.push_back(&guesses[i]);
  }

  run_state run(settings_from(threads(1)), false);
  source.scan(run.add_root("struct_for"), {fields, wanted, [&](const batch& rows, lane&) {
                                             for (std::size_t c = 0; c < fields.size(); ++c) {
                                               for (std::size_t i = 0; i < rows.size; ++i) {
                                                 if (rows.columns[c].valid[i])
                                                   guess_for[c]->see(rows.columns[c].as<text>()[i]);
                                               }
                                             }
                                           }});
  std::vector<found_column> columns;
  for (std::size_t i = 0; i < guesses.size(); ++i) columns.push_back(guesses[i].result(head.names[i]));
  return columns;
}

}  // namespace millrace::detail::csv
