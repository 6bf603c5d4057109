// Enriches orders from three sources, and writes the detail and a summary in one scan.

#include <millrace/io/parquet.hpp>
#include <millrace/lake/lake.hpp>
#include <millrace/millrace.hpp>

using namespace millrace;

struct Order {
  int Id;
  int CustomerId;
  std::string Sku;
  int Qty;
};

struct Customer {
  int Id;
  std::string Country;
};

struct Product {
  std::string Sku;
  decimal<9, 2> Price;
};

struct TaxRate {
  std::string Code;
  decimal<4, 3> Rate;
};

struct Revenue {
  std::string Country;
  decimal<38, 2> Total;
};

int main() {
  const std::vector<Order> orders{{1, 10, "flour", 3}, {2, 11, "bran", 1}, {3, 10, "bran", 2}};
  const std::vector<Customer> customers{{10, "DE"}, {11, "US"}};
  const std::vector<Product> products{{"flour", 2.50_dec}, {"bran", 1.99_dec}};
  const std::vector<TaxRate> taxes{{"DE", 0.07_dec}};
  const lake home = lake::temporary();

  const auto job =
      input(orders) | join(input(customers), on("CustomerId"_col == "Id"_col), must_match())
      | join(input(products), on("Sku"_col == "Sku"_col), must_match(), unique_right())
      | named("tax", lookup(input(taxes), on("Country"_col == "Code"_col)))
      | select("Order.Id"_col, "Country"_col,
               "Gross"_col = cast<decimal<18, 2>>("Price"_col * "Qty"_col * (1 + coalesce("Rate"_col, 0))))
      | branch(output(parquet_file(home.path() / "detail.parquet")),
               aggregate(by("Country"_col), "Total"_col = sum("Gross"_col))
                   | output(home.dlo("Revenue"), primary_key("Country"_col), write_mode::replace));

  fmt::print("{}\n{}\n", explain(job), job.run());
  fmt::print("{}", preview(input(home.dlo<Revenue>("Revenue"))));
}
