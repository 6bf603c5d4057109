#pragma once

#include <millrace/stream/circuit.hpp>

namespace millrace::detail {

MILLRACE_DEFINE void replay(node& step, const row_views& rows, row_codec codec,
                            function_ref<void(const batch&, lane&)> deliver) {
  step.run().threads().scan_rows(rows.size(), [&](std::size_t first, std::size_t count, lane& here) {
    // The run's memory, since a column may be pooled.
    deliver(take_batch(std::span(rows).subspan(first, count), codec, here.scratch, step.run().memory()),
            here);
  });
}

MILLRACE_DEFINE void change_source::emit(const batch& rows, std::size_t row, std::int64_t weight) {
  bytes_.clear();
  put_row(bytes_, rows.columns, row, codec);
  out.add(bytes_, weight);
}

MILLRACE_DEFINE circuit::circuit(run_settings given, state_backing* backing)
    : settings(std::move(given)),
      state(backing),
      is_stored(backing != nullptr),
      has_saved_past_(is_stored && !backing->is_empty()) {
  settings.threads = 1;
  monitor_ = std::exchange(settings.monitor, nullptr);  // or being cancelled would pass for a row's fault
}

MILLRACE_DEFINE circuit::~circuit() {}

MILLRACE_DEFINE void circuit::step() {
  if (rejected) rejected->clear();
  for (const auto& each : operators_) {
    each->out.clear();
    each->step(*this);
    if (monitor_ != nullptr) monitor_->add_rows(0);
  }
  is_first_step_ = false;
}

MILLRACE_DEFINE void circuit::settle(bool is_accepted) {
  is_accepted ? state.commit() : state.roll_back();
  for (const auto& each : operators_) each->settle(is_accepted);
  for (const auto& each : undoables_) {
    if (*each) (*each)->settle(is_accepted);
  }
}

MILLRACE_DEFINE void circuit::follow_feed(follower_list& feed) {
  if (std::ranges::count(feeds, &feed) == 0) feeds.push_back(&feed);
}

MILLRACE_DEFINE std::shared_ptr<std::unique_ptr<undoable>> circuit::new_undoable() {
  return undoables_.emplace_back(std::make_shared<std::unique_ptr<undoable>>());
}

MILLRACE_DEFINE bool circuit::has_news() const {
  return std::ranges::any_of(operators_, [](const auto& each) { return each->has_news(); });
}

MILLRACE_DEFINE std::string circuit::new_table() {
  std::string table;
  put_value(table, ++tables_);
  return table;
}

MILLRACE_DEFINE change_source& circuit::add(std::unique_ptr<change_source> source) {
  return *operators_.emplace_back(std::move(source));
}

}  // namespace millrace::detail
