#pragma once

// Our errors and files, as Arrow's.

#include <millrace/io/files/file.hpp>

#include <arrow/io/interfaces.h>
#include <arrow/result.h>

namespace millrace::detail {

inline void check(const arrow::Status& status, const fs::path& path) {
  if (!status.ok()) fail({path.native(), ": ", status.message()});
}

template <class T>
T checked(arrow::Result<T> result, const fs::path& path) {
  check(result.status(), path);
  return std::move(result).ValueUnsafe();
}

/// Lets Arrow write to a file that stays ours to sync and close.
class file_output_stream final : public arrow::io::OutputStream {
 public:
  explicit file_output_stream(file& target) : target_(target) {}

  using OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override {
    try {
      target_.write({static_cast<const char*>(data), static_cast<std::size_t>(size)});
      return arrow::Status::OK();
    } catch (const error& cause) {
      return arrow::Status::IOError(cause.what());
    }
  }
  arrow::Result<std::int64_t> Tell() const override {
    return static_cast<std::int64_t>(target_.bytes_written());
  }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  file& target_;
};

}  // namespace millrace::detail
