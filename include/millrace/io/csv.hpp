#pragma once

#include <millrace/io/struct_for.hpp>
#include <millrace/io/text_options.hpp>

#include <filesystem>

namespace millrace {

namespace detail {
stored_file<void> csv_storage(const std::filesystem::path& path, const text_settings& settings);
}

/// A CSV file: csv_file<Order>(path) for input(), csv_file(path) for output(). An input may also be a folder
/// or a glob. A name that ends in .gz or .zst is compressed.
template <class R = void, file_option... Options>
detail::stored_file<R> csv_file(const std::filesystem::path& path, const Options&... options) {
  return detail::csv_storage(path, detail::text_settings_from(options...)).template of<R>();
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/io/impl/csv.ipp>
#endif
