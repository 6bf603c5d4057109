#pragma once

// Which column fills which field of a user's struct.

#include <millrace/nodes/flow.hpp>

namespace millrace::detail {

template <class Schema, class Out, std::size_t Field>
inline constexpr column_match field_source =
    std::same_as<typename Schema::record_type, Out>
        ? column_match{Field}
        : find_output_column(Schema::columns, fields<Out>::names[Field]);

constexpr message field_problem(const column& field, const column& source, bool fits, bool would_dangle) {
  const message both = say("field \"", field.name, "\" of ", field.qualifier, " (", name_of(field.type), ")");
  if (!fits) return say(both, " cannot hold every value of its column, which is ", name_of(source.type));
  if (source.type.nullable && !field.type.nullable) {
    return say(both, " cannot hold the nulls of its column; make it a std::optional, or use coalesce");
  }
  return would_dangle ? say(both, " is a std::string_view, which would dangle; make it a std::string")
                      : message{};
}

/// `Lasting`: the records outlive the batch.
template <class Schema, class Out, bool Lasting, std::size_t Field>
auto check_field() {
  constexpr column_match match = field_source<Schema, Out, Field>;
  constexpr const column& field = record_schema<Out>::columns[Field];
  if constexpr (match.missing()) {
    return mistake<say("for a field of ", field.qualifier, ", ",
                       lookup_problem(Schema::columns, field.name))>{};
  } else if constexpr (!match.unique()) {
    return mistake<say("two columns could fill field \"", field.name, "\"; rename or drop one")>{};
  } else if constexpr (!std::same_as<value_at<Schema, match.index>, value_at<record_schema<Out>, Field>>) {
    constexpr bool fits = fills<value_at<Schema, match.index>, value_at<record_schema<Out>, Field>>();
    constexpr bool would_dangle =
        Lasting && std::same_as<plain_t<value_at<record_schema<Out>, Field>>, std::string_view>
        && std::same_as<plain_t<value_at<Schema, match.index>>, text>;
    if constexpr (!field_problem(field, Schema::columns[match.index], fits, would_dangle).empty()) {
      return mistake<field_problem(field, Schema::columns[match.index], fits, would_dangle)>{};
    }
  }
}

template <class Schema, class Out, class Fields = every_index<record_schema<Out>>>
struct record_filler;

template <class Schema, class Out, std::size_t... Field>
struct record_filler<Schema, Out, std::index_sequence<Field...>> {
  /// A mistake if the schema cannot fill an `Out`.
  template <bool Lasting>
  static auto check() {
    if constexpr (any_mistaken<decltype(check_field<Schema, Out, Lasting, Field>())...>) {
      return first_mistake<decltype(check_field<Schema, Out, Lasting, Field>())...>();
    }
  }

  static constexpr column_set reads() {
    column_set all;
    (all.add(field_source<Schema, Out, Field>.index), ...);
    return all;
  }

  template <class Flow>
  static void fill(Out& out, const Flow& flow, const position_t<Flow>& at) {
    (assign(fields<Out>::template get<Field>(out),
            flow.template get<field_source<Schema, Out, Field>.index>(at)),
     ...);
  }

  /// As fill, but a field that turns null leaves its string in `spare`, to have it back without allocating.
  template <class Flow>
  static void refill(Out& out, Out& spare, const Flow& flow, const position_t<Flow>& at) {
    const auto refill_field = [&]<class Target>(Target& field, Target& other, const auto& value) {
      if constexpr (is_optional<Target> && !std::is_trivially_destructible_v<Target>) {
        if (field.has_value() != is_valid(value)) field.swap(other);
      }
      assign(field, value);
    };
    (refill_field(fields<Out>::template get<Field>(out), fields<Out>::template get<Field>(spare),
                  flow.template get<field_source<Schema, Out, Field>.index>(at)),
     ...);
  }
};

template <class Out>
[[gnu::noinline]] Out& new_record(std::vector<Out>& rows) {
  return rows.emplace_back();
}

template <class Schema, class Out, class Flow>
[[gnu::flatten, gnu::noinline]] void append_records(std::vector<Out>& rows, const Flow flow) {
  flow.for_each([&](const position_t<Flow>& at) {
    const bool is_quick = std::is_trivially_copyable_v<Out> && rows.size() != rows.capacity();
    record_filler<Schema, Out>::fill(is_quick ? rows.emplace_back() : new_record(rows), flow, at);
  });
}

/// Why `Rows`, a pipeline, cannot fill an `Out`; void if it can.
template <class Rows, class Out, bool Lasting>
auto filling_problem() {
  if constexpr (mistaken<Rows>) {
    return Rows{};
  } else {
    return record_filler<Rows, Out>::template check<Lasting>();
  }
}

}  // namespace millrace::detail
