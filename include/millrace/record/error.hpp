#pragma once

#include <millrace/record/config.hpp>

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

namespace millrace {

/// The base of everything that Millrace throws.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

std::string joined(std::initializer_list<std::string_view> parts);

/// A user's text for a message: quoted, with control characters escaped, and cut if long.
std::string in_quotes(std::string_view value);

/// "a" for one item, and "(a, b)" for several.
std::string as_list(std::initializer_list<std::string> items);

[[noreturn]] void fail(std::initializer_list<std::string_view> parts);
[[noreturn]] void fail_overflow(std::string_view operation);

}  // namespace detail
}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/record/impl/error.ipp>
#endif
