#pragma once

#include <millrace/record/column_store.hpp>

namespace millrace::detail {

MILLRACE_DEFINE column_store::column_store(std::span<const std::size_t> cell_sizes)
    : cell_sizes_(cell_sizes) {}

MILLRACE_DEFINE column_store::column_store(const column_store& other)
    : cell_sizes_(other.cell_sizes_), columns_(other.columns_), size_(other.size_), heaps_(other.heaps_) {}

MILLRACE_DEFINE column_store::column_store(column_store&& other) noexcept
    : cell_sizes_(other.cell_sizes_),
      columns_(std::move(other.columns_)),
      size_(std::exchange(other.size_, 0)),
      heaps_(std::move(other.heaps_)),
      own_heap_(std::exchange(other.own_heap_, nullptr)) {}

MILLRACE_DEFINE column_store& column_store::operator=(column_store other) noexcept {
  cell_sizes_ = other.cell_sizes_;
  columns_.swap(other.columns_);
  size_ = other.size_;
  heaps_.swap(other.heaps_);
  own_heap_ = other.own_heap_;
  return *this;
}

MILLRACE_DEFINE column_store::~column_store() {}

MILLRACE_DEFINE void column_store::reserve(std::size_t rows) {
  columns_.resize(cell_sizes_.size());
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].cells.reserve(rows * cell_sizes_[i]);
}

MILLRACE_DEFINE void column_store::append(const batch& rows) {
  const std::size_t total = size_ + rows.size;
  reserve(total);
  // All allocation comes first, so that running out of memory leaves the columns aligned.
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const bool* valid = rows.columns[i].valid;
    plain_vector<bool>& flags = columns_[i].valid;
    if (flags.empty() && std::memchr(valid, 0, rows.size) == nullptr) continue;
    const bool first_null = flags.empty();
    flags.resize(total);
    if (first_null) std::fill_n(flags.begin(), size_, true);
    std::copy_n(valid, rows.size, flags.begin() + size_);
  }
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    columns_[i].cells.append({rows.columns[i].as<std::byte>(), rows.size * cell_sizes_[i]});
  }
  size_ = total;
}

MILLRACE_DEFINE void column_store::append(const column_store& rows) {
  rows.for_each_batch([&](const batch& part) { append(part); });
}

MILLRACE_DEFINE void column_store::append_with_text(const batch& rows, column_span columns, arena& scratch) {
  const arena::scope scope(scratch);
  auto* views = scratch.array<column_view>(columns.size());
  arena& memory = heap().memory;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    views[c] = rows.columns[c];
    if (!columns[c].type.is(kind::text)) continue;
    auto* cells = scratch.array<text>(rows.size);
    for (std::size_t i = 0; i < rows.size; ++i)
      cells[i] = views[c].valid[i] ? memory.copy(views[c].as<text>()[i]) : text();
    views[c].cells = cells;
  }
  append({rows.size, {views, columns.size()}});
}

MILLRACE_DEFINE void column_store::for_each_batch(function_ref<void(const batch&)> visit) const {
  plain_vector<column_view> views(columns_.size());
  for (std::size_t first = 0; first < size_; first += batch_rows) {
    for (std::size_t i = 0; i < views.size(); ++i) views[i] = view(i, first);
    visit({std::min(batch_rows, size_ - first), views});
  }
}

MILLRACE_DEFINE value_heap& column_store::heap() {
  if (own_heap_ == nullptr) {
    const auto heap = std::make_shared<value_heap>(cell_sizes_.size());
    adopt(heap);
    own_heap_ = heap.get();
  }
  return *own_heap_;
}

MILLRACE_DEFINE void column_store::adopt(std::shared_ptr<const value_heap> heap) {
  heaps_.push_back(std::move(heap));
}

}  // namespace millrace::detail
