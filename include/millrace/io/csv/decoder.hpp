#pragma once

// The parallel part of reading: turns a chunk's wanted cells into batches, column by column.

#include <millrace/io/csv/chunker.hpp>
#include <millrace/io/files/bad_rows.hpp>
#include <millrace/io/files/value_parser.hpp>

namespace millrace::detail::csv {

/// What one thread reuses from chunk to chunk.
struct workspace {
  chunk input;
  plain_vector<std::uint32_t> cell_starts;
  std::size_t empty_rows = 0;
};

class decoder {
 public:
  decoder(workspace& space, const scan_request& request, const text_settings& settings,
          bad_row_handler& handler, lane& here)
      : space_(space),
        layout_(*space.input.layout),
        source_(space.input.rows()),
        request_(request),
        settings_(settings),
        handler_(handler),
        here_(here),
        line_(space.input.first_line) {}

  void run() {
    list_starts(space_.input.marks.separators, source_.size(), space_.cell_starts);
    is_clean_ = space_.input.marks.broken_quotes.empty() && is_utf8(source_);
    const std::uint32_t* next = space_.cell_starts.data();
    while (*next < source_.size()) {
      const arena::scope scope(here_.scratch);
      next = find_rows(next);
      auto* views = here_.scratch.array<column_view>(request_.wanted.size());
      for (std::size_t i = 0; i < request_.wanted.size(); ++i) {
        views[i] = visit_cell_type(request_.columns[request_.wanted[i]].type,
                                   [&]<class Cell>(Cell) { return decode<Cell>(request_.wanted[i]); });
      }
      batch rows{row_count_, {views, request_.wanted.size()}};
      if (!faults_.empty()) rows.size = set_faults_aside(rows);
      if (rows.size > 0) request_.deliver(rows, here_);
    }
  }

 private:
  struct fault {
    std::size_t offset;
    std::size_t row;  // in the batch, or no_column for a row that is not in it
    bad_row what;
  };

  /// Bytes [from, to) less the separator that ends them.
  std::string_view between(std::uint32_t from, std::uint32_t to) const {
    return {source_.data() + from, to - from - 1};
  }

  /// Fills rows_ with up to a batch of well-formed rows, each as its first entry in cell_starts.
  const std::uint32_t* find_rows(const std::uint32_t* next) {
    const std::size_t width = layout_.width();
    const char terminator = layout_.head.format.terminator;
    const plain_vector<std::uint64_t>& row_ends = space_.input.marks.row_ends;
    const std::uint32_t* const last = space_.cell_starts.end() - 1;
    std::size_t count = 0;
    for (std::size_t seen = 0; seen < batch_rows && next != last; ++seen) {
      std::size_t block = *next / 64;
      std::uint64_t ends = row_ends[block] & ~std::uint64_t{0} << *next % 64;
      while (ends == 0) ends = row_ends[++block];
      const std::size_t row_end = block * 64 + static_cast<std::size_t>(std::countr_zero(ends)) + 1;

      const std::uint32_t* after = next + std::min(width, static_cast<std::size_t>(last - next));
      const bool starts_filled = source_[*next] > '"' && source_[*next] != layout_.head.format.delimiter;
      if (*after == row_end && after == next + width && is_clean_
          && (starts_filled || !layout_.is_empty(between(*next, *after)))) [[likely]] {
        rows_[count++] = next;
      } else {
        for (after = next + 1; source_[*after - 1] != terminator;) ++after;
        if (judge(next, after)) rows_[count++] = next;
      }
      next = after;
    }
    row_count_ = count;
    return next;
  }

  /// Whether an unusual row holds data. If not, it is counted as empty or noted as a fault.
  [[gnu::noinline]] bool judge(const std::uint32_t* first, const std::uint32_t* after) {
    const std::string_view row = without_line_end(between(*first, *after));
    const auto cells = static_cast<std::size_t>(after - first);
    const auto refuse = [&](std::size_t offset, std::string reason) {
      faults_.push_back({offset, no_column, {layout_.path, 0, {}, {}, std::move(reason), row}});
      return false;
    };
    const plain_vector<std::size_t>& broken = space_.input.marks.broken_quotes;
    if (const std::size_t* quote = std::lower_bound(broken.begin(), broken.end(), *first);
        quote != broken.end() && *quote < *after) {
      const auto index = static_cast<std::size_t>(std::upper_bound(first, after, *quote) - first) - 1;
      const std::string where = index < layout_.width() ? " in column " + layout_.head.names[index] : "";
      return refuse(*quote, joined({"the quote that opens ",
                                    in_quotes(without_line_end(between(first[index], first[index + 1]))),
                                    where, " is not closed, or text follows its closing quote"}));
    }
    if (!is_utf8(row)) return refuse(*first, std::string(not_utf8));
    if (layout_.is_empty(row) && !(layout_.width() == 1 && cells == 1 && request_.columns[0].type.nullable)) {
      ++space_.empty_rows;
      return false;
    }
    return cells == layout_.width()
           || refuse(*first, fmt::format("the row has {} cell{} but the header has {}: {}", cells,
                                         cells == 1 ? "" : "s", layout_.width(), in_quotes(row)));
  }

  /// Programs that quote every cell write null as "", where we and others write empty text so.
  bool quotes_everything(const std::uint32_t* row) const {
    return layout_.head.all_quoted && std::all_of(row, row + layout_.width(), [&](std::uint32_t start) {
             return source_[start] == '"';
           });
  }

  bool is_null_marker(std::string_view value) const {
    return std::find(settings_.null_values.begin(), settings_.null_values.end(), value)
           != settings_.null_values.end();
  }

  template <class Cell>
  [[gnu::noinline]] column_view decode(std::size_t field) {
    const data_type& type = request_.columns[field].type;
    const std::size_t index = layout_.head.field_columns[field];
    const bool is_last = index + 1 == layout_.width();
    const bool has_markers = !settings_.null_values.empty();
    const value_parser parser(settings_, type, layout_.head.format.delimiter == ';');
    auto* cells = here_.scratch.array<Cell>(row_count_);
    auto* valid = here_.scratch.array<bool>(row_count_);

    for (std::size_t i = 0; i < row_count_; ++i) {
      std::string_view spelling = between(rows_[i][index], rows_[i][index + 1]);
      if (is_last) spelling = without_line_end(spelling);
      const text value = spelling.starts_with('"') ? unquoted(spelling, here_.scratch) : text(spelling);
      const bool is_marker = has_markers && is_null_marker(value);
      misread problem = misread::none;
      if constexpr (std::same_as<Cell, text>) {
        cells[i] = settings_.escape_formulas ? without_formula_escape(value) : value;
        valid[i] =
            !is_marker
            && (!value.empty() || !type.nullable || (!spelling.empty() && !quotes_everything(rows_[i])));
      } else {
        cells[i] = {};
        const bool is_blank = value.empty() || (value[0] <= ' ' && trimmed(value).empty());
        valid[i] = is_blank ? std::same_as<Cell, bool> && settings_.blank_is_false : !is_marker;
        if (!is_blank && !is_marker) problem = parser.parse(value, cells[i]);
      }
      if (!valid[i] && !type.nullable) problem = misread::empty;
      if (problem != misread::none) [[unlikely]]
        note_fault(i, index, value, explain(problem, type));
    }
    return {cells, valid};
  }

  [[gnu::noinline]] void note_fault(std::size_t row, std::size_t index, std::string_view value,
                                    std::string reason) {
    const std::string_view whole = without_line_end(between(rows_[row][0], rows_[row][layout_.width()]));
    faults_.push_back({rows_[row][index],
                       row,
                       {layout_.path, 0, layout_.head.names[index], value, std::move(reason), whole}});
  }

  /// Reports each bad row's first fault, in file order, and returns how many rows remain.
  std::size_t set_faults_aside(const batch& rows) {
    std::stable_sort(faults_.begin(), faults_.end(),
                     [](const fault& a, const fault& b) { return a.offset < b.offset; });
    std::array<bool, batch_rows> rejected{};
    for (fault& each : faults_) {
      if (each.row != no_column && std::exchange(rejected[each.row], true)) continue;
      line_ += static_cast<std::size_t>(std::count(
          source_.begin() + line_offset_, source_.begin() + each.offset, layout_.head.format.terminator));
      line_offset_ = each.offset;
      each.what.line = line_;
      handler_.handle(each.what, here_);
    }
    faults_.clear();
    return remove_rows(rows, request_, rejected.data());
  }

  workspace& space_;
  const file_layout& layout_;
  std::string_view source_;
  const scan_request& request_;
  const text_settings& settings_;
  bad_row_handler& handler_;
  lane& here_;

  bool is_clean_ = true;
  const std::uint32_t* rows_[batch_rows];
  std::size_t row_count_ = 0;
  std::vector<fault> faults_;
  std::size_t line_;  // of line_offset_
  std::size_t line_offset_ = 0;
};

}  // namespace millrace::detail::csv
