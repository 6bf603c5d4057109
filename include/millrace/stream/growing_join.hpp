#pragma once

// An inner join of two inputs that only grow. Each run takes their new rows and gives just the new pairs.

#include <millrace/exec/group_table.hpp>
#include <millrace/nodes/join.hpp>
#include <millrace/stream/circuit.hpp>

namespace millrace::detail {

template <class Columns>
struct linked_side {
  using columns = Columns;
  struct row {
    [[no_unique_address]] typename Columns::type payload;
    const row* earlier;
  };
};

/// Both sides' rows so far, newest first under each key.
template <class Key, class... Sides>
class growing_rows final : public undoable {
 public:
  struct group {
    stored_key<Key> key;
    tuple<const typename Sides::row*...> newest;
  };

  explicit growing_rows(std::size_t width) : heap(width) { keys.seek_always(); }

  void settle(bool is_accepted) override {
    for_each_index<2>([&](auto side) {
      for (std::size_t i = added[side].size(); !is_accepted && i-- > 0;) {
        auto& newest = at<side>(keys.template groups<group>()[added[side][i]].newest);
        newest = newest->earlier;
      }
      added[side].clear();
    });
  }

  group_table<Key> keys{sizeof(group)};
  arena rows;
  value_heap heap;
  plain_vector<row_id> added[2];  // the key of each row of this step
};

/// Left rows go first and meet the earlier right rows; right rows then meet all of the left ones.
template <class Join, class Held, std::size_t Side, class LeftSide, class RightSide, class Key, class Next>
struct growing_join_sink : relay<Next> {
  using own = type_at<Side, LeftSide, RightSide>;
  using pairs = joined_flow<packed_flow<typename LeftSide::columns>, Join, RightSide>;

  Held& held;
  Key key;
  decltype(Join::rules_type::where) condition;
  const function_ref<void()>* right_scan = nullptr;

  void start() {
    key.prime(this->step);
    prime(condition, this->step);
    if (Side == 0) this->next.start();
  }

  void finish() {
    if (Side != 0) return;
    (*right_scan)();
    this->next.finish();
  }

  template <class Flow>
  void push(const Flow& flow, lane& here) {
    const site where{this->step, here};
    auto* results = where.buffer<position_t<pairs>>(batch_rows);
    std::size_t count = 0;
    const auto emit = [&] {
      const arena::scope scope(here.scratch);
      if (count > 0) this->next.push(listed_flow<pairs>{{}, results, std::exchange(count, 0)}, here);
    };
    const auto add = [&](const auto* left, const auto* right) {
      results[count] = {&left->payload, right};
      if constexpr (Join::rules_type::has_where) {
        if (!is_true(condition(where.row(pairs{}, results[count])))) return;
      }
      if (++count == batch_rows) emit();
    };
    this->step.guard([&] {
      auto* keys = where.buffer<typename Key::type>(flow.capacity());
      auto* rows = held.rows.template array<typename own::row>(flow.capacity());
      std::size_t size = 0;
      flow.for_each([&](const position_t<Flow>& at) {
        if (key.store(where.row(flow, at), keys[size]))
          own::columns::set(rows[size++].payload, where.row(flow, at), held.heap);
      });
      held.rows.shrink_to(rows + size);
      const row_id* ids = held.keys.find_or_add(keys, size, here.scratch);
      for (std::size_t i = 0; i < size; ++i) {
        auto& newest = held.keys.template groups<typename Held::group>()[ids[i]].newest;
        held.added[Side].push_back(ids[i]);
        rows[i].earlier = std::exchange(at<Side>(newest), &rows[i]);
        for (const auto* other = at<1 - Side>(newest); other != nullptr; other = other->earlier) {
          if constexpr (Side == 0) {
            add(&rows[i], other);
          } else {
            add(other, &rows[i]);
          }
        }
      }
    });
    emit();
  }
};

template <class Join, class Left, class Right>
struct growing_join_plan : same_schema<Join> {
  static constexpr bool stateful = true;

  Left left;
  Right right;
  decltype(Join::keys) keys;
  typename Join::rules_type rules;
  std::shared_ptr<std::unique_ptr<undoable>> state;  // its type depends on the columns that are needed

  template <column_set Needed, class Next>
  decltype(auto) attach(node& step, Next& next) const {
    constexpr column_set left_kept = (Needed | Join::where_traits.reads).slice(0, width<Left>);
    constexpr column_set right_kept = Join::right_reads(Needed);
    using left_side = linked_side<packed_columns<Left, left_kept>>;
    using right_side = linked_side<packed_columns<Right, right_kept>>;
    using held = growing_rows<typename Join::left_key::type, left_side, right_side>;
    using left_sink = growing_join_sink<Join, held, 0, left_side, right_side, decltype(keys.left), Next>;
    using right_sink = growing_join_sink<Join, held, 1, left_side, right_side, decltype(keys.right), Next>;
    if (!*state) *state = std::make_unique<held>(std::max(width<Left>, width<Right>));
    auto& rows = static_cast<held&>(**state);
    run_state& run = step.run();
    auto scan = right.template attach<right_kept | decltype(keys.right)::traits.reads>(
        step, run.make<right_sink>(relay<Next>{step, next}, rows, keys.right, rules.where));
    const auto& later = run.make<function_ref<void()>>(run.make<decltype(scan)>(scan));
    return left.template attach<Join::left_reads(Needed)>(
        step, run.make<left_sink>(relay<Next>{step, next}, rows, keys.left, rules.where, &later));
  }
};

}  // namespace millrace::detail
