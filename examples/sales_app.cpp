// The tutorial as an application. Try: ./dev run examples/sales_app.cpp --lake /tmp/lake run large_sales

#include <millrace/app/app.hpp>
#include <millrace/io/csv.hpp>

#include "sales.hpp"

template <class Record>
auto load(const std::string& object) {
  return [object](const lake& home) {
    const auto sample = std::filesystem::path(__FILE__).parent_path() / "data" / (object + ".csv");
    return input(csv_file<Record>(sample))
           | output(home.dlo(object + "_Home"), primary_key("Id"_col), write_mode::upsert);
  };
}

int main(int argc, char** argv) {
  const cron mornings("0 6 * * Mon-Fri", "Europe/Paris");
  return app("Sales by industry")
      .add("load_accounts", {.label = "Accounts", .schedule = mornings}, load<Account>("Account"))
      .add("load_opportunities", {.label = "Opportunities", .schedule = mornings},
           load<Opportunity>("Opportunity"))
      .add("large_sales",
           {.label = "Large Sales by Industry",
            .description = "Totals the large opportunities.",
            .after = "load_opportunities"},
           large_sales, "above"_param = 30'000)
      .run(argc, argv);
}
