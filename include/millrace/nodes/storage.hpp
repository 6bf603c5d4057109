#pragma once

// How files and lake objects meet the engine. They see descriptors and batches, never a record's type.

#include <millrace/nodes/run_state.hpp>
#include <millrace/record/batch.hpp>

namespace millrace::detail {

struct scan_request {
  column_span columns;                  // the record's; the source must have them all
  std::span<const std::size_t> wanted;  // those to decode, in the order that batches hold them
  function_ref<void(const batch&, lane&)> deliver;
};

class batch_source {
 public:
  virtual ~batch_source() = default;
  virtual std::string name() const = 0;
  virtual void scan(node& step, const scan_request& request) const = 0;

  /// For files, so that a stream can take each as it arrives: their path, folder or glob, and the same reader
  /// over one of them.
  virtual std::string pattern() const { return {}; }
  virtual std::shared_ptr<const batch_source> reading(std::string_view /*file*/) const { return nullptr; }
  /// Throws what scan() would if the source is missing or does not fit these fields. It decodes no row.
  virtual void check(column_span /*fields*/) const {}
  /// What struct_for() answers.
  virtual std::string as_struct(std::string_view /*struct_name*/) const {
    fail({"struct_for: ", name(), " does not list its columns"});
  }
};

/// Destroying a writer that has not committed leaves its target as it was.
class batch_writer : public staged_output {
 public:
  /// Called from several threads at once. The batch lasts only for the call.
  virtual void write(const batch& rows, lane& here) = 0;
  /// Does everything that can fail, short of making the rows visible.
  virtual void stage() = 0;
};

class batch_target {
 public:
  virtual ~batch_target() = default;
  virtual std::string name() const = 0;
  /// `columns` outlive the writer.
  virtual std::unique_ptr<batch_writer> open(node& step, column_span columns) const = 0;
};

/// Something that input() reads as records `R`.
template <class R>
struct stored_input {
  std::shared_ptr<const batch_source> source;
};

/// Something that output() also writes.
template <class R>
struct stored_file : stored_input<R> {
  std::shared_ptr<const batch_target> target;

  template <class Record>
  stored_file<Record> of() const {
    return {{this->source}, target};
  }
};

/// A copy of `columns` under the names that an output gives them, which lasts the run.
column_span output_columns(run_state& run, column_span columns);

}  // namespace millrace::detail

namespace millrace {

/// The text of a C++ struct that reads every column of a file or an object.
template <class R>
std::string struct_for(const detail::stored_input<R>& rows, std::string_view name) {
  return rows.source->as_struct(name);
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/nodes/impl/storage.ipp>
#endif
