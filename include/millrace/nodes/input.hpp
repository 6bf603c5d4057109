#pragma once

#include <millrace/expr/column.hpp>
#include <millrace/nodes/pipeline.hpp>
#include <millrace/nodes/skipping.hpp>
#include <millrace/record/table.hpp>

#include <range/v3/range/access.hpp>
#include <range/v3/range/primitives.hpp>

#include <atomic>

namespace millrace {
namespace detail {

/// Structs side by side in memory.
template <class R>
struct record_flow {
  using position = const R*;
  static constexpr bool dense = true;

  const R* first = nullptr;
  std::size_t size = 0;

  std::size_t capacity() const { return size; }
  const R& record(position at) const { return *at; }
  template <std::size_t I>
  auto get(position at) const {
    return to_value(fields<R>::template get<I>(*at));
  }
  template <class F>
  void for_each(F visit) const {
    for (const R* row = first; row != first + size; ++row) visit(row);
  }
};

template <class Source>
concept is_stored = requires { typename Source::stored; };

/// The front of an attached plan: calling it drives all of the source's rows through the sinks.
template <class Source, column_set Needed, class Next>
struct source_scan {
  const Source& source;
  node& step;
  Next& next;

  void operator()() const {
    next.start();
    run_monitor* const monitor = step.run().settings().monitor;
    const auto deliver = [&](const auto& flow, lane& here) {
      if (monitor != nullptr) monitor->add_rows(flow.capacity());
      step.count(here, flow.capacity());
      next.push(flow, here);
      if (is_satisfied(next)) throw enough_rows{};
    };
    step.run_loop([&] {
      if constexpr (is_stored<Source>) {
        std::vector<field_range> ranges;
        add_filter_ranges(next, ranges);
        source.template scan<Needed>(step, deliver, ranges);
      } else {
        source.template scan<Needed>(step, deliver);
      }
    });
    next.finish();
  }
};

/// `Source::scan<Needed>(node, deliver)` calls deliver(flow, lane) for each batch.
template <class R, class Source>
struct input_plan : record_schema<R> {
  static constexpr bool stateful = false;
  static constexpr std::string_view role = "starts";
  static constexpr bool is_pooled = requires { typename Source::pools_text; };
  static constexpr auto columns = pooled_schema<record_schema<R>, is_pooled>::columns;

  Source source;

  template <column_set Needed, class Next>
  source_scan<Source, Needed, Next> attach(node& step, Next& next) const {
    if constexpr (is_stored<Source>) announce_source(step, *source.rows, columns);
    return {source, step, next};
  }
};

template <class R, class Source>
pipeline<input_plan<R, Source>> pipeline_from(Source source,
                                              std::string_view name = record_schema<R>::origin) {
  return pipeline_of(input_plan<R, Source>{{}, std::move(source)}, joined({"input ", name}));
}

/// Borrows an lvalue and owns an rvalue.
template <class T>
std::shared_ptr<std::remove_reference_t<T>> borrowed_or_owned(T&& object) {
  if constexpr (std::is_lvalue_reference_v<T>) {
    return {std::shared_ptr<void>(), std::addressof(object)};
  } else {
    return std::make_shared<T>(std::forward<T>(object));
  }
}

template <class R, class Range>
struct array_source {
  std::shared_ptr<Range> rows;

  template <column_set Needed, class Deliver>
  void scan(node& step, const Deliver& deliver) const {
    const R* data = ranges::data(*rows);
    step.run().threads().scan_rows(static_cast<std::size_t>(ranges::size(*rows)),
                                   [&](std::size_t first, std::size_t count, lane& here) {
                                     deliver(record_flow<R>{data + first, count}, here);
                                   });
  }
};

/// Any other range is walked by one thread at a time; the nodes after it still run in parallel.
template <class R, class Range>
struct range_source {
  std::shared_ptr<Range> rows;
  std::shared_ptr<std::atomic<bool>> had_rows = std::make_shared<std::atomic<bool>>();

  template <column_set Needed, class Deliver>
  void scan(node& step, const Deliver& deliver) const {
    constexpr bool stays =
        ranges::forward_range<Range> && std::is_lvalue_reference_v<ranges::range_reference_t<Range>>;
    const per_thread<std::vector<std::conditional_t<stays, const R*, R>>> taken(step.run().thread_count());
    auto next = ranges::begin(*rows);
    const auto end = ranges::end(*rows);
    // Otherwise a second run would replace its target with nothing.
    if (!ranges::forward_range<Range> && had_rows->exchange(true) && next == end) {
      fail({"this range can be read only once, and an earlier run has read it"});
    }
    if (next == end) had_rows->store(false);

    const auto claim = [&](lane& here) {
      auto& mine = taken[here];
      for (mine.clear(); next != end && mine.size() < morsel_rows / 4; ++next) {
        if constexpr (stays) {
          mine.push_back(std::addressof(*next));
        } else {
          mine.push_back(*next);
        }
      }
      return !mine.empty();
    };
    step.run().threads().scan(claim, [&](lane& here) {
      const auto& mine = taken[here];
      for (std::size_t first = 0; first < mine.size(); first += batch_rows) {
        const arena::scope scope(here.scratch);
        const std::size_t count = std::min(batch_rows, mine.size() - first);
        if constexpr (stays) {
          deliver(listed_flow<record_flow<R>>{{}, &mine[first], count}, here);
        } else {
          deliver(record_flow<R>{&mine[first], count}, here);
        }
      }
    });
  }
};

/// Scans the columns `Needed` of a store.
template <class Schema, column_set Needed, class Deliver>
void scan_store(const column_store& store, node& step, const Deliver& deliver) {
  constexpr bool reads_text = std::ranges::any_of(
      members_of<Needed>, [](std::size_t c) { return Schema::columns[c].type.is(kind::text); });
  step.run().borrow(store.loans(), reads_text);
  step.run().threads().scan_rows(
      store.size(),
      [&](std::size_t first, std::size_t count, lane& here) {
        std::array<column_view, Needed.size()> views;
        for (const std::size_t end = first + count; first < end; first += count) {
          const arena::scope scope(here.scratch);
          count = std::min(end - first, store.view(first, members_of<Needed>, views.data()));
          deliver(column_flow<Schema, Needed, true>({count, views}), here);
        }
      },
      morsel_rows, 1);
}

template <class R>
struct table_source {
  using pools_text = void;
  std::shared_ptr<const table<R>> rows;

  template <column_set Needed, class Deliver>
  void scan(node& step, const Deliver& deliver) const {
    scan_store<record_schema<R>, Needed>(store_of(*rows), step, deliver);
  }
};

template <class R>
struct stored_source {
  using stored = void;

  std::shared_ptr<const batch_source> rows;

  template <column_set Needed, class Deliver>
  void scan(node& step, const Deliver& deliver, std::span<const field_range> ranges) const {
    const auto typed = [&](const batch& decoded, lane& here) {
      const arena::scope scope(here.scratch);
      deliver(column_flow<record_schema<R>, Needed>(decoded), here);
    };
    rows->scan(step, {record_schema<R>::columns, members_of<Needed>, typed, ranges});
  }
};

template <class R, std::size_t... I>
constexpr message unreadable_field(std::index_sequence<I...> /*unused*/) {
  using schema = record_schema<R>;
  constexpr bool is_view[] = {std::same_as<plain_t<value_at<schema, I>>, std::string_view>...};
  for (std::size_t i = 0; i < width<schema>; ++i) {
    const column& field = schema::columns[i];
    if (is_view[i])
      return say("input: field \"", field.name,
                 "\" is a std::string_view, which would dangle; make it a std::string");
    if (field.type.is(kind::other))
      return say("input: field \"", field.name, "\" is a ", name_of(field.type),
                 ", which no file or object holds");
  }
  return {};
}

struct source_column {
  std::string name;
};

template <class R, fixed_string... Mapped>
constexpr message storage_problem() {
  if constexpr (std::is_void_v<R>) {
    return say("input: say which record to read, as in csv_file<Order>(path) or home.dlo<Order>(name)");
  } else {
    for (const std::string_view name : std::initializer_list<std::string_view>{Mapped.view()...}) {
      if (const message problem = lookup_problem(record_schema<R>::columns, name); !problem.empty())
        return say("input: ", problem);
    }
    return unreadable_field<R>(every_index<record_schema<R>>{});
  }
}

}  // namespace detail

/// Reads any range of records. An lvalue is borrowed, and read when the pipeline runs; an rvalue is owned.
template <ranges::input_range Range>
  requires record<ranges::range_value_t<Range>>
auto input(Range&& rows) {
  using namespace detail;
  using row = ranges::range_value_t<Range>;
  using range = std::remove_reference_t<Range>;
  if constexpr (std::is_array_v<range>) {
    return input(std::span(std::forward<Range>(rows)));
  } else if constexpr (std::same_as<std::remove_const_t<range>, table<row>>) {
    return pipeline_from<row>(table_source<row>{borrowed_or_owned(std::forward<Range>(rows))});
  } else if constexpr (ranges::contiguous_range<range> && ranges::sized_range<range>) {
    return pipeline_from<row>(array_source<row, range>{borrowed_or_owned(std::forward<Range>(rows))});
  } else {
    return pipeline_from<row>(range_source<row, range>{borrowed_or_owned(std::forward<Range>(rows))});
  }
}

/// For input(source, "Qty"_col = from_column("Order Quantity")).
template <std::convertible_to<std::string_view> Name>
detail::source_column from_column(const Name& name) {
  return {std::string(name)};
}

MILLRACE_BEGIN_COMPLAINTS
/// Reads a file or a lake object, decoding only the columns that the pipeline uses.
template <class R, detail::fixed_string... Mapped>
auto input(const detail::stored_input<R>& rows,
           const detail::assignment<Mapped, detail::literal<detail::source_column>>&... mappings) {
  using namespace detail;
  if constexpr (storage_problem<R, Mapped...>().empty()) {
    const stored_source<R> source{with_renamed_fields(
        rows.source,
        {{find_column(record_schema<R>::columns, Mapped.view()).index, mappings.value.value.name}...})};
    return pipeline_from<R>(source, rows.source->name());
  } else {
    using problem = mistake<storage_problem<R, Mapped...>()>;
    constexpr bool valid = is_reported<problem>;
    static_assert(valid, MILLRACE_COMPLAINT(problem));
    return poisoned{};
  }
}
MILLRACE_END_COMPLAINTS

}  // namespace millrace
