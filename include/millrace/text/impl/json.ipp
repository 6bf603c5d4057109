#pragma once

#include <millrace/record/text_builder.hpp>
#include <millrace/text/json.hpp>

#include <simdjson.h>

namespace millrace::detail {

struct json_path::steps {
  using value = simdjson::ondemand::value;
  using json_type = simdjson::ondemand::json_type;

  struct step {
    enum class by : std::uint8_t { key, index, each } way;
    std::string key;
    int index = 0;
  };
  std::vector<step> all;
  bool has_wildcard = false;

  /// Calls `visit` with a key's value, if the object has that key. simdjson's own search is much the faster,
  /// but compares keys as they are spelt, so it serves only where the document has no escapes.
  template <class Visit>
  static void find_key(simdjson::ondemand::object& object, std::string_view key, bool has_escapes,
                       const Visit& visit) {
    if (has_escapes) {
      for (simdjson::ondemand::field field : object) {
        if (field.unescaped_key(false).value() == key) return visit(field.value());
      }
    } else if (value found; const auto failure = object.find_field_unordered(key).get(found)) {
      if (failure != simdjson::NO_SUCH_FIELD) throw simdjson::simdjson_error(failure);
    } else {
      visit(found);
    }
  }

  /// Calls `visit` for each value that the steps from `depth` on lead to. Errors are simdjson's.
  template <class Visit>
  void walk(value& at, std::size_t depth, bool has_escapes, const Visit& visit) const {
    if (depth == all.size()) return visit(at);
    const step& next = all[depth];
    if (next.way == step::by::key && at.type() == json_type::object) {
      simdjson::ondemand::object object = at.get_object();
      find_key(object, next.key, has_escapes,
               [&](value& found) { walk(found, depth + 1, has_escapes, visit); });
    } else if (next.way != step::by::key && at.type() == json_type::array) {
      int index = 0;
      for (value item : at.get_array()) {
        if (next.way == step::by::each || index++ == next.index) walk(item, depth + 1, has_escapes, visit);
      }
    }
  }

  static bool has_escapes(text document) { return document.find('\\') != text::npos; }

  /// The document is wrapped in an array, so that a bare number or string is a value like any other.
  template <class Visit>
  void walk(arena& scratch, text document, const Visit& visit) const {
    thread_local simdjson::ondemand::parser parser;
    const std::size_t size = document.size() + 2;
    char* wrapped = text_room(scratch, size + simdjson::SIMDJSON_PADDING);
    wrapped[0] = '[';
    copy_text(wrapped + 1, document);
    wrapped[size - 1] = ']';
    simdjson::ondemand::document parsed = parser.iterate(wrapped, size, size + simdjson::SIMDJSON_PADDING);
    std::size_t roots = 0;
    for (value root : parsed.get_array()) {
      if (roots++ > 0) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
      walk(root, 0, has_escapes(document), visit);
    }
    if (!parsed.at_end()) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
  }

  /// An array that the path finds stands for its items. Nulls are left out.
  template <class Visit>
  void for_each_item(arena& scratch, text document, const Visit& visit) const {
    const auto unless_null = [&](value& item) {
      if (!item.is_null()) visit(item);
    };
    walk(scratch, document, [&](value& item) {
      if (item.type() != json_type::array) return unless_null(item);
      for (value each : item.get_array()) unless_null(each);
    });
  }

  /// Numbers keep their digits, so that a decimal loses none.
  static text json_of(value& item, arena& scratch) {
    const json_type type = item.type();
    const std::string_view raw = trimmed(item.raw_json().value(), " \t\r\n");
    if (type != json_type::object && type != json_type::array) {
      const bool valid = type == json_type::string || raw == "true" || raw == "false" || raw == "null"
                         || scan_number(raw).valid;
      if (!valid) throw simdjson::simdjson_error(simdjson::INCORRECT_TYPE);
      return raw;
    }
    char* compact = scratch.array<char>(raw.size() + simdjson::SIMDJSON_PADDING);
    std::size_t size = 0;
    if (const auto failure = simdjson::minify(raw.data(), raw.size(), compact, size))
      throw simdjson::simdjson_error(failure);
    return {compact, size};
  }

  static maybe<text> text_of(value& item, arena& scratch) {
    if (item.type() == json_type::string) return {scratch.copy(item.get_string().value()), true};
    const text json = json_of(item, scratch);
    return {json, json != "null"};
  }

  static json_fields fields_of(value& item, column_span keys, bool has_escapes, arena& scratch) {
    auto* values = scratch.array<maybe<text>>(keys.size());
    std::uninitialized_value_construct_n(values, keys.size());
    simdjson::ondemand::object object = item.get_object();
    if (has_escapes) {
      // In one pass, since the parser has room to unescape each string only once.
      for (simdjson::ondemand::field field : object) {
        const auto wanted = std::ranges::find(keys, field.unescaped_key(false).value(), &column::name);
        if (wanted != keys.end()) values[wanted - keys.begin()] = text_of(field.value(), scratch);
      }
    } else {
      for (std::size_t i = 0; i < keys.size(); ++i)
        find_key(object, keys[i].name, false,
                 [&](value& found) { set_value(values[i], text_of(found, scratch)); });
    }
    return {values};
  }
};

MILLRACE_DEFINE json_path::json_path(std::string_view path) : digest(hash_text(path)) {
  using by = steps::step::by;
  const auto refuse = [&] {
    fail({"JSON path ", in_quotes(path), ": it is $, then any of .key, ['any key'], [3] and [*]"});
  };
  steps parsed;
  text_reader reader(path);
  if (!reader.take('$')) refuse();
  const auto take_until = [&](std::string_view ends) {
    const std::string_view key = reader.rest().substr(0, reader.rest().find_first_of(ends));
    reader = text_reader(reader.rest().substr(key.size()));
    return std::string(key);
  };
  while (!reader.at_end()) {
    steps::step next{by::key, {}};
    if (reader.take('.')) {
      next.key = take_until(".[");
      if (next.key.empty() || next.key == "*") refuse();
    } else {
      if (!reader.take('[')) refuse();
      if (const std::string_view quote = reader.rest().substr(0, 1); reader.take_any("'\"")) {
        next.key = take_until(quote);
        reader.take_any(quote);
      } else {
        next.way = reader.take('*') ? by::each : by::index;
        if (next.way == by::index && reader.take_digits(9, next.index) == 0) refuse();
      }
      if (!reader.take(']')) refuse();
    }
    parsed.has_wildcard |= next.way == by::each;
    parsed.all.push_back(std::move(next));
  }
  steps_ = std::make_shared<const steps>(std::move(parsed));
}

MILLRACE_DEFINE maybe<text> json_path::get(arena& scratch, text document) const try {
  if (!steps_->has_wildcard) {
    maybe<text> found;
    steps_->walk(scratch, document,
                 [&](steps::value& item) { set_value(found, steps::text_of(item, scratch)); });
    return found;
  }
  text_builder array(scratch, 64);
  std::size_t count = 0;
  steps_->walk(scratch, document, [&](steps::value& item) {
    array.append(count++ == 0 ? "[" : ",");
    array.append(steps::json_of(item, scratch));
  });
  if (count <= 1)
    return {count == 0 ? text() : text(array.finish().substr(1)),
            count == 1};  // Spark leaves a lone match bare
  array.append("]");
  return {array.finish(), true};
} catch (const simdjson::simdjson_error&) {
  return {};
}

MILLRACE_DEFINE list<text> json_path::items(arena& scratch, text document) const try {
  list_builder<text> found(scratch);
  steps_->for_each_item(scratch, document,
                        [&](steps::value& item) { found.push_back(steps::json_of(item, scratch)); });
  return found.finish();
} catch (const simdjson::simdjson_error& cause) {
  fail({in_quotes(document), " is not JSON: ", cause.what()});
}

MILLRACE_DEFINE list<json_fields> json_path::objects(arena& scratch, text document, column_span keys) const
    try {
  list_builder<json_fields> found(scratch);
  const bool has_escapes = steps::has_escapes(document);
  steps_->for_each_item(scratch, document, [&](steps::value& item) {
    found.push_back(steps::fields_of(item, keys, has_escapes, scratch));
  });
  return found.finish();
} catch (const simdjson::simdjson_error& cause) {
  fail({in_quotes(document), " is not JSON with objects at that path: ", cause.what()});
}

}  // namespace millrace::detail
