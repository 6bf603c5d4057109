#pragma once

#include <millrace/nodes/run_state.hpp>

#include <exception>

namespace millrace::detail {

/// An error that already names its node.
class node_error : public error {
 public:
  using error::error;
};

MILLRACE_DEFINE void node_counts::add_sample(std::size_t sequence, std::string_view key) {
  samples.push_back({sequence, std::string(key)});
}

MILLRACE_DEFINE node::node(run_state& run, std::string_view label)
    : run_(run), label_(label), counts_(run.thread_count()) {}
MILLRACE_DEFINE node::~node() {}

MILLRACE_DEFINE node& node::add_input(std::string_view label) {
  inputs_.push_back(&run_.make<node>(run_, label));
  return *inputs_[inputs_.size() - 1];
}

MILLRACE_DEFINE node& node::add_helper(std::string_view label) {
  node& helper = add_input(label);
  std::rotate(inputs_.begin(), inputs_.end() - 1, inputs_.end());
  return helper;
}

MILLRACE_DEFINE node& node::add_follower(std::string_view label) {
  followers_.push_back(&run_.make<node>(run_, label));
  return *followers_.end()[-1];
}

MILLRACE_DEFINE const run_settings::argument& node::argument(std::string_view name) const {
  const auto& all = run_.settings().arguments;
  const auto found = std::find_if(all.rbegin(), all.rend(),
                                  [&](const run_settings::argument& each) { return each.name == name; });
  if (found == all.rend())
    fail({"parameter ", name, " has no value; pass \"", name, "\"_param = ... to run, collect or prepare"});
  return *found;
}

MILLRACE_DEFINE void node::describe(column_span columns, const column_set& needed, std::string_view role) {
  auto& names = run_.make<std::string>();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (needed.has(i)) names.append(names.empty() ? "" : ", ").append(spelling_in(columns, i).view());
  }
  kept_ = names;
  role_ = role;
}

MILLRACE_DEFINE void node::explain_to(std::vector<std::string>& cells, std::size_t depth) const {
  if (!inputs_.empty()) inputs_.end()[-1]->explain_to(cells, depth);
  for (std::size_t i = 0; i + 1 < inputs_.size(); ++i) inputs_[i]->explain_to(cells, depth + 1);
  cells.push_back(std::string(2 * depth, ' ').append(label_));
  cells.emplace_back(role_);
  cells.emplace_back(kept_);
  for (const node* each : followers_) each->explain_to(cells, depth + 1);
}

MILLRACE_DEFINE void node::note(std::string text) { notes_.push_back(std::move(text)); }

MILLRACE_DEFINE void node::run_loop(function_ref<void()> loop) {
  const auto start = std::chrono::steady_clock::now();
  guard(loop);
  loop_time_ += std::chrono::steady_clock::now() - start;
}

MILLRACE_DEFINE void node::fail(std::initializer_list<std::string_view> parts) const {
  throw node_error(joined({label_, ": ", joined(parts)}));
}

MILLRACE_DEFINE void node::rethrow() const {
  try {
    throw;
  } catch (const node_error&) {
    throw;
  } catch (const abandoned_morsel&) {
    throw;
  } catch (const error& cause) {
    fail({cause.what()});
  } catch (const std::exception& cause) {
    std::throw_with_nested(node_error(joined({label_, ": ", cause.what()})));
  } catch (...) {
    std::throw_with_nested(node_error(joined({label_, ": an exception that is not a std::exception"})));
  }
}

/// The first three distinct keys in input order, whichever threads saw them.
inline std::vector<std::string> earliest_keys(const per_thread<node_counts>& counts) {
  std::vector<std::string> keys;
  while (keys.size() < 3) {
    const node_counts::sample* earliest = nullptr;
    for (std::size_t thread = 0; thread < counts.size(); ++thread) {
      for (const node_counts::sample& sample : counts[thread].samples) {
        if (earliest != nullptr && earliest->sequence <= sample.sequence) continue;
        if (std::find(keys.begin(), keys.end(), sample.key) == keys.end()) earliest = &sample;
      }
    }
    if (earliest == nullptr) break;
    keys.push_back(earliest->key);
  }
  return keys;
}

MILLRACE_DEFINE std::int64_t node::report_to(run_report& report, std::size_t depth) const {
  node_report mine{std::string(label_),    depth,  0,          0,         0,
                   earliest_keys(counts_), notes_, loop_time_, is_output_};
  for (std::size_t thread = 0; thread < counts_.size(); ++thread) {
    mine.rows_out += counts_[thread].rows;
    mine.unmatched += counts_[thread].unmatched;
  }
  mine.rows_in = inputs_.empty() ? mine.rows_out : inputs_[inputs_.size() - 1]->report_to(report, depth);
  for (std::size_t i = 0; i + 1 < inputs_.size(); ++i) {
    const std::int64_t rows = inputs_[i]->report_to(report, depth + 1);
    if (sums_inputs_) mine.rows_in += rows;
  }
  if (passes_all_) mine.rows_out = mine.rows_in;
  const std::int64_t rows_out = report.nodes.emplace_back(std::move(mine)).rows_out;
  for (const node* each : followers_) each->report_to(report, depth + 1);
  return rows_out;
}

MILLRACE_DEFINE run_state::run_state(const run_settings& settings, bool stateful)
    : settings_(settings),
      start_(std::chrono::steady_clock::now()),
      scheduler_(settings_.threads > 0 ? settings_.threads
                 : stateful            ? 1
                                       : available_cores()),
      budget_(settings_.memory, settings_.spill_folder, scheduler_.threads()) {}

MILLRACE_DEFINE run_state::~run_state() {}

MILLRACE_DEFINE void run_state::borrow(loan memory) {
  const auto known = std::ranges::find(loans_, memory.owner, &loan::owner);
  if (known == loans_.end()) return loans_.push_back(std::move(memory));
  known->for_text |= memory.for_text;
}

MILLRACE_DEFINE void run_state::borrow(std::span<const loan> memory, bool for_text) {
  for (const loan& each : memory) borrow({each.owner, each.bytes, for_text && each.for_text});
}

MILLRACE_DEFINE datetime run_state::now() {
  if (!settings_.now)
    settings_.now = std::chrono::floor<datetime::duration>(std::chrono::system_clock::now());
  return *settings_.now;
}

MILLRACE_DEFINE std::string run_state::explanation() const {
  constexpr column headings[] = {{"node"}, {"loop"}, {"columns kept"}};
  std::vector<std::string> cells;
  root_->explain_to(cells, 0);
  return format_grid(headings, cells);
}

MILLRACE_DEFINE node& run_state::add_root(std::string_view label) {
  return *(root_ = &make<node>(*this, label));
}

MILLRACE_DEFINE void*& run_state::slot_for(std::string_view key) {
  for (shared_object* each : shared_) {
    if (each->key == key) return each->object;
  }
  shared_.push_back(&make<shared_object>(memory_.copy(key)));
  return shared_.end()[-1]->object;
}

MILLRACE_DEFINE void run_state::will_read(std::string_view place) const {
  for (const target& each : targets_) {
    if (each.place == place) fail({place, " is both an input and an output of this job"});
  }
}

MILLRACE_DEFINE void run_state::will_write(std::string place, const node& writer, staged_output& output) {
  for (const target& each : targets_) {
    if (each.place == place) fail({"two outputs write to ", place});
  }
  targets_.push_back({std::move(place), &writer, &output});
}

MILLRACE_DEFINE void run_state::will_join_unqualified(const node& join, const column& left,
                                                      const column& right) {
  unqualified_joins_ = &make<unqualified_join>(unqualified_join{&join, {left, right}, unqualified_joins_});
  check_qualifiers();
}

MILLRACE_DEFINE void run_state::will_read_qualified(const column& key) {
  qualified_keys_.push_back(key);
  check_qualifiers();
}

MILLRACE_DEFINE void run_state::check_qualifiers() const {
  const auto is_qualified = [&](const column& side) {
    return std::any_of(qualified_keys_.begin(), qualified_keys_.end(), [&](const column& key) {
      return key.name == side.name && key.qualifier == side.qualifier;
    });
  };
  for (const unqualified_join* each = unqualified_joins_; each != nullptr; each = each->earlier) {
    const auto& [left, right] = each->sides;
    if (!is_qualified(left) || !is_qualified(right)) continue;
    each->join->fail({"both keys have qualifiers; bring KQ_", left.name, " and KQ_", right.name,
                      " to the join, or write unqualified(\"", left.name, "\"_col) to match across sources"});
  }
}

MILLRACE_DEFINE void run_state::commit() {
  if (settings_.monitor != nullptr) settings_.monitor->add_rows(0);
  if (settings_.rehearsing) return;
  std::string done;
  for (const target& each : targets_) {
    try {
      each.writer->guard([&] { each.output->commit(); });
    } catch (const error& cause) {
      if (done.empty()) throw;
      throw node_error(joined({cause.what(), "; already committed: ", done}));
    }
    done += (done.empty() ? "" : ", ") + each.place;
  }
}

MILLRACE_DEFINE run_report run_state::report() const {
  run_report report{{}, std::chrono::steady_clock::now() - start_, scheduler_.threads_used()};
  root_->report_to(report, 0);
  return report;
}

}  // namespace millrace::detail
