#pragma once

// A flow is a batch of rows on its way through the loop. Nothing is copied; it has:
//   position      a small value that stands for a row: where it came from, and what was computed for it
//   get<I>(at)    column I of that row
//   capacity()    at least its number of rows, at most batch_rows
//   for_each(f)   calls f(position) for each row. Called exactly once.
// A row-local node wraps its input's flow, so the for_each that a sink calls is the fused loop.
//
// A sink takes flows: start(), then push(flow, lane) from any thread, then finish().

#include <millrace/expr/expression.hpp>
#include <millrace/nodes/run_state.hpp>
#include <millrace/record/column_store.hpp>
#include <millrace/record/convert.hpp>

namespace millrace::detail {

template <class Flow>
using position_t = typename std::remove_reference_t<Flow>::position;

/// A flow whose rows are the user's own structs.
template <class Flow>
concept has_records = requires(const Flow& flow, position_t<Flow> at) { flow.record(at); };

/// A flow with no branch or buffer in its loop yet.
template <class Flow>
concept is_dense = requires { requires Flow::dense; };

/// A flow whose column `I` is a run of a store's cells, just as they are.
template <class Flow, std::size_t I>
concept shares_cells = requires(const Flow& flow) { flow.template shared_cells<I>(); };

/// The same rows, for a loop that drops nearly all of them after a look at the columns `Read`.
template <column_set Read, class Flow>
Flow mostly_reading(const Flow& flow) {
  if constexpr (requires { flow.template mostly_reading<Read>(); }) {
    return flow.template mostly_reading<Read>();
  } else {
    return flow;
  }
}

/// How a flow holds an expression: a small one by value, so that its constants stay in registers.
template <class Bound>
using held_t =
    std::conditional_t<std::is_trivially_copyable_v<Bound> && sizeof(Bound) <= 128, Bound, const Bound&>;

/// One row, as expressions see it.
template <class Flow>
struct cursor {
  const Flow& flow;
  const position_t<Flow>& at;
  arena& scratch;

  template <std::size_t I>
  auto get() const {
    return flow.template get<I>(at);
  }

  template <class R>
  decltype(auto) as() const {
    if constexpr (has_records<Flow>) {
      return flow.record(at);
    } else {
      R row{};
      [&]<std::size_t... I>(std::index_sequence<I...>) {
        (assign(fields<R>::template get<I>(row), get<I>()), ...);
      }(std::make_index_sequence<fields<R>::count>{});
      return row;
    }
  }
};

template <class Flow>
cursor(const Flow&, const position_t<Flow>&, arena&) -> cursor<Flow>;

/// Where a loop is running: for which node, and on which thread.
struct site {
  const node& step;
  lane& here;

  template <class Flow>
  cursor<Flow> row(const Flow& flow, const position_t<Flow>& at) const {
    return {flow, at, here.scratch};
  }

  template <class Bound, class Flow>
  typename Bound::type evaluate(const Bound& bound, const Flow& flow, const position_t<Flow>& at) const {
    if constexpr (Bound::traits.guarded) {
      return step.guard([&] { return bound(row(flow, at)); });
    } else {
      return bound(row(flow, at));
    }
  }

  template <class T>
  T* buffer(std::size_t count) const {
    return here.scratch.array<T>(count);
  }
};

/// Rows of `Base` whose positions have been written down.
template <class Base>
struct listed_flow {
  using position = position_t<Base>;

  Base base;
  const position* rows;
  std::size_t size;

  std::size_t capacity() const { return size; }
  template <std::size_t I>
  auto get(const position& at) const {
    return base.template get<I>(at);
  }
  decltype(auto) record(const position& at) const
    requires has_records<Base>
  {
    return base.record(at);
  }
  template <class F>
  void for_each(F visit) const {
    for (std::size_t i = 0; i < size; ++i) visit(rows[i]);
  }
};

/// The columns `Present` of a batch. `Stored`: it is a store's, so the next batch follows it in memory.
template <class Schema, column_set Present, bool Stored = false>
struct column_flow {
  using position = std::uint32_t;
  static constexpr bool dense = true;

  template <std::size_t I>
  using held = std::conditional_t<Stored, stored_t<value_at<Schema, I>>, value_at<Schema, I>>;

  std::array<column_view, Present.size()> views{};
  std::size_t size;
  std::uint64_t unhurried = 0;  // columns that few rows will read, by their place among the first 64

  explicit column_flow(const batch& rows) : size(rows.size) {
    std::copy_n(rows.columns.begin(), views.size(), views.begin());
  }

  std::size_t capacity() const { return size; }
  template <std::size_t I>
  const column_view& view() const {
    constexpr std::size_t place = Present.rank(I);
    return views[place];
  }
  template <std::size_t I>
  auto get(position at) const {
    return from_stored<value_at<Schema, I>>(view<I>().template get<held<I>>(at));
  }
  template <std::size_t I>
  const column_view& shared_cells() const
    requires Stored
  {
    return view<I>();
  }

  template <column_set Read>
  column_flow mostly_reading() const {
    constexpr std::uint64_t others = [] {
      std::uint64_t places = 0;
      for (std::size_t i = 0; i < std::min<std::size_t>(Present.size(), 64); ++i)
        places |= std::uint64_t{!Read.has(members_of<Present>[i])} << i;
      return places;
    }();
    column_flow narrowed = *this;
    narrowed.unhurried = others;
    return narrowed;
  }

  /// Lists the few rows of a full batch that pass. The test runs in a loop of fixed length that only stores
  /// its answers, which compilers turn into vector code.
  template <class Test>
  std::size_t list_few(const Test& passes, position* rows) const {
    std::size_t kept = 0;
    for (position first = 0; first < batch_rows; first += stride) {
      prefetch_next(first);
      bool answers[stride];
      for (std::size_t i = 0; i < stride; ++i)
        answers[i] = passes(static_cast<position>(first % batch_rows + i));
      std::uint64_t marks = 0;
      for (std::size_t i = 0; i < stride; i += 8)
        marks |= load<std::uint64_t>(answers + i) * 0x0102'0408'1020'4080 >> 56 << i;
      for (; marks != 0; marks &= marks - 1)
        rows[kept++] = first + static_cast<position>(std::countr_zero(marks));
    }
    return kept;
  }

  template <class F>
  void for_each(F visit) const {
    for (std::size_t first = 0; first < size; first += stride) {
      prefetch_next(first);
      const std::size_t last = std::min(first + stride, size);
      for (std::size_t i = first; i < last; ++i) visit(static_cast<position>(i));
    }
  }

 private:
  static constexpr position stride = 64;

  template <std::size_t I>
  static constexpr std::size_t cell_size_at() {
    return sizeof(cell_t<held<I>>);
  }

  void prefetch_next([[maybe_unused]] std::size_t first) const {
    if constexpr (Stored)
      prefetch_rows<stride>(first + batch_rows, std::make_index_sequence<Present.size()>{});
  }

  /// The processor's own prefetcher loses track of a column that is read in bursts, between other loops.
  template <std::size_t Rows, std::size_t... I>
  void prefetch_rows([[maybe_unused]] std::size_t first, std::index_sequence<I...> /*columns*/) const {
    [[maybe_unused]] const auto ask = [&](const column_view& cells, std::size_t cell_size,
                                          std::size_t place) {
      if (place < 64 && (unhurried >> place & 1) != 0) return;
      const std::uintptr_t start =
          reinterpret_cast<std::uintptr_t>(cells.cells) + first * cell_size;  // may be past the end
#pragma GCC unroll 16
      for (std::size_t at = 0; at < Rows * cell_size; at += 64)
        __builtin_prefetch(std::bit_cast<const void*>(start + at));
    };
    (ask(views[I], cell_size_at<members_of<Present>[I]>(), I), ...);
  }
};

/// Runs a flow's loop, keeping each row's position and calling `also(index, position)`.
template <class Flow, class Also>
listed_flow<Flow> list_rows(const Flow& flow, const site& where, Also also) {
  auto* rows = where.buffer<position_t<Flow>>(flow.capacity());
  std::size_t count = 0;
  flow.for_each([&](const position_t<Flow>& at) {
    rows[count] = at;
    also(count++, at);
  });
  return {flow, rows, count};
}

template <class Flow>
[[gnu::flatten, gnu::noinline]] listed_flow<Flow> list_rows(const Flow flow, const site where) {
  return list_rows(flow, where, [](std::size_t, const position_t<Flow>&) {});
}

}  // namespace millrace::detail
