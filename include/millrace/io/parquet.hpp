#pragma once

#include <millrace/io/struct_for.hpp>

#include <filesystem>

namespace millrace {

namespace detail {
stored_file<void> parquet_storage(const std::filesystem::path& path);
}

/// A Parquet file: parquet_file<Order>(path) for input(), parquet_file(path) for output(). An input may also
/// be a folder or a glob.
template <class R = void>
detail::stored_file<R> parquet_file(const std::filesystem::path& path) {
  return detail::parquet_storage(path).of<R>();
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/io/impl/parquet.ipp>
#endif
