#pragma once

// The tutorial's records and job, which sales_app.cpp runs on one machine and spark/ on a cluster.

#include <millrace/lake/lake.hpp>
#include <millrace/millrace.hpp>

using namespace millrace;  // NOLINT(google-global-names-in-headers)

struct Opportunity {
  std::string Id;
  std::optional<std::string> AccountId;
  std::optional<decimal<18, 2>> Amount;
};

struct Account {
  std::string Id;
  std::optional<std::string> Industry;
};

inline auto large_sales(const lake& home) {
  return input(home.dlo<Opportunity>("Opportunity_Home"))
         | named("Large opportunities", filter("Amount"_col > param<decimal<18, 2>>("above")))
         | join(input(home.dlo<Account>("Account_Home")), on("AccountId"_col == "Id"_col))
         | aggregate(by("Industry"_col), "Total"_col = sum("Amount"_col))
         | output(home.dlo("Large_Sales_by_Industry"), primary_key("Industry"_col), write_mode::replace);
}
