#pragma once

#include <millrace/nodes/feed.hpp>
#include <millrace/nodes/input.hpp>
#include <millrace/nodes/record_filler.hpp>

namespace millrace {
namespace detail {

/// Fills the same few records over and over, so that their strings keep their room.
template <class Schema, class Out>
struct hot_sink {
  node& step;
  std::optional<function_ref<void(std::span<const Out>)>> deliver{};

  static constexpr std::size_t capacity =
      std::is_trivially_destructible_v<Out> ? 64 : 1;  // one is warm soonest
  std::array<Out, capacity> rows{};
  std::array<Out, capacity> spares{};  // hold the room of fields that are null for now

  void start() {}

  template <class Flow>
  [[gnu::flatten, gnu::noinline]] void push(const Flow flow, lane& /*here*/) {
    step.guard([&] {
      std::size_t count = 0;
      flow.for_each([&](const position_t<Flow>& at) {
        record_filler<Schema, Out>::refill(rows[count], spares[count], flow, at);
        if (++count == capacity) (*deliver)({rows.data(), std::exchange(count, 0)});
      });
      (*deliver)({rows.data(), count});
    });
  }
};

template <class Stage>
constexpr bool holds_rows() {
  if constexpr (requires { Stage::holds_rows; }) {
    return Stage::holds_rows;
  } else {
    return false;
  }
}

template <class In, class Out, class... Stages>
auto preparing_problem() {
  using rows = decltype(fed_through<record_schema<In>>(std::declval<chain<Stages...>>(), ""));
  if constexpr (mistaken<rows>) {
    return rows{};
  } else if constexpr (is_job<rows>) {
    return mistake<say("leave out the output; run(rows, callback) takes its place")>{};
  } else if constexpr ((holds_rows<Stages>() || ...)) {
    return mistake<say((holds_rows<Stages>() ? Stages::name : "")...,
                       " needs all of its input, but a prepared chain takes each row alone")>{};
  } else {
    return filling_problem<rows, Out, false>();
  }
}

template <class In, class Out>
class hot_path {
 public:
  virtual ~hot_path() = default;
  virtual void run(std::span<const In> rows, function_ref<void(std::span<const Out>)> deliver) = 0;
};

template <class In, class Out, class Rows>
class hot_path_of final : public hot_path<In, Out> {
 public:
  hot_path_of(const Rows& rows, const run_settings& settings)
      : rows_(rows),
        run_(settings, true),
        end_{run_.add_root("callback")},
        entry_(rows_.template attach<reads>(end_.step, end_)) {
    entry_.sink.start();
    const arena::scope scope(lane_.scratch);
    lane_.scratch.allocate(std::size_t{1} << 20,
                           1);  // enough that a longer batch than the first needs no more
  }

  void run(std::span<const In> rows, function_ref<void(std::span<const Out>)> deliver) override {
    end_.deliver = deliver;
    for (std::size_t first = 0; first < rows.size(); first += batch_rows) {
      const arena::scope scope(lane_.scratch);
      entry_.sink.push(record_flow<In>{rows.data() + first, std::min(batch_rows, rows.size() - first)},
                       lane_);
    }
  }

 private:
  static constexpr column_set reads = record_filler<Rows, Out>::reads();
  using end = hot_sink<Rows, Out>;

  Rows rows_;
  run_state run_;
  lane lane_;
  end end_;
  decltype(std::declval<const Rows&>().template attach<reads>(std::declval<node&>(),
                                                              std::declval<end&>())) entry_;
};

}  // namespace detail

/// A chain that is ready to run on one batch after another. One thread at a time may use it.
template <record In, record Out>
class prepared {
 public:
  prepared() = default;
  explicit prepared(std::unique_ptr<detail::hot_path<In, Out>> path) : path_(std::move(path)) {}

  /// Calls `callback(const Out&)` for each result, in order. Once its buffers are warm, this allocates
  /// nothing and touches no thread, lock or clock.
  template <std::invocable<const Out&> Callback>
  void run(std::span<const In> rows, Callback&& callback) {
    path_->run(rows, [&](std::span<const Out> results) {
      for (const Out& row : results) callback(row);
    });
  }

 private:
  std::unique_ptr<detail::hot_path<In, Out>> path_;
};

MILLRACE_BEGIN_COMPLAINTS

/// Builds a chain of row-by-row nodes for a hot path. Parameters, "now" and right sides are read here, once.
template <record In, record Out, class... Stages, run_option... Options>
[[nodiscard]] prepared<In, Out> prepare(const chain<Stages...>& nodes, const Options&... options) {
  using namespace detail;
  using problem = decltype(preparing_problem<In, Out, Stages...>());
  if constexpr (mistaken<problem>) {
    using reported = mistake_in<problem, "prepare">;
    constexpr bool valid = is_reported<reported>;
    static_assert(valid, MILLRACE_COMPLAINT(reported));
    return {};
  } else {
    run_settings settings = settings_from(options..., threads(1));
    settings.hot = true;
    auto rows = fed_through<record_schema<In>>(nodes, "input");
    return prepared<In, Out>(std::make_unique<hot_path_of<In, Out, decltype(rows)>>(rows, settings));
  }
}

MILLRACE_END_COMPLAINTS

}  // namespace millrace
