#pragma once

#include <millrace/lake/streams/followed_source.hpp>
#include <millrace/nodes/messages.hpp>

namespace millrace::detail::streams {

/// A log of messages. Its offsets are its position, so they commit with the target.
class followed_log final : public followed_source {
 public:
  followed_log(stored_reading reading, std::shared_ptr<log_reader> log, json& position, circuit& whole)
      : followed_source(std::move(reading), position), log_(std::move(log)), table_(whole.new_table()) {
    whole.define(log_->is_keyed() ? "keyed log" : "log");
  }

  bool has_news() override { return log_->has_news(); }

 private:
  // The state has each key's last message: a row, or why it is none.
  static constexpr char good = 'r';
  static constexpr char bad = 'e';

  void read(circuit& whole, node& input) override {
    if (!whole.is_first_step() && !has_news()) return;
    std::map<std::string, std::string, std::less<>> problems;  // by key, until a later message mends them
    const auto forget = [&](std::string_view key) {
      if (!problems.empty()) problems.erase(std::string(key));
      replace(whole, key, {});
    };
    const auto take_rows = [&](const batch& rows, std::span<const std::string> keys) {
      for (std::size_t i = 0; i < rows.size; ++i) {
        if (!keys.empty()) forget(keys[i]);
        emit(rows, i, 1);
        if (!keys.empty()) replace(whole, keys[i], good + std::string(out.items.back().row));
      }
    };
    const auto take_bad = [&](std::string_view key, std::string_view where, std::string_view reason) {
      if (whole.rejected) {
        whole.rejected->add(joined({name(), ", ", where}), 1, reason);
        if (log_->is_keyed()) replace(whole, key, bad + joined({name(), ", ", where, "\n", reason}));
      } else if (log_->is_keyed()) {
        problems[std::string(key)] = joined({where, ": ", reason});
      } else {
        fail({where, ": ", reason, "; to go on past it, pass rejects_to(...)"});
      }
    };
    log_place place = position_.is_null() ? log_place() : position_.at("offsets").get<log_place>();
    std::optional<log_gap> gap;
    input.guard([&] {
      try {
        log_->read(place, {take_rows, forget, take_bad});
      } catch (const log_gap& found) {
        gap = found;
      }
      if (!problems.empty()) fail({problems.begin()->second});
    });
    if (gap) throw lost_place{gap->reason};
    position_["offsets"] = place;
  }

  /// Takes back what a key's last message gave, and keeps `next`, if there is one.
  void replace(circuit& whole, std::string_view message_key, std::string_view next) {
    const std::string key = joined({table_, message_key});
    if (const bag& held = whole.state.get(key); !held.empty()) {
      const std::string last(held.begin()->first);
      const std::string_view body = std::string_view(last).substr(1);
      if (last[0] == good) {
        out.add(body, -1);
      } else {
        whole.rejected->add(body.substr(0, body.find('\n')), -1, body.substr(body.find('\n') + 1));
      }
      whole.state.add(key, last, -1);
    }
    if (!next.empty()) whole.state.add(key, next, 1);
  }

  std::shared_ptr<log_reader> log_;
  std::string table_;
};

}  // namespace millrace::detail::streams
