#pragma once

// The requests of python/millrace, and their answers.

#include <millrace/library/library.hpp>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <ranges>

namespace millrace {
namespace detail {

NLOHMANN_JSON_SERIALIZE_ENUM(inlet_kind, {{inlet_kind::source, "source"},
                                          {inlet_kind::whole_source, "whole_source"},
                                          {inlet_kind::table, "table"},
                                          {inlet_kind::shuffle, "shuffle"},
                                          {inlet_kind::gather, "gather"},
                                          {inlet_kind::right, "right"},
                                          {inlet_kind::broadcast, "broadcast"},
                                          {inlet_kind::left, "left"}})
NLOHMANN_JSON_SERIALIZE_ENUM(inlet_state, {{inlet_state::idle, "idle"},
                                           {inlet_state::open, "open"},
                                           {inlet_state::whole, "whole"},
                                           {inlet_state::passing, "passing"},
                                           {inlet_state::sending, "sending"}})
NLOHMANN_JSON_SERIALIZE_ENUM(output_kind, {{output_kind::rows, "rows"},
                                           {output_kind::object, "object"},
                                           {output_kind::driver, "driver"}})
NLOHMANN_JSON_SERIALIZE_ENUM(task_role, {{task_role::plan, "plan"},
                                         {task_role::send, "send"},
                                         {task_role::write, "write"},
                                         {task_role::commit, "commit"}})

inline nlohmann::json describe_plan(const task& planned, const source_agreement& agreement) {
  auto inlets = nlohmann::json::array();
  for (const inlet& each : planned.inlets()) {
    inlets.push_back({{"id", each.id},
                      {"into", each.into},
                      {"kind", each.kind},
                      {"label", each.label},
                      {"obstacle", each.obstacle},
                      {"may_pass", each.may_pass},
                      {"bytes", each.bytes}});
  }
  return {{"inlets", inlets}, {"output", planned.output}, {"facts", agreement.facts}};
}

/// No task sees every node's rows, so only the output has anything to say.
inline std::string output_notes(const run_report& report) {
  const node_report& last = report.nodes.back();
  return last.notes.empty() ? last.label : fmt::format("{}: {}", last.label, fmt::join(last.notes, "; "));
}

}  // namespace detail

MILLRACE_DEFINE std::string call_arguments::operator[](const std::string& name) const {
  if (!values_.contains(name))
    detail::fail(
        {"the argument ", name, tables_.contains(name) ? " is to be a value, not a table" : " is missing"});
  asked_.insert(name);
  return values_.at(name);
}

MILLRACE_DEFINE std::shared_ptr<const detail::batch_source> call_arguments::table_named(
    const std::string& name) const {
  if (!tables_.contains(name))
    detail::fail({"the argument ", name, values_.contains(name) ? " is to be a table" : " is missing"});
  asked_.insert(name);
  return std::make_shared<detail::host_table>(host_, name);
}

MILLRACE_DEFINE void call_arguments::complete(detail::run_settings& settings) const {
  for (detail::run_settings::argument& each : settings.arguments) {
    const std::string name(each.name);
    asked_.insert(name);
    if (values_.contains(name) || tables_.contains(name)) each = {each.name, {}, (*this)[name]};
  }
  const auto require_asked = [&](const std::string& name) {
    if (!asked_.contains(name))
      detail::fail({fmt::format("there is no argument {}; it takes [{}]", name, fmt::join(asked_, ", "))});
  };
  std::ranges::for_each(std::views::keys(values_), require_asked);
  std::ranges::for_each(tables_, require_asked);
}

MILLRACE_DEFINE void library::add_entry(std::string name, bool gives_rows, detail::run_settings settings,
                                        maker make) {
  if (entries_.contains(name)) detail::fail({"two pipelines are called ", name});
  entries_.emplace(std::move(name), entry{gives_rows, std::move(settings), std::move(make)});
}

MILLRACE_DEFINE std::string library::answer(std::string_view request, const detail::host& caller) const {
  using namespace detail;
  using nlohmann::json;
  const json asked = json::parse(request);
  const auto names = std::views::keys(entries_);
  if (!asked.contains("name")) return json{{"names", std::vector(names.begin(), names.end())}}.dump();
  const auto found = entries_.find(asked["name"]);
  if (found == entries_.end())
    fail({fmt::format("there is no pipeline {}; the library has [{}]", asked["name"].get<std::string>(),
                      fmt::join(names, ", "))});
  if (found->second.gives_rows != asked.at("wants_rows"))
    fail({found->first, found->second.gives_rows ? " has no output; call rows" : " has an output; call run"});

  const call_arguments given(caller, asked.at("values"), asked.at("tables"));
  json reply;
  found->second.make(given, [&](run_whole whole, run_part part) {
    run_settings settings = found->second.settings;
    given.complete(settings);
    if (!asked.contains("role")) {
      reply["report"] = format_as(whole(settings));
      return;
    }
    source_agreement agreement{asked.at("facts")};
    settings.agreement = &agreement;
    if (!settings.now) settings.now = datetime(datetime::duration(asked.at("now").get<std::int64_t>()));
    if (settings.memory == 0) settings.memory = default_memory_limit() / available_cores();
    task work(caller,
              {asked["role"],
               asked.at("states"),
               {asked.at("index"), asked.at("count")},
               asked.at("bins"),
               asked.at("first_place")},
              settings);
    const run_report report = part(work);
    if (asked["role"] == "plan") reply = describe_plan(work, agreement);
    reply["report"] = output_notes(report);
  });
  return reply.dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace millrace
