#pragma once

// Pipelines that Python calls by name, in its own process or on Spark. millrace_add_library builds them.

#include <millrace/lake/lake.hpp>
#include <millrace/library/splitting.hpp>
#include <millrace/nodes/param.hpp>

#include <functional>
#include <map>
#include <set>

namespace millrace {

/// The keyword arguments of one call.
class call_arguments {
 public:
  call_arguments(const detail::host& caller, std::map<std::string, std::string> values,
                 std::set<std::string> tables)
      : host_(caller), values_(std::move(values)), tables_(std::move(tables)) {}

  /// A value or a path, as text.
  std::string operator[](const std::string& name) const;

  /// A table, for input(): anything that gives an Arrow stream, or on Spark a DataFrame.
  template <record R>
  detail::stored_input<R> rows(const std::string& name) const {
    return {table_named(name)};
  }

  /// The lake in the folder that the argument `lake` names.
  operator lake() const { return lake((*this)["lake"]); }  // NOLINT(google-explicit-constructor)

 private:
  friend class library;
  std::shared_ptr<const detail::batch_source> table_named(const std::string& name) const;
  /// Sets the parameters that are given, and refuses arguments that nothing asked for.
  void complete(detail::run_settings& settings) const;

  detail::host host_;
  std::map<std::string, std::string> values_;
  std::set<std::string> tables_;
  mutable std::set<std::string> asked_;
};

class library {
 public:
  /// `make` takes a lake or call_arguments, and gives a job, or a pipeline whose rows go to the caller. The
  /// options are its run's; a parameter among them is a default that the caller can change.
  template <std::invocable<const call_arguments&> Make, run_option... Options>
  library& add(std::string name, Make make, const Options&... options) {
    using made = std::invoke_result_t<Make, const call_arguments&>;
    if constexpr (!detail::mistaken<made>) {
      static_assert(detail::is_job<made> || detail::any_pipeline<made>,
                    "millrace: add: the function must give a pipeline or a job");
      add_entry(
          std::move(name), detail::any_pipeline<made>, detail::settings_from(options...),
          [make](const call_arguments& given, const starter& start) {
            const auto work = as_job(make(given), given.host_);
            start([&](const detail::run_settings& with) { return work.run(detail::given_settings{with}); },
                  [&](detail::task& part) { return detail::perform_part(work, part); });
          });
    }
    return *this;
  }

  /// Answers a request from python/millrace. Both are JSON.
  std::string answer(std::string_view request, const detail::host& caller) const;

 private:
  using run_whole = detail::function_ref<run_report(const detail::run_settings&)>;
  using run_part = detail::function_ref<run_report(detail::task&)>;
  using starter = detail::function_ref<void(run_whole, run_part)>;
  using maker = std::function<void(const call_arguments&, const starter&)>;

  struct entry {
    bool gives_rows;
    detail::run_settings settings;
    maker make;
  };

  template <class Made>
  static auto as_job(const Made& made, const detail::host& caller) {
    using namespace detail;
    if constexpr (is_job<Made>) {
      return made;
    } else {
      return made | chain_of(output_stage<host_target>{{{{}, arrow_storage(caller.result).target}}});
    }
  }

  void add_entry(std::string name, bool gives_rows, detail::run_settings settings, maker make);

  std::map<std::string, entry> entries_;
};

/// Define this in one file of your library.
void add_pipelines(library& exported);

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/library/impl/library.ipp>
#endif
