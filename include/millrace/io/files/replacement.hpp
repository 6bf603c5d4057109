#pragma once

#include <millrace/io/files/file.hpp>

namespace millrace::detail {

/// New contents for a file, written beside it and renamed over it, so that it is always wholly old or wholly
/// new. A pipe or a device, such as /dev/stdout, is written directly.
class file_replacement {
 public:
  explicit file_replacement(const fs::path& path)
      : direct_(fs::is_other(path) || path == "/dev/stdout"),
        target_(direct_ ? path : fs::weakly_canonical(fs::absolute(path))),
        contents_(direct_ ? file::open_to_write(path) : create_beside(target_)),
        guard_(direct_ ? fs::path() : contents_.path()) {}

  const fs::path& target() const { return target_; }
  file& contents() { return contents_; }

  void stage() {
    if (direct_) return;
    contents_.sync_and_close();
    if (fs::exists(target_)) fs::permissions(contents_.path(), fs::status(target_).permissions());
  }

  void commit() {
    if (direct_) return;
    if (::rename(contents_.path().c_str(), target_.c_str()) != 0) fail_on("replace", target_);
    guard_.keep();
    sync_folder(target_.parent_path());
  }

 private:
  static file create_beside(const fs::path& target) {
    if (fs::is_directory(target)) fail({"cannot write ", target.native(), ": it is a folder"});
    if (!fs::is_directory(target.parent_path()))
      fail({"cannot write ", target.native(), ": its folder does not exist"});
    // The old file may be private; the new one is too until it takes the old one's permissions.
    return file::create(target.parent_path() / fmt::format(".millrace-{}.tmp", random_id()),
                        fs::exists(target) ? 0600 : 0666);
  }

  bool direct_;
  fs::path target_;
  file contents_;
  removal_guard guard_;
};

}  // namespace millrace::detail
