#pragma once

// What makes a Delta table an object: table properties, so the lake needs no second catalogue.

#include <millrace/lake/delta/protocol.hpp>
#include <millrace/lake/object.hpp>
#include <millrace/nodes/storage.hpp>

namespace millrace::detail::objects {

using delta::json;

inline constexpr int format_version = 2;
inline constexpr std::string_view format_property = "millrace.formatVersion";
inline constexpr std::string_view type_key = "millrace.type";
inline constexpr std::string_view system_key = "millrace.system";
inline constexpr std::string_view system_fields[] = {"DataSource", "DataSourceObject"};
/// A mapped DMO has no rows of its own. This feature makes other readers say so, where they would find none.
inline constexpr std::string_view mapped_feature = "millraceMappedObject";

inline constexpr std::pair<std::string_view, std::string object_definition::*> text_properties[] = {
    {"millrace.label", &object_definition::label},
    {"millrace.eventTime", &object_definition::event_time},
    {"millrace.recordModified", &object_definition::record_modified},
    {"millrace.currencyField", &object_definition::currency_field},
    {"millrace.currency", &object_definition::currency}};

constexpr field_type plain_field_type(const data_type& type) {
  if (type.is_number()) return field_type::number;
  if (type.is_time()) return type.is(kind::date) ? field_type::date : field_type::datetime;
  return type.is(kind::text)      ? field_type::text
         : type.is(kind::boolean) ? field_type::boolean
                                  : field_type::other;
}

template <class Enum>
std::optional<Enum> named_value(const json& name, Enum last) {
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (name == format_as(static_cast<Enum>(i))) return static_cast<Enum>(i);
  }
  return {};
}

inline field_type type_of_field(const delta::field& of) {
  return named_value(delta::member(of.metadata, type_key), field_type::other)
      .value_or(plain_field_type(of.type));
}

inline void set_type(delta::field& of, field_type type) {
  const field_type base = type <= field_type::url        ? field_type::text
                          : type <= field_type::currency ? field_type::number
                                                         : type;
  if (base != plain_field_type(of.type))
    fail({"field ", of.name, " is ", name_of(of.type).view(), ", so it cannot be ", format_as(type)});
  if (type != base) of.metadata[type_key] = format_as(type);
}

inline bool is_system(const delta::field& which) { return which.metadata.contains(system_key); }

inline delta::field system_field(std::string_view name) {
  return {std::string(name), {kind::text, true}, "string", {{system_key, true}}};
}

inline void require_exists(const delta::snapshot& table, const object_address& address) {
  if (table.exists()) return;
  fail({"the lake ", address.lake->native(), " has no object ", address.name,
        address.space.empty() ? "" : " in the data space ", address.space});
}

inline delta::snapshot latest(const object_address& address) {
  delta::snapshot table(address.folder());
  require_exists(table, address);
  return table;
}

inline std::int64_t agreed_version(source_agreement& agreement, std::string_view subject,
                                   function_ref<std::int64_t()> find_out) {
  return std::stoll(agreement.on(subject, [&] { return std::vector{std::to_string(find_out())}; })[0]);
}

/// Runs `work` outside any run, putting the object's name on its errors.
template <class Work>
auto about(const object_address& address, const Work& work) {
  try {
    return work();
  } catch (const std::exception& cause) {
    fail({address.name, ": ", cause.what()});
  }
}

struct definition : object_definition {
  using field_names = std::map<std::string, std::string>;  // the DLO's, by the DMO's

  std::vector<delta::field> fields;
  std::optional<std::map<std::string, field_names>> mappings;  // by DLO; only a mapped DMO has them
  int format = 0;                                              // 0 for a table that another program made

  definition() = default;

  explicit definition(const delta::snapshot& table) : fields(table.fields()) {
    if (!table.exists()) return;
    const auto parsed = [&](std::string_view name) {
      const std::string value = table.property(name);
      return value.empty() ? json() : json::parse(value);
    };
    delta::reading(table.table() / delta::log_folder, [&] {
      if (const json version = parsed(format_property); !version.is_null()) format = version;
      if (format > format_version)
        fail({table.table().native(), " is in format ", std::to_string(format),
              ", which needs a later Millrace"});
      if (const json key = parsed("millrace.primaryKey"); !key.is_null()) primary_key = key;
      if (const json mapped = parsed("millrace.mappings"); !mapped.is_null())
        mapped.get_to(mappings.emplace());
      if (const json& text = delta::member(table.metadata(), "description"); !text.is_null())
        description = text;
      if (!mappings) delta::require_readable(table);
    });
    for (const auto& [property, value] : text_properties) this->*value = table.property(property);
    category =
        named_value(table.property("millrace.category"), object_category::engagement).value_or(category);
  }

  /// A field's place, by its exact name; no_column if there is none.
  std::size_t place_of(std::string_view name) const {
    const auto found = std::ranges::find(fields, name, &delta::field::name);
    return found == fields.end() ? no_column : static_cast<std::size_t>(found - fields.begin());
  }

  /// The same by a name as a user spells it, which must find one.
  std::size_t find(std::string_view name) const {
    const column wanted{name};
    const field_matches match = match_fields({&wanted, 1}, delta::names_of(fields));
    if (!match.problem.empty()) fail({"the object has ", match.problem});
    return match.columns[0];
  }

  /// The field that qualifies `name`, if any.
  const delta::field* qualifier_of(std::string_view name) const {
    const auto found = std::ranges::find_if(fields, [&](const delta::field& each) {
      return is_qualifier_name(each.name, name) && each.type.is(kind::text);
    });
    return found == fields.end() ? nullptr : &*found;
  }

  /// The fully qualified key.
  std::vector<std::string> with_qualifiers(std::vector<std::string> key) const {
    for (std::size_t i = 0, given = key.size(); i < given; ++i) {
      const delta::field* qualifier = qualifier_of(key[i]);
      if (qualifier != nullptr && std::ranges::count(key, qualifier->name) == 0)
        key.push_back(qualifier->name);
    }
    return key;
  }

  void add_field(std::string_view name, const data_type& type) {
    for (const std::string_view reserved : system_fields) {
      if (delta::lower_case(name) == delta::lower_case(reserved))
        fail({name,
              " is a system field, which the library fills; rename or drop the column, and pass "
              "data_source(...) to say where rows are from"});
    }
    delta::add_field(fields, name, type);
  }

  void validate() const {
    const auto require = [&](const std::string& name, std::string_view role, std::string_view type,
                             auto fits) {
      if (!name.empty() && !fits(fields[find(name)].type))
        fail({"the ", role, " field, ", name, ", must be ", type});
    };
    require(event_time, "event time", "a date or a time", std::mem_fn(&data_type::is_time));
    require(record_modified, "record-modified", "a date or a time", std::mem_fn(&data_type::is_time));
    require(currency_field, "currency", "text", [](const data_type& type) { return type.is(kind::text); });
    if (category == object_category::engagement && event_time.empty())
      fail({"an Engagement object needs an event time; pass event_time(...)"});
    if (std::ranges::count(primary_key, currency_field) > 0)
      fail({"the currency field, ", currency_field, ", cannot be in the primary key"});
  }

  /// A new table does, and one that an earlier Millrace created. Another program's keeps its protocol.
  bool gains_change_feed(const delta::snapshot& table) const {
    return !table.exists()
           || (format == 1 && delta::member(table.protocol(), "minWriterVersion") == 2
               && delta::member(table.metadata(), "name").is_string()
               && place_of("_change_type") == no_column);
  }
  bool has_change_feed(const delta::snapshot& table) const {
    return gains_change_feed(table) || table.property("delta.enableChangeDataFeed") == "true";
  }

  /// The actions that give a table this definition: none if it has it.
  std::vector<json> actions_for(const delta::snapshot& table, std::string_view name) const {
    validate();
    json protocol = table.protocol();
    json metadata = table.metadata();
    if (!table.exists()) {
      metadata = {{"id", random_id()},
                  {"name", name},
                  {"format", {{"provider", "parquet"}, {"options", json::object()}}},
                  {"partitionColumns", json::array()},
                  {"createdTime", delta::now_in_milliseconds()}};
    }
    json& properties = metadata["configuration"];
    if (mappings) {
      protocol = {{"minReaderVersion", 3},
                  {"minWriterVersion", 7},
                  {"readerFeatures", {mapped_feature}},
                  {"writerFeatures", {mapped_feature}}};
      properties["millrace.mappings"] = json(*mappings).dump();
    } else if (gains_change_feed(table)) {
      protocol = {{"minReaderVersion", 1}, {"minWriterVersion", 4}};
      properties["delta.enableChangeDataFeed"] = "true";
    }
    properties[format_property] = std::to_string(format_version);
    properties["millrace.primaryKey"] = json(primary_key).dump();
    if (category != object_category::other) properties["millrace.category"] = format_as(category);
    for (const auto& [property, value] : text_properties) {
      if (!(this->*value).empty()) properties[property] = this->*value;
    }
    if (!description.empty()) metadata["description"] = description;
    if (fields != table.fields()) metadata["schemaString"] = delta::format_schema(fields);
    std::vector<json> actions;
    if (protocol != table.protocol()) actions.push_back({{"protocol", protocol}});
    if (metadata != table.metadata()) actions.push_back({{"metaData", metadata}});
    return actions;
  }
};

/// Refuses a job that leaves its data space.
inline void enter_space(run_state& run, const object_address& address) {
  if (address.space.empty()) return;
  if (const auto& first = run.once<std::string>("data space", address.space); first != address.space)
    fail({"a job keeps within one data space, but this one uses ", first, " and ", address.space});
}

}  // namespace millrace::detail::objects
