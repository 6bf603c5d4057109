#pragma once

// The typed face of a lake object: a source for input(), and a target for output().

#include <millrace/expr/column.hpp>
#include <millrace/nodes/output.hpp>

#include <filesystem>

namespace millrace {

enum class write_mode : std::uint8_t {
  replace,  ///< leaves exactly this run's rows
};

namespace detail {

struct object_address {
  std::shared_ptr<const std::filesystem::path> lake;  // keeps a temporary lake alive
  std::string name;

  std::filesystem::path folder() const { return std::filesystem::weakly_canonical(*lake / (name + "__dll")); }
};

struct write_settings {
  std::vector<std::size_t> key;  // among the pipeline's columns
  write_mode mode = write_mode::replace;
  bool keep_last = false;
};

std::unique_ptr<batch_writer> open_object(node& step, const object_address& address, column_span columns,
                                          const write_settings& settings);

template <class R>
struct lake_object : stored_input<R> {
  object_address address;
};

template <class... Names>
struct key_columns {};

struct last_row_wins {
  static void apply_to(write_settings& settings) { settings.keep_last = true; }
};

template <class... Key>
struct object_target : every_column_target {
  object_address address;
  write_settings settings;

  std::string name() const { return address.name; }

  template <class Schema>
  static auto check() {
    if constexpr (any_mistaken<bound_t<Schema, Key>...>) {
      return mistake<say("primary key: ", decltype(first_mistake<bound_t<Schema, Key>...>())::complaint)>{};
    } else if constexpr ((type_of<typename bound_t<Schema, Key>::type>.is(kind::boolean) || ...)) {
      return mistake<say("a primary key cannot hold a bool, but got ",
                         describe_operands<Schema, bound_t<Schema, Key>...>())>{};
    } else {
      return every_column_target::check<Schema>();
    }
  }

  template <class Schema>
  auto& open(node& step) const {
    write_settings keyed = settings;
    keyed.key = {bound_t<Schema, Key>::index...};
    return writing<Schema>(step,
                           [&](column_span columns) { return open_object(step, address, columns, keyed); });
  }
};

}  // namespace detail

template <class T>
concept write_option =
    requires(const T& option, detail::write_settings& settings) { option.apply_to(settings); };

/// The columns that are unique in an object. Null is one key value like any other.
template <detail::fixed_string... Names>
  requires(sizeof...(Names) > 0)
detail::key_columns<detail::column_name<Names>...> primary_key(detail::column_name<Names>... /*columns*/) {
  return {};
}

/// Of different rows with one key, the last in input order wins; without this they are an error.
inline detail::last_row_wins keep_last() { return {}; }

/// Writes to a lake object, creating it from the pipeline's columns if need be.
template <class R, class... Key, write_option... Options>
auto output(const detail::lake_object<R>& object, detail::key_columns<Key...> /*key*/, write_mode mode,
            const Options&... options) {
  detail::object_target<Key...> target{{}, object.address, {{}, mode}};
  (options.apply_to(target.settings), ...);
  return detail::chain_of(detail::output_stage<decltype(target)>{std::move(target)});
}

template <class R, class... Rest>
  requires(!(std::same_as<Rest, write_mode> || ...) || sizeof...(Rest) < 2)
auto output(const detail::lake_object<R>& /*object*/, const Rest&... /*rest*/) {
  return detail::chain_of(
      detail::mistaken_stage<"output", detail::say("an object needs its key and mode, as in output(object, "
                                                   "primary_key(\"Id\"_col), write_mode::replace)")>{});
}

}  // namespace millrace
