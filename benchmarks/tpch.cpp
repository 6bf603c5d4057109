// Ten TPC-H queries, from tables and from Parquet. tpch.py asks the peers. Millrace does not reorder joins,
// so the order is ours: the larger side on the left.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "contender.hpp"

using namespace bench;
using namespace std::chrono_literals;

namespace {

using key = std::int64_t;
using money = decimal<15, 2>;
using std::string;
template <int Scale>
using total = decimal<38, Scale>;

// clang-format off
struct Lineitem {
  key l_orderkey, l_partkey, l_suppkey;
  money l_quantity, l_extendedprice, l_discount, l_tax;
  string l_returnflag, l_linestatus;
  date l_shipdate, l_commitdate, l_receiptdate;
  string l_shipinstruct, l_shipmode;
};
struct Order { key o_orderkey, o_custkey; money o_totalprice; date o_orderdate; string o_orderpriority; int o_shippriority; };
struct Customer { key c_custkey; string c_name, c_address; key c_nationkey; string c_phone; money c_acctbal; string c_mktsegment, c_comment; };
struct Part { key p_partkey; string p_brand, p_type; int p_size; string p_container; };
struct Supplier { key s_suppkey, s_nationkey; };
struct Nation { key n_nationkey; string n_name; key n_regionkey; };
struct Region { key r_regionkey; string r_name; };

struct Q1 {
  string l_returnflag, l_linestatus;
  total<2> sum_qty, sum_base_price;
  total<4> sum_disc_price;
  total<6> sum_charge;
  std::optional<double> avg_qty, avg_price, avg_disc;
  std::int64_t count_order;
};
struct Q3 { key l_orderkey; total<4> revenue; date o_orderdate; int o_shippriority; };
struct Q4 { string o_orderpriority; std::int64_t order_count; };
struct Q5 { string n_name; total<4> revenue; };
struct Revenue { std::optional<total<4>> revenue; };
struct Q10 { key c_custkey; string c_name; total<4> revenue; money c_acctbal; string n_name, c_address, c_phone, c_comment; };
struct Q12 { string l_shipmode; std::int64_t high_line_count, low_line_count; };
struct Q14 { std::optional<double> promo_revenue; };
struct Q18 { string c_name; key c_custkey, o_orderkey; date o_orderdate; money o_totalprice; total<2> quantity; };
// clang-format on

auto within(const auto& day, date first, date end) { return day >= first && day < end; }

auto mean(const auto& values) { return cast<double>(sum(values)) / count(); }

/// `read(dataset)` gives a table's input.
void add_queries(contender& us, const string& source, auto read) {
  static const dataset<Lineitem> lineitem(us.file("lineitem.parquet"));
  static const dataset<Order> orders(us.file("orders.parquet"));
  static const dataset<Customer> customer(us.file("customer.parquet"));
  static const dataset<Part> part(us.file("part.parquet"));
  static const dataset<Supplier> supplier(us.file("supplier.parquet"));
  static const dataset<Nation> nation(us.file("nation.parquet"));
  static const dataset<Region> region(us.file("region.parquet"));

  const auto paid = "l_extendedprice"_col * (1 - "l_discount"_col);
  const auto revenue = ("revenue"_col = sum(paid));
  const auto its_order = on("l_orderkey"_col == "o_orderkey"_col);
  const auto its_customer = on("o_custkey"_col == "c_custkey"_col);
  const auto its_part = on("l_partkey"_col == "p_partkey"_col);

  us.add<Q1>("q1/" + source, [=] {
    return read(lineitem) | filter("l_shipdate"_col <= date(1998y / 9 / 2))
           | aggregate(by("l_returnflag"_col, "l_linestatus"_col), "sum_qty"_col = sum("l_quantity"_col),
                       "sum_base_price"_col = sum("l_extendedprice"_col), "sum_disc_price"_col = sum(paid),
                       "sum_charge"_col = sum(paid * (1 + "l_tax"_col)),
                       "avg_qty"_col = mean("l_quantity"_col), "avg_price"_col = mean("l_extendedprice"_col),
                       "avg_disc"_col = mean("l_discount"_col), "count_order"_col = count())
           | order_by("l_returnflag"_col, "l_linestatus"_col);
  });
  us.add<Q3>("q3/" + source, [=] {
    const date day = 1995y / 3 / 15;
    const auto builders = read(customer) | filter("c_mktsegment"_col == "BUILDING");
    return read(lineitem) | filter("l_shipdate"_col > day)
           | join(read(orders) | filter("o_orderdate"_col < day) | semi_join(builders, its_customer),
                  its_order)
           | aggregate(by("l_orderkey"_col, "o_orderdate"_col, "o_shippriority"_col), revenue)
           | order_by(desc("revenue"_col), "o_orderdate"_col) | limit(10);
  });
  us.add<Q4>("q4/" + source, [=] {
    return read(orders) | filter(within("o_orderdate"_col, 1993y / 7 / 1, 1993y / 10 / 1))
           | semi_join(read(lineitem) | filter("l_commitdate"_col < "l_receiptdate"_col),
                       on("o_orderkey"_col == "l_orderkey"_col))
           | aggregate(by("o_orderpriority"_col), "order_count"_col = count())
           | order_by("o_orderpriority"_col);
  });
  us.add<Q5>("q5/" + source, [=] {
    const auto asian = read(nation)
                       | semi_join(read(region) | filter("r_name"_col == "ASIA"),
                                   on("n_regionkey"_col == "r_regionkey"_col));
    const auto bought =
        read(orders) | filter(within("o_orderdate"_col, 1994y / 1 / 1, 1995y / 1 / 1))
        | join(read(customer) | join(asian, on("c_nationkey"_col == "n_nationkey"_col)), its_customer);
    return read(lineitem) | join(bought, its_order)
           | join(read(supplier),
                  on("l_suppkey"_col == "s_suppkey"_col, "c_nationkey"_col == "s_nationkey"_col))
           | aggregate(by("n_name"_col), revenue) | order_by(desc("revenue"_col));
  });
  us.add<Revenue>("q6/" + source, [=] {
    return read(lineitem)
           | filter(within("l_shipdate"_col, 1994y / 1 / 1, 1995y / 1 / 1)
                    && between("l_discount"_col, 0.05_dec, 0.07_dec) && "l_quantity"_col < 24)
           | aggregate("revenue"_col = sum("l_extendedprice"_col * "l_discount"_col));
  });
  us.add<Q10>("q10/" + source, [=] {
    const auto lost =
        read(lineitem) | filter("l_returnflag"_col == "R")
        | join(read(orders) | filter(within("o_orderdate"_col, 1993y / 10 / 1, 1994y / 1 / 1)), its_order)
        | aggregate(by("o_custkey"_col), revenue);
    return read(customer) | join(lost, on("c_custkey"_col == "o_custkey"_col))
           | join(read(nation), on("c_nationkey"_col == "n_nationkey"_col)) | order_by(desc("revenue"_col))
           | limit(20);
  });
  us.add<Q12>("q12/" + source, [=] {
    const auto late =
        read(lineitem)
        | filter(in("l_shipmode"_col, "MAIL", "SHIP") && "l_commitdate"_col < "l_receiptdate"_col
                 && "l_shipdate"_col < "l_commitdate"_col
                 && within("l_receiptdate"_col, 1994y / 1 / 1, 1995y / 1 / 1));
    const auto is_high = in("o_orderpriority"_col, "1-URGENT", "2-HIGH");
    return read(orders) | join(late, on("o_orderkey"_col == "l_orderkey"_col))
           | aggregate(by("l_shipmode"_col), "high_line_count"_col = count_if(is_high),
                       "low_line_count"_col = count_if(!is_high))
           | order_by("l_shipmode"_col);
  });
  us.add<Q14>("q14/" + source, [=] {
    const auto promoted = sum(case_when(like("p_type"_col, "PROMO%"), paid, 0));
    return read(lineitem) | filter(within("l_shipdate"_col, 1995y / 9 / 1, 1995y / 10 / 1))
           | join(read(part), its_part)
           | aggregate("promo_revenue"_col = 100 * cast<double>(promoted) / cast<double>(sum(paid)));
  });
  us.add<Q18>("q18/" + source, [=] {
    const auto large = read(lineitem)
                       | aggregate(by("l_orderkey"_col), "quantity"_col = sum("l_quantity"_col))
                       | filter("quantity"_col > 300);
    return read(customer)
           | join(read(orders) | join(large, on("o_orderkey"_col == "l_orderkey"_col)),
                  on("c_custkey"_col == "o_custkey"_col))
           | order_by(desc("o_totalprice"_col), "o_orderdate"_col) | limit(100);
  });
  us.add<Revenue>("q19/" + source, [=] {
    const auto kind = [](const string& brand, const string& size, const string& small_box, const string& box,
                         int largest) {
      return "p_brand"_col == brand && between("p_size"_col, 1, largest)
             && in("p_container"_col, size + small_box, size + box, size + " PACK", size + " PKG");
    };
    const auto small = kind("Brand#12", "SM", " CASE", " BOX", 5);
    const auto medium = kind("Brand#23", "MED", " BAG", " BOX", 10);
    const auto large = kind("Brand#34", "LG", " CASE", " BOX", 15);
    return read(lineitem) | join(read(part) | filter(small || medium || large), its_part)
           | filter(in("l_shipmode"_col, "AIR", "AIR REG") && "l_shipinstruct"_col == "DELIVER IN PERSON"
                    && ((small && between("l_quantity"_col, 1, 11))
                        || (medium && between("l_quantity"_col, 10, 20))
                        || (large && between("l_quantity"_col, 20, 30))))
           | aggregate(revenue);
  });
}

}  // namespace

int main(int argc, char** argv) {
  contender us(argc, argv);
  add_queries(us, "table", [](const auto& rows) { return input(*rows.columns); });
  add_queries(us, "parquet",
              []<class R>(const dataset<R>& rows) { return input(parquet_file<R>(rows.file)); });
  return us.serve();
}
