#pragma once

// What one run of a plan shares: its threads, its memory and a node for each step that the user wrote.

#include <millrace/exec/memory_budget.hpp>
#include <millrace/exec/scheduler.hpp>
#include <millrace/nodes/report.hpp>
#include <millrace/nodes/run_options.hpp>
#include <millrace/record/column_set.hpp>
#include <millrace/record/text_pool.hpp>

namespace millrace::detail {

class run_state;

/// One thread's tally for one node.
struct node_counts {
  struct sample {
    std::size_t sequence;
    std::string key;
  };
  std::int64_t rows = 0;
  std::int64_t unmatched = 0;
  std::vector<sample> samples;
  bool predictable = false;  // a filter's last batch went nearly all one way
  bool drops_most = false;   // of the last batch, few rows passed or matched
  bool misses_half = false;  // and at most half matched

  static constexpr std::int64_t most_samples = 16;
  void add_sample(std::size_t sequence, std::string_view key);
  bool wants_samples() const { return unmatched < most_samples; }
};

/// One of `count` stretches of a source, which follow one another in its order.
struct source_part {
  std::size_t index = 0;
  std::size_t count = 1;

  bool has(std::size_t item, std::size_t items) const { return item * count / items == index; }
};

/// A step of the plan while it runs: it counts rows, and puts its label on errors.
class node {
 public:
  node(run_state& run, std::string_view label);
  ~node();

  run_state& run() const { return run_; }
  /// A plan is attached from its end, so the main input is the last one added.
  node& add_input(std::string_view label);
  /// For a plan that an expression runs, once attaching is done. It is listed ahead of the inputs.
  node& add_helper(std::string_view label);

  /// The end of a chain that this node feeds. It is listed after this one.
  node& add_follower(std::string_view label);

  /// What the run was given for a parameter.
  const run_settings::argument& argument(std::string_view name) const;

  /// For explain: the columns that this node passes on, and what it does to the loop.
  void describe(column_span columns, const column_set& needed, std::string_view role);
  void explain_to(std::vector<std::string>& cells, std::size_t depth) const;

  node_counts& counts(const lane& here) const { return counts_[here]; }
  void count(const lane& here, std::size_t rows) const {
    counts_[here].rows += static_cast<std::int64_t>(rows);
  }
  /// For a node that does not count, because every row passes.
  void passes_all() { passes_all_ = true; }
  /// The same for one that passes the rows of all its inputs.
  void passes_all_inputs() { passes_all_ = sums_inputs_ = true; }
  void note(std::string text);
  void note_spill() { note("spilled to disk"); }
  /// Runs a source's loop, timing it and giving its errors this node's label.
  void run_loop(function_ref<void()> loop);
  void is_output() { is_output_ = passes_all_ = true; }

  /// Calls `work`, giving any exception this node's label unless it already has one.
  template <class Work>
  decltype(auto) guard(const Work& work) const {
    try {
      return work();
    } catch (...) {
      rethrow();
    }
  }
  [[noreturn]] void rethrow() const;
  [[noreturn]] void fail(std::initializer_list<std::string_view> parts) const;

  /// Adds this node, after its inputs, and returns its rows out.
  std::int64_t report_to(run_report& report, std::size_t depth) const;

  source_part part;  // what a source that has_parts() is to read

 private:
  run_state& run_;
  std::string_view label_;
  plain_vector<node*> inputs_;
  per_thread<node_counts> counts_;
  std::vector<std::string> notes_;
  std::string_view kept_;
  std::string_view role_;
  plain_vector<node*> followers_;
  std::chrono::duration<double> loop_time_{};
  bool is_output_ = false;
  bool passes_all_ = false;
  bool sums_inputs_ = false;
};

/// Something written in two steps, so that no target changes until every output is ready.
class staged_output {
 public:
  virtual ~staged_output() = default;
  virtual void commit() = 0;
};

class run_state {
 public:
  /// `stateful`: the plan holds a callable that threads must not share unasked.
  run_state(const run_settings& settings, bool stateful);
  ~run_state();

  const run_settings& settings() const { return settings_; }
  datetime now();
  scheduler& threads() { return scheduler_; }
  std::size_t thread_count() const { return scheduler_.threads(); }

  arena& memory() { return memory_; }
  memory_budget& budget() { return budget_; }

  /// Builds a sink, or anything else that must last the run.
  template <class T, class... Args>
  T& make(Args&&... args) {
    return memory_.make<T>(std::forward<Args>(args)...);
  }

  /// The run's one `T` for `key`, built from `args` on first use. Not for use within a scan.
  template <class T, class... Args>
  T& once(std::string_view key, Args&&... args) {
    void*& slot = slot_for(key);
    if (slot == nullptr) slot = &make<T>(std::forward<Args>(args)...);
    return *static_cast<T*>(slot);
  }

  /// Keeps memory that pooled text or a table's cells are in. Not for use within a scan.
  void borrow(loan memory);
  void borrow(std::span<const loan> memory, bool for_text);
  std::span<const loan> loans() const { return loans_; }

  /// The node at the end of the plan.
  node& add_root(std::string_view label);

  /// While explaining: the folders and files that the plan reads or writes.
  std::vector<std::pair<std::string, bool>>& places() { return places_; }

  /// Refuses a job that reads what it writes, or writes one place twice.
  void will_read(std::string_view place) const;
  void will_write(std::string place, const node& writer, staged_output& output);

  void commit();

  /// Refuses a join that would leave out the key qualifiers that both of its objects have.
  void will_join_unqualified(const node& join, const column& left, const column& right);
  void will_read_qualified(const column& key);
  run_report report() const;
  std::string explanation() const;

 private:
  struct target {
    std::string place;
    const node* writer;
    staged_output* output;
  };

  struct unqualified_join {
    const node* join;
    column sides[2];
    const unqualified_join* earlier;
  };
  struct shared_object {
    std::string_view key;
    void* object = nullptr;
  };

  void*& slot_for(std::string_view key);
  void check_qualifiers() const;

  run_settings settings_;
  std::chrono::steady_clock::time_point start_;
  scheduler scheduler_;
  memory_budget budget_;
  std::vector<target> targets_;
  std::vector<std::pair<std::string, bool>> places_;  // and whether each is written
  plain_vector<shared_object*> shared_;
  const unqualified_join* unqualified_joins_ = nullptr;
  plain_vector<column> qualified_keys_;
  std::vector<loan> loans_;
  node* root_ = nullptr;
  arena memory_;  // last, so that what it holds is destroyed first
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/nodes/impl/run_state.ipp>
#endif
