// The tutorial's job from each kind of source. tutorial.py makes the data and runs the peers.

#include <millrace/io/csv.hpp>
#include <millrace/sql/sql.hpp>

#include "contender.hpp"
#include "tutorial.hpp"

using namespace millrace;

int main(int argc, char** argv) {
  bench::contender us(argc, argv);
  const bench::dataset<Opportunity> opportunities(us.file("opportunity.parquet"));
  const bench::dataset<Account> accounts(us.file("account.parquet"));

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
