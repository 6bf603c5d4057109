#pragma once

#include <millrace/record/convert.hpp>

namespace millrace::detail {

MILLRACE_DEFINE void fail_conversion(const data_type& to) {
  fail({"overflow: a value does not fit ", name_of(to).view()});
}

MILLRACE_DEFINE void assign_text(std::string& field, std::string_view value) { field = value; }

}  // namespace millrace::detail
