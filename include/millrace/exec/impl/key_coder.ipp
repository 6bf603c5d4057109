#pragma once

#include <millrace/exec/key_coder.hpp>

namespace millrace::detail {

MILLRACE_DEFINE text_numbering::text_numbering() {}
MILLRACE_DEFINE text_numbering::~text_numbering() {}

MILLRACE_DEFINE row_id text_numbering::number(std::string_view value) {
  if (size() == most) return no_row;
  if (values_.empty()) directory_ = hash_directory::of({}, most);
  row_id& slot =
      *directory_.find_or_add(hash_text(value), [&](row_id id) { return same_text(values_[id], value); });
  if (slot == no_row) {
    slot = static_cast<row_id>(size());
    values_.push_back(memory_.copy(value));
  }
  return slot;
}

}  // namespace millrace::detail
