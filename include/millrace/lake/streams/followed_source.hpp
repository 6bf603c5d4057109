#pragma once

#include <millrace/lake/streams/stored_state.hpp>
#include <millrace/stream/circuit.hpp>

namespace millrace::detail::streams {

/// Why a transform cannot go on from where it was. A refresh starts afresh, and a stream stops.
struct lost_place {
  std::string reason;
};

class followed_source : public change_source {
 public:
  /// `position` is saved with each commit, and is null at first.
  followed_source(stored_reading reading, json& position)
      : change_source(reading.codec), reading_(std::move(reading)), position_(position) {}

  void step(circuit& whole) final {
    run_state run(whole.settings, true);
    const std::string label = "input " + reading_.source->name();
    node& input = run.add_root(label);
    read(whole, input);
    out.net();
  }

  std::string name() const { return reading_.source->name(); }

 protected:
  virtual void read(circuit& whole, node& input) = 0;

  stored_reading reading_;
  json& position_;
};

}  // namespace millrace::detail::streams
