#pragma once

#include <millrace/exec/sorted_pages.hpp>

namespace millrace::detail {

MILLRACE_DEFINE void sorted_pages::reader::load(const sorted_pages& all, std::size_t number) {
  auto memory = std::make_unique<arena>();
  const tagged_row* rows = all.file_.read(all.pages_[number], *memory).data();
  held_[number % 2] = {number, rows, std::move(memory)};
}

MILLRACE_DEFINE void sorted_pages::add(const void* row) {
  file_.encode({0, row}, pending_);
  if (++pending_rows_ == batch_rows) close();
}

MILLRACE_DEFINE void sorted_pages::close() {
  if (pending_rows_ > 0) pages_.push_back(file_.write_encoded(pending_, std::exchange(pending_rows_, 0)));
  pending_.clear();
}

}  // namespace millrace::detail
