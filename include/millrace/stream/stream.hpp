#pragma once

// Pipelines that stay current in one process: feed and materialize.

#include <millrace/nodes/record_filler.hpp>
#include <millrace/stream/feed.hpp>
#include <millrace/stream/wiring.hpp>

namespace millrace {
namespace detail {

template <class Out>
class view_rows : public feed_follower {
 public:
  std::vector<Out> rows;
};

template <class Out, class Rows>
class view_of final : public view_rows<Out> {
  static constexpr column_set needed = record_filler<Rows, Out>::reads();

 public:
  view_of(const Rows& plan, const run_settings& settings)
      : whole(settings, nullptr), result_(*wire<needed>(plan, "", whole)) {
    if (whole.reads_clock && !settings.now)
      fail({"materialize: a view cannot read the clock; fix it with as_of(...)"});
  }

  circuit whole;

  void try_step() override {
    whole.step();
    for (const change& each : result_.out.items) {
      if (each.weight < 0 && !places_.contains(key_.assign(each.row)))
        fail({"materialize: a callable gave another result for the same row"});
    }
  }

  void settle(bool is_accepted) override {
    if (!is_accepted) return whole.state.roll_back();
    whole.state.commit();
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
        this->rows.emplace_back(),
        column_flow<Rows, needed>(take_batch({&encoded, 1}, result_.codec, scratch_, scratch_)), 0);
    entries_.push_back(&*places_.emplace(encoded, entries_.size()));
  }

  /// The last row takes its place.
  void remove(std::string_view encoded) {
    const auto found = places_.find(key_.assign(encoded));
    if (found == places_.end()) return;
    const std::size_t place = found->second;
    std::swap(this->rows[place], this->rows.back());
    (entries_[place] = entries_.back())->second = place;
    this->rows.pop_back();
    entries_.pop_back();
    places_.erase(found);
  }

  change_source& result_;
  place_map places_;
  std::vector<typename place_map::value_type*> entries_;  // of each row
  std::string key_;
  arena scratch_;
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
  explicit materialized(std::shared_ptr<const detail::view_rows<Out>> view) : view_(std::move(view)) {}

  /// In no particular order. A change to a feed invalidates iterators.
  const std::vector<Out>& rows() const { return view_->rows; }

 private:
  std::shared_ptr<const detail::view_rows<Out>> view_;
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
    view->try_step();
    view->settle(true);
    for (follower_list* each : view->whole.feeds) each->followers.push_back(view);
    return materialized<Out>(view);
  }
}
MILLRACE_END_COMPLAINTS

}  // namespace millrace
