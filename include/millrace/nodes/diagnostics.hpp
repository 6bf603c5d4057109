#pragma once

// How a mistake becomes one short compiler error. The function that the user called asserts, itself, so that
// no frames of ours stand between the message and the user's line:
//
//   constexpr bool valid = is_reported<problem>;
//   static_assert(valid, MILLRACE_COMPLAINT(problem));
//
// within MILLRACE_BEGIN_COMPLAINTS and MILLRACE_END_COMPLAINTS.

#include <millrace/nodes/report.hpp>
#include <millrace/record/fixed_string.hpp>
#include <millrace/record/message.hpp>

// A computed message works in C++20 mode from GCC 14 and Clang 17 on.
#if defined(__clang__) ? __clang_major__ >= 17 : __GNUC__ >= 14
#define MILLRACE_BEGIN_COMPLAINTS \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wc++26-extensions\"")
#define MILLRACE_END_COMPLAINTS _Pragma("GCC diagnostic pop")
#define MILLRACE_COMPLAINT(Mistake) ::millrace::detail::say("millrace: ", Mistake::complaint)
#else
#define MILLRACE_BEGIN_COMPLAINTS
#define MILLRACE_END_COMPLAINTS
#define MILLRACE_COMPLAINT(Mistake) ""
#define MILLRACE_FIXED_COMPLAINTS
#endif

namespace millrace::detail {

/// What a pipeline becomes once its mistake is reported. It absorbs whatever follows, in silence.
struct poisoned {
  static constexpr message complaint{};

  template <class... Options>
  run_report run(const Options&... /*options*/) const {
    return {};
  }
};

#ifdef MILLRACE_FIXED_COMPLAINTS
/// Older compilers show the text as this template's argument.
template <message Text>
struct complaint {
  static_assert(Text.empty(), "millrace: the pipeline has a mistake, which the text above describes");
  static constexpr bool shown = true;
};
template <class Mistake>
inline constexpr bool is_reported =
    complaint < Mistake::complaint.empty() ? message{} : say("millrace: ", Mistake::complaint) > ::shown;
#else
template <class Mistake>
inline constexpr bool is_reported = Mistake::complaint.empty();
#endif

/// The mistake, with the name of the node or function that found it.
template <class Mistake, fixed_string Name>
using mistake_in = std::conditional_t<Mistake::complaint.empty(), poisoned,
                                      mistake<say(Name.view(), ": ", Mistake::complaint)>>;

template <class>
inline constexpr bool never = false;

}  // namespace millrace::detail
