#pragma once

// For your own tests, under doctest or any framework that prints with <<:
//   CHECK(same_rows(pipeline, expected));

#include <millrace/millrace.hpp>

#include <map>
#include <ostream>

namespace millrace {

/// True if the rows agree. Printed, it is a diff.
struct row_comparison {
  std::string differences;

  explicit operator bool() const { return differences.empty(); }
  friend std::string format_as(const row_comparison& result) {
    return result ? "the same rows" : result.differences;
  }
  friend std::ostream& operator<<(std::ostream& out, const row_comparison& result) {
    return out << format_as(result);
  }
};

struct in_order_t {};
/// Makes same_rows compare the order too.
inline constexpr in_order_t in_order{};

namespace detail {

using shown_row = std::vector<std::string>;

/// Text is quoted whole, so that it differs from null; floating values keep twelve digits.
template <class T>
std::string comparable_text(const T& value) {
  if (!is_valid(value)) return "null";
  if constexpr (textual<plain_t<T>>) {
    return fmt::format("{:?}", std::string_view(plain(value)));
  } else if constexpr (std::floating_point<plain_t<T>>) {
    return plain(value) == plain(value) ? fmt::format("{:.12g}", plain(value) + 0) : "nan";
  } else if constexpr (any_list<plain_t<T>>) {
    std::string items;
    for (std::size_t i = 0; i < item_count(plain(value)); ++i)
      items += (i == 0 ? "" : ", ") + comparable_text(item_at(plain(value), i));
    return "[" + items + "]";
  } else {
    static_assert(!type_of<T>.is(kind::other)
                      || std::is_enum_v<plain_t<T>> || fmt::is_formattable<unwrapped_t<T>>::value,
                  "millrace: same_rows: a field of your own type needs a fmt formatter");
    return display(value);
  }
}

template <class R, class Rows>
std::vector<shown_row> shown_rows(Rows& rows) {
  std::vector<shown_row> shown;
  for (const R& row : rows) {
    shown.emplace_back();
    for_each_index<fields<R>::count>(
        [&](auto i) { shown.back().push_back(comparable_text(to_value(fields<R>::template get<i>(row)))); });
  }
  return shown;
}

inline row_comparison compare_rows(column_span fields, const std::vector<shown_row>& expected,
                                   const std::vector<shown_row>& actual, bool ordered) {
  constexpr std::size_t most_shown = 20;
  std::vector<std::string> cells;
  std::size_t count = 0;
  const auto show = [&](std::string what, const shown_row& row) {
    if (++count > most_shown) return;
    cells.push_back(std::move(what));
    cells.insert(cells.end(), row.begin(), row.end());
  };
  std::map<shown_row, std::ptrdiff_t> surplus;
  for (const shown_row& row : actual) ++surplus[row];
  for (const shown_row& row : expected) --surplus[row];
  for (auto& [row, extra] : surplus) {
    for (; extra != 0; extra += extra < 0 ? 1 : -1) show(extra < 0 ? "- missing" : "+ unexpected", row);
  }
  if (const auto [wanted, got] = std::ranges::mismatch(expected, actual);
      count == 0 && ordered && wanted != expected.end()) {
    show(fmt::format("- row {} should be", wanted - expected.begin() + 1), *wanted);
    show("+ but is", *got);
  }
  if (count == 0) return {};
  std::vector<column> headings(1);
  headings.insert(headings.end(), fields.begin(), fields.end());
  return {fmt::format("expected {} rows and got {}\n{}{}", expected.size(), actual.size(),
                      format_grid(headings, cells),
                      count > most_shown ? fmt::format("and {} more\n", count - most_shown) : "")};
}

}  // namespace detail

/// Runs the pipeline and compares it with a range of records, in the records' fields and in any order.
template <detail::any_pipeline Rows, ranges::input_range Expected, class... Options>
  requires((run_option<Options> || std::same_as<Options, in_order_t>) && ...)
[[nodiscard]] row_comparison same_rows(const Rows& rows, Expected&& expected, const Options&... options) {
  using namespace detail;
  using row = ranges::range_value_t<Expected>;
  const auto actual = unpack(concatenated(tuple_if<run_option<Options>>(options)...),
                             [&](const auto&... each) { return collect<row>(rows, each...); });
  return compare_rows(record_schema<row>::columns, shown_rows<row>(expected), shown_rows<row>(actual),
                      (std::same_as<Options, in_order_t> || ...));
}

}  // namespace millrace
