#pragma once

// How a DMO's definition follows from those of the DLOs that it maps.

#include <millrace/lake/objects/definition.hpp>

namespace millrace::detail::objects {

/// The DLO's field for each of the DMO's. A key's qualifier comes with it.
inline definition::field_names resolve_pairs(const definition& dlo, std::span<const field_pair> pairs) {
  definition::field_names names;
  for (const auto& [to, from] : pairs) {
    const delta::field& source = dlo.fields[dlo.find(from)];
    if (is_system(source)) fail({from, " is a system field, which cannot be mapped"});
    if (!names.emplace(to, source.name).second) fail({"two fields would fill ", to});
  }
  for (const auto& [to, from] : pairs) {
    if (const delta::field* qualifier = dlo.qualifier_of(names[to]))
      names.try_emplace("KQ_" + to, qualifier->name);
  }
  return names;
}

inline void add_mapping(definition& dmo, const std::string& name, const definition& dlo,
                        std::vector<field_pair> pairs) {
  for (std::size_t i = 0, all = pairs.empty() ? dlo.fields.size() : 0; i < all; ++i) {
    if (!is_system(dlo.fields[i])) pairs.push_back({dlo.fields[i].name, dlo.fields[i].name});
  }
  const definition::field_names names = resolve_pairs(dlo, pairs);
  for (const auto& [to, from] : names) pairs.push_back({to, from});  // the user's order, then the qualifiers
  for (const field_pair& each : pairs) {
    const delta::field& source = dlo.fields[dlo.find(names.at(each.to))];
    if (!source.type) fail({"no field holds ", source.name, ", which is ", source.spelling});
    if (dmo.place_of(each.to) == no_column) {
      dmo.add_field(each.to, source.type);
      set_type(dmo.fields.back(), type_of_field(source));
    } else if (const delta::field& held = dmo.fields[dmo.place_of(each.to)];
               !held.type.same_values(source.type)) {
      fail({"field ", source.name, " of ", name, " is ", source.spelling, ", but ", held.name, " is ",
            held.spelling});
    }
  }

  const auto in_dmo = [&](const std::string& field, std::string_view role) {
    const auto found = std::ranges::find(names, field, &definition::field_names::value_type::second);
    if (found == names.end()) fail({field, " must be mapped, as it is ", role, " of ", name});
    return found->first;
  };
  std::vector<std::string> key;
  for (const std::string& part : dlo.primary_key) key.push_back(in_dmo(part, "in the primary key"));
  const std::string event_time = dlo.event_time.empty() ? "" : in_dmo(dlo.event_time, "the event time");
  if (dmo.mappings->empty())
    std::tie(dmo.category, dmo.event_time, dmo.primary_key) = std::tie(dlo.category, event_time, key);
  if (dmo.category != dlo.category)
    fail({name, " is in the category ", format_as(dlo.category), ", not ", format_as(dmo.category)});
  if (dmo.event_time != event_time) fail({"the event time of ", name, " must fill ", dmo.event_time});
  dmo.primary_key = dmo.with_qualifiers(dmo.primary_key);
  if (!std::ranges::is_permutation(dmo.primary_key, dmo.with_qualifiers(key)))
    fail({"the primary key of ", name, " fills ", listed(key), ", not ", listed(dmo.primary_key)});
  (*dmo.mappings)[name] = names;
}

}  // namespace millrace::detail::objects
