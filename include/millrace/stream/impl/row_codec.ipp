#pragma once

#include <millrace/stream/row_codec.hpp>

namespace millrace::detail {

MILLRACE_DEFINE batch take_batch(std::span<const std::string_view> rows, row_codec codec, arena& scratch,
                                 arena& memory) {
  auto* rooms = scratch.array<column_room>(codec.size());
  auto* views = scratch.array<column_view>(codec.size());
  for (std::size_t c = 0; c < codec.size(); ++c) {
    const auto [size, nullable] = codec[c].layout;
    rooms[c] = {static_cast<std::byte*>(scratch.allocate(rows.size() * size, alignof(int128))),
                nullable ? scratch.array<bool>(rows.size()) : nullptr};
    views[c] = rooms[c].view();
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const char* at = rows[i].data();
    for (std::size_t c = 0; c < codec.size(); ++c) codec[c].take(at, rooms[c], i, memory);
  }
  return {rows.size(), {views, codec.size()}};
}

MILLRACE_DEFINE void for_each_batch_of(std::span<const std::string_view> rows, row_codec codec,
                                       arena& scratch, function_ref<void(const batch&)> visit) {
  for (std::size_t first = 0; first < rows.size(); first += batch_rows) {
    const arena::scope scope(scratch);
    visit(
        take_batch(rows.subspan(first, std::min(batch_rows, rows.size() - first)), codec, scratch, scratch));
  }
}

}  // namespace millrace::detail
