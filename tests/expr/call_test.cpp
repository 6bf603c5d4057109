#include "support/rows.hpp"

namespace {

struct Person {
  std::string Name;
  opt<std::int64_t> Age;
  decimal<9, 2> Spend;
};

std::vector<Person> people() { return {{"a rather long name, not inline", 30, 1.5_dec}, {"b", {}, 2}}; }

double score(double spend, int age) { return spend * age; }

}  // namespace

TEST_CASE("call passes columns as the function asks for them") {
  const auto rows =
      input(people())
      | select("A"_col = call(score, "Spend"_col, "Age"_col),
               "B"_col = call([](opt<std::int64_t> age) { return age.value_or(-1); }, "Age"_col),
               "C"_col = call([](const std::string& name) { return std::string_view(name).substr(0, 3); },
                              "Name"_col),
               "D"_col = call([](auto name) { return name.size() > 1 ? opt<std::string>("long") : nullopt; },
                              "Name"_col));
  CHECK(rows_of(rows) == "45,30,a r,long; null,-1,b,null");
  CHECK_FAILS(
      rows_of(input(people()) | select("A"_col = call(score, "Spend"_col, "Age"_col * 1'000'000'000))),
      "does not fit int32_t");
}

TEST_CASE("a function runs once for each row that needs it") {
  int calls = 0;
  const auto counted = transform("N"_col = call([&](std::string_view) { return ++calls; }, "Name"_col));
  CHECK(rows_of(input(people()) | counted | filter("N"_col > 0) | select("N"_col, "M"_col = "N"_col * 2))
        == "1,2; 2,4");
  CHECK(rows_of(input(people()) | counted | select("Spend"_col)) == "1.50; 2.00");
  CHECK(calls == 2);
}

TEST_CASE("a lambda takes the row while it is the user's struct") {
  const auto nodes = filter([](const Person& row) { return row.Age.has_value(); })
                     | transform("Size"_col = [](const auto& row) { return row.Name.size(); })
                     | select("Size"_col);
  CHECK(rows_of(input(people()) | nodes) == "30");
  CHECK(rows_of(input(table<Person>(people())) | nodes) == "30");
}

TEST_CASE("what a function throws becomes an error with the cause nested") {
  const auto rows =
      input(people())
      | named("Check", filter([](const Person&) -> bool { throw std::out_of_range("too old"); }));
  CHECK_FAILS(rows_of(rows), "Check: too old");
  try {
    rows_of(rows);
  } catch (const error& failure) {
    CHECK_THROWS_AS(std::rethrow_if_nested(failure), std::out_of_range);
  }
}
