#pragma once

#include <millrace/millrace.hpp>

struct Opportunity {
  std::string Id;
  std::optional<std::string> AccountId;
  std::optional<millrace::decimal<18, 2>> Amount;
};

struct Account {
  std::string Id;
  std::optional<std::string> Industry;
};

struct IndustryTotal {
  std::optional<std::string> Industry;
  std::optional<millrace::decimal<38, 2>> Total;
};

auto large_sales(const auto& deals, const auto& accounts) {
  using namespace millrace;
  return input(deals) | filter("Amount"_col > 30'000) | join(input(accounts), on("AccountId"_col == "Id"_col))
         | aggregate(by("Industry"_col), "Total"_col = sum("Amount"_col));
}
