#include "support/changes.hpp"

namespace {

struct Counted {
  opt<int> Group;
  opt<std::int64_t> N;
};

}  // namespace

TEST_CASE_FIXTURE(changing_rows, "row-local nodes follow changes") {
  struct Part {
    opt<int> Id;
    opt<std::string> Word;
  };
  const auto parts =
      items() | filter("Price"_col > 0 && !like("Word"_col, "z%")) | transform("Id"_col = "Id"_col > 4);
  check<Part>(items() | filter("Price"_col > 0) | explode("Id"_col = sequence(0, "Id"_col % 3))
              | append(items() | select("Id"_col = "Id"_col % 3), disjoint_schemas()) | order_by("Id"_col));
  check<Counted>(parts | aggregate(by("Group"_col), "N"_col = count_if("Id"_col)));
}

TEST_CASE_FIXTURE(changing_rows, "every aggregate follows changes") {
  struct Summary {
    opt<std::int64_t> N, Distinct, Ids;
    opt<decimal<38, 8>> Sum, Mean;
    opt<std::string> First, Last;
    opt<double> Real, Middle, Spread;
  };
  const auto summary = [](const auto& keys) {
    return aggregate(keys, "N"_col = count("Word"_col), "Distinct"_col = unique("Word"_col),
                     "Ids"_col = sum("Id"_col), "Sum"_col = cast<decimal<38, 8>>(sum("Price"_col)),
                     "Mean"_col = avg("Price"_col), "First"_col = min("Word"_col),
                     "Last"_col = max("Word"_col), "Real"_col = avg(cast<double>("Price"_col)),
                     "Middle"_col = median("Price"_col), "Spread"_col = round(stddev("Price"_col), 9));
  };
  check<Summary>(items() | summary(by("Group"_col)));
  check<Summary>(items() | filter("Id"_col < 2) | summary(by()));
  check<Counted>(items() | select("Group"_col, "Word"_col) | distinct()
                 | aggregate(by("Group"_col), "N"_col = count()));
}

TEST_CASE_FIXTURE(changing_rows, "windows, top rows and hierarchies follow changes") {
  check<Counted>(
      items()
      | window(partition_by("Group"_col), order_by("Word"_col, "Id"_col), "N"_col = rank() + sum("Id"_col)));
  check<Counted>(items() | order_by(desc("Price"_col), "Id"_col) | limit(3) | transform("N"_col = "Id"_col));
  check<Counted>(items() | transform("Parent"_col = "Id"_col - 2)
                 | roll_up("Id"_col, "Parent"_col, "N"_col = count()));
}

TEST_CASE("a sum of doubles does not remember the rows that left") {
  struct Reading {
    int Id;
    double Value;
  };
  struct Total {
    opt<double> Sum;
  };
  auto readings = feed<Reading>(primary_key("Id"_col));
  const auto total = materialize<Total>(input(readings) | aggregate("Sum"_col = sum("Value"_col)));
  CHECK_FALSE(total.rows().at(0).Sum);
  readings.upsert({1, 0.1});
  for (const double passing : {1e300, -3e17, 5e-324, HUGE_VAL, std::nan("")}) {
    readings.upsert({2, passing});
    CHECK(fmt::to_string(*total.rows().at(0).Sum) == fmt::to_string(0.1 + passing));
    readings.erase(2);
    CHECK(total.rows().at(0).Sum == 0.1);
  }
}

TEST_CASE_FIXTURE(changing_rows, "a change that one view refuses reaches none") {
  const auto counts = materialize<Counted>(items() | aggregate(by("Group"_col), "N"_col = count()));
  const auto numbers = materialize<Counted>(items() | aggregate(by("Group"_col), "W"_col = max("Word"_col))
                                            | transform("N"_col = cast<int>("W"_col)));
  item_feed.upsert({1, 1, "5", {}});
  CHECK_FAILS(item_feed.upsert({2, 1, "x", {}}), "transform: ");
  item_feed.upsert({3, 1, "4", {}});
  CHECK(item_feed.size() == 2);
  CHECK(rows_of(input(counts.rows())) == "1,2");
  CHECK(rows_of(input(numbers.rows())) == "1,5");
  CHECK_FAILS(materialize<Item>(items() | filter(year(current_date()) > "Id"_col)), "as_of");
}
