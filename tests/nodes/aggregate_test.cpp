#include "support/rows.hpp"

namespace {

struct Sale {
  opt<std::string> Region;
  opt<int> Qty;
  decimal<9, 2> Price;
};

auto sales() {
  return input(
      std::vector<Sale>{{"n", 1, 1.10_dec}, {{}, 4, 2}, {"n", 2, 0.01_dec}, {"", {}, 5}, {{}, {}, 3}});
}

auto summary() {
  return [](const auto&... keys) {
    return aggregate(by(keys...), "Rows"_col = count(), "N"_col = count("Qty"_col),
                     "Sum"_col = sum("Qty"_col), "Mean"_col = avg("Qty"_col), "Low"_col = min("Price"_col),
                     "Last"_col = max("Region"_col), "Price"_col = avg("Price"_col));
  };
}

}  // namespace

TEST_CASE("aggregates skip nulls, and null keys form one group") {
  CHECK(sorted_rows_of(sales() | summary()("Region"_col))
        == ",1,0,null,null,5.00,,5.000000; n,2,2,3,1.5,0.01,n,0.555000; null,2,1,4,4,2.00,null,2.500000");
}

TEST_CASE("without keys there is always one row") {
  const auto none = sales() | filter("Price"_col < 0);
  CHECK(rows_of(sales() | summary()()) == "5,3,7,2.3333333333333335,0.01,n,2.222000");
  CHECK(rows_of(none | summary()()) == "0,0,null,null,null,null,null");
  CHECK(rows_of(none | summary()("Region"_col)).empty());
}

TEST_CASE("a grouped sum of a plain column is plain") {
  struct Out {
    bool Cheap;
    decimal<38, 2> Total;
  };
  const auto totals =
      to_table<Out>(sales() | aggregate(by("Cheap"_col = "Price"_col < 2), "Total"_col = sum("Price"_col)));
  CHECK(sorted_rows_of(input(totals)) == "false,10.00; true,1.11");
}

TEST_CASE("results may be expressions over aggregates and keys") {
  CHECK(rows_of(sales() | filter("Region"_col == "n")
                | aggregate(by("Region"_col), "Spread"_col = max("Price"_col) - min("Price"_col),
                            "Known"_col = !is_null("Region"_col) && count() > 1))
        == "n,1.09,true");
}

TEST_CASE("a sum overflows only if its result does") {
  struct Big {
    decimal<38, 0> D;
    std::int64_t I;
  };
  const Big up{decimal<38, 0>("9e37"), INT64_MAX};
  const Big down{-up.D, -up.I};
  CHECK_FAILS(rows_of(input(std::vector{up, up}) | aggregate("S"_col = sum("D"_col))), "aggregate: overflow");
  CHECK_FAILS(rows_of(input(std::vector{up, up}) | aggregate("S"_col = sum("I"_col))),
              "aggregate: overflow in sum");
  CHECK(rows_of(input(std::vector{up, up, up, down, down})
                | aggregate("D"_col = sum("D"_col), "I"_col = sum("I"_col)))
        == "90000000000000000000000000000000000000,9223372036854775807");
}

TEST_CASE("zeros and NaNs each form one group") {
  struct Real {
    double X;
  };
  CHECK(sorted_rows_of(input(std::vector<Real>{{0.0}, {-0.0}, {std::nan("")}, {-std::nan("1")}})
                       | aggregate(by("X"_col), "N"_col = count()))
        == "0,2; nan,2");
}
