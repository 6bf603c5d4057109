#pragma once

#include <millrace/nodes/storage.hpp>

namespace millrace {
namespace detail {
std::string struct_text(std::string_view name, std::span<const found_column> columns);
}

/// The text of a C++ struct that reads every column of a file or an object. A column that no field can read
/// becomes a comment that says why.
template <class R>
std::string struct_for(const detail::stored_input<R>& rows, std::string_view name) {
  return detail::struct_text(name, rows.source->columns());
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/io/impl/struct_for.ipp>
#endif
