#pragma once

// Delta's types and ours.

#include <millrace/io/files/field_matching.hpp>
#include <millrace/record/batch.hpp>
#include <millrace/record/parse.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace millrace::detail::delta {

using json = nlohmann::json;

struct type_name {
  std::string_view name;
  data_type type;
};

inline constexpr type_name type_names[] = {
    {"boolean", {kind::boolean}},    {"byte", integer_type(8)},  {"short", integer_type(16)},
    {"integer", integer_type(32)},   {"long", integer_type(64)}, {"float", {kind::float32}},
    {"double", {kind::float64}},     {"string", {kind::text}},   {"date", {kind::date}},
    {"timestamp", {kind::datetime}}, {"binary", {kind::text}},   {"timestamp_ntz", {kind::datetime}},
};

/// Delta has no unsigned types, so they widen. Every field that we create is nullable.
constexpr data_type stored_type(data_type type) {
  if (type.is(kind::uint64)) return decimal_type(type.shape).or_null();
  return (type.is_integer() ? common_type(type, integer_type(8)) : type).or_null();
}

inline std::string spelling_of_type(const data_type& type) {
  for (const type_name& known : type_names) {
    if (known.type.id == type.id) return std::string(known.name);
  }
  return fmt::format("decimal({},{})", type.shape.precision, type.shape.scale);
}

/// None for a type that no field can take.
inline data_type type_from(const json& spelling) {
  if (!spelling.is_string()) return {};
  const auto& name = spelling.get_ref<const std::string&>();
  for (const type_name& known : type_names) {
    if (known.name == name) return known.type;
  }
  text_reader reader(name);
  decimal_shape shape{};
  if (!reader.take_word("decimal(") || reader.take_digits(2, shape.precision) == 0 || !reader.take(','))
    return {};
  reader.take(' ');
  const bool valid = reader.take_digits(2, shape.scale) > 0 && shape.precision >= std::max(shape.scale, 1)
                     && shape.precision <= max_precision;
  return valid ? decimal_type(shape) : data_type{};
}

struct field {
  std::string name;
  data_type type;
  std::string spelling;  // Delta's name for the type
  json metadata = json::object();
  bool is_partition = false;

  bool operator==(const field& other) const {
    return name == other.name && spelling == other.spelling && type.nullable == other.type.nullable
           && metadata == other.metadata;
  }
};

inline std::vector<field> parse_schema(const std::string& schema) {
  std::vector<field> fields;
  for (const json parsed = json::parse(schema); const json& each : parsed.at("fields")) {
    const json& type = each.at("type");
    fields.push_back({each.at("name"), type_from(type).or_null(each.at("nullable")),
                      type.is_string() ? type : type.at("type"), each.value("metadata", json::object())});
  }
  return fields;
}

inline std::string format_schema(std::span<const field> fields) {
  json list = json::array();
  for (const field& each : fields) {
    list.push_back({{"name", each.name},
                    {"type", each.spelling},
                    {"nullable", each.type.nullable},
                    {"metadata", each.metadata}});
  }
  return json{{"type", "struct"}, {"fields", list}}.dump();
}

inline std::vector<std::string> names_of(std::span<const field> fields) {
  std::vector<std::string> names;
  for (const field& each : fields) names.push_back(each.name);
  return names;
}

/// Their names are borrowed.
inline std::vector<column> columns_of(std::span<const field> fields) {
  std::vector<column> columns;
  for (const field& each : fields) columns.push_back({each.name, each.type});
  return columns;
}

inline std::string lower_case(std::string_view name) {
  std::string lower(name);
  for (char& letter : lower)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter | 0x20) : letter;
  return lower;
}

/// Names that Delta or Spark would refuse are refused here.
inline void add_field(std::vector<field>& fields, std::string_view name, const data_type& type) {
  if (name.empty() || name.find_first_of(" ,;{}()=\t\n") != std::string_view::npos)
    fail({"column ", in_quotes(name),
          ": a stored name is not empty and has no space, tab, line break or any of ,;{}()="});
  for (const field& earlier : fields) {
    if (earlier.name == name) fail({"the object has a field ", name, " already"});
    if (lower_case(earlier.name) == lower_case(name))
      fail({"columns ", earlier.name, " and ", name, " differ only by case"});
  }
  fields.push_back({std::string(name), stored_type(type), spelling_of_type(stored_type(type))});
}

}  // namespace millrace::detail::delta
