#pragma once

// The program that has loaded a library of pipelines, as one call sees it.

#include <millrace/io/arrow.hpp>

namespace millrace::detail {

struct host {
  /// Fills `stream` with the rows of that name, afresh; false if it cannot.
  bool (*open)(const char* name, ArrowArrayStream* stream);
  /// For the rows that the call gives.
  ArrowArrayStream* result;

  void require(const std::string& name, ArrowArrayStream* stream) const {
    if (!open(name.c_str(), stream)) fail({"the caller could not give ", name});
  }
};

/// A table that the host passed by name.
class host_table final : public batch_source {
 public:
  host_table(const host& from, std::string name) : from_(from), name_(std::move(name)) {}

  std::string name() const override { return name_; }
  std::string host_name() const override { return name_; }
  void scan(node& step, const scan_request& request) const override;
  void check(node& step, column_span fields) const override;
  std::vector<found_column> columns() const override;

 private:
  host from_;
  std::string name_;
};

}  // namespace millrace::detail

#ifndef MILLRACE_COMPILED
#include <millrace/library/impl/host.ipp>
#endif
