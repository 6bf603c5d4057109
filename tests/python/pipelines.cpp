// A pipeline for each node, for the tests of the Python module and of Spark.

#include <millrace/io/csv.hpp>
#include <millrace/io/parquet.hpp>
#include <millrace/library/library.hpp>
#include <millrace/millrace.hpp>
#include <millrace/sql/sql.hpp>

#include <unistd.h>

#include <fstream>
#include <thread>

using namespace millrace;

namespace {

struct Sale {
  std::int64_t Id;
  std::optional<std::int32_t> Shop;
  std::optional<std::string> Tag;
  std::optional<decimal<12, 2>> Price;
};

struct Shop {
  std::optional<std::int64_t> Code;
  std::string Town;
};

struct Unit {
  std::int64_t Unit;
  std::optional<std::int64_t> Parent;
};

struct Noted {
  std::int64_t Id;
  std::vector<std::set<int>> Notes;
};

auto sales(const call_arguments& given) { return input(parquet_file<Sale>(given["data"] + "/sales")); }
auto shops(const call_arguments& given) { return input(csv_file<Shop>(given["data"] + "/shops")); }
auto same_shop() { return on("Shop"_col == "Code"_col); }

template <class Nodes>
auto on_sales(Nodes nodes) {
  return [nodes](const call_arguments& given) { return sales(given) | nodes; };
}

/// `make(shops)` gives the nodes.
template <class Make>
auto with_shops(Make make) {
  return [make](const call_arguments& given) { return sales(given) | make(shops(given)); };
}

/// The first process to get here says so, and waits to be killed.
bool survives(std::int64_t id, std::string_view folder) {
  const std::filesystem::path armed = std::filesystem::path(folder) / "armed";
  if (std::error_code absent; id == 4321 && std::filesystem::remove(armed, absent)) {
    std::ofstream(armed.parent_path() / "waiting") << ::getpid() << '\n';
    std::this_thread::sleep_for(std::chrono::seconds(60));
  }
  return true;
}

void add_joins(library& all) {
  const auto for_one_tag = where("Tag"_col != "t1");
  all.add("join", with_shops([=](auto right) { return join(right, same_shop(), for_one_tag); }))
      .add("left_join", with_shops([](auto right) { return left_join(right, same_shop()); }))
      .add("full_join", with_shops([](auto right) { return full_join(right, same_shop()); }))
      .add("anti_join", with_shops([](auto right) { return anti_join(right, same_shop()); }))
      .add("lookup",
           with_shops([](auto right) { return lookup(right | limit(270), same_shop(), first_match()); }))
      .add("multi_lookup", with_shops([](auto right) {
             return multi_lookup(right, same_shop())
                    | select("Id"_col, "Towns"_col = array_join("Town"_col, ","));
           }))
      .add("cross_join", with_shops([](auto right) { return cross_join(right | limit(3)); }))
      .add("limit_after_join", with_shops([](auto right) { return join(right, same_shop()) | limit(50); }))
      .add("right_join_index",
           [](const call_arguments& given) {
             const auto joined =
                 sales(given) | right_join(make_index(shops(given), by("Code"_col)), same_shop());
             return joined | select("Code"_col, "Town"_col) | append(shops(given));
           })
      .add("join_table", [](const call_arguments& given) {
        return sales(given) | join(input(to_table<Shop>(shops(given))), same_shop())
               | aggregate(by("Town"_col), "Sales"_col = count());
      });
}

void add_others(library& all) {
  all.add("rows", on_sales(filter("Price"_col > param<int>("above")) | transform("Up"_col = "Price"_col * 2)),
          "above"_param = 50)
      .add("aggregate",
           on_sales(aggregate(by("Shop"_col, "Odd"_col = "Id"_col % 2), "Sum"_col = sum("Price"_col),
                              "Mean"_col = avg("Price"_col), "Last"_col = max("Tag"_col),
                              "Tags"_col = unique("Tag"_col), "Middle"_col = median("Id"_col),
                              "Spread"_col = round(stddev("Price"_col), 6))))
      .add("order_by", on_sales(order_by(desc("Tag"_col))))
      .add("top", on_sales(order_by("Shop"_col + 1) | limit(700)))
      .add("limit", on_sales(filter("Shop"_col > 3) | limit(9000)))
      .add("window", on_sales(window(partition_by("Shop"_col), order_by("Tag"_col), "N"_col = row_number(),
                                     "Before"_col = lag("Id"_col))))
      .add("distinct", on_sales(select("Shop"_col, "Tag"_col) | distinct()))
      .add("append",
           [](const call_arguments& given) {
             const auto none = sales(given) | filter("Id"_col < 0) | aggregate("Id"_col = count());
             return sales(given) | select("Id"_col) | append(none) | limit(1'000'000);
           })
      .add("mixed",
           [](const call_arguments& given) {
             const auto towns = shops(given) | aggregate(by("Code"_col), "Town"_col = min("Town"_col));
             const auto renamed = cache(towns | select("Code"_col, "New"_col = "Town"_col));
             const auto rows = sales(given) | lookup(make_index(towns, by("Code"_col)), same_shop())
                               | drop("Code"_col)
                               | update(renamed, on("Shop"_col + 1 == "Code"_col), "Town"_col = "New"_col)
                               | explode("Word"_col = sequence(1, length("Town"_col)));
             return sql<"SELECT Word, count(*) AS N, sum(Price) AS Total FROM r GROUP BY Word">("r"_table =
                                                                                                    rows);
           })
      .add("hierarchy",
           [](const call_arguments& given) {
             return input(given.rows<Unit>("units"))
                    | roll_up("Unit"_col, "Parent"_col, "Size"_col = count());
           })
      .add("tables", [](const call_arguments& given) {
        return input(given.rows<Sale>("sales")) | join(input(given.rows<Shop>("shops")), same_shop())
               | aggregate(by("Town"_col), "Total"_col = sum("Price"_col));
      });
}

void add_jobs(library& all) {
  all.add(
         "store",
         [](const call_arguments& given) {
           const lake home = given;
           const write_mode mode = given["mode"] == "upsert"  ? write_mode::upsert
                                   : given["mode"] == "erase" ? write_mode::erase
                                                              : write_mode::replace;
           return sales(given) | transform("Id"_col = "Id"_col % param<int>("keys") + param<int>("from"))
                  | output(home.dlo("Sales"), primary_key("Id"_col), mode, keep_last());
         },
         "keys"_param = 1'000'000, "from"_param = 0)
      .add("by_key",
           [](const call_arguments& given) {
             const lake home = given;
             const auto totals = sales(given)
                                 | aggregate(by("Shop"_col, "Tag"_col), "Id"_col = max("Id"_col),
                                             "Price"_col = min("Price"_col));
             return totals
                    | output(home.dlo("Sales"), primary_key("Tag"_col, "Shop"_col), write_mode::replace);
           })
      .add("by_part_of_key",
           [](const call_arguments& given) {
             const lake home = given;
             return sales(given)
                    | aggregate(by("Shop"_col, "Tag"_col), "Id"_col = max("Id"_col),
                                "Price"_col = min("Price"_col))
                    | output(home.dlo("Sales"), primary_key("Shop"_col), write_mode::replace,
                             keep_first_by("Id"_col));
           })
      .add("stored", [](const lake& home) { return input(home.dlo<Sale>("Sales")); })
      .add(
          "copy",
          [](const call_arguments& given) {
            const lake home = given;
            const auto is_alive = [](std::int64_t id, std::string_view folder) {
              return survives(id, folder);
            };
            return input(home.dlo<Sale>("Sales")) | distinct()
                   | filter(call(is_alive, "Id"_col, param<std::string>("signals")))
                   | output(home.dlo("Copy"), primary_key("Id"_col), write_mode::replace);
          },
          "signals"_param = "")
      .add("copied", [](const lake& home) { return input(home.dlo<Sale>("Copy")); })
      .add("to_csv",
           [](const call_arguments& given) { return sales(given) | output(csv_file(given["csv"])); });
}

void add_refused(library& all) {
  all.add("scalar",
          [](const call_arguments& given) {
            const auto how_many = scalar(shops(given) | aggregate("N"_col = count()));
            return shops(given) | named("Few", filter("Code"_col < how_many));
          })
      .add("stateful",
           [](const call_arguments& given) {
             const auto next = [seen = 0](std::string_view /*town*/) mutable { return ++seen; };
             return shops(given) | named("Numbering", transform("N"_col = call(next, "Town"_col)));
           })
      .add("branch",
           [](const call_arguments& given) {
             return shops(given) | branch(output(csv_file("a.csv")), output(csv_file("b.csv")));
           })
      .add("objects", [](const call_arguments& /*given*/) {
        return input(std::vector<Noted>(3)) | order_by("Id"_col) | output([](const Noted& /*row*/) {});
      });
}

}  // namespace

void millrace::add_pipelines(library& exported) {
  add_joins(exported);
  add_others(exported);
  add_jobs(exported);
  add_refused(exported);
}
