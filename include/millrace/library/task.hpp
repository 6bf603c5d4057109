#pragma once

// One process's part of a run that is split. Rows enter it at inlets: sources, and the exchanges where the
// plan may be cut. Every process builds the whole plan, and is told which inlets to use and which to fill.

#include <millrace/library/host.hpp>

#include <deque>
#include <optional>

namespace millrace::detail {

enum class inlet_kind : std::uint8_t {
  source,        // read in parts
  whole_source,  // read by one task
  table,         // the host's
  shuffle,       // rows with one key meet in one task
  gather,        // all rows do
  right,         // a join's right side: if it is small, read by each task or broadcast; else shuffled
  broadcast,     // a cross join's
  left,          // follows its `right`, and is cut only if that is shuffled
};

enum class inlet_state : std::uint8_t {
  idle,     // another task has its rows
  open,     // its rows come from the source, or from the host
  whole,    // all of a source's rows do, and not just this task's part
  passing,  // an exchange that is not cut
  sending,  // the exchange that this task fills
};

struct inlet {
  std::size_t id;    // from 1
  std::size_t into;  // the exchange that its rows go on to, or 0 for the output
  inlet_kind kind;
  std::string label;
  inlet_state state = inlet_state::idle;
  std::string obstacle{};  // why it cannot be cut
  bool may_pass = false;
  std::size_t bytes = 0;                           // of a source's files, while planning
  const function_ref<void()>* upstream = nullptr;  // runs the nodes before an exchange
};

/// Encoded rows on their way to one task.
struct block {
  std::string bytes;
  std::size_t rows = 0;
};

enum class output_kind : std::uint8_t {
  rows,    // each task gives its own to the host
  object,  // tasks write files, and the driver commits them
  driver,  // the driver writes it
};

enum class task_role : std::uint8_t { plan, send, write, commit };

/// What a task is told.
struct task_orders {
  task_role role = task_role::plan;
  std::vector<std::pair<std::size_t, inlet_state>> states;
  source_part part;
  std::size_t bins = 1;
  std::int64_t first_place = 0;  // blocks are numbered from here, which keeps their rows in order
};

class task {
 public:
  task(const host& caller, task_orders orders, run_settings settings);
  ~task();

  inlet& add_inlet(inlet_kind kind, std::size_t into, std::string_view label);
  const std::deque<inlet>& inlets() const { return inlets_; }
  const source_part& part() const { return orders_.part; }
  const run_settings& settings() const { return settings_; }

  /// Whether this task is to open the job's target.
  bool opens_target() const { return orders_.role != task_role::send; }
  output_kind output = output_kind::driver;

  /// Where to append a row. Rows without a key stay with their part.
  block& block_for(std::optional<std::uint64_t> hash) {
    // Mixed again, or a task's hash tables would see only hashes with like bits.
    const std::size_t bin =
        hash ? (*hash * 0xd6e8feb86659fd93 >> 32) * bins_.size() >> 32 : orders_.part.index % bins_.size();
    if (bins_[bin].bytes.size() >= block_bytes) send(bin);
    return bins_[bin];
  }

  /// Calls `visit(bytes, rows)` with each block that the host has for an exchange.
  void receive(const inlet& from, function_ref<void(std::string_view, std::size_t)> visit);

  /// Does this task's work on a plan that is attached. `writer` is its target's, if it has one.
  run_report perform(run_state& run, batch_writer* writer, function_ref<void()> last_loop);

 private:
  static constexpr std::size_t block_bytes = std::size_t{1} << 20;
  class block_reader;
  class block_writer;

  void send(std::size_t bin);

  host host_;
  task_orders orders_;
  run_settings settings_;
  std::deque<inlet> inlets_;
  std::size_t sent_exchange_ = 0;
  std::vector<block> bins_;
  std::unique_ptr<block_reader> shuffled_;
  std::unique_ptr<block_writer> sent_;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/library/impl/task.ipp>
#endif
