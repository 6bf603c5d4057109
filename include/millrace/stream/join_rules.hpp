#pragma once

// The change rules of joins. Rows go before any come, so no pair is ever tried that batch would not try.

#include <millrace/stream/operators.hpp>

namespace millrace::detail {

/// Both sides' rows, by key.
class join_state : public change_source {
 protected:
  static constexpr std::size_t left = 0;
  static constexpr std::size_t right = 1;

  join_state(join_jobs jobs, change_source& left_input, change_source& right_input, circuit& whole)
      : change_source(jobs.join->output),
        jobs_(std::move(jobs)),
        sides_{&left_input, &right_input},
        tables_{whole.new_table(), whole.new_table()} {}

  std::span<const change> changes(std::size_t side) const { return sides_[side]->out.items; }
  row_views& input(std::size_t side) const { return jobs_.join->inputs[side]; }

  void find_keys(circuit& whole) const {
    for (const std::size_t side : {left, right})
      set_keys(sides_[side]->out, *jobs_.keys[side], whole, tables_[side], true);
  }

  /// A key of either side, without its table.
  static std::string_view bare(std::string_view key) { return key.substr(2); }

  const bag& rows_of(circuit& whole, std::size_t side, std::string_view bare_key) {
    return whole.state.get(key_.assign(tables_[side]).append(bare_key));
  }

  /// A null key matches nothing, so its row need not be kept.
  void store(circuit& whole, std::size_t side, int sign) const {
    for (const change& each : changes(side)) {
      if (each.weight * sign > 0 && !each.key.empty()) whole.state.add(each.key, each.row, each.weight);
    }
  }

  void add_keys(key_set& keys, std::size_t side, int sign) const {
    for (const change& each : changes(side)) {
      if (each.weight * sign >= 0 && !each.key.empty()) keys.insert(bare(each.key));
    }
  }

  void run(circuit& whole, int sign) {
    if (input(left).empty() && !keeps_unmatched_right(jobs_.kind)) input(right).clear();
    run_into(*this, *jobs_.join, whole, sign);
  }

  join_jobs jobs_;
  change_source* sides_[2];
  std::string tables_[2];
  std::string key_;
};

class join_rule final : public join_state {
 public:
  join_rule(join_jobs jobs, change_source& left_input, change_source& right_input, circuit& whole)
      : join_state(std::move(jobs), left_input, right_input, whole) {}

  void step(circuit& whole) override {
    find_keys(whole);
    // The left rows that stay but whose results may change. Only a right row's padding depends on other left
    // rows.
    key_set disturbed;
    add_keys(disturbed, right, 0);
    if (keeps_unmatched_right(jobs_.kind)) add_keys(disturbed, left, 0);
    store(whole, left, -1);
    row_views staying;
    // Reading a stored key makes it stay in memory, with all the rows that it is about to get.
    if (whole.has_past()) {
      for (const std::string_view key : disturbed) add_all(staying, rows_of(whole, left, key));
    }

    // Where each pair stands alone, they need meet only the right rows that changed.
    const bool is_pairwise =
        (jobs_.kind == join_kind::inner || jobs_.kind == join_kind::cross) && !jobs_.has_checks;
    for (const int sign : {-1, 1}) {
      if (sign > 0) {
        store(whole, right, -1);
        store(whole, right, 1);
      }
      input(left) = staying;
      if (is_pairwise) {
        add_signed(input(right), changes(right), sign);
        run(whole, sign);
      }
      key_set keys = is_pairwise ? key_set() : disturbed;
      add_keys(keys, left, sign);
      add_signed(input(left), changes(left), sign);
      for (const std::string_view key : keys) add_all(input(right), rows_of(whole, right, key));
      for (const change& each : changes(right)) {
        if (each.key.empty()) add_copies(input(right), each.row, each.weight * sign);
      }
      run(whole, sign);
    }
    store(whole, left, 1);
    out.net();
  }
};

/// Only one side's changes give results. Each of its rows remembers the rows that it met, to take back just
/// what it gave.
class triggered_join_rule final : public join_state {
 public:
  triggered_join_rule(join_jobs jobs, change_source& left_input, change_source& right_input, circuit& whole)
      : join_state(std::move(jobs), left_input, right_input, whole),
        active_(left_input.has_trigger ? left : right) {
    const bool is_symmetric = jobs_.kind == join_kind::inner || jobs_.kind == join_kind::cross;
    if (keeps_unmatched_right(jobs_.kind) || (active_ == right && !is_symmetric))
      fail({"triggered_by: ", name_of(jobs_.kind),
            " gives rows that depend on its other input alone, so that must trigger too"});
  }

  void step(circuit& whole) override {
    find_keys(whole);
    const std::size_t passive = 1 - active_;
    store(whole, passive, -1);
    store(whole, passive, 1);
    for (const change& each : changes(active_)) {
      for (std::int64_t left_to_go = -each.weight; left_to_go > 0; --left_to_go) take_back(whole, each.row);
    }
    key_set keys;
    add_keys(keys, active_, 1);
    for (const std::string_view key : keys) add_all(input(passive), rows_of(whole, passive, key));
    add_signed(input(active_), changes(active_), 1);
    run(whole, 1);
    for (const change& each : changes(active_)) {
      if (each.weight < 0) continue;
      row_views met;
      if (!each.key.empty()) add_all(met, rows_of(whole, passive, bare(each.key)));
      std::string memory;
      put_value(memory, list<std::string_view>{met.data(), met.size()});
      whole.state.add(joined({tables_[active_], each.row}), memory, each.weight);
    }
    out.net();
  }

 private:
  void take_back(circuit& whole, std::string_view row) {
    const std::string key = joined({tables_[active_], row});
    if (whole.state.get(key).empty()) fail({"a source deleted a row that it never had"});
    const std::string remembered = whole.state.get(key).begin()->first;
    whole.state.add(key, remembered, -1);
    arena memory;
    const char* at = remembered.c_str();
    const auto met = take_value<list<text>>(at, memory);
    input(1 - active_).assign(met.first, met.first + met.count);
    input(active_) = {row};
    run(whole, -1);
  }

  std::size_t active_;
};

}  // namespace millrace::detail
