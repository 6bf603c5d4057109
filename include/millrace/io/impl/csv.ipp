#pragma once

#include <millrace/io/csv.hpp>
#include <millrace/io/csv/decoder.hpp>
#include <millrace/io/csv/survey.hpp>
#include <millrace/io/csv/writer.hpp>
#include <millrace/io/files/listing.hpp>

namespace millrace::detail {
namespace csv {

class storage final : public batch_source, public batch_target {
 public:
  storage(fs::path path, text_settings settings) : path_(std::move(path)), settings_(std::move(settings)) {}

  std::string name() const override { return display_name(path_); }
  std::string place() const override { return fs::absolute(path_).lexically_normal(); }
  bool has_parts() const override { return true; }
  std::string pattern() const override { return path_; }
  std::shared_ptr<const batch_source> reading(std::string_view file) const override {
    return std::make_shared<storage>(file, for_one_of_many(settings_));
  }

  std::unique_ptr<batch_writer> open(node& step, column_span columns) const override {
    return std::make_unique<writer>(step, path_, columns, settings_);
  }

  void check(node& step, column_span fields) const override {
    for (const fs::path& path : files_in_run(step, path_)) {
      if (!fs::is_other(path))
        const chunker finds_header(path, fields, settings_);  // a pipe is read only once
    }
  }

  std::vector<found_column> columns() const override {
    text_settings settings = settings_;
    settings.rejects.clear();
    return survey(storage(path_, settings), files_named_by(path_).front(), settings);
  }

  void scan(node& step, const scan_request& request) const override {
    const std::vector<fs::path> paths = whole_files_for(step, path_);
    auto& handler = step.run().make<bad_row_handler>(step, settings_.rejects, paths);
    const per_thread<workspace> spaces(step.run().thread_count());
    std::optional<chunker> current;
    auto next_path = paths.begin();

    const auto claim = [&](lane& here) {
      while (!current || !current->next(spaces[here].input)) {
        if (current) note_skipped_lines(step, *current);
        if (next_path == paths.end()) return false;
        current.emplace(*next_path++, request.columns, settings_);
      }
      return true;
    };
    step.run().threads().scan(
        claim, [&](lane& here) { decoder(spaces[here], request, settings_, handler, here).run(); });

    std::size_t empty_rows = 0;
    for (std::size_t thread = 0; thread < spaces.size(); ++thread) empty_rows += spaces[thread].empty_rows;
    if (empty_rows > 0)
      step.note(fmt::format("skipped {} empty row{}", empty_rows, empty_rows == 1 ? "" : "s"));
    handler.stage();
  }

 private:
  static void note_skipped_lines(node& step, const chunker& done) {
    if (const std::size_t lines = done.layout().head.lines_above; lines > 0) {
      step.note(fmt::format("skipped {} line{} above the header", lines, lines == 1 ? "" : "s"));
    }
    if (!done.footer().empty()) step.note("skipped the footer " + listed(done.footer()));
  }

  fs::path path_;
  text_settings settings_;
};

}  // namespace csv

MILLRACE_DEFINE stored_file<void> csv_storage(const std::filesystem::path& path,
                                              const text_settings& settings) {
  const auto both_ways = std::make_shared<csv::storage>(path, settings);
  return {{both_ways}, both_ways};
}

}  // namespace millrace::detail
