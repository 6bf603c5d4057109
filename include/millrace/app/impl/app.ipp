#pragma once

#include <millrace/app/app.hpp>
#include <millrace/app/job_commands.hpp>
#include <millrace/app/lake_commands.hpp>

#include <CLI/CLI.hpp>

namespace millrace {
namespace detail {

/// What was typed.
struct command_line {
  std::string lake = "lake";
  bool as_json = false;
  std::vector<std::string> parameters;
  std::size_t threads = 0;
  std::string name;
  std::string path;
  std::string format = "text";
  std::size_t count = 20;
  unsigned hours = 7 * 24;
  bool is_flagged = false;

  void define(CLI::App& cli, const std::vector<std::string>& job_names) {
    cli.require_subcommand(1)->fallthrough();
    cli.add_option("--lake", lake, "The lake's folder")->type_name("DIR")->capture_default_str();
    cli.add_flag("--json", as_json, "Print JSON, not tables");
    cli.add_option("-p,--param", parameters, "A parameter's value")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false)
        ->check([](const std::string& given) {
          return given.find('=') == std::string::npos ? "it is NAME=VALUE" : "";
        });
    cli.add_option("--threads", threads, "How many threads a run may use")->check(CLI::Range(1, 4096));
    const auto for_job = [&](const std::string& command, const std::string& help, bool is_required = true) {
      CLI::App* added = cli.add_subcommand(command, help);
      added->add_option("NAME", name, "The job")->required(is_required)->check(CLI::IsMember(job_names));
      return added;
    };
    const auto for_object = [&](const std::string& command, const std::string& help, bool is_required) {
      CLI::App* added = cli.add_subcommand(command, help);
      added->add_option("OBJECT", name, "Name, or Space/Name for a DMO")->required(is_required);
      return added;
    };
    cli.add_subcommand("list", "List the jobs, in the order that their objects imply");
    cli.add_subcommand("check", "Check each job's sources and targets without reading a row");
    for_job("explain", "Show a job's nodes")
        ->add_option("--format", format)
        ->check(CLI::IsMember({"text", "dot", "mermaid"}));
    for_job("preview", "Show the first rows that a job would write");
    for (CLI::App* each : {for_job("run", "Run a job in full"),
                           for_job("refresh", "Apply what changed since the last refresh"),
                           for_job("stream", "Follow a job's sources until interrupted")})
      each->add_flag("--with-inputs", is_flagged,
                     "First run all the jobs that it needs, not just those without a result");
    cli.add_subcommand("status", "Show each job's last run, next run and lag");
    for_job("rebuild", "Make a job's next refresh or stream start afresh");
    for_job("history", "List the latest runs", false)->add_option("-n,--rows", count)->capture_default_str();
    for_job("report", "Rehearse a job, and write a page that pictures it")
        ->add_option("FILE", path, "The HTML file")
        ->required();
    cli.add_subcommand("serve", "Keep the streams running, and run jobs on their schedules");
    cli.add_subcommand("objects", "List the lake's objects");
    for_object("show", "Show an object's fields, rows and versions", true)
        ->add_option("-n,--rows", count)
        ->capture_default_str();
    CLI::App* printer = cli.add_subcommand("struct", "Print the C++ struct for an object or a file");
    printer->add_option("SOURCE", path)->required();
    printer->add_option("--name", name, "The struct's name");
    CLI::App* checker = cli.add_subcommand("check-sql", "Check a statement against the lake");
    checker->add_option("FILE", path)->required();
    checker->add_option("--target", name, "The object that it is to write");
    checker->add_flag("--data-360", is_flagged, "Also report what Data 360 would refuse");
    for_object("compact", "Merge the small files of an object, or of all", false);
    for_object("vacuum", "Remove the old versions of an object, or of all", false)
        ->add_option("--hours", hours, "How long versions are kept")
        ->capture_default_str();
  }

  /// They have no type until a job reads them.
  std::vector<run_settings::argument> arguments() const {
    std::vector<run_settings::argument> all;
    for (const std::string_view each : parameters)
      all.push_back({each.substr(0, each.find('=')), {}, std::string(each.substr(each.find('=') + 1))});
    return all;
  }

  bool carry_out(const std::string& command, std::span<const job_entry> entries) const {
    const millrace::lake home(lake);
    const lake_commands objects{home, as_json};
    const auto jobs = [&] {
      return job_commands{home, {entries, home}, {home, arguments(), threads}, as_json};
    };
    if (command == "run" || command == "refresh" || command == "stream" || command == "report"
        || command == "serve")
      cancel_on_signals();
    if (command == "run" || command == "refresh" || command == "stream")
      return jobs().run(name, command, is_flagged);
    if (command == "check") return jobs().check();
    if (command == "check-sql") return objects.check_sql(path, name, is_flagged);
    if (command == "list") jobs().list();
    if (command == "explain") jobs().explain(name, format);
    if (command == "preview") jobs().preview(name);
    if (command == "status") jobs().status();
    if (command == "rebuild") home.transform(name).rebuild();
    if (command == "history") jobs().history(name, count);
    if (command == "report") jobs().report(name, path);
    if (command == "serve") jobs().serve();
    if (command == "objects") objects.objects();
    if (command == "show") objects.show(name, count);
    if (command == "struct") objects.print_struct(path, name);
    if (command == "compact") objects.compact(name);
    if (command == "vacuum") objects.vacuum(name, std::chrono::hours(hours));
    return true;
  }
};

}  // namespace detail

MILLRACE_DEFINE int app::run(int argc, const char* const* argv) const {
  CLI::App cli(description_);
  std::vector<std::string> names;
  for (const detail::job_entry& each : jobs_) names.push_back(each.name);
  detail::command_line typed;
  typed.define(cli, names);
  try {
    cli.parse(argc, argv);
    if (typed.carry_out(cli.get_subcommands()[0]->get_name(), jobs_)) return 0;
  } catch (const CLI::ParseError& problem) {
    return cli.exit(problem) == 0 ? 0 : 2;
  } catch (const std::exception& cause) {
    fmt::print(stderr, "{}\n", cause.what());
  }
  return detail::is_interrupted ? 130 : 1;
}

}  // namespace millrace
