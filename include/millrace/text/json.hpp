#pragma once

// Needs millrace::text (simdjson). A path is $, then any of .key, ['any key'], [3] and [*].

#include <millrace/expr/cast.hpp>
#include <millrace/expr/function.hpp>
#include <millrace/nodes/call_columns.hpp>
#include <millrace/nodes/explode.hpp>

namespace millrace {
namespace detail {

/// A JSON object's values for some keys, in their order.
struct json_fields {
  const maybe<text>* values;
};

class json_path {
 public:
  explicit json_path(std::string_view path);

  /// Null for no match or malformed JSON.
  maybe<text> get(arena& scratch, text document) const;
  /// Each object that the path finds, or that is in an array that it finds. Malformed JSON is an error.
  list<json_fields> objects(arena& scratch, text document, column_span keys) const;

  /// The same for values of any kind, as JSON.
  list<text> items(arena& scratch, text document) const;

  std::uint64_t digest = 0;  // of its arguments, for a stream's definition

 private:
  struct steps;
  std::shared_ptr<const steps> steps_;
};

struct json_lookup {
  static constexpr std::string_view name = "get_json_object";
  json_path path;
  maybe<text> operator()(arena& scratch, text document) const { return path.get(scratch, document); }
};

struct json_items {
  static constexpr std::string_view name = "JSON_TABLE";
  json_path path;
  list<text> operator()(arena& scratch, text document) const { return path.items(scratch, document); }
};

struct json_objects {
  static constexpr std::string_view name = "flatten_json";
  json_path path;
  column_span keys;
  std::uint64_t digest = path.digest;  // the keys are the names of the columns that follow
  list<json_fields> operator()(arena& scratch, text document) const {
    return path.objects(scratch, document, keys);
  }
};

/// Field `I` of `R`, from the json_fields in column `Source`.
template <class R, std::size_t I, std::size_t Source>
struct json_field {
  using declared = value_at<record_schema<R>, I>;
  using type = std::conditional_t<textual<plain_t<declared>>, maybe_if<text, is_maybe<declared>>, declared>;
  static constexpr std::string_view name = fields<R>::names[I];
  static constexpr expression_traits traits{column_set::of(Source), true};

  template <class Row>
  type operator()(const Row& row) const {
    const maybe<text> found = row.template get<Source>().values[I];
    if (!found.valid) {
      if (!is_maybe<type>) fail({"key ", name, " is missing or null, but its field is not a std::optional"});
      return {};
    }
    if constexpr (textual<plain_t<type>>) {
      return convert<type>(found);
    } else {
      auto value = from_text<plain_t<type>>(found.value);
      if constexpr (is_decimal<plain_t<type>>)
        value.valid &= scan_number(found.value).is_exact_at(plain_t<type>::scale);
      if (!value.valid)
        fail({"key ", name, ": ", in_quotes(found.value), " does not fit ", name_of(type_of<type>).view()});
      return convert<type>(value);
    }
  }
};

template <class R, class Expression>
struct flatten_json_stage {
  static constexpr std::string_view name = "flatten_json";
  Expression objects;

  template <class In>
  auto after(const In& input) const {
    using bound = bound_t<In, Expression>;
    if constexpr (mistaken<bound>) {
      return bound{};
    } else if constexpr (!problem(In::columns).empty()) {
      return mistake<problem(In::columns)>{};
    } else {
      return without_nameless(with_fields<0, width<In>>(
          explode_plan<In, width<In>, unnamed, bound, false>{{}, input, objects.template bind<In>()}));
    }
  }

 private:
  static constexpr message problem(column_span columns) {
    for (const column& field : record_schema<R>::columns) {
      if (field.type.is(kind::other))
        return say("field \"", field.name, "\" is a ", name_of(field.type),
                   "; read nested JSON as a std::string");
      if (!find_column(columns, field.name).missing())
        return say("the input already has a column \"", field.name, "\"; rename or drop it");
    }
    return {};
  }

  template <std::size_t I, std::size_t Source, class In>
  static auto with_fields(const In& input) {
    if constexpr (I == fields<R>::count) {
      return input;
    } else {
      using field = json_field<R, I, Source>;
      return with_fields<I + 1, Source>(compute_plan<In, width<In>, field, field>{input, {}});
    }
  }
};

}  // namespace detail

/// The value at `path` as text: a string without its quotes, and anything else as JSON. Several matches come
/// as an array. Null if there is none, or the JSON on the way to it is malformed.
template <expression Text>
auto get_json_object(const Text& document, std::string_view path) {
  return detail::invoked(detail::json_lookup{detail::json_path(path)}, document);
}

/// A row for each object at `path`, or in the array there, with a column for each field of `R`.
template <record R, expression Text>
auto flatten_json(const Text& document, std::string_view path = "$") {
  using namespace detail;
  auto objects = invoked(json_objects{json_path(path), record_schema<R>::columns}, document);
  return chain_of(flatten_json_stage<R, decltype(objects)>{objects});
}

}  // namespace millrace

#ifndef MILLRACE_COMPILED
#include <millrace/text/impl/json.ipp>
#endif
