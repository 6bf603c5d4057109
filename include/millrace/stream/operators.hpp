#pragma once

// The change rules of every node but the joins.

#include <millrace/stream/circuit.hpp>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

namespace millrace::detail {

struct bytes_hash {
  using is_transparent = void;
  using is_avalanching = void;
  std::size_t operator()(std::string_view bytes) const { return hash_text(bytes); }
};

using key_set = boost::unordered_flat_set<std::string_view, bytes_hash>;

inline void add_copies(row_views& to, std::string_view row, std::int64_t count) {
  for (; count > 0; --count) to.push_back(row);
}

inline void add_all(row_views& to, const bag& rows) {
  for (const auto& [row, count] : rows) add_copies(to, row, count);
}

/// The rows that come, or with -1 go.
inline void add_signed(row_views& to, std::span<const change> changes, int sign) {
  for (const change& each : changes) add_copies(to, each.row, each.weight * sign);
}

/// Runs a job on the inputs that it has been given, and takes them away.
inline void run_into(change_source& to, batch_job& job, const circuit& whole, std::int64_t weight) {
  const auto forget = [](batch_job* spent) {
    for (row_views& rows : spent->inputs) rows.clear();
  };
  const std::unique_ptr<batch_job, decltype(forget)> however_it_ends(&job, forget);
  if (job.inputs[0].empty() && job.inputs[1].empty()) return;
  job.run(whole.settings, [&](const batch& rows) { to.emit(rows, weight); });
}

/// Calls `visit(change, batch, row)` with what `job`, which keeps every row in order, makes of each change.
template <class Visit>
void for_each_computed(batch_job& job, const circuit& whole, std::span<change> changes, const Visit& visit) {
  if (changes.empty()) return;
  job.inputs[0].clear();
  for (const change& each : changes) job.inputs[0].push_back(each.row);
  auto next = changes.begin();
  job.run(whole.settings, [&](const batch& rows) {
    for (std::size_t i = 0; i < rows.size; ++i) visit(*next++, rows, i);
  });
}

/// Gives each change its key in `table`. One with a null in it stays empty, if `skips_nulls`.
inline void set_keys(change_list& changes, batch_job& keys, const circuit& whole, const std::string& table,
                     bool skips_nulls) {
  std::string key;
  for_each_computed(keys, whole, changes.items, [&](change& each, const batch& rows, std::size_t i) {
    if (skips_nulls
        && !std::ranges::all_of(rows.columns, [&](const column_view& part) { return part.valid[i]; }))
      return;
    put_row(key = table, rows.columns, i, keys.output, true);
    each.key = changes.keep(key);
  });
}

class snapshot_source final : public change_source {
 public:
  snapshot_source(job_ptr reading, circuit& whole)
      : change_source(reading->output), reading_(std::move(reading)), table_(whole.new_table()) {}

  void step(circuit& whole) override {
    if (!whole.is_first_step()) return;
    reading_->run(whole.settings, [&](const batch& rows) { emit(rows, 1); });
    if (!whole.is_stored) return;
    for (const auto& [row, count] : whole.state.get(table_)) out.add(row, -count);
    out.net();
    for (const change& each : out.items) whole.state.add(table_, each.row, each.weight);
  }

 private:
  job_ptr reading_;
  std::string table_;
};

class growth_source final : public change_source {
 public:
  explicit growth_source(job_ptr new_rows)
      : change_source(new_rows->output), new_rows_(std::move(new_rows)) {}

  void step(circuit& whole) override {
    new_rows_->run(whole.settings, [&](const batch& rows) { emit(rows, 1); });
  }

 private:
  job_ptr new_rows_;
};

class row_local_rule final : public change_source {
 public:
  row_local_rule(job_ptr nodes, change_source& first, change_source* second)
      : change_source(nodes->output), nodes_(std::move(nodes)), first_(first), second_(second) {}

  void step(circuit& whole) override {
    for (const int sign : {-1, 1}) {
      add_signed(nodes_->inputs[0], first_.out.items, sign);
      if (second_ != nullptr) add_signed(nodes_->inputs[1], second_->out.items, sign);
      if (whole.rejected && second_ == nullptr) {
        run_around_failures(whole, row_views(std::exchange(nodes_->inputs[0], {})), sign);
      } else {
        run_into(*this, *nodes_, whole, sign);
      }
    }
    out.net();
  }

 private:
  /// A row that fails as it comes fails as it goes, so its rejection is taken back too.
  void run_around_failures(circuit& whole, std::span<const std::string_view> rows, int sign) {
    const std::size_t before = out.items.size();
    try {
      nodes_->inputs[0].assign(rows.begin(), rows.end());
      run_into(*this, *nodes_, whole, sign);
    } catch (const error& cause) {
      out.items.resize(before, {});
      nodes_->run(whole.settings, [](const batch&) {});  // what fails without rows is no row's fault
      if (rows.size() == 1) return whole.rejected->add(shown(rows[0]), sign, cause.what());
      run_around_failures(whole, rows.first(rows.size() / 2), sign);
      run_around_failures(whole, rows.subspan(rows.size() / 2), sign);
    }
  }

  std::string shown(std::string_view row) const {
    arena memory;
    const batch cells = take_batch({&row, 1}, first_.codec, memory, memory);
    std::string all;
    for (std::size_t c = 0; c < cells.columns.size(); ++c) {
      const data_type& type = first_.codec[c].type;
      all += (c == 0 ? "" : ", ") + (type.is(kind::other) ? "?" : display_cell(cells.columns[c], 0, type));
    }
    return all;
  }

  job_ptr nodes_;
  change_source& first_;
  change_source* second_;
};

class partition_rule final : public change_source {
 public:
  partition_rule(job_ptr node, job_ptr keys, change_source& input, circuit& whole)
      : change_source(node->output),
        node_(std::move(node)),
        keys_(std::move(keys)),
        input_(input),
        table_(whole.new_table()) {}

  void step(circuit& whole) override {
    set_keys(input_.out, *keys_, whole, table_, false);
    key_set touched;
    for (const change& each : input_.out.items) touched.insert(each.key);
    const auto run = [&](int sign) {
      for (const std::string_view key : touched) add_all(node_->inputs[0], whole.state.get(key));
      run_into(*this, *node_, whole, sign);
    };
    run(-1);
    for (const change& each : input_.out.items) whole.state.add(each.key, each.row, each.weight);
    run(1);
    out.net();
  }

 private:
  job_ptr node_;
  job_ptr keys_;
  change_source& input_;
  std::string table_;
};

class group_rule final : public change_source {
 public:
  group_rule(job_ptr operands, std::vector<tally> tallies, row_codec output, change_source& input,
             circuit& whole)
      : change_source(output),
        operands_(std::move(operands)),
        tallies_(std::move(tallies)),
        input_(input),
        keys_(operands_->output.first(operands_->output.size() - tallies_.size())),
        results_(whole.new_table()) {
    for (std::size_t i = 0; i <= tallies_.size(); ++i) tables_.push_back(whole.new_table());
  }

  void step(circuit& whole) override {
    // What this step adds to each of a group's bags: one for each tally, and then one that counts its rows.
    boost::unordered_flat_map<std::string, std::vector<bag>, bytes_hash, std::equal_to<>> touched;
    std::string key;
    if (keys_.empty() && whole.is_first_step()) touched.try_emplace(key, tables_.size());
    for_each_computed(*operands_, whole, input_.out.items,
                      [&](const change& each, const batch& rows, std::size_t i) {
                        key.clear();
                        put_row(key, rows.columns, i, keys_, true);
                        std::vector<bag>& bags = touched.try_emplace(key, tables_.size()).first->second;
                        for (std::size_t t = 0; t < tallies_.size(); ++t)
                          tallies_[t].add(bags[t], rows.columns[keys_.size() + t], i, each.weight);
                        exact_sum::count(bags.back(), each.weight);
                      });
    try {
      for (const auto& [group, bags] : touched) update(whole.state, group, bags);
    } catch (const error& cause) {
      fail({operands_->label, ": ", cause.what()});
    }
  }

 private:
  void update(state_store& state, const std::string& group, std::span<const bag> added) {
    std::string key;
    std::string result = group;
    const auto updated = [&](std::size_t t) -> const bag& {
      state.get(key.assign(tables_[t]).append(group));
      for (const auto& [row, weight] : added[t]) state.add(key, row, weight);
      return state.get(key);
    };
    for (std::size_t t = 0; t < tallies_.size(); ++t) tallies_[t].put_result(result, updated(t));
    const bool exists = !updated(tallies_.size()).empty() || keys_.empty();
    const bag& earlier = state.get(key.assign(results_).append(group));
    if (exists && earlier.contains(result)) return;
    const auto send = [&](std::string_view row, std::int64_t weight) {
      out.add(row, weight);
      state.add(key, out.items.back().row, weight);
    };
    if (!earlier.empty()) send(earlier.begin()->first, -1);
    if (exists) send(result, 1);
  }

  job_ptr operands_;
  std::vector<tally> tallies_;
  change_source& input_;
  row_codec keys_;
  std::string results_;
  std::vector<std::string> tables_;
};

}  // namespace millrace::detail
