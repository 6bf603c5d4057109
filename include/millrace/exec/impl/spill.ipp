#pragma once

#include <millrace/exec/spill.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace millrace::detail {

[[noreturn]] inline void fail_spilling(std::string_view folder, int cause) {
  fail({"the rows exceed the memory limit, and cannot be set aside in ", folder, ": ",
        std::generic_category().message(cause),
        "; pass another spill_folder(...) or a higher memory_limit(...)"});
}

/// Repeats pread or pwrite until all the bytes have gone through.
template <class Transfer, class Byte>
void transfer_all(Transfer transfer, int descriptor, Byte* bytes, const row_bins::piece& where,
                  std::string_view folder) {
  for (std::size_t done = 0; done < where.bytes;) {
    const auto count =
        transfer(descriptor, bytes + done, where.bytes - done, static_cast<off_t>(where.offset + done));
    if (count == 0 || (count < 0 && errno != EINTR)) fail_spilling(folder, count == 0 ? EIO : errno);
    done += static_cast<std::size_t>(std::max<decltype(+count)>(count, 0));
  }
}

MILLRACE_DEFINE row_bins::row_bins(memory_budget& budget, const row_format& format, std::size_t count)
    : format_(format), folder_(budget.folder()), bins_(count) {
  budget.tighten();
  // NOLINTNEXTLINE(concurrency-mt-unsafe): reading is safe, and <filesystem> is too dear for the core
  if (const char* usual = std::getenv("TMPDIR"); folder_.empty())
    folder_ = usual != nullptr && *usual != 0 ? usual : "/tmp";
  std::string path = folder_ + "/millrace-XXXXXX";
  descriptor_ = ::mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ < 0) fail_spilling(folder_, errno);
  ::unlink(path.c_str());
}

MILLRACE_DEFINE row_bins::~row_bins() { ::close(descriptor_); }

MILLRACE_DEFINE std::size_t row_bins::bytes_in(std::size_t bin) const {
  std::size_t bytes = 0;
  for (const piece& each : bins_[bin]) bytes += each.bytes;
  return bytes;
}

MILLRACE_DEFINE void row_bins::encode(tagged_row row, plain_vector<char>& bytes) const {
  relocator mover(bytes);
  std::memcpy(bytes.extend(sizeof row.tag), &row.tag, sizeof row.tag);
  mover.align(format_.alignment);
  copy_text(bytes.extend(format_.size), {static_cast<const char*>(row.row), format_.size});
  format_.relocate(const_cast<void*>(row.row), mover);  // saving changes nothing
}

MILLRACE_DEFINE row_bins::piece row_bins::write_encoded(std::span<const char> bytes, std::size_t rows) {
  const piece written{size_.fetch_add(bytes.size()), bytes.size(), rows};
  transfer_all(::pwrite, descriptor_, bytes.data(), written, folder_);
  return written;
}

MILLRACE_DEFINE row_bins::piece row_bins::write(const void* rows, std::size_t count) {
  plain_vector<char> bytes;
  bytes.reserve(count * (format_.size + 16));
  for (std::size_t i = 0; i < count; ++i)
    encode({0, static_cast<const char*>(rows) + i * format_.size}, bytes);
  return write_encoded(bytes, count);
}

MILLRACE_DEFINE std::span<const tagged_row> row_bins::read(const piece& which, arena& memory) const {
  auto* const bytes = static_cast<char*>(memory.allocate(which.bytes, 16));
  transfer_all(::pread, descriptor_, bytes, which, folder_);
  const std::span rows(memory.array<tagged_row>(which.rows), which.rows);
  relocator mover(bytes);
  for (tagged_row& each : rows) {
    each.tag = load<std::uint64_t>(mover.move(nullptr, sizeof each.tag));
    mover.align(format_.alignment);
    char* const row = mover.place();
    each.row = mover.move(nullptr, format_.size);
    format_.relocate(row, mover);
  }
  return rows;
}

MILLRACE_DEFINE row_bins::writer::writer(row_bins& bins, std::size_t most_held)
    : bins_(bins),
      most_in_bin_(std::clamp<std::size_t>(most_held / bins.count() / 2, 4096, std::size_t{256} << 10)),
      pending_(bins.count()) {}

MILLRACE_DEFINE row_bins::writer::~writer() {}

MILLRACE_DEFINE void row_bins::writer::add(std::size_t bin, tagged_row row) {
  pending& to = pending_[bin];
  bins_.encode(row, to.bytes);
  ++to.rows;
  if (to.bytes.size() >= most_in_bin_) flush(bin);
}

MILLRACE_DEFINE void row_bins::writer::flush(std::size_t bin) {
  pending& from = pending_[bin];
  if (from.rows == 0) return;
  const piece written = bins_.write_encoded(from.bytes, std::exchange(from.rows, 0));
  from.bytes.clear();
  const std::scoped_lock one_thread(bins_.mutex_);
  bins_.bins_[bin].push_back(written);
}

MILLRACE_DEFINE void row_bins::writer::close() {
  flush();
  pending_.clear();
}

MILLRACE_DEFINE void row_bins::writer::flush() {
  for (std::size_t bin = 0; bin < pending_.size(); ++bin) flush(bin);
}

}  // namespace millrace::detail
