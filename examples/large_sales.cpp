// "Large Sales by Industry": loads two Salesforce exports into a lake, then totals the large opportunities.

#include <millrace/io/csv.hpp>
#include <millrace/lake/lake.hpp>
#include <millrace/millrace.hpp>

using namespace millrace;

struct Opportunity {
  std::string Id;
  std::optional<std::string> AccountId;
  std::optional<decimal<18, 2>> Amount;
};

struct Account {
  std::string Id;
  std::optional<std::string> Industry;
};

struct IndustryTotal {
  std::optional<std::string> Industry;
  std::optional<decimal<38, 2>> Total;
};

int main(int argc, char** argv) try {
  if (argc != 4) throw error("usage: large_sales OPPORTUNITY.csv ACCOUNT.csv LAKE_DIR");
  const lake home{argv[3]};

  (input(csv_file<Opportunity>(argv[1]))
   | output(home.dlo("Opportunity_Home"), primary_key("Id"_col), write_mode::replace))
      .run();
  (input(csv_file<Account>(argv[2]))
   | output(home.dlo("Account_Home"), primary_key("Id"_col), write_mode::replace))
      .run();

  const auto job =
      input(home.dlo<Opportunity>("Opportunity_Home")) | filter("Amount"_col > 30'000)
      | join(input(home.dlo<Account>("Account_Home")), on("AccountId"_col == "Id"_col))
      | aggregate(by("Industry"_col), "Total"_col = sum("Amount"_col))
      | output(home.dlo("Large_Sales_by_Industry"), primary_key("Industry"_col), write_mode::replace);
  const run_report report = job.run();

  fmt::print("{}\n{}", to_table<IndustryTotal>(input(home.dlo<IndustryTotal>("Large_Sales_by_Industry"))),
             report);
} catch (const error& failure) {
  fmt::print(stderr, "{}\n", failure.what());
  return 1;
}
