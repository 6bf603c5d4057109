// The one function that a library of pipelines exports. millrace_add_library adds this file.

#include <millrace/library/library.hpp>

/// Calls `reply` with the answer, or with an error's message; then it returns false.
extern "C" [[gnu::visibility("default")]] bool millrace_call_1(const char* request,
                                                               bool (*open)(const char*, ArrowArrayStream*),
                                                               ArrowArrayStream* result,
                                                               void (*reply)(const char*)) try {
  static const millrace::library exported = [] {
    millrace::library all;
    millrace::add_pipelines(all);
    return all;
  }();
  reply(exported.answer(request, {open, result}).c_str());
  return true;
} catch (const std::exception& failure) {
  reply(failure.what());
  return false;
} catch (...) {
  reply("an exception that is not a std::exception");
  return false;
}
