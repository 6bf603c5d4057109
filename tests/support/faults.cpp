#include "faults.hpp"

#include <millrace/record/error.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

namespace {

fault planned = fault::disk_full;
std::atomic<int> calls_left = -1;

bool is_struck() { return calls_left >= 0 && calls_left.fetch_sub(1) == 0; }

int strike() {
  if (planned == fault::kill) std::raise(SIGKILL);
  errno = ENOSPC;
  return -1;
}

}  // namespace

// The linker's --wrap sends the calls here, and fixes these names.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
ssize_t __real_write(int descriptor, const void* bytes, std::size_t size);
int __real_fsync(int descriptor);
int __real_link(const char* from, const char* to);
int __real_rename(const char* from, const char* to);

ssize_t __wrap_write(int descriptor, const void* bytes, std::size_t size) {
  if (!is_struck()) return __real_write(descriptor, bytes, size);
  __real_write(descriptor, bytes, size / 2);
  return strike();
}
int __wrap_fsync(int descriptor) { return is_struck() ? strike() : __real_fsync(descriptor); }
int __wrap_link(const char* from, const char* to) { return is_struck() ? strike() : __real_link(from, to); }
int __wrap_rename(const char* from, const char* to) {
  return is_struck() ? strike() : __real_rename(from, to);
}
}
// NOLINTEND(bugprone-reserved-identifier)

outcome run_with_fault(fault kind, int call, const std::function<void()>& work) {
  const pid_t child = ::fork();
  if (child == 0) {
    planned = kind;
    calls_left = call;
    try {
      work();
    } catch (const millrace::error&) {
      ::_exit(static_cast<int>(outcome::failed));
    } catch (...) {
      std::abort();
    }
    ::_exit(static_cast<int>(calls_left >= 0 ? outcome::untouched : outcome::survived));
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  if (WIFEXITED(status)) return static_cast<outcome>(WEXITSTATUS(status));
  if (WTERMSIG(status) != SIGKILL) throw std::runtime_error("the child crashed");
  return outcome::killed;
}
