#pragma once

#include <millrace/io/struct_for.hpp>

struct ArrowArrayStream;

namespace millrace {
namespace detail {
stored_file<void> arrow_storage(ArrowArrayStream* stream);
}

/// A stream of Arrow's C interface, as DuckDB, Polars and pyarrow give and take.
///
/// arrow_stream<Order>(&stream) is for input(): the first run reads the stream and releases it.
/// arrow_stream(&stream) is for output(): a run that succeeds fills it, and whoever reads it releases it.
template <class R = void>
detail::stored_file<R> arrow_stream(ArrowArrayStream* stream) {
  return detail::arrow_storage(stream).of<R>();
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/io/impl/arrow.ipp>
#endif
