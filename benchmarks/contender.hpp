#pragma once

// Millrace's side of a comparison. The Python driver starts this as a process and asks for one run at a time,
// so that our runs and the peers' alternate. Requests, one a line:
//   time CASE          runs it and answers with the seconds that it took
//   save CASE PATH     runs it and writes its rows to a Parquet file, for checking

#include <millrace/io/parquet.hpp>
#include <millrace/millrace.hpp>

#include <functional>
#include <iostream>
#include <map>

namespace bench {

using namespace millrace;

/// A value that is made when a case first needs it; that case's warm-up run pays.
template <class T>
class lazy {
 public:
  explicit lazy(std::function<T()> make) : make_(std::move(make)) {}

  const T& operator*() const {
    if (!value_) value_ = make_();
    return *value_;
  }

 private:
  std::function<T()> make_;
  mutable std::optional<T> value_;
};

/// One Parquet file's rows, in both in-memory forms.
template <class R>
struct dataset {
  explicit dataset(const std::filesystem::path& path)
      : file(path),
        columns([path] { return to_table<R>(input(parquet_file<R>(path))); }),
        structs([this] { return std::vector<R>((*columns).begin(), (*columns).end()); }) {}

  std::filesystem::path file;
  lazy<table<R>> columns;
  lazy<std::vector<R>> structs;
};

class contender {
 public:
  /// The arguments are the data's folder and the number of threads.
  contender(int argc, char** argv) {
    if (argc != 3) throw error("this program is run by ./dev bench");
    folder_ = argv[1];
    threads_ = std::stoi(argv[2]);
  }

  std::filesystem::path file(std::string_view name) const { return folder_ / name; }
  auto thread_limit() const { return threads(threads_); }

  /// Times `make_pipeline()` from building the pipeline to holding all of its rows in a table<Out>.
  template <class Out, class MakePipeline, class... Options>
  void add(const std::string& name, MakePipeline make_pipeline, Options... options) {
    cases_[name] = [this, make_pipeline, options...](const std::string& save_to) {
      const auto start = std::chrono::steady_clock::now();
      const table<Out> rows = to_table<Out>(make_pipeline(), thread_limit(), options...);
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      if (!save_to.empty()) (input(rows) | output(parquet_file(save_to))).run();
      return elapsed.count();
    };
  }

  /// Times `make_job()` from building the job to its commit.
  template <class MakeJob, class... Options>
  void add_job(const std::string& name, MakeJob make_job, Options... options) {
    cases_[name] = [this, make_job, options...](const std::string& /*save_to*/) {
      const auto start = std::chrono::steady_clock::now();
      make_job().run(thread_limit(), options...);
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
  }

  int serve() const {
    for (std::string verb, name; std::cin >> verb >> name;) {
      std::string path;
      if (verb == "save") std::getline(std::cin >> std::ws, path);
      std::cout << cases_.at(name)(path) << '\n' << std::flush;
    }
    return 0;
  }

 private:
  std::filesystem::path folder_;
  int threads_ = 1;
  std::map<std::string, std::function<double(const std::string&)>> cases_{
      {"nothing", [](const std::string&) { return 0.0; }}};
};

}  // namespace bench
