// Jobs from Parquet files to a lake object, which spark_race.py runs beside Spark SQL.

#include <millrace/io/parquet.hpp>
#include <millrace/library/library.hpp>

#include "tutorial.hpp"

using namespace millrace;

namespace {

auto deals(const call_arguments& given) {
  return parquet_file<Opportunity>(given["data"] + "/opportunity.parquet");
}

template <class Key>
auto result(const lake& home, const std::string& name, Key key) {
  return output(home.dlo(name), primary_key(key), write_mode::replace);
}

}  // namespace

void millrace::add_pipelines(library& exported) {
  exported
      .add("large_sales",
           [](const call_arguments& given) {
             return large_sales(deals(given), parquet_file<Account>(given["data"] + "/account.parquet"))
                    | result(given, "large_sales", "Industry"_col);
           })
      .add("totals",
           [](const call_arguments& given) {
             return input(deals(given))
                    | aggregate(by("AccountId"_col), "Total"_col = sum("Amount"_col), "Deals"_col = count())
                    | result(given, "totals", "AccountId"_col);
           })
      .add("best_deals", [](const call_arguments& given) {
        return input(deals(given))
               | window(partition_by("AccountId"_col), order_by(desc("Amount"_col)), "Place"_col = rank())
               | filter("Place"_col <= 2) | result(given, "best_deals", "Id"_col);
      });
}
