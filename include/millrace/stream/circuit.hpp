#pragma once

// A pipeline that runs on changes. Its operators know no types: they keep state and decide which rows a
// change touches, and then run the batch nodes on just those rows.

#include <millrace/nodes/join_schema.hpp>
#include <millrace/nodes/storage.hpp>
#include <millrace/stream/followers.hpp>
#include <millrace/stream/tallies.hpp>

namespace millrace::detail {

using row_views = std::vector<std::string_view>;

/// Batch nodes over encoded rows.
class batch_job {
 public:
  virtual ~batch_job() = default;
  virtual void run(const run_settings& settings, function_ref<void(const batch&)> deliver) const = 0;

  row_views inputs[2];
  row_codec output;
  std::string label;
};
using job_ptr = std::unique_ptr<batch_job>;

class circuit;

/// State that a step changes, and that keeps or forgets those changes when told.
class undoable {
 public:
  virtual ~undoable() = default;
  virtual void settle(bool /*is_accepted*/) {}
};

class change_source : public undoable {
 public:
  explicit change_source(row_codec rows) : codec(rows) {}

  /// Fills `out` from the changes of its inputs, which have had their step.
  virtual void step(circuit& whole) = 0;
  /// For a source: whether a step would find anything.
  virtual bool has_news() { return false; }

  void emit(const batch& rows, std::size_t row, std::int64_t weight);
  void emit(const batch& rows, std::int64_t weight) {
    for (std::size_t i = 0; i < rows.size; ++i) emit(rows, i, weight);
  }

  row_codec codec;
  change_list out;
  bool has_trigger = false;  // its rows come from the source that triggered_by names

 private:
  std::string bytes_;
};

struct stored_reading {
  std::shared_ptr<const batch_source> source;
  column_span columns;
  std::span<const std::size_t> wanted;
  row_codec codec;
};

struct join_jobs {
  join_kind kind;
  bool has_checks;
  job_ptr keys[2];
  job_ptr join;
};

class circuit {
 public:
  circuit(run_settings given, state_backing* backing);
  virtual ~circuit();

  /// Passes the sources' changes through. The first step brings all of their rows.
  void step();
  /// Ends a step of a circuit without a backing.
  void settle(bool is_accepted);
  bool has_news() const;
  bool is_first_step() const { return is_first_step_; }
  /// Whether any step has gone before, in this process or another.
  bool has_past() const { return !is_first_step_ || has_saved_past_; }

  // These build it, inputs first.

  change_source& add(std::unique_ptr<change_source> source);
  /// A source that reports its own changes; null if this circuit cannot follow it.
  virtual change_source* follow(const stored_reading& /*reading*/) { return nullptr; }
  /// A source that is read once, and compared with what the last process read.
  change_source& snapshot(job_ptr reading);
  /// A job that gives the rows which each step adds.
  change_source& growth(job_ptr new_rows);
  void follow_feed(follower_list& feed);
  /// A place for state that a job keeps from step to step.
  std::shared_ptr<std::unique_ptr<undoable>> new_undoable();
  /// Nodes that take each row alone.
  change_source& row_local(job_ptr nodes, change_source& first, change_source* second = nullptr);
  /// A node that is run again on each partition that changes.
  change_source& by_partition(job_ptr node, job_ptr keys, change_source& input);
  change_source& join(join_jobs jobs, change_source& left, change_source& right);
  /// `operands` gives the keys and then an operand for each tally.
  change_source& group(job_ptr operands, std::vector<tally> tallies, row_codec output, change_source& input);

  /// Lets a join's keys be checked against the qualifiers of the objects that it follows.
  virtual void announce(function_ref<void(node&)> /*keys*/, std::string_view /*label*/) {}

  /// The start of the keys of a table that nothing else uses.
  std::string new_table();
  /// Adds to what makes this pipeline differ from others.
  void define(std::string_view part) { definition.append(part) += '\0'; }

  run_settings settings;
  state_store state;
  std::string definition;
  bool reads_clock = false;
  bool is_stored;
  std::string trigger;
  /// If there is one, rows that row-local nodes fail on go here, under the error, and not on.
  std::optional<change_list> rejected;
  std::vector<follower_list*> feeds;  // those that it reads

 private:
  std::vector<std::unique_ptr<change_source>> operators_;
  std::vector<std::shared_ptr<std::unique_ptr<undoable>>> undoables_;
  run_monitor* monitor_;
  std::uint16_t tables_ = 0;
  bool is_first_step_ = true;
  bool has_saved_past_;
};

/// Calls `deliver` with `rows`, a batch at a time.
void replay(node& step, const row_views& rows, row_codec codec,
            function_ref<void(const batch&, lane&)> deliver);

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/stream/impl/circuit.ipp>
#endif
