#pragma once

// A join whose right side does not fit in memory, and that must still keep its left side's order. Both sides
// go to disk. Bin by bin, the left keys' hashes pick the right rows that each stretch of left rows may match;
// the stretches then go through the usual join in turn, each against a table of just those rows.

#include <millrace/exec/row_store.hpp>
#include <millrace/exec/scheduler.hpp>
#include <millrace/exec/spill.hpp>

namespace millrace::detail {

class join_spill {
 public:
  struct right_side {
    row_format format;
    std::uint64_t (*hash_of)(const void* row);
    bool keeps_unmatched;
  };

  /// The typed join.
  struct steps {
    function_ref<void()> clear_table;
    /// Indexes the store, whose hashes are all `hash_of` theirs.
    function_ref<void()> build_table;
    /// False once no more rows are wanted.
    function_ref<bool(std::span<const tagged_row>, lane&)> probe;
    function_ref<bool(row_id)> was_matched;
    /// Gives every row of the sealed store as one that nothing matched.
    function_ref<void()> emit_unmatched;
  };

  join_spill(memory_budget& budget, const right_side& right, std::size_t threads);
  ~join_spill();

  /// Takes one thread's rows out of the right side's store.
  void take_right(row_store& rows, std::size_t thread);

  void start_left(const row_format& format);
  /// `rows` lie side by side. Those without a key have no hash.
  void add_left(const void* rows, std::size_t count, std::span<const std::uint64_t> hashes, const lane& here);

  /// Refills `table`, the right side's store, as often as it takes.
  void run(row_store& table, scheduler& threads, const steps& join);

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/exec/impl/join_spill.ipp>
#endif
