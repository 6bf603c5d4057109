#include "support/rows.hpp"

namespace {

struct Order {
  int Id;
  opt<std::int64_t> CustomerId;
  std::string Name;
};

struct Customer {
  int Id;
  std::string Name;
};

struct Key {
  opt<int> K;
};

auto orders() { return input(std::vector<Order>{{1, 20, "x"}, {2, 99, "y"}, {3, {}, "z"}, {4, 10, "w"}}); }
auto customers() { return input(std::vector<Customer>{{10, "a"}, {20, "b"}, {20, "c"}, {30, "d"}}); }
auto by_customer() { return on("CustomerId"_col == "Id"_col); }

}  // namespace

TEST_CASE("a join gives a row for each match, in the left side's order") {
  const auto rows = orders() | join(customers(), by_customer());
  CHECK(header_of(rows) == "Id,CustomerId,Name,Customer_Id,Customer_Name");
  CHECK(rows_of(rows) == "1,20,x,20,b; 1,20,x,20,c; 4,10,w,10,a");
}

TEST_CASE("a left join keeps rows without a match") {
  CHECK(rows_of(orders() | left_join<"Buyer">(customers(), by_customer())
                | select("Order.Id"_col, "Buyer.Name"_col))
        == "1,b; 1,c; 2,null; 3,null; 4,a");
  CHECK(rows_of(orders() | left_join(customers() | filter("Id"_col < 0), by_customer())
                | select("Customer.Id"_col))
        == "null; null; null; null");
}

TEST_CASE("null keys never match") {
  const auto keys = input(std::vector<Key>{{7}, {}, {}});
  CHECK(rows_of(keys | join<"R">(keys, on("K"_col == "K"_col))) == "7,7");
  CHECK(rows_of(keys | left_join<"R">(keys, on("K"_col == "K"_col))) == "7,7; null,null; null,null");
}

TEST_CASE("a name that an inner join has equated needs no qualifier") {
  const auto rows =
      orders() | join(customers() | transform("Id"_col = "Id"_col - 9), on("Id"_col == "Id"_col));
  CHECK(rows_of(rows | select("Id"_col, "Customer.Name"_col)) == "1,a");
  CHECK(header_of(rows | drop("Id"_col)) == "CustomerId,Name,Customer_Name");
}

TEST_CASE("a struct names a clashing right column with its prefix") {
  struct Out {
    std::string Name;
    std::string Customer_Name;
  };
  const Out row = collect<Out>(orders() | join(customers(), by_customer())).at(2);
  CHECK((row.Name == "w" && row.Customer_Name == "a"));
}

TEST_CASE("a column's side, not its place, decides its name and its partner in append") {
  const auto both = orders() | filter("Id"_col == 4) | join(customers(), by_customer());
  const auto swapped = both | select("Customer.Name"_col, "Order.Name"_col);
  CHECK(lines_of(swapped) == std::vector<std::string>{"Customer_Name,Name", "a,w"});
  CHECK(rows_of(both | select("Order.Name"_col, "Customer.Name"_col) | append(swapped)) == "w,a; w,a");
  CHECK(rows_of(input(std::vector<Key>{{10}}) | join<"R">(both, on("K"_col == "CustomerId"_col))
                | select("R.Name"_col, "Customer.Name"_col))
        == "w,a");
}

TEST_CASE("keys may be composite, computed, or floating") {
  struct Point {
    double X;
    std::string Tag;
  };
  const auto left = input(std::vector<Point>{{0.0, "a"}, {std::nan(""), "a"}, {1, "a"}, {1, "b"}});
  const auto right = input(std::vector<Point>{{-0.0, "a"}, {-std::nan(""), "a"}, {2, "b"}});
  CHECK(rows_of(left | join<"R">(right, on("X"_col == "X"_col, "Tag"_col == "Tag"_col)) | select("X"_col))
        == "0; nan");
  CHECK(rows_of(left | join<"R">(right, on("X"_col * 2 == "X"_col && "Tag"_col == "Tag"_col))
                | select("R.Tag"_col))
        == "a; a; b");
}

TEST_CASE("the report counts each node's rows and shows unmatched keys") {
  const run_report report = report_of(named("Orders", orders()) | named("Not four", filter("Id"_col != 4))
                                      | join(customers(), by_customer()) | drop("CustomerId"_col));
  CHECK(report["join"].unmatched == 2);
  CHECK(fmt::to_string(report).starts_with(
      "node              rows in  rows out  notes\n"
      "----------------  -------  --------  -----------------------------\n"
      "Orders                  4         4\n"
      "Not four                4         3\n"
      "  input Customer        4         4\n"
      "join                    3         2  2 unmatched, such as 99, null\n"
      "drop                    2         2\n"
      "output lines            2         2\n"));
}
