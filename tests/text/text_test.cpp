#include "support/values.hpp"

TEST_CASE("case follows Unicode") {
  CHECK(value_of(upper(lit("Maße ﬁn"))) == "MASSE FIN");
  CHECK(value_of(lower(lit("ΟΔΟΣ İ É"))) == "οδος i̇ é");
  CHECK(value_of(upper(lit("@AZ[`az{ and more"))) == "@AZ[`AZ{ AND MORE");
  CHECK(value_of(lower(lit("@AZ[`az{ AND MORE"))) == "@az[`az{ and more");
  CHECK(value_of(lower(lit("@AZ[`"))) == "@az[`");
  CHECK_FAILS(value_of(upper(lit("caf\xE9"))), "not UTF-8");
}

TEST_CASE("regular expressions") {
  CHECK(value_of(regexp_replace(lit("a1 b22"), "([a-z])(\\d+)", "$2\\$$1")) == "1$a 22$b");
  CHECK(value_of(regexp_replace(lit("añ"), "x*", "-")) == "-a-ñ-");
  CHECK(value_of(regexp_replace(lit("aaa"), "^a", "")) == "aa");
  CHECK(value_of(regexp_extract(lit("abc"), "(x)")).empty());
  CHECK(value_of(split(lit("a;;b;"), ";")) == "[a, , b, ]");
  CHECK(value_of(split(lit("añ"), "")) == "[a, ñ]");
  CHECK(value_of(size(split(lit(""), ",|;"))) == "1");
  CHECK_FAILS(regexp_like(lit(""), "("), "pattern \"(\"");
  CHECK_FAILS(regexp_extract(lit(""), "a"), "no group 1");
}

TEST_CASE("time zones agree with the standard library's") {
  CHECK(value_of(to_utc_timestamp(at_time("2025-03-09T02:30"), "America/New_York"))
        == "2025-03-09T07:30:00Z");  // skipped
  CHECK(value_of(to_utc_timestamp(at_time("2025-11-02T01:30"), "America/New_York"))
        == "2025-11-02T05:30:00Z");  // repeated
  CHECK(value_of(from_utc_timestamp(at_time("2025-01-01"), "-03:30")) == "2024-12-31T20:30:00Z");
  CHECK_FAILS(from_utc_timestamp(at_time("2025-01-01"), "Mars/Olympus"), "not a time zone");
  for (const char* name : {"Europe/Paris", "Australia/Lord_Howe"}) {
    const detail::time_zone ours(name);
    const std::chrono::time_zone* theirs = std::chrono::locate_zone(name);
    for (datetime time = date(1880y / 1 / 1); time < date(2110y / 1 / 1); time += 431h + 17min) {
      const auto local = theirs->to_local(time);
      REQUIRE(ours.to_local(time).time_since_epoch() == local.time_since_epoch());
      REQUIRE(ours.to_utc(ours.to_local(time)) == theirs->to_sys(local, std::chrono::choose::earliest));
    }
  }
}

TEST_CASE("JSON paths find any key") {
  const auto document = lit(R"({"\u0069d":1,"zip code":"x\ny","2025":3.10 ,"o":{ "a" : [1, null] }})");
  const auto at = [&](std::string_view path) { return value_of(get_json_object(document, path)); };
  CHECK(at("$.id") == "1");
  CHECK(at("$['zip code']") == "x\ny");
  CHECK(at("$.2025") == "3.10");
  CHECK(at("$.o") == R"({"a":[1,null]})");
  CHECK(at("$.o.a[1]") == "null");
  CHECK(at("$.id.deeper") == "null");
  for (const char* broken : {"", R"({"a":1)", R"({"a":oops})", R"({"a":1},{"a":2})", R"({"a":1}],[2)"})
    CHECK(value_of(get_json_object(lit(broken), "$.a")) == "null");
  CHECK(value_of(get_json_object(lit(std::string(100'000, '[') + std::string(100'000, ']')), "$.a"))
        == "null");
  CHECK_FAILS(at("o.a"), "JSON path");
}

TEST_CASE("flatten_json makes rows and columns") {
  struct Cart {
    int Id;
    opt<std::string> Json;
  };
  struct Item {
    std::string sku;
    opt<decimal<20, 2>> price;
  };
  const auto items = [](const char* json) {
    return rows_of(input(std::vector<Cart>{{1, json}, {2, {}}}) | flatten_json<Item>("Json"_col, "$.items")
                   | drop("Json"_col));
  };
  CHECK(items(R"({"items":[{"price":123456789012345678.91,"sku":"a"},{"sku":"b","x":[]}]})")
        == "1,a,123456789012345678.91; 1,b,null");
  CHECK(items(R"({"items":{"sku":7}})") == "1,7,null");
  CHECK(items("{}").empty());
  CHECK_FAILS(items(R"({"items":[{}]})"), "flatten_json: key sku is missing");
  CHECK_FAILS(items(R"({"items":[{"sku":"a","price":0.125}]})"), "\"0.125\" does not fit");
  CHECK_FAILS(items(R"({"items":[1]})"), "is not JSON with objects");
}
