#pragma once

// Pipelines that stay current in one process: feed, materialize and watch.

#include <millrace/nodes/record_filler.hpp>
#include <millrace/stream/feed.hpp>
#include <millrace/stream/wiring.hpp>

namespace millrace {

enum class row_change : std::uint8_t { left, came };

/// A callback of watch is called for as long as a copy of this lasts.
struct subscription {
  std::shared_ptr<const void> follower;
};

namespace detail {

/// A circuit over feeds, whose changes are rows of `Rows` with the columns that `Out` reads.
template <class Out, class Rows>
class follower_of : public feed_follower {
 public:
  follower_of(const Rows& plan, const run_settings& settings)
      : whole_(settings, nullptr), result_(*wire<needed>(plan, "", whole_)) {
    if (whole_.reads_clock && !settings.now) fail({"a view cannot read the clock; fix it with as_of(...)"});
  }

  static void start(const std::shared_ptr<follower_of>& self) {
    self->try_step();
    self->settle(true);
    self->tell();
    for (follower_list* each : self->whole_.feeds) each->add(self);
  }

  void try_step() override { whole_.step(); }
  void settle(bool is_accepted) override { whole_.settle(is_accepted); }

 protected:
  static constexpr column_set needed = record_filler<Rows, Out>::reads();

  circuit whole_;
  change_source& result_;
  arena scratch_;
};

template <class Out, class Rows, class F>
class watcher final : public follower_of<Out, Rows> {
 public:
  watcher(const Rows& plan, const run_settings& settings, F callback)
      : follower_of<Out, Rows>(plan, settings), callback_(std::move(callback)) {}

  void tell() override {
    const std::vector<change>& changes = this->result_.out.items;
    for (const int sign : {-1, 1}) {
      rows_.clear();
      for (const change& each : changes) {
        for (std::int64_t count = each.weight * sign; count > 0; --count) rows_.push_back(each.row);
      }
      for_each_batch_of(rows_, this->result_.codec, this->scratch_, [&](const batch& decoded) {
        const column_flow<Rows, watcher::needed> flow(decoded);
        flow.for_each([&](std::uint32_t at) {
          record_filler<Rows, Out>::fill(row_, flow, at);
          callback_(std::as_const(row_), sign > 0 ? row_change::came : row_change::left);
        });
      });
    }
  }

 private:
  F callback_;
  row_views rows_;
  Out row_{};
};

template <class Out, class Rows>
class view_of final : public follower_of<Out, Rows> {
  using base = follower_of<Out, Rows>;
  using base::needed;
  using base::result_;
  using base::scratch_;

 public:
  using base::base;

  std::vector<Out> rows;

  void try_step() override {
    base::try_step();
    for (const change& each : result_.out.items) {
      if (each.weight < 0 && !places_.contains(key_.assign(each.row)))
        fail({"materialize: a callable gave another result for the same row"});
    }
  }

  void settle(bool is_accepted) override {
    base::settle(is_accepted);
    if (!is_accepted) return;
    for (const change& each : result_.out.items) {
      for (std::int64_t count = each.weight; count < 0; ++count) remove(each.row);
      for (std::int64_t count = each.weight; count > 0; --count) add(each.row);
    }
  }

 private:
  using place_map = std::unordered_multimap<std::string, std::size_t>;

  void add(std::string_view encoded) {
    const arena::scope scope(scratch_);
    record_filler<Rows, Out>::fill(
        rows.emplace_back(),
        column_flow<Rows, needed>(take_batch({&encoded, 1}, result_.codec, scratch_, scratch_)), 0);
    entries_.push_back(&*places_.emplace(encoded, entries_.size()));
  }

  /// The last row takes its place.
  void remove(std::string_view encoded) {
    const auto found = places_.find(key_.assign(encoded));
    if (found == places_.end()) return;
    const std::size_t place = found->second;
    std::swap(rows[place], rows.back());
    (entries_[place] = entries_.back())->second = place;
    rows.pop_back();
    entries_.pop_back();
    places_.erase(found);
  }

  place_map places_;
  std::vector<typename place_map::value_type*> entries_;  // of each row
  std::string key_;
};

template <class Rows, class Out>
auto materializing_problem() {
  if constexpr (mistaken<decltype(filling_problem<Rows, Out, true>())>) {
    return filling_problem<Rows, Out, true>();
  } else if constexpr (mistaken<decltype(trial_wiring<record_filler<Rows, Out>::reads(), Rows>())>) {
    return trial_wiring<record_filler<Rows, Out>::reads(), Rows>();
  }
}

}  // namespace detail

/// A pipeline's result, which follows its feeds for as long as a copy of this lasts.
template <record Out>
class materialized {
 public:
  explicit materialized(std::shared_ptr<const std::vector<Out>> rows) : rows_(std::move(rows)) {}

  /// In no particular order. A change to a feed invalidates iterators.
  const std::vector<Out>& rows() const { return *rows_; }

 private:
  std::shared_ptr<const std::vector<Out>> rows_;
};

MILLRACE_BEGIN_COMPLAINTS
/// Runs a pipeline now, and again on each change to its feeds. Its other sources are read once, here.
template <record Out, detail::any_pipeline Rows, run_option... Options>
[[nodiscard]] materialized<Out> materialize(const Rows& rows, const Options&... options) {
  using namespace detail;
  using problem = decltype(materializing_problem<Rows, Out>());
  if constexpr (mistaken<problem>) {
    using reported = mistake_in<problem, "materialize">;
    constexpr bool valid = is_reported<reported>;
    static_assert(valid, MILLRACE_COMPLAINT(reported));
    return materialized<Out>(nullptr);
  } else {
    const auto view = std::make_shared<view_of<Out, Rows>>(rows, settings_from(options...));
    follower_of<Out, Rows>::start(view);
    return materialized<Out>({view, &view->rows});
  }
}

/// As materialize, but keeps no result: `callback(row, how)` gets the rows that leave it, then those that
/// come.
template <record Out, detail::any_pipeline Rows, std::invocable<const Out&, row_change> F,
          run_option... Options>
[[nodiscard]] subscription watch(const Rows& rows, F callback, const Options&... options) {
  using namespace detail;
  using problem = decltype(materializing_problem<Rows, Out>());
  if constexpr (mistaken<problem>) {
    using reported = mistake_in<problem, "watch">;
    constexpr bool valid = is_reported<reported>;
    static_assert(valid, MILLRACE_COMPLAINT(reported));
    return {};
  } else {
    const auto follower =
        std::make_shared<watcher<Out, Rows, F>>(rows, settings_from(options...), std::move(callback));
    follower_of<Out, Rows>::start(follower);
    return {follower};
  }
}
MILLRACE_END_COMPLAINTS

}  // namespace millrace
