#pragma once

#include <millrace/exec/memory_budget.hpp>
#include <millrace/record/buffer.hpp>

#include <unistd.h>

#include <fstream>

namespace millrace::detail {

MILLRACE_DEFINE std::size_t default_memory_limit() {
  static const std::size_t limit = [] {
    auto bytes = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES))
                 * static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
    for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
      if (std::size_t allowed = 0; std::ifstream(path) >> allowed) bytes = std::min(bytes, allowed);
    }
    return bytes / 5 * 4;
  }();
  return limit;
}

MILLRACE_DEFINE memory_budget::memory_budget(std::size_t limit, std::string folder, std::size_t threads)
    : limit_(limit > 0 ? limit : default_memory_limit()), folder_(std::move(folder)), threads_(threads) {
  if (limit > 0) tighten();
}

MILLRACE_DEFINE memory_budget::~memory_budget() {
  if (is_tight_) end_spare_limit();
}

MILLRACE_DEFINE void memory_budget::tighten() {
  if (!is_tight_.exchange(true)) begin_spare_limit(limit_ / 4);
}

}  // namespace millrace::detail
