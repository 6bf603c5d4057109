// Win rate and lifetime value for each account, and the five best accounts.

#include <millrace/io/csv.hpp>
#include <millrace/millrace.hpp>

using namespace millrace;

struct Opportunity {
  std::optional<std::string> AccountId;
  std::string StageName;
  std::optional<decimal<18, 2>> Amount;
  bool IsWon;
};

int main(int argc, char** argv) try {
  const char* path = argc > 1 ? argv[1] : "examples/data/Opportunity.csv";
  const auto best =
      input(csv_file<Opportunity>(path, blank_is_false()))
      | filter(starts_with("StageName"_col, "Closed") && !is_null("AccountId"_col))
      | aggregate(by("AccountId"_col), "WinRate"_col = round(count_if("IsWon"_col) / count(), 2),
                  "LifetimeValue"_col = coalesce(sum(case_when("IsWon"_col, "Amount"_col)), 0))
      | window(order_by(desc("LifetimeValue"_col)), "Rank"_col = rank()) | limit(5);
  fmt::print("{}", preview(best));
} catch (const error& failure) {
  fmt::print(stderr, "{}\n", failure.what());
  return 1;
}
