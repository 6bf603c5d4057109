#pragma once

#include <millrace/io/files/listing.hpp>
#include <millrace/io/files/type_guess.hpp>
#include <millrace/io/json/decoder.hpp>
#include <millrace/io/json/encoder.hpp>
#include <millrace/io/json/lines.hpp>
#include <millrace/io/jsonl.hpp>

namespace millrace::detail {
namespace jsonl {

class writer final : public batch_writer {
 public:
  writer(node& step, const fs::path& path, column_span columns)
      : step_(step), output_(path), columns_(columns), encoder_(columns) {
    step.run().will_write(output_.target(), step, *this);
  }

  void write(const batch& rows, lane& here) override {
    require_utf8(rows, columns_);
    char* const first = here.scratch.array<char>(encoder_.size_limit(rows));
    char* out = first;
    for (std::size_t i = 0; i < rows.size; ++i) {
      out = encoder_.write(out, rows, i);
      *out++ = '\n';
    }
    output_.write_in_order({first, out}, step_, here);
  }
  void stage() override { output_.stage(); }
  void commit() override { output_.commit(); }

 private:
  node& step_;
  text_output output_;
  column_span columns_;
  encoder encoder_;
};

inline bool is_blank(std::string_view line) {
  return !line.starts_with('{') && trimmed(line, " \t\r").empty();
}

inline void decode_chunk(const chunk& lines, decoder& rows, const scan_request& request,
                         bad_row_handler& handler, lane& here) {
  const bool is_all_utf8 = is_utf8({lines.bytes.data(), lines.bytes.size()});
  std::optional<arena::scope> scope(here.scratch);
  rows.start_batch(here.scratch);
  lines.for_each_line([&](std::string_view line, std::size_t number) {
    if (is_blank(line)) return;
    try {
      rows.add(line, is_all_utf8);
    } catch (const bad_object& bad) {
      handler.handle({lines.path, number, bad.column, bad.value, bad.reason, csv::without_line_end(line)},
                     here);
    }
    if (rows.size() < batch_rows) return;
    request.deliver(rows.rows(), here);
    scope.emplace(here.scratch);
    rows.start_batch(here.scratch);
  });
  if (rows.size() > 0) request.deliver(rows.rows(), here);
}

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
    require_default_spellings(settings_);
    return std::make_unique<writer>(step, path_, columns);
  }

  void check(node& step, column_span /*fields*/) const override {
    for (const fs::path& path : files_in_run(step, path_)) {
      if (!fs::is_other(path)) file::open(path);
    }
  }

  std::vector<found_column> columns() const override {
    constexpr std::size_t most_keys = 1000;
    std::vector<std::pair<std::string, type_guess>> keys;
    ondemand::parser parser;
    const auto see = [&](ondemand::field& member) {
      std::string_view name;
      require(member.unescaped_key().get(name));
      auto found = std::ranges::find(keys, name, [](const auto& key) { return std::string_view(key.first); });
      if (found == keys.end() && keys.size() == most_keys)
        throw bad_object{"the objects have over 1,000 different keys"};
      if (found == keys.end()) found = keys.emplace(found, name, type_guess(settings_, false));
      const std::string_view token = trimmed(member.value().raw_json_token(), " \t\r");
      if (token.starts_with('"')) found->second.rule_out_numbers();
      if (token != "null") found->second.see(token == "\"\"" ? token : trimmed(token, "\""));
    };
    for (const fs::path& path : files_named_by(path_)) {
      line_chunker source(path, settings_.encoding, settings_.chunk_bytes);
      for (chunk lines; source.next(lines);) {
        lines.for_each_line([&](std::string_view line, std::size_t number) {
          try {
            if (!is_blank(line)) for_each_member(parser, line, see);
          } catch (const bad_object& bad) {
            fail({path.native(), ", line ", std::to_string(number), ": ", bad.reason});
          }
        });
      }
    }
    std::vector<found_column> found;
    for (const auto& [key, guess] : keys) found.push_back(guess.result(key));
    return found;
  }

  void scan(node& step, const scan_request& request) const override {
    const std::vector<fs::path> paths = whole_files_for(step, path_);
    auto& handler = step.run().make<bad_row_handler>(step, settings_.rejects, paths);
    const per_thread<chunk> chunks(step.run().thread_count());
    const per_thread<decoder> decoders(step.run().thread_count(), request, settings_);
    std::optional<line_chunker> current;
    auto next_path = paths.begin();
    const auto claim = [&](lane& here) {
      while (!current || !current->next(chunks[here])) {
        if (next_path == paths.end()) return false;
        current.emplace(*next_path++, settings_.encoding, settings_.chunk_bytes);
      }
      return true;
    };
    step.run().threads().scan(
        claim, [&](lane& here) { decode_chunk(chunks[here], decoders[here], request, handler, here); });
    // Writers leave nulls out, so this is no error; but it may be a misspelt field.
    for (const std::size_t field : request.wanted) {
      bool is_seen = false;
      for (std::size_t thread = 0; thread < decoders.size(); ++thread)
        is_seen |= decoders[thread].has_seen(field);
      if (!is_seen) step.note(joined({"no object has a key for ", request.columns[field].name}));
    }
    handler.stage();
  }

 private:
  fs::path path_;
  text_settings settings_;
};

}  // namespace jsonl

MILLRACE_DEFINE stored_file<void> jsonl_storage(const std::filesystem::path& path,
                                                const text_settings& settings) {
  const auto both_ways = std::make_shared<jsonl::storage>(path, settings);
  return {{both_ways}, both_ways};
}

}  // namespace millrace::detail
