#pragma once

#include <millrace/nodes/batching.hpp>

namespace millrace::detail {

MILLRACE_DEFINE store_filler::store_filler(node& owner, column_store& target,
                                           std::span<const cell_layout> layout,
                                           const column_set& borrowed_text)
    : step_(owner),
      store_(target),
      layout_(layout),
      borrowed_text_(borrowed_text),
      writers_(owner.run().thread_count()) {}

MILLRACE_DEFINE store_filler::~store_filler() {}

MILLRACE_DEFINE void store_filler::finish() {
  std::erase(writers_, nullptr);
  std::size_t own = 0;
  bool shares_cells = false;
  for (const auto& writer : writers_) {
    own += writer->cell_bytes();
    shares_cells |= writer->shares_cells();
  }
  std::vector<loan> borrowed;
  std::size_t kept_alive = 0;
  for (const loan& each : step_.run().loans()) {
    if (shares_cells || (each.for_text && borrowed_text_.size() > 0))
      kept_alive += borrowed.emplace_back(each).bytes;
  }
  if (kept_alive > 8 * own) {
    const std::size_t per_morsel = own < (1 << 20) ? writers_.size() : 1;
    step_.run().threads().scan_rows(
        writers_.size(),
        [&](std::size_t index, std::size_t, lane&) { writers_[index]->make_independent(borrowed_text_); }, 1,
        std::max<std::size_t>(per_morsel, 1));
    borrowed.clear();
  }
  store_.adopt(writers_, std::move(borrowed));
}

}  // namespace millrace::detail
