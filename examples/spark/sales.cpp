// The tutorial as a library, which demo.py runs on Spark.

#include "../sales.hpp"

#include <millrace/io/csv.hpp>
#include <millrace/library/library.hpp>

struct IndustryTotal {
  std::optional<std::string> Industry;
  std::optional<decimal<38, 2>> Total;
};

template <class Record>
auto load(const std::string& object) {
  return [object](const call_arguments& given) {
    const lake home = given;
    return input(csv_file<Record>(given["csv"]))
           | output(home.dlo(object), primary_key("Id"_col), write_mode::replace);
  };
}

void millrace::add_pipelines(library& exported) {
  exported.add("load_opportunities", load<Opportunity>("Opportunity_Home"))
      .add("load_accounts", load<Account>("Account_Home"))
      .add("large_sales", large_sales, "above"_param = 30'000)
      .add("totals",
           [](const lake& home) { return input(home.dlo<IndustryTotal>("Large_Sales_by_Industry")); });
}
