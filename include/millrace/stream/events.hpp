#pragma once

#include <millrace/nodes/input.hpp>
#include <millrace/stream/followers.hpp>

namespace millrace {
namespace detail {

template <class R>
struct event_core : follower_list {
  std::span<const R> coming;  // the change that is being made
};

/// What a user's plan holds. A circuit puts an arriving_events in its place.
template <class R>
struct event_source {
  std::shared_ptr<event_core<R>> core;

  template <column_set Needed, class Deliver>
  void scan(node& step, const Deliver& /*deliver*/) const {
    step.fail({"a feed without a key keeps no rows, so only materialize and watch can read it"});
  }
};

template <class R>
struct arriving_events {
  std::shared_ptr<event_core<R>> core;

  template <column_set Needed, class Deliver>
  void scan(node& step, const Deliver& deliver) const {
    array_source<R, std::span<const R>>{{std::shared_ptr<void>(), &core->coming}}.template scan<Needed>(
        step, deliver);
  }
};

}  // namespace detail

/// Rows that only ever come. It keeps none, so a view sees those that come after it is made. If a view fails
/// on some, the call throws and nothing has changed. Copies are the same feed; one thread at a time may use
/// it.
template <record R>
class event_feed {
 public:
  void append(const R& row) { append(std::span(&row, 1)); }

  /// As one change.
  void append(std::span<const R> rows) {
    const auto forget = [](detail::event_core<R>* core) { core->coming = {}; };
    core_->require_idle();
    const std::unique_ptr<detail::event_core<R>, decltype(forget)> however_it_ends(core_.get(), forget);
    core_->coming = rows;
    core_->notify([] {});
  }

  friend auto rows_in(const event_feed& feed) {
    return detail::pipeline_from<R>(detail::event_source<R>{feed.core_});
  }

 private:
  std::shared_ptr<detail::event_core<R>> core_ = std::make_shared<detail::event_core<R>>();
};

template <record R>
event_feed<R> feed() {
  return {};
}

template <class R>
auto input(const event_feed<R>& rows) {
  return rows_in(rows);
}

}  // namespace millrace
