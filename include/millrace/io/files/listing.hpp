#pragma once

#include <millrace/io/files/file.hpp>
#include <millrace/nodes/storage.hpp>

#include <glob.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace millrace::detail {

/// What a report calls the path: its last part.
inline std::string display_name(const fs::path& path) {
  return (path.has_filename() ? path : path.parent_path()).filename();
}

inline bool is_glob(const fs::path& pattern) {
  return !fs::exists(pattern) && pattern.native().find_first_of("*?[") != std::string::npos;
}

/// The files that a path, a folder or a glob names, sorted. In a folder, names that start with . _ or ~ are
/// taken for the markers and lock files of other programs.
inline std::vector<fs::path> files_matching(const fs::path& pattern) {
  std::vector<fs::path> files;
  if (fs::is_directory(pattern)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(pattern)) {
      if (entry.path().filename().native().find_first_of("._~") == 0) continue;
      if (entry.is_directory())
        fail({pattern.native(), " holds the folder ", entry.path().filename().native(),
              "; name the files to read with a glob"});
      files.push_back(entry.path());
    }
  } else if (!is_glob(pattern)) {
    files.push_back(pattern);
  } else {
    glob_t found{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> cleanup(&found, ::globfree);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): only its expansion of ~ is unsafe, and that is off
    if (::glob(pattern.c_str(), 0, nullptr, &found) == 0)
      files.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  std::sort(files.begin(), files.end());
  return files;
}

/// The same where there must be one.
inline std::vector<fs::path> files_named_by(const fs::path& pattern) {
  std::vector<fs::path> files = files_matching(pattern);
  if (files.empty() && is_glob(pattern)) fail({"no file matches ", pattern.native()});
  if (files.empty()) fail({"the folder ", pattern.native(), " holds no files"});
  return files;
}

/// The same for a run: its processes all see one list, whatever lands meanwhile.
inline std::vector<fs::path> files_in_run(const node& step, const fs::path& pattern) {
  source_agreement* const agreement = step.run().settings().agreement;
  if (agreement == nullptr) return files_named_by(pattern);
  const std::vector<std::string> names = agreement->on("files " + pattern.native(), [&] {
    const std::vector<fs::path> found = files_named_by(pattern);
    return std::vector<std::string>(found.begin(), found.end());
  });
  if (step.run().settings().checking) {
    for (const std::string& each : names)
      agreement->bytes += fs::is_regular_file(each) ? fs::file_size(each) : 0;
  }
  return {names.begin(), names.end()};
}

/// The node's part of those, for files that cannot be entered midway.
inline std::vector<fs::path> whole_files_for(const node& step, const fs::path& pattern) {
  const std::vector<fs::path> all = files_in_run(step, pattern);
  std::vector<fs::path> mine;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (step.part.has(i, all.size())) mine.push_back(all[i]);
  }
  return mine;
}

}  // namespace millrace::detail
