#pragma once

// How files and lake objects meet the engine. They see descriptors and batches, never a record's type.

#include <millrace/nodes/run_state.hpp>
#include <millrace/record/any_value.hpp>

namespace millrace::detail {

struct field_range {
  std::size_t field;
  value_range values;
};

struct scan_request {
  column_span columns;                  // the record's; the source must have them all
  std::span<const std::size_t> wanted;  // those to decode, in the order that batches hold them
  function_ref<void(const batch&, lane&)> deliver;
  std::span<const field_range> ranges{};  // rows that are null there, or outside, need not be delivered
};

struct found_column {
  std::string name;
  data_type type;      // none if no field can hold it
  std::string note{};  // one line; for a column without a type, why
};

/// Which files and versions the processes that share a run read. The one that plans it finds them out.
struct source_agreement {
  std::vector<std::pair<std::string, std::vector<std::string>>> facts;
  std::size_t bytes = 0;  // of the files that sources have been checked for

  std::vector<std::string> on(std::string_view subject, function_ref<std::vector<std::string>()> find_out);
};

class log_reader;

class batch_source {
 public:
  virtual ~batch_source() = default;
  virtual std::string name() const = 0;
  virtual void scan(node& step, const scan_request& request) const = 0;

  /// Throws what scan() would if the source is missing or does not fit these fields. It decodes no row.
  virtual void check(node& step, column_span fields) const = 0;
  /// Whether scan() reads only its node's part.
  virtual bool has_parts() const { return false; }
  /// For a table that a library's caller passes: the name of that argument.
  virtual std::string host_name() const { return {}; }
  /// For files, so that a stream can take each as it lands: their path, folder or glob, and the same reader
  /// over one of them.
  virtual std::string pattern() const { return {}; }
  virtual std::shared_ptr<const batch_source> reading(std::string_view /*file*/) const { return nullptr; }

  /// For a log of messages, so that a stream can follow it.
  virtual std::shared_ptr<log_reader> follow(column_span /*fields*/,
                                             std::span<const std::size_t> /*wanted*/) const {
    return nullptr;
  }
  /// Its file or folder, if it has one.
  virtual std::string place() const { return {}; }

  /// What it holds. Text files are read through to find out.
  virtual std::vector<found_column> columns() const = 0;
};

/// Destroying a writer that has not committed leaves its target as it was.
class batch_writer : public staged_output {
 public:
  /// Called from several threads at once. The batch lasts only for the call.
  virtual void write(const batch& rows, lane& here) = 0;
  /// Does everything that can fail, short of making the rows visible.
  virtual void stage() = 0;

  /// For a target that several processes write: leaves the staged rows to the writer that will commit them,
  /// which is given the result before it stages.
  virtual std::string hand_over() { return {}; }
  virtual void take_over(std::string_view /*staged*/) {}
};

class batch_target {
 public:
  virtual ~batch_target() = default;
  virtual std::string name() const = 0;
  virtual std::string place() const { return {}; }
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

struct renamed_field {
  std::size_t field;
  std::string column;
};

/// `source`, with these fields read from columns of other names.
std::shared_ptr<const batch_source> with_renamed_fields(std::shared_ptr<const batch_source> source,
                                                        std::vector<renamed_field> mappings);

/// What a run that only checks or explains does with a source.
void announce_source(node& step, const batch_source& source, column_span fields);

/// The source within, and the columns to ask of it, which last the run.
std::pair<std::shared_ptr<const batch_source>, column_span> without_renaming(
    node& step, const std::shared_ptr<const batch_source>& source, column_span fields);

/// A copy of `columns` under the names that an output gives them, which lasts the run.
column_span output_columns(run_state& run, column_span columns);

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/nodes/impl/storage.ipp>
#endif
