#pragma once

#include <millrace/record/error.hpp>

#include <fmt/format.h>

namespace millrace::detail {

MILLRACE_DEFINE std::string joined(std::initializer_list<std::string_view> parts) {
  std::string whole;
  for (const std::string_view part : parts) whole += part;
  return whole;
}

MILLRACE_DEFINE std::string in_quotes(std::string_view value) {
  constexpr std::size_t longest = 80;
  return fmt::format("{:?}{}", value.substr(0, longest), value.size() > longest ? "..." : "");
}

MILLRACE_DEFINE std::string as_list(std::initializer_list<std::string> items) {
  std::string list;
  for (const std::string& item : items) list += (&item == items.begin() ? "" : ", ") + item;
  return items.size() == 1 ? list : "(" + list + ")";
}

MILLRACE_DEFINE void fail(std::initializer_list<std::string_view> parts) { throw error(joined(parts)); }

MILLRACE_DEFINE void fail_overflow(std::string_view operation) { fail({"overflow in ", operation}); }

}  // namespace millrace::detail
