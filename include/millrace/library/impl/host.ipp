#pragma once

#include <millrace/library/host.hpp>

#include <arrow/c/helpers.h>

namespace millrace::detail {

class opened_table {
 public:
  opened_table(const host& from, const std::string& name) { from.require("table " + name, &stream_); }
  opened_table(const opened_table&) = delete;
  opened_table& operator=(const opened_table&) = delete;
  ~opened_table() { ArrowArrayStreamRelease(&stream_); }

  std::shared_ptr<const batch_source> operator->() { return arrow_storage(&stream_).source; }

 private:
  ArrowArrayStream stream_{};
};

MILLRACE_DEFINE void host_table::scan(node& step, const scan_request& request) const {
  opened_table(from_, name_)->scan(step, request);
}

MILLRACE_DEFINE void host_table::check(node& step, column_span fields) const {
  opened_table(from_, name_)->check(step, fields);
}

MILLRACE_DEFINE std::vector<found_column> host_table::columns() const {
  return opened_table(from_, name_)->columns();
}

}  // namespace millrace::detail
