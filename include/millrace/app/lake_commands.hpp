#pragma once

// The commands that need no job.

#include <millrace/app/printing.hpp>
#include <millrace/io/csv.hpp>
#include <millrace/io/files/file.hpp>
#include <millrace/io/files/identifier.hpp>
#include <millrace/io/json/encoder.hpp>
#include <millrace/io/jsonl.hpp>
#include <millrace/io/parquet.hpp>
#include <millrace/lake/lake.hpp>
#include <millrace/record/batch_rows.hpp>
#include <millrace/sql/check_syntax.hpp>

namespace millrace::detail {

struct lake_commands {
  lake home;
  bool as_json;

  /// Name, Name__dll, Name__dlm or Space/Name.
  lake_object<void> object(std::string_view name) const {
    if (const std::size_t slash = name.find('/'); slash != std::string_view::npos)
      return home.space(name.substr(0, slash)).dmo(name.substr(slash + 1));
    return name.ends_with("__dlm") || (!home.dlo(name).exists() && home.dmo(name).exists()) ? home.dmo(name)
                                                                                            : home.dlo(name);
  }

  static std::string name_of(const data_object& object) {
    return object.address().space.empty() ? object.address().name
                                          : object.address().space + "/" + object.address().name;
  }

  /// All of them, without a name.
  std::vector<data_object> chosen(const std::string& name) const {
    return name.empty() ? home.objects() : std::vector<data_object>{object(name)};
  }

  static ordered_json summary(const data_object& object) {
    const object_info info = object.describe();
    return {{"name", name_of(object)},
            {"kind", format_as(info.kind)},
            {"category", format_as(info.category)},
            {"version", info.version},
            {"rows", info.rows},
            {"files", info.files},
            {"bytes", info.bytes},
            {"label", info.label}};
  }

  void objects() const {
    ordered_json rows = ordered_json::array();
    for (const data_object& each : home.objects()) rows.push_back(summary(each));
    print_rows(rows, as_json);
  }

  void show(const std::string& name, std::size_t count) const {
    const auto shown = object(name);
    const object_info info = shown.describe();
    ordered_json whole = summary(shown);
    whole["primary_key"] = info.primary_key;
    for (const field_info& each : info.fields)
      whole["fields"].push_back(
          {{"name", each.name}, {"type", format_as(each.type)}, {"stored_as", each.stored_as}});
    whole["versions"] = ordered_json::array();
    const std::vector<version_info> versions = shown.history();
    for (const version_info& each : std::span(versions).last(std::min(count, versions.size())))
      whole["versions"].push_back(
          {{"version", each.version}, {"time", display(each.time)}, {"operation", each.operation}});

    const std::vector<found_column> found = shown.source->columns();
    std::vector<column> columns;
    for (const found_column& each : found) {
      if (each.type) columns.push_back({each.name, each.type});
    }
    std::vector<std::string> cells;
    std::string objects;  // written by the library's encoder, so that decimals keep their digits
    const jsonl::encoder encoder(columns);
    const auto take = [&](const batch& rows, lane& here) {
      char* const room = here.scratch.array<char>(encoder.size_limit(rows));
      for (std::size_t i = 0; i < rows.size; ++i, --count) {
        if (count == 0) throw enough_rows{};
        for (std::size_t c = 0; c < columns.size(); ++c)
          cells.push_back(display_cell(rows.columns[c], i, columns[c].type));
        objects.append(objects.empty() ? "\n    " : ",\n    ").append(room, encoder.write(room, rows, i));
      }
    };
    run_state run({}, true);
    shown.source->scan(run.add_root(name), {columns, every_column(columns), take});
    if (as_json) {
      const std::string rest = whole.dump(2, ' ', false, ordered_json::error_handler_t::replace);
      return fmt::print("{},\n  \"first_rows\": [{}\n  ]\n}}\n", rest.substr(0, rest.size() - 2), objects);
    }
    fmt::print("{}\n{}\n", info, format_grid(columns, cells));
    print_rows(whole["versions"], false);
  }

  void print_struct(const std::string& source, const std::string& given_name) const {
    fs::path plain = source;
    if (plain.extension() == ".gz" || plain.extension() == ".zst") plain.replace_extension();
    const stored_input<void> rows = [&]() -> stored_input<void> {
      if (!plain.has_extension()) return object(source);
      if (plain.extension() == ".parquet") return parquet_file(source);
      return plain.extension().native().find("json") != std::string::npos ? jsonl_file(source)
                                                                          : csv_file(source);
    }();
    const std::string name = identifier_for(plain.stem().native());
    fmt::print("{}", struct_for(rows, !given_name.empty() ? given_name : name.empty() ? "Row" : name));
  }

  bool check_sql(const std::string& path, const std::string& target, bool is_data_360) const {
    const dialect rules = is_data_360 ? dialect::data_360 : dialect::millrace;
    const std::string text = read_whole(path);
    const auto problems =
        target.empty() ? check_syntax(text, home, rules) : check_syntax(text, home, object(target), rules);
    ordered_json rows = ordered_json::array();
    for (const auto& [message, line, column] : problems) {
      rows.push_back({{"line", line}, {"column", column}, {"message", message}});
      if (!as_json) fmt::print("{}:{}:{}: {}\n", path, line, column, message);
    }
    if (as_json) print_json(rows);
    return problems.empty();
  }

  void compact(const std::string& name) const {
    ordered_json rows = ordered_json::array();
    for (const data_object& each : chosen(name))
      rows.push_back({{"name", name_of(each)}, {"files_merged", each.compact()}});
    print_rows(rows, as_json);
  }

  void vacuum(const std::string& name, std::chrono::hours retention) const {
    ordered_json rows = ordered_json::array();
    for (const data_object& each : chosen(name)) {
      const auto [files, bytes] = each.vacuum(retention);
      rows.push_back({{"name", name_of(each)}, {"files_removed", files}, {"bytes", bytes}});
    }
    print_rows(rows, as_json);
  }
};

}  // namespace millrace::detail
