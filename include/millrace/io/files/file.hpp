#pragma once

// POSIX files. Arrow's and the standard library's can neither sync nor create-if-absent.

#include <millrace/record/error.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <random>
#include <system_error>
#include <utility>

namespace millrace::detail {

namespace fs = std::filesystem;

[[noreturn]] inline void fail_on(std::string_view action, const fs::path& path) {
  const int cause = errno;
  fail({"cannot ", action, " ", path.native(), ": ", std::generic_category().message(cause)});
}

class file {
 public:
  static file open(const fs::path& path) { return {path, O_RDONLY, "read"}; }
  /// Fails if the file exists.
  static file create(const fs::path& path, mode_t mode = 0666) {
    return {path, O_RDWR | O_CREAT | O_EXCL, "create", mode};
  }
  /// A lock file, created if need be. It waits a little, as a look at who runs holds the lock for a moment.
  static std::optional<file> try_lock_soon(const fs::path& path) {
    file lock(path, O_RDWR | O_CREAT, "create", 0666);
    for (int tries = 0; tries < 20; ++tries, ::usleep(1000)) {
      if (lock.try_lock()) return lock;
    }
    return {};
  }
  static file open_to_write(const fs::path& path) { return {path, O_WRONLY | O_APPEND, "write"}; }

  file(file&& other) noexcept
      : path_(std::move(other.path_)),
        descriptor_(std::exchange(other.descriptor_, -1)),
        size_(other.size_) {}
  file& operator=(file&&) = delete;
  ~file() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  const fs::path& path() const { return path_; }
  int descriptor() const { return descriptor_; }
  std::size_t bytes_written() const { return size_; }

  /// Zero only at the end of the file.
  std::size_t read(char* into, std::size_t most) const {
    return retried("read", [&] { return ::read(descriptor_, into, most); });
  }

  /// Fewer bytes only at the end of the file. Threads may share this.
  std::string read_at(std::size_t offset, std::size_t size) const {
    std::string bytes(size, '\0');
    for (std::size_t done = 0; done < bytes.size();) {
      const std::size_t got = retried("read", [&] {
        return ::pread(descriptor_, &bytes[done], size - done, static_cast<off_t>(offset + done));
      });
      done += got;
      if (got == 0) bytes.resize(done);
    }
    return bytes;
  }

  /// A lock lasts until the file is closed, or its process ends.
  void lock_shared() const {
    retried("lock", [&] { return ::flock(descriptor_, LOCK_SH); });
  }
  bool try_lock() const { return ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0; }

  void write(std::string_view bytes) {
    [[maybe_unused]] const std::size_t before = std::exchange(size_, size_ + bytes.size());
    while (!bytes.empty())
      bytes.remove_prefix(retried("write", [&] { return ::write(descriptor_, bytes.data(), bytes.size()); }));
#ifdef __linux__
    // The disk starts now, so that the sync has little left to wait for. Its errors reach that sync.
    if (before >> 22 != size_ >> 22)
      ::sync_file_range(descriptor_, 0, static_cast<off_t>(size_ >> 22 << 22), SYNC_FILE_RANGE_WRITE);
#endif
  }

  /// Returns once the contents are on the disk.
  void sync_and_close() {
    retried("sync", [&] { return ::fsync(descriptor_); });
    if (::close(std::exchange(descriptor_, -1)) != 0) fail_on("close", path_);
  }

 private:
  file(fs::path path, int flags, std::string_view action, mode_t mode = 0) : path_(std::move(path)) {
    descriptor_ =
        static_cast<int>(retried(action, [&] { return ::open(path_.c_str(), flags | O_CLOEXEC, mode); }));
  }

  template <class Call>
  std::size_t retried(std::string_view action, Call call) const {
    for (;;) {
      if (const auto result = call(); result >= 0) return static_cast<std::size_t>(result);
      if (errno != EINTR) fail_on(action, path_);
    }
  }

  fs::path path_;
  int descriptor_ = -1;
  std::size_t size_ = 0;
};

inline std::string read_whole(const fs::path& path) {
  const file source = file::open(path);
  std::string contents;
  char part[16384];
  while (const std::size_t size = source.read(part, sizeof part)) contents.append(part, size);
  return contents;
}

/// Makes the names in a folder durable.
inline void sync_folder(const fs::path& folder) { file::open(folder).sync_and_close(); }

/// Creates what is missing of an absolute path, durably.
inline void create_folders(const fs::path& folder) {
  if (fs::is_directory(folder)) return;
  create_folders(folder.parent_path());
  if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) fail_on("create", folder);
  sync_folder(folder.parent_path());
}

/// A version 4 UUID.
inline std::string random_id() {
  std::random_device source;
  const auto bits = [&](int count) { return (std::uint64_t{source()} << 32 | source()) >> (64 - count); };
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", bits(32), bits(16), bits(12), 0x8000 | bits(14),
                     bits(48));
}

/// Removes a file when it goes out of scope, unless it is kept.
class removal_guard {
 public:
  removal_guard() = default;
  explicit removal_guard(fs::path path) : path_(std::move(path)) {}
  removal_guard(removal_guard&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  removal_guard& operator=(removal_guard&& other) noexcept {
    path_.swap(other.path_);
    return *this;
  }
  ~removal_guard() {
    if (!path_.empty()) ::unlink(path_.c_str());
  }

  void keep() { path_.clear(); }

 private:
  fs::path path_;
};

}  // namespace millrace::detail
