#pragma once

#include <millrace/nodes/primary_key.hpp>
#include <millrace/stream/jobs.hpp>

#include <unordered_map>

namespace millrace {
namespace detail {

template <class R>
struct feed_core : follower_list {
  std::unordered_map<std::string, R> rows;  // by encoded key
  // The change that is being made.
  std::vector<const R*> going;
  std::vector<const R*> coming;

  std::vector<const R*> all() const {
    std::vector<const R*> listed;
    for (const auto& [key, row] : rows) listed.push_back(&row);
    return listed;
  }
};

template <class R, column_set Needed>
class feed_changes final : public change_source {
 public:
  explicit feed_changes(std::shared_ptr<feed_core<R>> core)
      : change_source(codec_of<record_schema<R>, Needed>), core_(std::move(core)) {}

  void step(circuit& whole) override {
    if (whole.is_first_step()) return send(core_->all(), 1);
    send(core_->going, -1);
    send(core_->coming, 1);
    out.net();
  }

 private:
  void send(std::span<const R* const> rows, std::int64_t weight) {
    for (std::size_t first = 0; first < rows.size(); first += batch_rows) {
      const arena::scope scope(scratch_);
      const listed_flow<record_flow<R>> flow{{}, &rows[first], std::min(batch_rows, rows.size() - first)};
      emit(picked_batch<record_schema<R>, Needed>(flow, scratch_), weight);
    }
  }

  std::shared_ptr<feed_core<R>> core_;
  arena scratch_;
};

template <class R>
struct feed_source {
  using reports_changes = void;

  std::shared_ptr<feed_core<R>> core;

  template <column_set Needed, class Deliver>
  void scan(node& step, const Deliver& deliver) const {
    const std::vector<const R*> rows = core->all();
    step.run().threads().scan_rows(rows.size(), [&](std::size_t first, std::size_t count, lane& here) {
      deliver(listed_flow<record_flow<R>>{{}, &rows[first], count}, here);
    });
  }

  template <column_set Needed>
  change_source& follow(circuit& whole) const {
    whole.follow_feed(*core);
    return whole.add(std::make_unique<feed_changes<R, Needed>>(core));
  }
};

}  // namespace detail

/// Rows by key, whose changes reach every view that reads them before the call returns. If a view fails on a
/// change, the call throws and nothing has changed. Copies share the rows; one thread at a time may use them.
template <record R, std::size_t... Key>
class row_feed {
 public:
  void upsert(const R& row) { upsert(std::span(&row, 1)); }

  /// As one change. Of rows with one key, the last counts.
  void upsert(std::span<const R> rows) {
    core_->require_idle();
    std::vector<std::string> keys;
    for (const R& row : rows) keys.push_back(key_of(detail::fields<R>::template get<Key>(row)...));
    std::unordered_map<std::string_view, const R*> latest;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const R* replaced = rows.size() > 1 ? std::exchange(latest[keys[i]], &rows[i]) : nullptr;
      if (const auto held = core_->rows.find(keys[i]); replaced == nullptr && held != core_->rows.end())
        replaced = &held->second;
      if (replaced != nullptr) core_->going.push_back(replaced);
      core_->coming.push_back(&rows[i]);
    }
    announce([&] {
      for (std::size_t i = 0; i < rows.size(); ++i) core_->rows.insert_or_assign(std::move(keys[i]), rows[i]);
    });
  }

  /// False if there was no such row.
  bool erase(const detail::field_t<R, Key>&... key) {
    core_->require_idle();
    const auto held = core_->rows.find(key_of(key...));
    if (held == core_->rows.end()) return false;
    core_->going.push_back(&held->second);
    announce([&] { core_->rows.erase(held); });
    return true;
  }

  std::size_t size() const { return core_->rows.size(); }

  friend auto rows_in(const row_feed& feed) {
    return detail::pipeline_from<R>(detail::feed_source<R>{feed.core_});
  }

 private:
  static std::string key_of(const detail::field_t<R, Key>&... parts) {
    std::string key;
    (detail::put_value(key, detail::to_value(parts), true), ...);
    return key;
  }

  void announce(detail::function_ref<void()> keep) const {
    const auto forget = [](detail::feed_core<R>* core) {
      core->going.clear();
      core->coming.clear();
    };
    const std::unique_ptr<detail::feed_core<R>, decltype(forget)> however_it_ends(core_.get(), forget);
    core_->notify(keep);
  }

  std::shared_ptr<detail::feed_core<R>> core_ = std::make_shared<detail::feed_core<R>>();
};

MILLRACE_BEGIN_COMPLAINTS
template <record R, class... Key>
auto feed(detail::key_columns<Key...> /*key*/) {
  using namespace detail;
  using schema = record_schema<R>;
  if constexpr (any_mistaken<bound_t<schema, Key>...>) {
    using reported = mistake_in<decltype(first_mistake<bound_t<schema, Key>...>()), "feed">;
    constexpr bool valid = is_reported<reported>;
    static_assert(valid, MILLRACE_COMPLAINT(reported));
    return row_feed<R>{};
  } else {
    static_assert((is_encodable<typename bound_t<schema, Key>::type>() && ...),
                  "millrace: feed: a key is of numbers, std::string, dates or enums");
    return row_feed<R, bound_t<schema, Key>::index...>{};
  }
}
MILLRACE_END_COMPLAINTS

/// A view follows the feed; any other run reads its rows as they stand, in no particular order.
template <class R, std::size_t... Key>
auto input(const row_feed<R, Key...>& rows) {
  return rows_in(rows);
}

}  // namespace millrace
