#pragma once

// A job's nodes as data, for pictures of it.

#include <millrace/nodes/branch.hpp>
#include <millrace/nodes/explain.hpp>

#include <functional>

namespace millrace::detail {

struct graph_node {
  std::string label;
  std::string_view role;
  column_span columns;
  std::vector<std::size_t> inputs;  // the main one first
  std::function<std::string(const run_settings&)> first_rows;

  bool starts_loop() const { return inputs.empty() || role == breaks_loop; }
};

/// Each node comes after its inputs, as in a run's report.
using job_graph = std::vector<graph_node>;

class graph_builder {
 public:
  job_graph nodes;

  template <class Plan>
  std::size_t add(const job<Plan>& work, std::size_t feeder = no_column) {
    feeder_ = feeder;
    nodes.push_back({std::string(work.handle.label()), "ends", Plan::columns, inputs_of(work.plan()), {}});
    const std::size_t place = nodes.size() - 1;
    if constexpr (requires { work.plan().jobs; })
      unpack(work.plan().jobs, [&](const auto&... arm) { (add(arm, place), ...); });
    return place;
  }

 private:
  template <class Plan>
  std::vector<std::size_t> inputs_of(const Plan& plan) {
    const auto both = [&](const auto& first, const auto& second) {
      std::vector<std::size_t> all = places_of(first);
      for (const std::size_t place : places_of(second)) all.push_back(place);
      return all;
    };
    if constexpr (requires { plan.input; }) {
      return places_of(plan.input);
    } else if constexpr (requires { plan.keyed; }) {
      return places_of(plan.keyed.input);
    } else if constexpr (requires { plan.left; }) {
      return both(plan.left, plan.right);
    } else if constexpr (requires { plan.second; }) {
      return both(plan.first, plan.second);
    } else if constexpr (requires { plan.source.rows.handle; }) {
      return places_of(plan.source.rows);
    } else {
      return {};
    }
  }

  /// A plan within a node is part of that node.
  template <class Plan>
  std::vector<std::size_t> places_of(const Plan& plan) {
    return inputs_of(plan);
  }

  template <class Schema>
  std::vector<std::size_t> places_of(const pipeline<fed_plan<Schema>>& /*arm*/) {
    return {feeder_};
  }

  template <class Plan>
  std::vector<std::size_t> places_of(const pipeline<Plan>& rows) {
    nodes.push_back(
        {std::string(rows.handle.label()), role_of<Plan>(), Plan::columns, inputs_of(rows.plan()), {}});
    using scan = decltype(rows.template attach<column_set::first(width<Plan>)>(
        std::declval<node&>(), std::declval<display_sink<Plan>&>()));
    if constexpr (std::invocable<scan>)
      nodes.back().first_rows = [rows](const run_settings& settings) {
        return preview(rows, 10, given_settings{settings});
      };
    return {nodes.size() - 1};
  }

  std::size_t feeder_ = no_column;
};

}  // namespace millrace::detail
