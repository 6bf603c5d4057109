#pragma once

#include <millrace/lake/object.hpp>
#include <millrace/lake/write_options.hpp>
#include <millrace/nodes/output.hpp>

namespace millrace {
namespace detail {

std::unique_ptr<batch_writer> open_object(node& step, const object_address& address, column_span columns,
                                          const write_settings& settings);

template <class Key, class... Options>
struct object_target;

template <class... Key, class... Options>
struct object_target<key_columns<Key...>, Options...> : every_column_target {
  object_address address;
  write_mode mode;
  tuple<Options...> options;

  std::string name() const { return address.name; }
  std::string place() const { return address.folder(); }

  template <class Schema>
  static auto check() {
    if constexpr (any_mistaken<bound_t<Schema, Key>...>) {
      return mistake<say("primary key: ", decltype(first_mistake<bound_t<Schema, Key>...>())::complaint)>{};
    } else if constexpr ((type_of<typename bound_t<Schema, Key>::type>.is(kind::boolean) || ...)) {
      return mistake<say("a primary key cannot hold a bool, but got ",
                         describe_operands<Schema, bound_t<Schema, Key>...>())>{};
    } else if constexpr (any_mistaken<decltype(Options::template check<Schema>())...>) {
      return first_mistake<decltype(Options::template check<Schema>())...>();
    } else {
      return every_column_target::check<Schema>();
    }
  }

  template <class Schema>
  write_settings settings() const {
    write_settings all{mode, {bound_t<Schema, Key>::index...}};
    unpack(options, [&](const Options&... each) { (each.template apply_to<Schema>(all), ...); });
    return all;
  }

  template <class Schema>
  auto& open(node& step) const {
    return writing<Schema>(
        step, [&](column_span columns) { return open_object(step, address, columns, settings<Schema>()); });
  }
};

}  // namespace detail

/// Writes to an object, creating it from the pipeline's columns if need be.
template <class R, class... Key, write_option... Options>
auto output(const detail::lake_object<R>& object, detail::key_columns<Key...> /*key*/, write_mode mode,
            const Options&... options) {
  using namespace detail;
  using target = object_target<key_columns<Key...>, decltype(as_setting(options))...>;
  return chain_of(output_stage<target>{{{}, object.address(), mode, tuple_of(as_setting(options)...)}});
}

template <class R, class... Rest>
  requires(!(std::same_as<Rest, write_mode> || ...) || sizeof...(Rest) < 2)
auto output(const detail::lake_object<R>& /*object*/, const Rest&... /*rest*/) {
  return detail::chain_of(
      detail::mistaken_stage<"output", detail::say("an object needs its key and mode, as in output(object, "
                                                   "primary_key(\"Id\"_col), write_mode::replace)")>{});
}

}  // namespace millrace
