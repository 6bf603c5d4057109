#pragma once

// Makes one of the library's writes, syncs, links or renames go wrong.

#include <cstdint>
#include <functional>

enum class fault : std::uint8_t { disk_full, kill };

enum class outcome : std::uint8_t {
  untouched,  // it made fewer calls than that
  survived,   // it returned despite the fault
  failed,     // it threw a millrace::error
  killed,
};

/// Runs `work` in a child process, in which call number `call` meets the fault.
outcome run_with_fault(fault kind, int call, const std::function<void()>& work);
