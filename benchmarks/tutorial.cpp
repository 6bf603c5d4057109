// The tutorial's job from each kind of source. tutorial.py makes the data and runs the peers.

#include <millrace/io/csv.hpp>
#include <millrace/sql/sql.hpp>

#include "contender.hpp"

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

int main(int argc, char** argv) {
  bench::contender us(argc, argv);
  const bench::dataset<Opportunity> opportunities(us.file("opportunity.parquet"));
  const bench::dataset<Account> accounts(us.file("account.parquet"));

  const auto large_sales = [](const auto& deals, const auto& customers) {
    return input(deals) | filter("Amount"_col > 30'000)
           | join(input(customers), on("AccountId"_col == "Id"_col))
           | aggregate(by("Industry"_col), "Total"_col = sum("Amount"_col));
  };
  us.add<IndustryTotal>("large_sales/table",
                        [&] { return large_sales(*opportunities.columns, *accounts.columns); });
  us.add<IndustryTotal>("large_sales/sql", [&] {
    return sql<
        R"(SELECT Industry, sum(Amount) AS Total FROM opportunity JOIN account ON AccountId = account.Id
                  WHERE Amount > 30000 GROUP BY Industry)">("opportunity"_table = *opportunities.columns,
                                                            "account"_table = *accounts.columns);
  });
  us.add<IndustryTotal>("large_sales/vector",
                        [&] { return large_sales(*opportunities.structs, *accounts.structs); });
  us.add<IndustryTotal>("large_sales/parquet", [&] {
    return large_sales(parquet_file<Opportunity>(us.file("opportunity.parquet")),
                       parquet_file<Account>(us.file("account.parquet")));
  });
  us.add<IndustryTotal>("large_sales/csv", [&] {
    return large_sales(csv_file<Opportunity>(us.file("opportunity.csv")),
                       csv_file<Account>(us.file("account.csv")));
  });
  return us.serve();
}
