#pragma once

// Changes for an outlet are part of the commit, and are sent after it. So a kill can repeat a step's
// messages, but never send one that a later step does not know of.

#include <millrace/lake/streams/stored_state.hpp>
#include <millrace/nodes/messages.hpp>
#include <millrace/stream/operators.hpp>

namespace millrace::detail::streams {

class outbox {
 public:
  outbox(std::unique_ptr<outlet> to, row_codec codec, state_store& state, const stored_state& saved)
      : to_(std::move(to)),
        codec_(codec),
        state_(state),
        saved_(saved),
        table_(is_keyed() ? touched_keys : arrivals) {}

  bool is_keyed() const { return to_->leaving() == outlet::leaving_rows::erased_by_key; }

  /// Replaces the last commit's changes, which have been sent. Keys from before a fresh start are sent again,
  /// or erased.
  void gather(const change_list& changes, const stored_state* before_fresh_start) {
    for (const std::string& key : saved_.keys_in(table_)) state_.add(key, "", -count_of(key));
    if (before_fresh_start != nullptr && is_keyed()) {
      for (const std::string_view table : {rows_by_key, touched_keys}) {
        for (const std::string& key : before_fresh_start->keys_in(table)) touch(key.substr(2));
      }
    }
    std::vector<std::string> touched;
    for (const change& each : changes.items) {
      if (is_keyed()) {
        const arena::scope scope(scratch_);
        const std::string key = to_->key_of(take_batch({&each.row, 1}, codec_, scratch_, scratch_), 0);
        state_.add(touched.emplace_back(joined({rows_by_key, key})), each.row, each.weight);
        touch(key);
      } else if (each.weight > 0) {
        state_.add(joined({arrivals, each.row}), "", each.weight);
      } else if (to_->leaving() == outlet::leaving_rows::refused) {
        fail(
            {"a row has changed or left, and a message cannot be taken back; give the output a "
             "primary_key(...)"});
      }
    }
    for (const std::string& key : touched) {
      if (state_.get(key).size() > 1) fail({"different rows have the key ", in_quotes(key.substr(2))});
    }
  }

  /// Sends the last commit's.
  void send() {
    const std::vector<std::string> keys = saved_.keys_in(table_);
    row_views rows;
    for (const std::string& key : keys) {
      const std::string_view bare = std::string_view(key).substr(2);
      if (!is_keyed()) {
        add_copies(rows, bare, count_of(key));
      } else if (const bag& held = state_.get(joined({rows_by_key, bare})); held.empty()) {
        to_->erase(bare);
      } else {
        rows.push_back(held.begin()->first);
      }
    }
    for_each_batch_of(rows, codec_, scratch_, [&](const batch& decoded) { to_->put(decoded); });
    to_->flush();
  }

 private:
  // circuit::new_table never gives these.
  static constexpr std::string_view rows_by_key = "\xff\xfd";
  static constexpr std::string_view arrivals = "\xff\xfe";
  static constexpr std::string_view touched_keys = "\xff\xff";

  void touch(std::string_view key) { state_.add(joined({touched_keys, key}), "", 1); }
  std::int64_t count_of(std::string_view key) const { return state_.get(key).begin()->second; }

  std::unique_ptr<outlet> to_;
  row_codec codec_;
  state_store& state_;
  const stored_state& saved_;
  std::string_view table_;
  arena scratch_;
};

}  // namespace millrace::detail::streams
