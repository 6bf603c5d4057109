#pragma once

// SQL's names for the library's functions and operators.

#include <millrace/millrace.hpp>
#include <millrace/sql/scope.hpp>

namespace millrace::detail::sql {

/// `parameters` has a letter for each: e an expression, s constant text, i a constant integer. A last *
/// repeats the one before it.
struct signature {
  std::string_view name = "";
  std::string_view parameters = "";
  std::size_t least = 0;
  std::uint64_t hash = hash_of(name);

  constexpr bool repeats() const { return parameters.ends_with('*'); }
  constexpr bool takes(std::size_t count) const {
    return count >= least && (repeats() || count <= parameters.size());
  }
  constexpr char parameter(std::size_t rank) const {
    return rank < parameters.size() && parameters[rank] != '*' ? parameters[rank] : 'e';
  }
};

template <class Build>
struct function_entry {
  signature called;
  Build build;
};
template <class Build>
function_entry(signature, Build) -> function_entry<Build>;

/// A date stays a date, and a time keeps its time of day.
template <int Months, int Days, int Seconds>
struct time_shift {
  static constexpr std::string_view name = Months > 0     ? (Months > 1 ? "INTERVAL YEAR" : "INTERVAL MONTH")
                                           : Days > 0     ? (Days > 1 ? "INTERVAL WEEK" : "INTERVAL DAY")
                                           : Seconds > 60 ? "INTERVAL HOUR"
                                           : Seconds > 1  ? "INTERVAL MINUTE"
                                                          : "INTERVAL SECOND";
  static constexpr std::string_view needs = "a date or time, and a whole number";
  static constexpr data_type rule(data_type time, data_type count) {
    return {!time.is_time() || !count.is(kind::int32) ? kind::none : Seconds > 0 ? kind::datetime : time.id};
  }

  template <class R, class Time>
  static R apply(Time time, std::int64_t count) {
    const date day = std::chrono::floor<std::chrono::days>(time);
    const date moved = Months > 0 ? months_added{}(day, count * Months)
                                  : days_added{}(day, count * Days + count * Seconds / 86'400);
    return std::chrono::floor<typename R::duration>(moved + (time - day)
                                                    + std::chrono::seconds(count * Seconds % 86'400));
  }
};

template <int Months, int Days, int Seconds>
inline constexpr function_entry interval{{time_shift<Months, Days, Seconds>::name, "ee", 2},
                                         [](const auto& time, const auto& count) {
                                           return applied(time_shift<Months, Days, Seconds>{}, time, count);
                                         }};

/// As a balanced tree, since a long one would be too deep for the compiler.
template <bool Decisive, std::size_t First, std::size_t Count, class Parts>
constexpr auto connected(const Parts& parts) {
  if constexpr (Count == 1) {
    return at<First>(parts);
  } else {
    return applied(connective<Decisive>{}, connected<Decisive, First, (Count + 1) / 2>(parts),
                   connected<Decisive, First + (Count + 1) / 2, Count / 2>(parts));
  }
}

inline constexpr std::string_view json_items_function = "JSON_TABLE items";

#define MILLRACE_AS(name, function, parameters, least)                                           \
  function_entry {                                                                               \
    {name, parameters, least}, [](const auto&... given) { return millrace::function(given...); } \
  }
#define MILLRACE_SQL(function, parameters, least) MILLRACE_AS(#function, function, parameters, least)
#define MILLRACE_OPERATOR(name, operation)                                      \
  function_entry {                                                              \
    {name, "ee", 2}, [](const auto& a, const auto& b) { return a operation b; } \
  }

// clang-format off
inline constexpr auto functions = tuple_of(
    MILLRACE_OPERATOR("=", ==), MILLRACE_OPERATOR("<>", !=), MILLRACE_OPERATOR("<", <), MILLRACE_OPERATOR("<=", <=),
    MILLRACE_OPERATOR(">", >), MILLRACE_OPERATOR(">=", >=), MILLRACE_OPERATOR("+", +), MILLRACE_OPERATOR("-", -),
    MILLRACE_OPERATOR("*", *), MILLRACE_OPERATOR("/", /), MILLRACE_OPERATOR("%", %),
    function_entry{{"AND", "e*", 2}, [](const auto&... all) { return connected<false, 0, sizeof...(all)>(tuple_of(all...)); }},
    function_entry{{"OR", "e*", 2}, [](const auto&... any) { return connected<true, 0, sizeof...(any)>(tuple_of(any...)); }},
    function_entry{{"NOT", "e", 1}, [](const auto& value) { return !value; }},
    function_entry{{"negative", "e", 1}, [](const auto& value) { return -value; }},
    function_entry{{"isnotnull", "e", 1}, [](const auto& value) { return !is_null(value); }},
    MILLRACE_AS("isnull", is_null, "e", 1), MILLRACE_AS("CASE", case_when, "e*", 2), MILLRACE_AS("if", case_when, "eee", 3),
    MILLRACE_AS("IN", in, "e*", 2), MILLRACE_AS("BETWEEN", between, "eee", 3), MILLRACE_SQL(coalesce, "e*", 1),
    MILLRACE_AS("ifnull", coalesce, "ee", 2), MILLRACE_AS("nvl", coalesce, "ee", 2), MILLRACE_SQL(nullif, "ee", 2),
    MILLRACE_SQL(greatest, "e*", 2), MILLRACE_SQL(least, "e*", 2),
    function_entry{{"bucket", "e*", 2}, [](const auto&... given) { return applied(range_label{}, given...); }},

    MILLRACE_SQL(abs, "e", 1), MILLRACE_SQL(exp, "e", 1), MILLRACE_SQL(sqrt, "e", 1), MILLRACE_SQL(log, "ee", 1),
    MILLRACE_AS("ln", log, "e", 1), MILLRACE_SQL(power, "ee", 2), MILLRACE_AS("pow", power, "ee", 2),
    MILLRACE_SQL(mod, "ee", 2), MILLRACE_SQL(round, "ee", 1), MILLRACE_SQL(ceil, "ee", 1),
    MILLRACE_AS("ceiling", ceil, "ee", 1), MILLRACE_SQL(floor, "ee", 1), MILLRACE_SQL(trunc, "es", 2),
    MILLRACE_SQL(trunc, "ee", 1),

    MILLRACE_SQL(concat, "e*", 1), MILLRACE_SQL(concat_ws, "e*", 2), MILLRACE_SQL(length, "e", 1),
    MILLRACE_SQL(substr, "eee", 2), MILLRACE_AS("substring", substr, "eee", 2), MILLRACE_SQL(instr, "ee", 2),
    function_entry{{"left", "ee", 2}, [](const auto& value, const auto& count) { return substr(value, 1, count); }},
    function_entry{{"right", "ee", 2}, [](const auto& value, const auto& count) {
      return substr(value, greatest(length(value) - count + 1, 1), count);
    }},
    MILLRACE_SQL(trim, "ee", 1), MILLRACE_SQL(ltrim, "ee", 1), MILLRACE_SQL(rtrim, "ee", 1), MILLRACE_SQL(lpad, "eee", 2),
    MILLRACE_SQL(rpad, "eee", 2), MILLRACE_SQL(replace, "eee", 2), MILLRACE_SQL(split_part, "eee", 3),
    MILLRACE_SQL(contains, "ee", 2), MILLRACE_SQL(starts_with, "ee", 2), MILLRACE_AS("startswith", starts_with, "ee", 2),
    MILLRACE_SQL(ends_with, "ee", 2), MILLRACE_AS("endswith", ends_with, "ee", 2), MILLRACE_SQL(format_number, "ee", 2),
    MILLRACE_SQL(case_safe_id, "e", 1),
    function_entry{{"like", "ess", 2}, [](const auto& value, std::string_view pattern, std::string_view escape = "\\") {
      if (escape.size() != 1) fail({"LIKE: an ESCAPE is one character"});
      return like(value, pattern, escape[0]);
    }},

    MILLRACE_SQL(year, "e", 1), MILLRACE_SQL(quarter, "e", 1), MILLRACE_SQL(month, "e", 1), MILLRACE_SQL(day, "e", 1),
    MILLRACE_AS("dayofmonth", day, "e", 1), MILLRACE_SQL(hour, "e", 1), MILLRACE_SQL(minute, "e", 1),
    MILLRACE_SQL(second, "e", 1), MILLRACE_SQL(dayofyear, "e", 1), MILLRACE_SQL(dayofweek, "e", 1),
    MILLRACE_SQL(weekofyear, "e", 1), MILLRACE_SQL(yearofweek, "e", 1), MILLRACE_SQL(fiscal_year, "ei", 2),
    MILLRACE_SQL(fiscal_quarter, "ei", 2), MILLRACE_SQL(date_add, "ee", 2), MILLRACE_SQL(datediff, "ee", 2),
    function_entry{{"date_sub", "ee", 2}, [](const auto& when, const auto& days) { return date_add(when, -days); }},
    MILLRACE_SQL(add_months, "ee", 2), MILLRACE_SQL(months_between, "ee", 2), MILLRACE_SQL(last_day, "e", 1),
    MILLRACE_SQL(make_date, "eee", 3), MILLRACE_SQL(date_trunc, "se", 2), MILLRACE_SQL(periods_from_now, "es", 2),
    MILLRACE_SQL(current_date, "", 0), MILLRACE_SQL(current_timestamp, "", 0), MILLRACE_AS("now", current_timestamp, "", 0),
    MILLRACE_SQL(date_format, "es", 2), MILLRACE_SQL(to_date, "es", 1), MILLRACE_SQL(to_timestamp, "es", 1),
    interval<12, 0, 0>, interval<1, 0, 0>, interval<0, 7, 0>, interval<0, 1, 0>, interval<0, 0, 3600>, interval<0, 0, 60>,
    interval<0, 0, 1>,

    MILLRACE_SQL(sequence, "eee", 2), MILLRACE_SQL(size, "e", 1), MILLRACE_SQL(array_contains, "ee", 2),
    MILLRACE_SQL(array_join, "eee", 2),

#ifdef MILLRACE_TEXT
    MILLRACE_SQL(upper, "e", 1), MILLRACE_SQL(lower, "e", 1), MILLRACE_SQL(regexp_like, "es", 2),
    MILLRACE_SQL(regexp_extract, "esi", 2), MILLRACE_SQL(regexp_replace, "ess", 3), MILLRACE_SQL(split, "esi", 2),
    MILLRACE_SQL(get_json_object, "es", 2), MILLRACE_SQL(from_utc_timestamp, "es", 2), MILLRACE_SQL(to_utc_timestamp, "es", 2),
    function_entry{{json_items_function, "es", 2}, [](const auto& document, std::string_view path) {
      return invoked(json_items{json_path(path)}, document);
    }},
#endif

    MILLRACE_SQL(count, "e", 0), MILLRACE_SQL(count_if, "e", 1), MILLRACE_SQL(unique, "e", 1), MILLRACE_SQL(sum, "e", 1),
    MILLRACE_SQL(avg, "e", 1), MILLRACE_SQL(min, "e", 1), MILLRACE_SQL(max, "e", 1), MILLRACE_SQL(median, "e", 1),
    MILLRACE_SQL(var, "e", 1), MILLRACE_AS("variance", var, "e", 1), MILLRACE_AS("var_samp", var, "e", 1),
    MILLRACE_SQL(varp, "e", 1), MILLRACE_AS("var_pop", varp, "e", 1), MILLRACE_SQL(stddev, "e", 1),
    MILLRACE_AS("stddev_samp", stddev, "e", 1), MILLRACE_SQL(stddevp, "e", 1), MILLRACE_AS("stddev_pop", stddevp, "e", 1));
// clang-format on

#undef MILLRACE_AS
#undef MILLRACE_SQL
#undef MILLRACE_OPERATOR

inline constexpr auto signatures =
    unpack(functions, [](const auto&... each) { return std::array{each.called...}; });

constexpr std::size_t function_named(std::string_view name) {
  const std::uint64_t hash = hash_of(name);
  for (std::size_t i = 0; i < signatures.size(); ++i) {
    if (signatures[i].hash == hash) return i;
  }
  return no_column;
}

/// The first argument that should be a constant and is not, or 0.
constexpr std::size_t missing_constant(const tree& parsed, std::size_t call, const signature& called) {
  for (std::size_t each = parsed[call].first, rank = 0; each != 0; each = parsed[each].next, ++rank) {
    const tree_node& given = parsed[each];
    if (called.parameter(rank) == 's' && given.kind != node_kind::string && given.kind != node_kind::quoted)
      return each;
    if (called.parameter(rank) == 'i' && (given.kind != node_kind::number || !given.type.is(kind::int32)))
      return each;
  }
  return 0;
}

/// The entry that fits a call, or no_column. Those of one name are side by side.
constexpr std::size_t function_for(const tree& parsed, std::size_t call) {
  const std::size_t count = parsed.child_count(call);
  const std::size_t first = function_named(parsed[call].name);
  for (std::size_t i = first; i < signatures.size() && signatures[i].hash == signatures[first].hash; ++i) {
    if (signatures[i].takes(count) && missing_constant(parsed, call, signatures[i]) == 0)
      return signatures[i].name == "bucket" && count % 2 == 1 ? no_column : i;
  }
  return no_column;
}

inline constexpr std::string_view needs_text = " needs millrace::text; link it";

/// Why none does.
constexpr message unfit_call(const tree& parsed, std::size_t call) {
  const std::string_view name = parsed[call].name;
  if (const std::size_t first = function_named(name); first != no_column) {
    const signature& called = signatures[first];
    if (const std::size_t argument = missing_constant(parsed, call, called); argument != 0)
      return say(name, " needs its patterns, units, paths and options as constants");
    const message most = called.repeats()                          ? say(" or more")
                         : called.parameters.size() > called.least ? say(" to ", called.parameters.size())
                                                                   : message{};
    return say(name, " takes ", called.least, most, called.name == "bucket" ? " (an even number of)" : "",
               " arguments, not ", parsed.child_count(call));
  }
  if (hash_of(name) == keyword("explode").hash) return say("EXPLODE must be a whole item of SELECT");
  for (const std::string_view elsewhere :
       {"upper", "lower", "regexp_like", "regexp_extract", "regexp_replace", "split", "get_json_object",
        "from_utc_timestamp", "to_utc_timestamp"}) {
    if (hash_of(name) == hash_of(elsewhere)) return say(name, needs_text);
  }
  std::array<column, signatures.size()> names{};
  for (std::size_t i = 0; i < names.size(); ++i) names[i].name = signatures[i].name;
  return say("no function ", name, hint_among(names, name));
}

}  // namespace millrace::detail::sql
