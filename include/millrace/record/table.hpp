#pragma once

#include <millrace/record/column_set.hpp>
#include <millrace/record/column_store.hpp>
#include <millrace/record/convert.hpp>
#include <millrace/record/format.hpp>
#include <millrace/record/reflect.hpp>

#include <range/v3/range/concepts.hpp>

#include <iterator>

namespace millrace {

namespace detail {

/// Walks anything with an operator[] that returns rows by value.
template <class Rows, class Row>
class index_iterator {
 public:
  using value_type = Row;
  using reference = Row;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::input_iterator_tag;
  using iterator_concept = std::random_access_iterator_tag;

  index_iterator() = default;
  index_iterator(const Rows* rows, std::size_t index)
      : rows_(rows), index_(static_cast<difference_type>(index)) {}

  Row operator*() const { return (*this)[0]; }
  Row operator[](difference_type n) const { return (*rows_)[static_cast<std::size_t>(index_ + n)]; }

  index_iterator& operator+=(difference_type n) {
    index_ += n;
    return *this;
  }
  index_iterator& operator-=(difference_type n) { return *this += -n; }
  index_iterator& operator++() { return *this += 1; }
  index_iterator& operator--() { return *this -= 1; }
  index_iterator operator++(int) { return std::exchange(*this, *this + 1); }
  index_iterator operator--(int) { return std::exchange(*this, *this - 1); }
  friend index_iterator operator+(index_iterator it, difference_type n) { return it += n; }
  friend index_iterator operator+(difference_type n, index_iterator it) { return it += n; }
  friend index_iterator operator-(index_iterator it, difference_type n) { return it -= n; }
  friend difference_type operator-(index_iterator a, index_iterator b) { return a.index_ - b.index_; }
  friend auto operator<=>(const index_iterator&, const index_iterator&) = default;

 private:
  const Rows* rows_ = nullptr;
  difference_type index_ = 0;
};

}  // namespace detail

/// Records stored column by column: the fastest source. As a range it yields each record by value.
template <record R>
class table {
  using schema = detail::record_schema<R>;

 public:
  using value_type = R;
  using iterator = detail::index_iterator<table, R>;
  using const_iterator = iterator;

  table() = default;
  table(std::initializer_list<R> rows) { append(rows); }

  template <ranges::input_range Rows>
    requires(std::same_as<ranges::range_value_t<Rows>, R> && !std::same_as<std::remove_cvref_t<Rows>, table>)
  explicit table(Rows&& rows) {
    append(rows);
  }

  std::size_t size() const { return store_.size(); }
  bool empty() const { return size() == 0; }
  iterator begin() const { return {this, 0}; }
  iterator end() const { return {this, size()}; }

  R operator[](std::size_t index) const {
    R row{};
    visit_row(index, [&](auto field, const auto& value) {
      detail::assign(detail::fields<R>::template get<field>(row), value);
    });
    return row;
  }

  void push_back(const R& row) {
    store_.append(1, [&](const detail::column_room* rooms, detail::value_heap& heap) {
      detail::for_each_index<width>([&](auto field) {
        rooms[field].set(
            0, heap.keep<false>(detail::to_value(detail::fields<R>::template get<field>(row)), field));
      });
      return std::size_t{1};
    });
  }

  friend const detail::column_store& store_of(const table& rows) { return rows.store_; }
  friend detail::column_store& store_of(table& rows) { return rows.store_; }

 private:
  friend struct fmt::formatter<table>;

  static constexpr std::size_t width = detail::width<schema>;

  template <class Visit>
  void visit_row(std::size_t row, const Visit& visit) const {
    std::array<detail::column_view, width> views;
    store_.view(row, detail::members_of<detail::column_set::first(width)>, views.data());
    detail::for_each_index<width>([&](auto field) {
      using value = detail::value_at<schema, field>;
      visit(field, detail::from_stored<value>(views[field].template get<detail::stored_t<value>>(0)));
    });
  }

  template <class Rows>
  void append(Rows& rows) {
    for (const R& row : rows) push_back(row);
  }

  detail::column_store store_{detail::stored_layout_of<schema>};
};

}  // namespace millrace

template <class R>
struct fmt::formatter<millrace::table<R>> {
  constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }

  template <class Context>
  auto format(const millrace::table<R>& rows, Context& context) const {
    using schema = millrace::detail::record_schema<R>;
    std::vector<std::string> cells;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows.visit_row(
          row, [&](auto /*field*/, const auto& value) { cells.push_back(millrace::detail::display(value)); });
    }
    return fmt::format_to(context.out(), "{}", millrace::detail::format_grid(schema::columns, cells));
  }
};

// A table prints as a table even where <fmt/ranges.h> would print it as a list.
FMT_BEGIN_NAMESPACE
template <typename T, typename Char>
struct is_range;
template <class R>
struct is_range<millrace::table<R>, char> : std::false_type {};
FMT_END_NAMESPACE
