#pragma once

// One transform at work. A step reads what changed, saves the state, and makes one commit whose txn names
// that state; so after a kill both are old or both are new.

#include <millrace/lake/streams/outbox.hpp>
#include <millrace/lake/streams/target.hpp>

namespace millrace::detail::streams {

class runner {
 public:
  /// With a `fresh_start`, which says why, all saved progress is set aside.
  runner(const transform_request& request, const registration& entry, std::string fresh_start)
      : request_(request),
        entry_(entry),
        names_({}, true),
        columns_(output_columns(names_, request.columns)),
        table_(request.target.folder()),
        commits_(entry.commits_to(table_)),
        state_(entry.state_folder(table_.table()), fresh_start.empty() ? commits_ : -1),
        whole_(request.settings.run, state_, entry, request.target),
        fresh_start_(std::move(fresh_start)) {
    whole_.trigger = request.settings.trigger;
    if (request.settings.rejects) whole_.rejected.emplace();
    rejects_table_ = whole_.new_table();
    result_ = &request.wire(whole_);
    if (!whole_.trigger.empty() && !result_->has_trigger)
      fail({"triggered_by: it follows no source called ", whole_.trigger});
    define_the_rest();
    if (request.open_outlet)
      outbox_.emplace(request.open_outlet(columns_), result_->codec, whole_.state, state_);
    if (state_.manifest().is_null()) return;
    if (state_.manifest().at("definition") != digest()) throw lost_place{"its definition has changed"};
    for (auto& [source, position] : whole_.positions.items())
      position = delta::member(state_.manifest().at("sources"), source);
    checked_version_ = state_.manifest().at("after");
  }

  bool reads_clock() const { return whole_.reads_clock && !request_.settings.run.now; }
  void fix_clock() { whole_.settings.now = names_.now(); }
  bool has_news() const { return whole_.is_first_step() || whole_.has_news(); }

  run_report step() {
    const auto start = std::chrono::steady_clock::now();
    const bool is_fresh = state_.manifest().is_null();
    const json before = whole_.positions;
    objects::writer_presence presence(table_.table());
    catch_up_with_target();
    if (whole_.is_first_step()) send_what_is_due();
    whole_.step();
    run_report report;
    for (const followed_source* each : whole_.sources)
      report.nodes.push_back(line_for("input " + each->name(), *each));
    node_report& line = report.nodes.emplace_back(
        line_for("output " + (outbox_ ? request_.outlet_name : request_.target.name), *result_));
    if (is_fresh && !fresh_start_.empty()) line.notes.push_back("recomputed in full, as " + fresh_start_);
    if (is_fresh || whole_.positions != before || state_.has_changes() || !result_->out.items.empty()) {
      presence.enter();
      commit(is_fresh, line.notes);
      send_what_is_due();
    } else {
      line.notes.emplace_back("nothing changed");
    }
    report.elapsed = std::chrono::steady_clock::now() - start;
    return report;
  }

 private:
  static node_report line_for(std::string label, const change_source& of) {
    std::int64_t rows = 0;
    for (const change& each : of.out.items) rows += std::abs(each.weight);
    return {std::move(label), 0, rows, rows, 0, {}, {}};
  }

  void send_what_is_due() {
    if (!outbox_ || state_.manifest().is_null() || delta::member(entry_.read(), "sent") == stamp()) return;
    outbox_->send();
    entry_.update({{"sent", stamp()}});
  }

  json stamp() const {
    return fmt::format("{} of {}", commits_, table_.metadata().at("id").get<std::string>());
  }

  bool owns_target() const { return request_.writing.mode == write_mode::replace; }
  std::string digest() const { return fmt::format("{:016x}", hash_text(whole_.definition)); }

  void define_the_rest() {
    const transform_settings& settings = request_.settings;
    const write_settings& writing = request_.writing;
    json rest{settings.trigger, settings.version, settings.rejects.has_value(),
              writing.mode,     writing.key,      writing.unmapped_fields};
    if (request_.open_outlet) rest.push_back(request_.outlet_name);
    for (const column& each : columns_) rest.push_back(each.name);
    for (const sort_column& each : writing.dedup_order)
      rest.push_back({each.index, each.descending, each.nulls_first});
    for (const run_settings::argument& each : settings.run.arguments) rest.push_back({each.name, each.value});
    if (whole_.reads_clock && settings.run.now) rest.push_back(settings.run.now->time_since_epoch().count());
    if (settings.run.currency) {
      rest.push_back(settings.run.currency->code);
      for (const exchange_rate& each : settings.run.currency->rates)
        rest.push_back({each.From, fmt::to_string(each.Rate)});
    }
    whole_.define(rest.dump(-1, ' ', false, json::error_handler_t::replace));
  }

  /// Others may add to a shared target, but not undo what the transform wrote.
  void catch_up_with_target() {
    if (table_.exists() && !table_.is_in_log()) table_ = delta::snapshot(table_.table());
    table_.advance();
    if (entry_.commits_to(table_) != commits_)
      throw lost_place{request_.target.name + " was dropped, restored or written under this name by another"};
    if (state_.manifest().is_null()) return;
    while (checked_version_ < table_.version()) {
      if (!fs::exists(delta::entry_path(table_.table(), ++checked_version_)))
        throw lost_place{"the history of " + request_.target.name + " is missing"};
      const std::vector<json> actions = delta::read_entry(table_.table(), checked_version_);
      const auto any_has = [&](std::string_view action, std::string_view name, const json& value) {
        return std::ranges::any_of(actions, [&](const json& each) {
          return delta::member(delta::member(each, action), name) == value;
        });
      };
      if (any_has("txn", "appId", entry_.application())) continue;
      const json info = delta::commit_info(actions);
      const bool replaces =
          any_has("commitInfo", "operation", "RESTORE")
          || delta::member(delta::member(info, "operationParameters"), "mode") == "Overwrite";
      if (replaces
          || (owns_target() && (any_has("add", "dataChange", true) || any_has("remove", "dataChange", true))))
        throw lost_place{
            fmt::format("another writer changed {} in version {}", request_.target.name, checked_version_)};
    }
  }

  void commit(bool is_fresh, std::vector<std::string>& notes) {
    const bool clears = is_fresh && owns_target();
    std::optional<stored_state> earlier;
    if (is_fresh && (outbox_ || !clears)) earlier.emplace(entry_.state_folder(table_.table()), commits_);
    static constexpr column mark[] = {{"Transform", {kind::text}}};
    const column_span columns = outbox_ ? mark : columns_;
    const write_settings writing = outbox_ ? write_settings{write_mode::replace, {0}} : request_.writing;
    target_changes changes(table_, request_, columns, writing);
    if (outbox_) {
      outbox_->gather(result_->out, earlier ? &*earlier : nullptr);
    } else {
      changes.gather(*result_, whole_.state,
                     earlier ? earlier->keys_in(target_table) : std::vector<std::string>());
    }
    changes.settle();
    if (whole_.rejected) write_rejects(*whole_.rejected, whole_.state, rejects_table_, request_);
    const std::int64_t base = table_.version();
    state_.save(commits_ + 1, {{"definition", digest()},
                               {"sources", whole_.positions},
                               {"after", base},
                               {"time", delta::now_in_milliseconds()}});
    checked_version_ = base;
    if (is_fresh) entry_.pin(table_.table(), base);

    objects::merge merge(changes.mapping(), changes.rows(), clears);
    scheduler threads(request_.settings.run.threads > 0 ? request_.settings.run.threads : available_cores());
    delta::commit_until_won(table_, [&] {
      if (table_.version() != base) catch_up_with_target();
      const objects::field_mapping current(table_, request_.target.name, columns, writing,
                                           currency_of(request_.settings.run));
      current.require_same_layout(changes.mapping());
      merge.prepare(table_, threads);
      delta::commit next("STREAMING UPDATE", {{"queryId", request_.name}});
      for (json& action : current.defined().actions_for(table_, request_.target.name))
        next.add(std::move(action));
      next.add({{"txn", {{"appId", entry_.application()}, {"version", commits_ + 1}}}});
      for (const auto& [path, file] : table_.files()) {
        if (clears) next.remove(file);
      }
      merge.add_to(next);
      return next;
    });
    ++commits_;
    checked_version_ = table_.version();
    whole_.state.commit();
    state_.remove_superseded();
    merge.counts().add_notes(notes);
    notes.push_back(fmt::format("version {}", table_.version()));
    objects::merge_small_files(table_, threads, notes);
  }

  const transform_request& request_;
  const registration& entry_;
  run_state names_;  // holds those of the columns
  column_span columns_;
  delta::snapshot table_;
  std::int64_t commits_;
  stored_state state_;
  stored_circuit whole_;
  std::string fresh_start_;
  std::string rejects_table_;
  change_source* result_ = nullptr;
  std::optional<outbox> outbox_;
  std::int64_t checked_version_ = -1;  // of the target
};

}  // namespace millrace::detail::streams
