#pragma once

#include <millrace/stream/join_rules.hpp>

namespace millrace::detail {

inline change_source& triggered(change_source& rule, bool has_trigger) {
  rule.has_trigger = has_trigger;
  return rule;
}

MILLRACE_DEFINE change_source& circuit::snapshot(job_ptr reading) {
  return add(std::make_unique<snapshot_source>(std::move(reading), *this));
}

MILLRACE_DEFINE change_source& circuit::growth(job_ptr new_rows) {
  return add(std::make_unique<growth_source>(std::move(new_rows)));
}

MILLRACE_DEFINE change_source& circuit::row_local(job_ptr nodes, change_source& first,
                                                  change_source* second) {
  return triggered(add(std::make_unique<row_local_rule>(std::move(nodes), first, second)),
                   first.has_trigger || (second != nullptr && second->has_trigger));
}

MILLRACE_DEFINE change_source& circuit::by_partition(job_ptr node, job_ptr keys, change_source& input) {
  return triggered(add(std::make_unique<partition_rule>(std::move(node), std::move(keys), input, *this)),
                   input.has_trigger);
}

MILLRACE_DEFINE change_source& circuit::join(join_jobs jobs, change_source& left, change_source& right) {
  if (left.has_trigger != right.has_trigger)
    return triggered(add(std::make_unique<triggered_join_rule>(std::move(jobs), left, right, *this)), true);
  return triggered(add(std::make_unique<join_rule>(std::move(jobs), left, right, *this)), left.has_trigger);
}

MILLRACE_DEFINE change_source& circuit::group(job_ptr operands, std::vector<tally> tallies, row_codec output,
                                              change_source& input) {
  return triggered(
      add(std::make_unique<group_rule>(std::move(operands), std::move(tallies), output, input, *this)),
      input.has_trigger);
}

}  // namespace millrace::detail
