#include <millrace/io/csv.hpp>
#include <millrace/io/jsonl.hpp>

#include "support/files.hpp"

namespace {

struct Event {
  int id;
  opt<std::string> Tier;
  opt<decimal<38, 2>> Amount;
};

template <class... Options>
std::string events(std::string_view contents, const Options&... options) {
  const scratch_folder folder;
  return rows_of(input(jsonl_file<Event>(folder.with(contents, "a.jsonl"), options...)));
}

}  // namespace

TEST_CASE("JSON Lines as people save them read as clean ones") {
  const std::string expected = "1,a,2.50; 2,null,null";
  for (const char* contents : {"{\"id\":1,\"Tier\":\"a\",\"Amount\":2.5}\n{\"id\":2}\n",
                               "\xEF\xBB\xBF{ \"amount\" : \"2.50\" , \"tier__c\" : \"a\" , \"\\u0069d\" : 1 "
                               "} \r\n\r\n {\"id\":2.0,\"Tier\":null}",
                               "{\"id\":1,\"x\":{\"id\":[7]},\"tier\":\"b\",\"Tier\":\"\\u0061\",\"Amount\":"
                               "25e-1}\r{\"id\":\"2\",\"Amount\":\"\"}\r"}) {
    CHECK(events(contents) == expected);
    CHECK(events(contents, detail::sets<&detail::text_settings::chunk_bytes>{1}) == expected);
  }
  CHECK(events("").empty());
}

TEST_CASE("JSON keeps every digit, and any value reads as text") {
  CHECK(events(R"({"id":1,"Tier":900719925474099312,"Amount":123456789012345678901234567890.12})")
        == "1,900719925474099312,123456789012345678901234567890.12");
  CHECK(events(R"({"Tier": {"a": [1, "}"]} ,"id":1})") == R"(1,{"a": [1, "}"]},null)");
}

TEST_CASE("a key that comes late is found, and one that never comes is reported") {
  std::string contents;
  for (int i = 0; i < 30'000; ++i) contents += "{\"id\":1}\n";
  const scratch_folder folder;
  const auto rows = input(jsonl_file<Event>(folder.with(contents + R"({"id":2,"tier":"gold"})", "a.jsonl")));
  CHECK(rows_of(rows | aggregate("N"_col = count("Tier"_col))) == "1");
  CHECK(report_of(rows).nodes[0].notes == std::vector<std::string>{"no object has a key for Amount"});
  CHECK_FAILS(events(contents + R"({"id":2.75})"),
              "line 30001, column id: \"2.75\" has digits that would be lost");
}

TEST_CASE("a bad JSON line is an error that says why, or a reject") {
  CHECK_FAILS(events("{\"id\":1}\n{\"id\":2,\"Tier\":\"cut"), "line 2: it is not one JSON object");
  CHECK_FAILS(events("[{\"id\":1}]"), "is not a whole JSON object");
  CHECK_FAILS(events("{\n  \"id\": 1\n}\n"), "is not a whole JSON object");
  CHECK_FAILS(events("{\"id\":1}{\"id\":2}"), "text follows");
  CHECK_FAILS(events("{\"id\":1,\"id\":2}"), "two keys fit field id");
  CHECK_FAILS(events("{}"), "id is missing");
  CHECK_FAILS(events("{\"id\":1,\"Tier\":[1,,]}"), "line 1");
  CHECK_FAILS(events("{\"id\":1,\"Tier\":\"\xE9\"}"), "encoding(");
  CHECK_FAILS(events("{\"id\":1,\"x\":" + std::string(1000, '[') + std::string(1000, ']') + "}"),
              "more than 1,000 deep");
  CHECK(events("{\"id\":1,\"Tier\":\"\xE9\"}", encoding("CP1252")) == "1,é,null");

  const scratch_folder folder;
  CHECK(events("{\"id\":1}\n{\"Tier\":\"a\",\"id\":\"x\"}\n{\"id\":3}\n", rejects(folder / "bad.csv"))
        == "1,null,null; 3,null,null");
  CHECK(contents_of(folder / "bad.csv").find(",2,id,") != std::string::npos);
}

TEST_CASE("every type survives JSON Lines") {
  const scratch_folder folder;
  std::vector<Everything> rows = everything();
  std::tie(rows[0].Text, rows[0].Real) = std::tuple("\x01\\\t\"\r", -std::numeric_limits<double>::infinity());
  for (const char* name : {"a.jsonl", "a.jsonl.gz"}) {
    (input(rows) | output(jsonl_file(folder / name))).run();
    CHECK(collect<Everything>(input(jsonl_file<Everything>(folder / name))) == rows);
  }
  (input(rows) | select("Id"_col, "Text"_col, "Day"_col) | limit(2) | output(jsonl_file(folder / "b.jsonl")))
      .run();
  CHECK(contents_of(folder / "b.jsonl")
        == R"({"Id":-9223372036854775808,"Text":"\u0001\\\t\"\r","Day":"0001-01-01"}
{"Id":0,"Text":null,"Day":null}
)");
  CHECK(struct_for(jsonl_file(folder.with("{\"a\":1,\"b\":\"7\"}\n{\"c\":true}", "c.jsonl")), "S")
        == "struct S {\n  std::optional<std::int64_t> a;\n  std::optional<std::string> b;\n  std::optional<bool> c;\n};\n");
}
