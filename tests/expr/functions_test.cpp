#include "support/values.hpp"

// Expected values follow Spark's function reference; edge cases were worked out with Python.

TEST_CASE("casts round decimals, truncate integers and refuse the rest") {
  CHECK(value_of(cast<decimal<5, 2>>(lit(-2.675))) == "-2.68");
  CHECK(value_of(cast<int>(lit(-2.99_dec))) == "-2");
  CHECK(value_of(cast<std::uint8_t>(lit(255.9))) == "255");
  CHECK(value_of(cast<decimal<5, 1>>(lit(" +1.25e1 "))) == "12.5");
  CHECK(value_of(cast<std::string>(lit(1.50_dec))) == "1.50");
  CHECK(value_of(cast<bool>(lit("Yes"))) == "true");
  CHECK(value_of(cast<date>(at_time("1969-12-31T23:59:59"))) == "1969-12-31");
  CHECK(value_of(try_cast<int>(lit("1.5"))) == "null");
  CHECK(value_of(try_cast<std::int64_t>(lit(9223372036854775808.0))) == "null");
  CHECK(value_of(cast<int>(null_of<std::string>())) == "null");
  CHECK_FAILS(value_of(cast<int>(lit("x"))), "cannot cast \"x\" to int32_t");
  CHECK_FAILS(value_of(cast<std::int8_t>(lit(128))), "cannot cast 128");
  CHECK(type_in<Nothing>(cast<double>("Unused"_col)) == "double");
}

TEST_CASE("case_when, in, between, nullif and buckets follow three-valued logic") {
  const auto unknown = null_of<int>();
  CHECK(value_of(case_when(unknown > 0, 1, lit(true), 2.5_dec, 3)) == "2.5");
  CHECK(value_of(case_when(lit(false), "a")) == "null");
  CHECK(value_of(case_when(lit(false), lit(INT32_MAX) + 1, 0)) == "0");
  CHECK(type_in<Nothing>(case_when(unknown > 0, "a", "b")) == "text");
  CHECK(value_of(in(lit(1), unknown, 1)) == "true");
  CHECK(value_of(in(lit(2), unknown, 1)) == "null");
  CHECK(value_of(in(lit("b"), "a", "c")) == "false");
  CHECK(value_of(between(lit(5), unknown, 4)) == "false");
  CHECK(value_of(between(lit(4), unknown, 4)) == "null");
  CHECK(value_of(nullif(lit(2), unknown)) == "2");
  CHECK(value_of(greatest(unknown, -1, -0.5_dec)) == "-0.5");
  CHECK(value_of(bucket(lit(10), "low", 10, "mid", 20, "high")) == "mid");
  CHECK(value_of(bucket(on_day("2025-01-01"), "old", 2025y / 1 / 2, "new")) == "old");
  CHECK(value_of(bucket(unknown, "low", 10, "high")) == "null");
}

TEST_CASE("rounding is half away from zero, of the number as it prints") {
  CHECK(value_of(round(lit(-2.5))) == "-3");
  CHECK(value_of(round(lit(0.49999999999999994))) == "0");
  CHECK(value_of(round(lit(2.675), 2)) == "2.68");
  CHECK(value_of(round(lit(1e300), 2)) == "1e+300");
  CHECK(value_of(round(lit(1250), -2)) == "1300");
  CHECK(value_of(round(lit(99.5_dec))) == "100");
  CHECK(value_of(round(lit(9.995_dec), 2)) == "10.000");
  CHECK(value_of(ceil(lit(1.1), 1)) == "1.1");
  CHECK(value_of(floor(lit(-0.001), 1)) == "-0.1");
  CHECK(value_of(trunc(lit(-1.99_dec), 1)) == "-1.90");
  CHECK(value_of(log(lit(0))) == "null");
  CHECK_FAILS(value_of(abs(lit(INT32_MIN))), "overflow");
  CHECK_FAILS(value_of(round(lit(INT32_MAX), -1)), "overflow");
}

TEST_CASE("text functions count code points") {
  const auto word = lit("añb€");
  CHECK(value_of(substr(word, 2, 2)) == "ñb");
  CHECK(value_of(substr(word, -6, 3)) == "a");
  CHECK(value_of(substr(word, 9)).empty());
  CHECK(value_of(length(word)) == "4");
  CHECK(value_of(instr(word, "€")) == "4");
  CHECK(value_of(lpad(word, 7, "é-")) == "é-éañb€");
  CHECK(value_of(rpad(word, 2)) == "añ");
  CHECK(value_of(trim(word, "€a")) == "ñb");
  CHECK(value_of(replace(lit("aaaa"), "aa", "ñññ")) == "ññññññ");
  CHECK(value_of(split_part(lit("a--b--c"), "--", -3)) == "a");
  CHECK(value_of(concat(word, 1, 2.50_dec)) == "añb€12.50");
  CHECK(value_of(concat(word, null_of<int>())) == "null");
  CHECK(value_of(format_number(lit(-1234567.895_dec), 2)) == "-1,234,567.90");
  CHECK(value_of(format_number(lit(-123), 1)) == "-123.0");
  CHECK_FAILS(value_of(lpad(word, INT64_MAX)), "1 GiB");
}

TEST_CASE("like and contains agree with a plain recursive matcher") {
  const auto matches = [](auto& self, std::string_view value, std::string_view pattern) -> bool {
    if (pattern.empty()) return value.empty();
    if (pattern[0] == '%')
      return self(self, value, pattern.substr(1)) || (!value.empty() && self(self, value.substr(1), pattern));
    return !value.empty() && (pattern[0] == '_' || pattern[0] == value[0])
           && self(self, value.substr(1), pattern.substr(1));
  };
  std::mt19937 random(6);
  const auto made_of = [&](std::string_view letters, std::size_t longest) {
    std::string word(random() % longest, ' ');
    for (char& letter : word) letter = letters[random() % letters.size()];
    return word;
  };
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string value = made_of("ab", 24);
    const std::string pattern = made_of("ab%%_", 7);
    const std::string part = made_of("ab", 7);
    INFO(value, " ", pattern, " ", part);
    const auto widened = [](const std::string& ascii) { return value_of(replace(lit(ascii), "b", "€")); };
    REQUIRE(value_of(like(lit(widened(value)), widened(pattern)))
            == fmt::to_string(matches(matches, value, pattern)));
    REQUIRE(value_of(instr(lit(value), part)) == fmt::to_string(value.find(part) + 1));
  }
  CHECK_FAILS(like(lit("a"), "\\a"), "escape");
}

TEST_CASE("Salesforce ids gain their case-safe suffix") {
  CHECK(value_of(case_safe_id(lit("001Ab00000XyZab"))) == "001Ab00000XyZabIAF");
  CHECK(value_of(case_safe_id(lit("001Ab00000XyZaB"))) == "001Ab00000XyZaBIAV");
  CHECK(value_of(case_safe_id(lit("001Ab00000XyZaBIAV"))) == "001Ab00000XyZaBIAV");
  CHECK_FAILS(value_of(case_safe_id(lit("001"))), "not a Salesforce id");
}

TEST_CASE("map_values replaces listed spellings") {
  CHECK(value_of(map_values(lit("SFDC"), {{"Salesforce", {"salesforce.com", "SFDC"}}})) == "Salesforce");
  CHECK(value_of(map_values(lit("sfdc"), {{"Salesforce", {"SFDC"}}})) == "sfdc");
  CHECK(value_of(map_values(lit("sfdc"), {{"Salesforce", {"SFDC"}}}, "Other")) == "Other");
  CHECK_FAILS(map_values(lit(""), {{"A", {"x"}}, {"B", {"x"}}}), "listed under both");
}

TEST_CASE("months clamp, and weeks are ISO weeks") {
  CHECK(value_of(add_months(on_day("2024-01-31"), 1)) == "2024-02-29");
  CHECK(value_of(add_months(on_day("2025-02-28"), 1)) == "2025-03-28");
  CHECK(value_of(add_months(on_day("2025-03-31"), -13)) == "2024-02-29");
  const auto week = [](std::string_view iso) {
    return value_of(concat(yearofweek(on_day(iso)), "-W", weekofyear(on_day(iso))));
  };
  CHECK(week("2025-12-29") == "2026-W1");
  CHECK(week("2027-01-03") == "2026-W53");
  CHECK(value_of(date_trunc("week", at_time("1969-12-28T12:00:00"))) == "1969-12-22T00:00:00Z");
  CHECK(value_of(concat(fiscal_year(on_day("2025-02-01"), 2), "Q", fiscal_quarter(on_day("2025-01-31"), 2)))
        == "2026Q4");
  CHECK(value_of(fiscal_year(on_day("2025-12-31"), 1)) == "2025");
  CHECK_FAILS(value_of(date_add(on_day("2025-01-01"), INT64_MAX)), "overflow");
  CHECK_FAILS(value_of(make_date(lit(2025), 2, 29)), "no date");
  CHECK_FAILS(date_trunc("fortnight", on_day("2025-01-01")), "fortnight");
}

TEST_CASE("dates take Java's patterns") {
  const auto time = at_time("2025-03-04T17:06:07.089");
  CHECK(value_of(date_format(time, "EEEE d MMM ''yy 'at' h:mm:ss.SSS a, 'Q'Q D"))
        == "Tuesday 4 Mar '25 at 5:06:07.089 PM, Q1 63");
  CHECK(value_of(to_timestamp(lit("4 march 2025 12:06 am +0130"), "d MMMM yyyy h:mm a Z"))
        == "2025-03-03T22:36:00Z");
  CHECK(value_of(to_date(lit("20250704"), "yyyyMMdd")) == "2025-07-04");
  CHECK_FAILS(value_of(to_date(lit("31/04/2025"), "dd/MM/yyyy")), "\"31/04/2025\" is not a date of the form");
  CHECK_FAILS(date_format(time, "YYYY"), "YYYY is not supported");
  CHECK_FAILS(to_timestamp(lit(""), "hh:mm"), "12-hour");
}

TEST_CASE("lists are made, searched and joined") {
  CHECK(value_of(sequence(lit(5), 1)) == "[5, 4, 3, 2, 1]");
  CHECK(value_of(sequence(on_day("2024-02-28"), on_day("2024-03-02"), 2)) == "[2024-02-28, 2024-03-01]");
  CHECK_FAILS(value_of(sequence(lit(1), 5, -1)), "never reaches");
  CHECK_FAILS(value_of(sequence(lit(INT64_MIN), INT64_MAX)), "100 million");
  const auto items = lit(std::vector<opt<std::string>>{"a", {}, "b"});
  CHECK(value_of(size(items)) == "3");
  CHECK(value_of(array_join(items, "-")) == "a-b");
  CHECK(value_of(array_join(items, "-", "?")) == "a-?-b");
  CHECK(value_of(array_contains(items, "b")) == "true");
  CHECK(value_of(array_contains(items, "c")) == "null");
  CHECK(value_of(array_contains(sequence(lit(1), 3), 4)) == "false");
}
