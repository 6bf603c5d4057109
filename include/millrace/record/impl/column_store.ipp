#pragma once

#include <millrace/record/column_store.hpp>

namespace millrace::detail {

MILLRACE_DEFINE value_heap::value_heap(std::size_t columns) : pools(columns) {}
MILLRACE_DEFINE value_heap::~value_heap() {}

MILLRACE_DEFINE std::size_t value_heap::footprint() const {
  std::size_t bytes = memory.footprint();
  for (const text_pool& pool : pools) bytes += pool.footprint();
  return bytes;
}

MILLRACE_DEFINE column_writer& writer_in(std::shared_ptr<column_writer>& slot,
                                         std::span<const cell_layout> layout) {
  if (!slot) slot = std::make_shared<column_writer>(layout);
  return *slot;
}

MILLRACE_DEFINE column_writer::column_writer(std::span<const cell_layout> layout)
    : heap(layout.size()), layout_(layout), tail_(layout.size()) {}
MILLRACE_DEFINE column_writer::~column_writer() {}

MILLRACE_DEFINE const column_room* column_writer::new_block(std::size_t rows) {
  auto* block = blocks_.array<column_room>(layout_.size());
  for (std::size_t c = 0; c < layout_.size(); ++c) {
    block[c] = {static_cast<std::byte*>(blocks_.allocate(rows * layout_[c].size, 64)),
                layout_[c].nullable ? blocks_.array<bool>(rows) : nullptr};
  }
  return block;
}

MILLRACE_DEFINE const column_room* column_writer::reserve(std::size_t rows) {
  if (block_ == nullptr || used_ + rows > capacity_) {
    const std::size_t capacity = std::max(rows, std::clamp<std::size_t>(4 * capacity_, 16, 64 * batch_rows));
    block_ = new_block(capacity);
    capacity_ = capacity;
    used_ = 0;
  }
  for (std::size_t c = 0; c < layout_.size(); ++c) tail_[c] = block_[c].after(used_, layout_[c]);
  return tail_.data();
}

MILLRACE_DEFINE void column_writer::commit(std::size_t rows, std::size_t sequence) {
  if (rows == 0) return;
  if (runs_.empty() || runs_.end()[-1].block != block_ || runs_.end()[-1].order != sequence)
    runs_.push_back({block_, used_, 0, sequence});
  runs_.end()[-1].size += rows;
  used_ += rows;
}

MILLRACE_DEFINE void column_writer::share(const batch& rows, std::size_t sequence) {
  const auto room_of = [&](std::size_t c) {
    const auto [cells, valid] = rows.columns[c];
    return column_room{static_cast<std::byte*>(const_cast<void*>(cells)),
                       valid == all_valid.data() ? nullptr : const_cast<bool*>(valid)};
  };
  bool continues =
      shares_cells() && shared_.end()[-1] + 1 == runs_.size() && runs_.end()[-1].order == sequence;
  for (std::size_t c = 0; continues && c < layout_.size(); ++c) {
    const column_room expected = runs_.end()[-1].block[c].after(runs_.end()[-1].size, layout_[c]);
    continues = expected.cells == room_of(c).cells && expected.valid == room_of(c).valid;
  }
  if (!continues) {
    auto* block = blocks_.array<column_room>(layout_.size());
    for (std::size_t c = 0; c < layout_.size(); ++c) block[c] = room_of(c);
    shared_.push_back(runs_.size());
    runs_.push_back({block, 0, 0, sequence});
  }
  runs_.end()[-1].size += rows.size;
}

MILLRACE_DEFINE void column_writer::make_independent(const column_set& borrowed_text) {
  for (const std::size_t index : std::exchange(shared_, {})) {
    row_run& run = runs_[index];
    const column_room* const theirs = std::exchange(run.block, new_block(run.size));
    for (std::size_t c = 0; c < layout_.size(); ++c) {
      std::copy_n(theirs[c].cells, run.size * layout_[c].size, run.block[c].cells);
      for (std::size_t i = 0; layout_[c].nullable && i < run.size; ++i)
        run.block[c].valid[i] = theirs[c].valid == nullptr || theirs[c].valid[i];
    }
  }
  for (const row_run& run : runs_) {
    for (std::size_t c = 0; c < layout_.size(); ++c) {
      if (!borrowed_text.has(c)) continue;
      for (pooled_text& cell :
           std::span(reinterpret_cast<pooled_text*>(run.block[c].cells) + run.offset, run.size))
        cell = cell.is_null() ? cell : heap.pools[c].add(cell.view());
    }
  }
}

MILLRACE_DEFINE std::size_t column_writer::cell_bytes() const {
  std::size_t rows = 0;
  std::size_t row_size = 0;
  for (const row_run& run : runs_) rows += run.size;
  for (const cell_layout& column : layout_) row_size += column.size + column.nullable;
  return rows * row_size;
}

MILLRACE_DEFINE column_store::column_store(std::span<const cell_layout> layout) : layout_(layout) {}

MILLRACE_DEFINE column_store::column_store(const column_store& other)
    : layout_(other.layout_),
      owners_(other.owners_),
      borrowed_(other.borrowed_),
      runs_(other.runs_),
      size_(other.size_) {}

MILLRACE_DEFINE column_store::column_store(column_store&& other) noexcept
    : layout_(other.layout_),
      owners_(std::move(other.owners_)),
      borrowed_(std::move(other.borrowed_)),
      own_(std::exchange(other.own_, nullptr)),
      runs_(std::move(other.runs_)),
      size_(std::exchange(other.size_, 0)) {}

MILLRACE_DEFINE column_store& column_store::operator=(column_store other) noexcept {
  layout_ = other.layout_;
  owners_.swap(other.owners_);
  borrowed_.swap(other.borrowed_);
  own_ = other.own_;
  runs_ = std::move(other.runs_);
  size_ = other.size_;
  return *this;
}

MILLRACE_DEFINE column_store::~column_store() {}

MILLRACE_DEFINE void column_store::add_run(row_run run) {
  if (run.size == 0) return;
  if (runs_.empty() || runs_.end()[-1].block != run.block
      || runs_.end()[-1].offset + runs_.end()[-1].size != run.offset) {
    runs_.push_back({run.block, run.offset, 0, size_});
  }
  runs_.end()[-1].size += run.size;
  size_ += run.size;
}

MILLRACE_DEFINE void column_store::append(std::size_t most,
                                          function_ref<std::size_t(const column_room*, value_heap&)> fill) {
  if (own_ == nullptr) {
    const auto writer = std::make_shared<column_writer>(layout_);
    owners_.push_back(writer);
    own_ = writer.get();
  }
  const std::size_t rows = fill(own_->reserve(most), own_->heap);
  own_->commit(rows, 0);
  if (rows == 0) return;
  const row_run& latest = own_->runs().back();
  add_run({latest.block, latest.offset + latest.size - rows, rows, 0});
}

MILLRACE_DEFINE void column_store::append(const batch& rows, column_span columns) {
  append(rows.size, [&](const column_room* rooms, value_heap& heap) {
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const column_view& from = rows.columns[c];
      if (rooms[c].valid != nullptr) std::copy_n(from.valid, rows.size, rooms[c].valid);
      if (columns[c].type.is(kind::text)) {
        for (std::size_t i = 0; i < rows.size; ++i)
          rooms[c].set(i, from.valid[i] ? heap.memory.copy(from.as<text>()[i]) : text());
      } else {
        std::copy_n(from.as<std::byte>(), rows.size * layout_[c].size, rooms[c].cells);
      }
    }
    return rows.size;
  });
}

MILLRACE_DEFINE void column_store::adopt(std::span<const std::shared_ptr<column_writer>> writers,
                                         std::vector<loan> borrowed) {
  borrowed_.insert(borrowed_.end(), borrowed.begin(), borrowed.end());
  std::vector<std::span<const row_run>> lists;
  for (const auto& writer : writers) {
    if (!writer) continue;
    owners_.push_back(writer);
    lists.push_back(writer->runs());
  }
  merge_ascending(std::move(lists), &row_run::order, [&](const row_run& run) { add_run(run); });
}

MILLRACE_DEFINE std::vector<loan> column_store::loans() const {
  std::vector<loan> all = borrowed_;
  for (const auto& writer : owners_) all.push_back({writer, writer->footprint()});
  return all;
}

MILLRACE_DEFINE std::size_t column_store::view(std::size_t first, std::span<const std::size_t> wanted,
                                               column_view* views) const {
  const row_run& run = std::partition_point(runs_.begin(), runs_.end(),
                                            [&](const row_run& each) { return each.order <= first; })[-1];
  const std::size_t skipped = first - run.order;
  for (const std::size_t c : wanted) *views++ = run.block[c].after(run.offset + skipped, layout_[c]).view();
  return std::min(run.size - skipped, batch_rows);
}

MILLRACE_DEFINE void column_store::for_each_batch(function_ref<void(const batch&)> visit) const {
  plain_vector<std::size_t> all;
  while (all.size() < layout_.size()) all.push_back(all.size());
  plain_vector<column_view> views(all.size());
  for (std::size_t first = 0; first < size_;) {
    const std::size_t count = view(first, all, views.data());
    visit({count, views});
    first += count;
  }
}

}  // namespace millrace::detail
