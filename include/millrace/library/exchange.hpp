#pragma once

// The nodes that stand at a plan's inlets. What they do in a run is for its task to say.

#include <millrace/library/task.hpp>
#include <millrace/library/wire.hpp>

namespace millrace::detail {

/// Sends equal values of these columns to one task. Nulls are equal.
template <std::size_t... Columns>
struct by_columns {
  static constexpr expression_traits traits{(column_set{} | ... | column_set::of(Columns))};

  template <class Row>
  std::optional<std::uint64_t> operator()([[maybe_unused]] const Row& row) const {
    return hash_key(tuple_of(row.template get<Columns>()...));
  }
};

/// The same for one side's key of a join, where a null meets nothing.
template <class Key>
struct by_join_key {
  static constexpr expression_traits traits = Key::traits;
  Key key;

  void prime(node& step) { key.prime(step); }

  template <class Row>
  std::optional<std::uint64_t> operator()(const Row& row) const {
    typename Key::type value;
    return key.store(row, value) ? std::optional(hash_key(value)) : std::nullopt;
  }
};

/// `Wire` is a wire_flow.
template <class Wire, class Route, class Next>
struct exchange_sink {
  node& step;
  Next& next;
  task& work;
  const inlet& link;
  Route route;
  plain_vector<char> spare{};

  bool is_passing() const { return link.state == inlet_state::passing; }
  bool satisfied() const { return is_passing() && is_satisfied(next); }
  void start() { is_passing() ? next.start() : prime(route, step); }
  void finish() {
    if (is_passing()) next.finish();
  }

  /// Stands in for the nodes before it, in a task that does not run them.
  void operator()() const {
    if (is_passing()) return (*link.upstream)();
    next.start();
    if (link.state == inlet_state::open) step.guard([&] { receive(); });
    next.finish();
  }

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    if constexpr (requires { Route::may_pass; }) {
      if (is_passing()) return next.push(flow, here);
    }
    if constexpr (Wire::problem.empty()) step.guard([&] { send(flow, {step, here}); });
  }

 private:
  template <class Flow>
  [[gnu::flatten, gnu::noinline]] void send(const Flow flow, const site where) {
    flow.for_each([&](const position_t<Flow>& at) {
      block& to = work.block_for(route(where.row(flow, at)));
      Wire::send(to.bytes, where.row(flow, at), spare);
      ++to.rows;
    });
  }

  void receive() const {
    if constexpr (Wire::problem.empty()) {
      arena& lasting = step.run().template make<arena>();
      step.run().threads().scan(1, [&](lane& here) {
        work.receive(link, [&](std::string_view bytes, std::size_t rows) {
          const char* at = Wire::has_pooled_text ? lasting.copy(bytes).data() : bytes.data();
          for (std::size_t first = 0; first < rows; first += batch_rows) {
            const arena::scope scope(here.scratch);
            next.push(Wire::receive(at, std::min(batch_rows, rows - first), here.scratch,
                                    Wire::has_pooled_text ? lasting : here.scratch),
                      here);
            if (is_satisfied(next)) throw enough_rows{};
          }
        });
      });
    }
  }
};

/// A route whose rows may also stay in their loop.
template <class Route>
struct or_passing : Route {
  static constexpr bool may_pass = true;
};

template <class In, class Route>
struct exchange_plan : same_schema<In> {
  static constexpr bool stateful = false;
  In input;
  Route route;
  task* work;
  inlet* link;

  template <column_set Needed, class Next>
  function_ref<void()> attach(node& step, Next& next) const {
    using wire = wire_flow<In, Needed>;
    run_state& run = step.run();
    if (!wire::problem.empty()) link->obstacle = joined({link->label, ": ", wire::problem.view()});
    auto& sink = run.make<exchange_sink<wire, Route, Next>>(step, next, *work, *link, route);
    auto scan = input.template attach<Needed | Route::traits.reads>(step, sink);
    link->upstream = &run.make<function_ref<void()>>(run.make<decltype(scan)>(scan));
    return sink;
  }
};

/// Gives its input's rows only in the tasks that its inlet is open in.
template <class In>
struct gate_plan : In {
  const task* work;
  inlet* link;

  template <column_set Needed, class Next>
  auto attach(node& step, Next& next) const {
    if (link->state == inlet_state::open) step.part = work->part();
    auto scan = In::template attach<Needed>(step, next);
    link->bytes += std::exchange(work->settings().agreement->bytes, 0);
    return [scan, &next, state = link->state] {
      if (state == inlet_state::open || state == inlet_state::whole) return scan();
      next.start();
      next.finish();
    };
  }
};

}  // namespace millrace::detail
