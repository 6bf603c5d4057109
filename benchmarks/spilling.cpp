// Jobs on about ten times their memory limit. spilling.py makes the data and runs DuckDB.

#include <millrace/lake/lake.hpp>

#include "contender.hpp"

using namespace bench;

namespace {

// clang-format off
struct Fact { std::int64_t Id, Key; std::string Name; std::int64_t Value; };
struct Dimension { std::int64_t Code; std::string Label; };
struct Check { std::int64_t Rows; std::optional<std::int64_t> Total; };
// clang-format on

}  // namespace

int main(int argc, char** argv) {
  contender us(argc, argv);
  const auto facts = input(parquet_file<Fact>(us.file("facts.parquet")));
  const auto dimensions = input(parquet_file<Dimension>(us.file("dims.parquet")));
  const auto add = [&](const std::string& name, const auto& rows, const auto& value) {
    us.add<Check>(
        name + "/parquet", [=] { return rows | aggregate("Rows"_col = count(), "Total"_col = sum(value)); },
        memory_limit(256 << 20));
  };
  const auto letters = length("Name"_col);
  add("aggregate", facts | aggregate(by("Name"_col), "S"_col = sum("Value"_col), "M"_col = max("Key"_col)),
      "S"_col % 7 + "M"_col + letters);
  add("distinct", facts | select("Key"_col, "Name"_col) | distinct(), "Key"_col + letters);
  add("join", facts | join(dimensions, on("Key"_col == "Code"_col)),
      "Value"_col + length("Label"_col) + letters);
  add("window", facts | window(partition_by("Key"_col), order_by("Id"_col), "N"_col = row_number()),
      "N"_col * "Value"_col + letters);
  us.add_job(
      "sort/parquet",
      [&] {
        return facts | order_by("Value"_col, "Id"_col) | output(parquet_file(us.file("out/sorted.parquet")));
      },
      memory_limit(256 << 20));
  const lake home(us.file("out/lake"));
  const auto store = [&](write_mode mode) { return output(home.dlo("Facts"), primary_key("Id"_col), mode); };
  us.add_job("load/parquet", [&] {
    return facts | filter("Id"_col % 2 == 0) | transform("Value"_col = "Value"_col + 1)
           | store(write_mode::replace);
  });
  us.add_job("upsert/parquet", [&] { return facts | store(write_mode::upsert); }, memory_limit(256 << 20));
  add("stored", input(home.dlo<Fact>("Facts")), "Value"_col + "Key"_col + letters);
  return us.serve();
}
