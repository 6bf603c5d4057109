#pragma once

// Code that does not depend on a record's type lives in the impl/*.ipp files. Each header includes its own,
// unless the millrace::compiled target defines MILLRACE_COMPILED and builds them once. Either way it stays
// out of line, so that a fused loop never swallows it.
#ifdef MILLRACE_COMPILED
#define MILLRACE_DEFINE
#else
#define MILLRACE_DEFINE [[gnu::noinline]] inline
#if !defined(FMT_HEADER_ONLY) && !defined(FMT_VERSION) && !defined(FMT_SHARED)
#define FMT_HEADER_ONLY 1  // nothing to link, unless the program has chosen fmt's library
#endif
#endif

#include <cstddef>
#include <cstdint>

namespace millrace::detail {

__extension__ using int128 = __int128;
__extension__ using uint128 = unsigned __int128;

/// The most rows that pass through a loop at once: few enough that its buffers stay in cache.
inline constexpr std::size_t batch_rows = 1024;

}  // namespace millrace::detail
