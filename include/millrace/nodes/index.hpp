#pragma once

#include <millrace/nodes/aggregate.hpp>
#include <millrace/nodes/join_build.hpp>

namespace millrace {
namespace detail {

template <class Rows, class... Keys>
auto index_problem() {
  if constexpr (mistaken<Rows>) {
    return Rows{};
  } else if constexpr (sizeof...(Keys) == 0 || !(is_column_name<Keys> && ...)) {
    return mistake<say("by(...) takes one or more columns; compute any other key with transform first")>{};
  } else if constexpr (any_mistaken<decltype(bind_key<Rows>(Keys{}))...>) {
    return first_mistake<decltype(bind_key<Rows>(Keys{}))...>();
  }
}

template <class Rows, class... Bound>
auto index_of(const Rows& rows, const run_settings& settings) {
  using key = join_key<key_part<
      std::conditional_t<textual<plain_t<typename Bound::type>>, text, plain_t<typename Bound::type>>, Bound,
      false>...>;
  constexpr column_set all = column_set::first(width<Rows>);
  // An index outlasts its run, so it borrows no text.
  using sink = build_sink<key, packed_columns<pooled_schema<Rows, false>, all>>;

  run_state run(settings, Rows::stateful);
  const auto table = std::make_shared<join_table<typename key::type>>(run.thread_count(), width<Rows>,
                                                                      sizeof(typename sink::row));
  sink filler{run.add_root("make_index"), *table, {}};
  rows.template attach<all>(filler.step, filler)();
  run.commit();
  return built_index<Rows, key>{{}, table};
}

}  // namespace detail

MILLRACE_BEGIN_COMPLAINTS

/// Runs a pipeline now and keeps its rows in a hash table, to be the right side of any number of joins on
/// those keys. The index never changes, so threads may share it; copying it copies no rows.
template <detail::any_pipeline Rows, class... Keys, run_option... Options>
[[nodiscard]] auto make_index(const Rows& rows, const detail::key_list<Keys...>& /*keys*/,
                              const Options&... options) {
  using namespace detail;
  using problem = decltype(index_problem<Rows, Keys...>());
  if constexpr (mistaken<problem>) {
    using reported = mistake_in<problem, "make_index">;
    constexpr bool valid = is_reported<reported>;
    static_assert(valid, MILLRACE_COMPLAINT(reported));
    return poisoned{};
  } else {
    return index_of<Rows, bound_t<Rows, Keys>...>(rows, settings_from(options...));
  }
}

MILLRACE_END_COMPLAINTS

}  // namespace millrace
