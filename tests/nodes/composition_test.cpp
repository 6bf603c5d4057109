#include <millrace/testing.hpp>

#include "support/rows.hpp"

namespace {

struct Sale {
  std::string Rep;
  decimal<9, 2> Amount;
  date Day;
};

struct Rep {
  std::string Name;
};

auto sales() {
  return input(std::vector<Sale>{{"a", 5, 2025y / 1 / 31}, {"b", 7, 2025y / 2 / 1}, {"a", 4, 2025y / 3 / 1}});
}

auto counting(int& rows) {
  return filter([&rows](const Sale&) { return ++rows > 0; });
}

}  // namespace

TEST_CASE("branch feeds several outputs from one scan") {
  int scanned = 0;
  std::vector<std::string> total;
  std::vector<std::string> first;
  const run_report report =
      (sales() | counting(scanned)
       | branch(select("Rep"_col) | limit(1) | output(support::lines_target(first)),
                aggregate("Total"_col = sum("Amount"_col)) | output(support::lines_target(total))))
          .run();
  CHECK(scanned == 3);
  CHECK(first == std::vector<std::string>{"Rep", "a"});
  CHECK(total == std::vector<std::string>{"Total", "16.00"});
  CHECK(report["aggregate"].rows_in == 3);
}

TEST_CASE("a cache runs once in each run, and a scalar is one value") {
  int scanned = 0;
  const auto revenue =
      cache(sales() | counting(scanned) | aggregate(by("Rep"_col), "Total"_col = sum("Amount"_col)));
  const auto best = revenue | filter("Total"_col == scalar(revenue | aggregate("M"_col = max("Total"_col))));
  CHECK(rows_of(best) == "a,9.00");
  CHECK(rows_of(best) == "a,9.00");
  CHECK(scanned == 6);
  const auto reps = sales() | select("Rep"_col);
  CHECK(rows_of(sales() | limit(1) | select("X"_col = scalar(reps | filter("Rep"_col == "z")))) == "null");
  CHECK_FAILS(rows_of(sales() | select("X"_col = scalar(reps))), "more than one row");
}

TEST_CASE("each run supplies its parameters and may fix now") {
  const auto recent =
      sales() | filter("Day"_col >= param<date>("since") && "Amount"_col > param<decimal<9, 2>>("least"))
      | select("Rep"_col);
  CHECK(rows_of(recent, "since"_param = 2025y / 2 / 1, "least"_param = 0) == "b; a");
  CHECK(rows_of(recent, "since"_param = date(2025y / 1 / 1), "least"_param = 4.5) == "a; b");
  CHECK_FAILS(rows_of(recent, "least"_param = 0), "filter: parameter since has no value");
  CHECK_FAILS(rows_of(recent, "since"_param = 5, "least"_param = 0), "parameter since is date");
  CHECK_FAILS(rows_of(recent, "since"_param = 2025y / 1 / 1, "least"_param = 0.001), "cannot hold");
  CHECK(rows_of(sales()
                    | select("M"_col = periods_from_now("Day"_col, "month"),
                             "Age"_col = datediff(current_date(), "Day"_col)),
                as_of(date(2025y / 2 / 28) + 23h))
        == "-1,28; 0,27; 1,-1");
}

TEST_CASE("explain shows nodes, loops and columns without running") {
  int scanned = 0;
  const auto job = sales() | filter("Amount"_col > 4)
                   | join(input(std::vector<Rep>()), on("Rep"_col == "Name"_col)) | aggregate(by("Name"_col))
                   | output([&](const Rep&) { ++scanned; });
  CHECK(explain(job)
        == "node             loop                              columns kept\n"
           "---------------  --------------------------------  ------------\n"
           "input Sale       starts                            Rep, Amount\n"
           "filter           fused; cut while hard to predict  Rep\n"
           "  input Rep      starts                            Name\n"
           "join             cut, to probe in stages           Name\n"
           "aggregate        ends one, starts another          Name\n"
           "output callback  ends                              Name\n");
  CHECK(explain(sales() | counting(scanned)).find("Rep, Amount, Day") != std::string::npos);
  CHECK(scanned == 0);
}

TEST_CASE("preview shows the first rows") {
  CHECK(preview(sales() | select("Rep"_col, "L"_col = sequence(1, length("Rep"_col))), 1)
        == "Rep  L\n---  ---\na    [1]\n");
}

TEST_CASE("same_rows prints a diff") {
  const auto names = sales() | select("Name"_col = "Rep"_col);
  const std::vector<Rep> shuffled{{"a"}, {"a"}, {"b"}};
  CHECK(same_rows(names, shuffled));
  CHECK(fmt::to_string(same_rows(names, shuffled, in_order)).find("- row 2 should be  \"a\"")
        != std::string::npos);
  CHECK(doctest::toString(same_rows(names, std::vector<Rep>{{"a"}, {"b"}, {"c"}}, threads(1)))
        == "expected 3 rows and got 3\n"
           "              Name\n"
           "------------  ----\n"
           "+ unexpected  \"a\"\n"
           "- missing     \"c\"\n");
}
