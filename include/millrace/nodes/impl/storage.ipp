#pragma once

#include <millrace/nodes/storage.hpp>

namespace millrace::detail {

class renaming_source final : public batch_source {
 public:
  renaming_source(std::shared_ptr<const batch_source> source, std::vector<renamed_field> mappings)
      : source_(std::move(source)), mappings_(std::move(mappings)) {}

  std::string name() const override { return source_->name(); }
  std::vector<found_column> columns() const override { return source_->columns(); }
  std::string place() const override { return source_->place(); }
  std::string host_name() const override { return source_->host_name(); }
  bool has_parts() const override { return source_->has_parts(); }
  void check(node& step, column_span fields) const override { source_->check(step, renamed(step, fields)); }
  void scan(node& step, const scan_request& request) const override {
    source_->scan(step, {renamed(step, request.columns), request.wanted, request.deliver, request.ranges});
  }

  const std::shared_ptr<const batch_source>& inner() const { return source_; }

  column_span renamed(node& step, column_span fields) const {
    auto& copy = step.run().make<plain_vector<column>>();
    copy.append(fields);
    for (const renamed_field& each : mappings_) copy[each.field].name = each.column;
    return copy;
  }

 private:
  std::shared_ptr<const batch_source> source_;
  std::vector<renamed_field> mappings_;
};

MILLRACE_DEFINE std::vector<std::string> source_agreement::on(
    std::string_view subject, function_ref<std::vector<std::string>()> find_out) {
  for (const auto& [known, fact] : facts) {
    if (known == subject) return fact;
  }
  return facts.emplace_back(subject, find_out()).second;
}

MILLRACE_DEFINE std::shared_ptr<const batch_source> with_renamed_fields(
    std::shared_ptr<const batch_source> source, std::vector<renamed_field> mappings) {
  if (mappings.empty()) return source;
  return std::make_shared<renaming_source>(std::move(source), std::move(mappings));
}

MILLRACE_DEFINE std::pair<std::shared_ptr<const batch_source>, column_span> without_renaming(
    node& step, const std::shared_ptr<const batch_source>& source, column_span fields) {
  const auto* renaming = dynamic_cast<const renaming_source*>(source.get());
  if (renaming == nullptr) return {source, fields};
  return {renaming->inner(), renaming->renamed(step, fields)};
}

MILLRACE_DEFINE void announce_source(node& step, const batch_source& source, column_span fields) {
  if (step.run().settings().explaining) step.run().places().emplace_back(source.place(), false);
  if (step.run().settings().checking) step.guard([&] { source.check(step, fields); });
}

MILLRACE_DEFINE column_span output_columns(run_state& run, column_span columns) {
  auto& named = run.make<plain_vector<column>>();
  named.append(columns);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!is_prefixed_on_output(columns, i)) continue;
    named[i].name = run.make<std::string>(joined({columns[i].qualifier, "_", columns[i].name}));
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (is_prefixed_on_output(named, i))
      fail({"two columns would be written as ", named[i].name, "; rename or drop one"});
  }
  return named;
}

}  // namespace millrace::detail
