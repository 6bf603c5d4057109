#pragma once

// A command line for a program's jobs.

#include <millrace/app/job_entry.hpp>

namespace millrace {

class app {
 public:
  explicit app(std::string description) : description_(std::move(description)) {}

  /// `make_job(lake)` gives the job. The options that follow are those of its run, refresh or stream.
  template <std::invocable<const lake&> MakeJob, class... Options>
  app& add(std::string name, job_options about, MakeJob make_job, const Options&... options) {
    if constexpr (!detail::mistaken<std::invoke_result_t<MakeJob, const lake&>>) {
      const auto erased = []<class Plan>(const job<Plan>& work) -> std::unique_ptr<detail::any_job> {
        return std::make_unique<detail::job_of_type<Plan>>(work);
      };
      jobs_.push_back(
          {std::move(about), std::move(name), {}, [=](const lake& home) { return erased(make_job(home)); }});
      (detail::apply_option(jobs_.back().settings, options), ...);
    }
    return *this;
  }

  /// Returns 0, or 1 if the command failed, 2 if it was misspelt and 130 if it was cancelled.
  int run(int argc, const char* const* argv) const;

 private:
  std::string description_;
  std::vector<detail::job_entry> jobs_;
};

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/app/impl/app.ipp>
#endif
