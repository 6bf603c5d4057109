#include "support/rows.hpp"

namespace {

struct Left {
  opt<int> K;
  std::string A;
};

struct Right {
  opt<int> Key;
  opt<std::string> B;
  int N;
};

auto left() { return input(std::vector<Left>{{1, "a"}, {2, "b"}, {{}, "c"}, {4, "d"}}); }
auto right() {
  return input(std::vector<Right>{{2, "x", 5}, {1, "y", 1}, {2, {}, 9}, {{}, "z", 0}, {3, "w", 0}});
}
auto keys() { return on("K"_col == "Key"_col); }
auto a_and_b() { return select("A"_col, "B"_col); }

}  // namespace

TEST_CASE("right and full joins add the right rows that nothing matched") {
  CHECK(rows_of(left() | right_join(right(), keys()) | a_and_b()) == "a,y; b,x; b,null; null,z; null,w");
  CHECK(rows_of(left() | full_join(right(), keys(), where("N"_col > 1)) | a_and_b())
        == "a,null; b,x; b,null; c,null; d,null; null,y; null,z; null,w");
}

TEST_CASE("null keys match in no kind of join") {
  struct Key {
    opt<int> K;
  };
  const auto rows = input(std::vector<Key>{{7}, {}, {}});
  CHECK(lines_of(rows | right_join<"R">(rows, on("K"_col == "K"_col))).size() == 1 + 3);
  CHECK(lines_of(rows | full_join<"R">(rows, on("K"_col == "K"_col))).size() == 1 + 5);
}

TEST_CASE("semi and anti joins only filter") {
  CHECK(rows_of(left() | semi_join(right(), keys()) | filter([](const Left& row) { return !row.A.empty(); }))
        == "1,a; 2,b");
  CHECK(rows_of(left() | anti_join(right(), keys())) == "null,c; 4,d");
  CHECK(rows_of(left() | anti_join(right(), keys(), where("N"_col > 4 * "K"_col))) == "1,a; null,c; 4,d");
}

TEST_CASE("a cross join pairs every row") {
  CHECK(lines_of(left() | cross_join(right())).size() == 1 + 20);
  CHECK(rows_of(left() | cross_join<"Other">(left(), where("Left.K"_col > 2 * "Other.K"_col))) == "4,d,1,a");
}

TEST_CASE("must_match and unique_right name the key") {
  CHECK_FAILS(rows_of(left() | filter("A"_col != "c") | join(right(), keys(), must_match())),
              "join: no right row matches the key 4");
  CHECK_FAILS(rows_of(left() | left_join(right(), keys(), unique_right())),
              "several right rows match the key 2");
  CHECK(rows_of(left() | filter("K"_col < 3)
                | join(right(), keys(), where("N"_col < 9), must_match(), unique_right()) | a_and_b())
        == "a,y; b,x");
}

TEST_CASE("a lookup gives exactly one row for each left row") {
  CHECK_FAILS(rows_of(left() | lookup(right(), keys())),
              "matches disagree, so pass first_by(...) or first_match(); the key is 2");
  CHECK(rows_of(left() | lookup(right(), keys()) | select("Key"_col)) == "1; 2; null; null");
  CHECK(rows_of(left() | lookup(right(), keys(), first_match()) | select("N"_col)) == "1; 5; null; null");
  CHECK(rows_of(left() | lookup(right(), keys(), first_by(desc("N"_col))) | a_and_b())
        == "a,y; b,null; c,null; d,null");
  CHECK(rows_of(left() | lookup(right(), keys(), where("N"_col > 5)) | select("N"_col))
        == "null; 9; null; null");
}

TEST_CASE("a multi-value lookup gathers lists") {
  struct Out {
    std::vector<opt<std::string>> B;
    std::vector<std::int64_t> N;
  };
  const auto gathered = left() | multi_lookup(right(), keys());
  const table<Out> rows = to_table<Out>(gathered);
  CHECK(rows[1].B == std::vector<opt<std::string>>{"x", {}});
  CHECK(collect<Out>(gathered).at(1).N == std::vector<std::int64_t>{5, 9});
  CHECK(rows[3].N.empty());
}

TEST_CASE("update takes the other input's values where keys match") {
  const auto rows =
      left() | update(right(), keys(), "A"_col = "B"_col, "K"_col = "N"_col * 10, first_by(desc("N"_col)));
  CHECK(header_of(rows) == "K,A");
  CHECK(rows_of(rows) == "10,y; 90,null; null,c; 4,d");
  CHECK_FAILS(rows_of(left() | update(right(), keys(), "A"_col = "B"_col)), "update: matches disagree");
  CHECK_FAILS(
      rows_of(left()
              | update(right(), keys(), "K"_col = "N"_col * std::int64_t{1'000'000'000}, first_match())),
      "does not fit int32_t");
  const std::vector<Left> changes{{4, "new"}};
  CHECK(collect<Left>(left() | update(input(changes), on("K"_col == "K"_col), "A"_col = "A"_col)).at(3).A
        == "new");
}

TEST_CASE("a filter after a join moves ahead of it where that is safe") {
  const auto both_sides = filter("A"_col != "a" && "N"_col > 1 && "N"_col > "K"_col);
  const auto inner = left() | join(right(), keys()) | both_sides;
  CHECK(rows_of(inner | a_and_b()) == "b,x; b,null");
  const auto labels = [](const run_report& report) {
    std::string all;
    for (const node_report& each : report.nodes) all += each.label.substr(0, each.label.find(' ')) + " ";
    return all;
  };
  CHECK(labels(report_of(inner)) == "input filter input filter join filter output ");
  CHECK(labels(report_of(left() | left_join(right(), keys()) | both_sides))
        == "input filter input left_join filter output ");
  CHECK(rows_of(left() | full_join(right(), keys()) | filter(is_null("A"_col)) | select("B"_col)) == "z; w");
  CHECK(rows_of(left() | join(right(), keys()) | filter("K"_col * 1'000'000'000 > 1'500'000'000)
                | select("A"_col))
        == "b; b");
  CHECK_FAILS(rows_of(left() | join(right(), keys(), must_match()) | filter("A"_col == "a")), "no right row");
}
