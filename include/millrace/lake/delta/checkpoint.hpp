#pragma once

// Checkpoints: the actions of a whole version in one Parquet file.

#include <millrace/lake/delta/log.hpp>
#include <millrace/record/function_ref.hpp>

namespace millrace::detail::delta {

/// Tombstones pile up, and only the next checkpoint needs them.
enum class tombstones : bool { skipped, kept };

/// Calls `take` with each action, as a log entry would spell it.
void read_checkpoint(const fs::path& path, tombstones removed, function_ref<void(json)> take);

void write_checkpoint(file& target, std::span<const json> live, std::span<const json> removed);

}  // namespace millrace::detail::delta

#ifndef MILLRACE_COMPILED
#include <millrace/lake/impl/checkpoint.ipp>
#endif
