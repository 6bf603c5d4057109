// Totals that are current as soon as each change returns, with no storage.

#include <millrace/millrace.hpp>
#include <millrace/stream/stream.hpp>

using namespace millrace;

struct Order {
  int Id;
  std::string Region;
  decimal<18, 2> Amount;
};

struct RegionTotal {
  std::string Region;
  decimal<38, 2> Total;
  decimal<18, 2> Largest;
};

int main() {
  auto orders = feed<Order>(primary_key("Id"_col));
  const auto totals = materialize<RegionTotal>(
      input(orders)
      | aggregate(by("Region"_col), "Total"_col = sum("Amount"_col), "Largest"_col = max("Amount"_col)));
  orders.upsert({1, "North", 120.50_dec});
  orders.upsert({2, "North", 80});
  orders.upsert({3, "South", 45});
  orders.upsert({3, "North", 45});
  orders.erase(1);
  for (const RegionTotal& row : totals.rows())
    fmt::print("{}: {}, at most {}\n", row.Region, row.Total, row.Largest);
}
