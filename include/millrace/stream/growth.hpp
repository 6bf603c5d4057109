#pragma once

// Where rows only come and never go, a change needs no encoding or weights: the batch nodes run, fused, on
// the new rows alone, and an aggregate keeps its batch states.

#include <millrace/nodes/aggregate.hpp>
#include <millrace/stream/events.hpp>
#include <millrace/stream/growing_join.hpp>
#include <millrace/stream/jobs.hpp>
#include <millrace/stream/row_local.hpp>

namespace millrace::detail {

template <class Plan>
inline constexpr bool reads_events = false;
template <class R>
inline constexpr bool reads_events<input_plan<R, event_source<R>>> = true;

template <class Plan>
constexpr bool only_grows() {
  if constexpr (is_row_local<Plan>) {
    return !chain_traits<Plan>().runs_pipeline && only_grows<base_t<Plan>>();
  } else if constexpr (is_pipeline<Plan>) {
    return only_grows<std::remove_cvref_t<decltype(std::declval<Plan>().plan())>>();
  } else if constexpr (requires { typename Plan::takes_filters; }) {
    return Plan::kind == join_kind::inner && !Plan::has_checks && !join_traits<Plan>.runs_pipeline
           && only_grows<decltype(Plan::left)>() && only_grows<decltype(Plan::right)>();
  } else {
    return reads_events<Plan>;
  }
}

/// A plan that gives, each time that it runs, what this step adds to `plan`.
template <class Plan>
auto growth_of(const Plan& plan, circuit& whole) {
  if constexpr (is_row_local<Plan>) {
    define_chain(plan, "", whole);
    return rebased(plan, growth_of(base_of(plan), whole));
  } else if constexpr (is_pipeline<Plan>) {
    return pipeline_of(growth_of(plan.plan(), whole), plan.handle.label());
  } else if constexpr (reads_events<Plan>) {
    using row = typename Plan::record_type;
    if (whole.is_stored)
      fail({"a feed without a key keeps no rows, so only materialize and watch can read it"});
    whole.follow_feed(*plan.source.core);
    return input_plan<row, arriving_events<row>>{{}, {plan.source.core}};
  } else {
    define_join(plan, {whole});
    auto left = growth_of(plan.left, whole);
    auto right = growth_of(plan.right, whole);
    return growing_join_plan<Plan, decltype(left), decltype(right)>{
        {}, left, right, plan.keys, plan.rules, whole.new_undoable()};
  }
}

/// Whether a copy of its state keeps the result as it was, whatever is added later.
template <class Call>
concept has_flat_state =
    !has_slow_result<typename Call::function_type>
    && !std::same_as<typename Call::function_type, distinct_count>
    && (type_of<typename Call::input>.is_number() || type_of<typename Call::input>.is_time()
        || std::derived_from<typename Call::function_type, count_of>);

/// `Groups` is the plan, and `In` the growth of its input.
template <class Groups, class In, column_set Needed, class Aggregates, class... Keys>
class growing_groups final : public change_source {
  using key = tuple<typename Keys::type...>;

  struct group {
    stored_key<key> by;
    [[no_unique_address]] typename Aggregates::states state;
    bool exists;
    bool is_touched;
  };

 public:
  growing_groups(const Groups& plan, const In& input, std::string_view label)
      : change_source(codec_of<Groups, Needed>),
        input_(input),
        label_(label),
        keys_(plan.keys),
        aggregates_{plan.aggregates} {
    table_.seek_always();
  }

  void step(circuit& whole) override {
    run_state run(whole.settings, true);
    sink adder{run.add_root(label_), *this, keys_, aggregates_};
    input_.template attach<Groups::key_traits.reads | Aggregates::traits.reads>(adder.step, adder)();
    plain_vector<group*> going;
    plain_vector<group*> coming;
    for (std::size_t i = 0; i < touched_.size(); ++i) {
      if (earlier_[i].exists) going.push_back(&earlier_[i]);
      coming.push_back(&groups()[touched_[i]]);
    }
    send(going, -1, adder.step);
    send(coming, 1, adder.step);
    // With all of their keys, rows of different groups cannot cancel, and most groups may be new.
    if (Needed.rank(sizeof...(Keys)) < sizeof...(Keys)) return out.net();
    for (std::size_t i = 0, went = 0; i < touched_.size(); ++i) {
      if (!earlier_[i].exists) continue;
      change& before = out.items[went++];
      if (change& after = out.items[going.size() + i]; before.row == after.row)
        before.weight = after.weight = 0;
    }
    std::erase_if(out.items, [](const change& each) { return each.weight == 0; });
  }

  void settle(bool is_accepted) override {
    for (std::size_t i = 0; i < touched_.size(); ++i) {
      if (!is_accepted) groups()[touched_[i]] = earlier_[i];
      groups()[touched_[i]].is_touched = false;
    }
    touched_.clear();
    earlier_.clear();
  }

 private:
  struct sink {
    node& step;
    growing_groups& owner;
    tuple<Keys...> keys;
    Aggregates aggregates;

    void start() {
      prime(keys, step);
      aggregates.prime(step);
    }
    void finish() {}

    template <class Flow>
    [[gnu::flatten, gnu::noinline]] void push(const Flow flow, lane& here) {
      const site where{step, here};
      step.guard([&] {
        auto* sought = where.buffer<key>(flow.capacity());
        const auto listed = list_rows(flow, where, [&](std::size_t i, const position_t<Flow>& row) {
          for_each_index<sizeof...(Keys)>(
              [&](auto k) { set_value(at<k>(sought[i]), at<k>(keys)(where.row(flow, row))); });
        });
        const row_id* ids = owner.table_.find_or_add(sought, listed.size, here.scratch);
        for (std::size_t i = 0; i < listed.size; ++i)
          aggregates.add(owner.touch(ids[i]).state, where.row(flow, listed.rows[i]), owner.table_.memory);
      });
    }
  };

  group* groups() const { return table_.template groups<group>(); }

  group& touch(row_id id) {
    group& found = groups()[id];
    if (!found.is_touched) {
      earlier_.push_back(found);
      touched_.push_back(id);
      found.exists = found.is_touched = true;
    }
    return found;
  }

  void send(std::span<group* const> rows, std::int64_t weight, const node& step) {
    using flow = group_flow<group, Aggregates, typename Keys::type...>;
    for (std::size_t first = 0; first < rows.size(); first += batch_rows) {
      const arena::scope scope(scratch_);
      const listed_flow<flow> some{
          {nullptr, 0, step}, &rows[first], std::min(batch_rows, rows.size() - first)};
      emit(picked_batch<Groups, Needed>(some, scratch_), weight);
    }
  }

  In input_;
  std::string label_;
  tuple<Keys...> keys_;
  Aggregates aggregates_;
  group_table<key> table_{sizeof(group)};
  plain_vector<row_id> touched_;
  plain_vector<group> earlier_;  // each of those, as this step found it
  arena scratch_;
};

}  // namespace millrace::detail
