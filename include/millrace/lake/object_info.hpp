#pragma once

// What there is to know about an object.

#include <millrace/record/format.hpp>

#include <vector>

namespace millrace {

/// Data 360's field types. Email, phone and URL are kinds of text; percent and currency of number.
enum class field_type : std::uint8_t {
  text,
  email,
  phone,
  url,
  number,
  percent,
  currency,
  boolean,
  date,
  datetime,
  other
};

enum class object_category : std::uint8_t { other, profile, engagement };

enum class object_kind : std::uint8_t { dlo, stored_dmo, mapped_dmo };

/// Fields are named; an empty name means that there is none.
struct object_definition {
  std::string label;
  std::string description;
  object_category category = object_category::other;
  std::vector<std::string> primary_key;  // with its qualifiers
  std::string event_time;
  std::string record_modified;
  std::string currency_field;
  std::string currency;  // the one that its writers use

  bool operator==(const object_definition&) const = default;
};

struct field_info {
  std::string name;
  field_type type = field_type::other;
  std::string stored_as;  // Delta's name for the type
};

/// fmt prints it.
struct object_info : object_definition {
  std::string name;
  std::string space;  // of a DMO
  object_kind kind = object_kind::dlo;
  std::vector<field_info> fields;
  std::vector<std::string> mapped_from;
  std::int64_t version = 0;
  std::int64_t rows = 0;
  std::int64_t files = 0;
  std::int64_t bytes = 0;
};

struct version_info {
  std::int64_t version = 0;
  datetime time;
  std::string operation;
};

struct vacuum_result {
  std::size_t files = 0;
  std::uintmax_t bytes = 0;
};

constexpr std::string_view format_as(field_type type) {
  constexpr std::string_view names[] = {"Text",     "Email",   "Phone", "URL",      "Number", "Percent",
                                        "Currency", "Boolean", "Date",  "DateTime", "Other"};
  return names[static_cast<std::size_t>(type)];
}

constexpr std::string_view format_as(object_category category) {
  constexpr std::string_view names[] = {"Other", "Profile", "Engagement"};
  return names[static_cast<std::size_t>(category)];
}

constexpr std::string_view format_as(object_kind kind) {
  constexpr std::string_view names[] = {"DLO", "stored DMO", "mapped DMO"};
  return names[static_cast<std::size_t>(kind)];
}

}  // namespace millrace
