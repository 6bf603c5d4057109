#include "cases.hpp"

namespace bench {

void add_groups(cases& all) {
  using total = opt<decimal<38, 2>>;
  using real = opt<double>;
  const auto region = by("K"_col = "Region"_col);
  const auto small = by("K"_col = "Small"_col);

  all.add<two<std::int64_t, opt<money>>>(
      "filter", filter("Amount"_col > 30'000 && in("Region"_col, "North", "South", "Islands"))
                    | select("K"_col = "Id"_col, "V"_col = "Amount"_col));
  all.add<three<total, real, std::int64_t>>("aggregate_all",
                                            aggregate("K"_col = sum("Amount"_col), "V"_col = max("Score"_col),
                                                      "W"_col = count_if("Small"_col > 50)));
  all.add<three<opt<std::string>, total, real>>(
      "aggregate_few", aggregate(region, "V"_col = sum("Amount"_col), "W"_col = avg("Score"_col)));
  all.add<three<opt<std::int64_t>, opt<money>, std::int64_t>>(
      "aggregate_many", aggregate(by("K"_col = "Key"_col), "V"_col = min("Amount"_col), "W"_col = count()));
  all.add<three<int, real, real>>(
      "variance", aggregate(small, "V"_col = var("Score"_col), "W"_col = stddevp("Score"_col)));
  all.add<two<int, real>>("median", aggregate(small, "V"_col = median("Score"_col)));
  all.add<two<opt<std::string>, std::int64_t>>("unique", aggregate(region, "V"_col = unique("Key"_col)));
  all.add<two<datetime, total>>(
      "date_grain", aggregate(by("K"_col = date_trunc("month", "Time"_col)), "V"_col = sum("Amount"_col)));
  all.add<three<int, total, total>>("pivot", aggregate(small, pivot("Region"_col, sum("Amount"_col),
                                                                    "V"_col = "North", "W"_col = "South")));
  all.add<two<opt<std::string>, int>>("distinct",
                                      select("K"_col = "Region"_col, "V"_col = "Small"_col) | distinct());
  all.add_on_notes<two<std::int64_t, std::int64_t>>(
      "roll_up", roll_up("Id"_col, "Parent"_col, "V"_col = count()) | select("K"_col = "Id"_col, "V"_col));
}

}  // namespace bench
