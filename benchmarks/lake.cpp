// Writing to the lake, and JSON Lines. lake.py makes the data and runs the peers.

#include <millrace/io/csv.hpp>
#include <millrace/io/jsonl.hpp>
#include <millrace/lake/lake.hpp>

#include "contender.hpp"

using namespace millrace;

struct Opportunity {
  std::string Id;
  std::optional<std::string> AccountId;
  std::optional<std::string> Stage;
  std::optional<decimal<18, 2>> Amount;
  std::optional<date> Closed;
};

struct StageTotal {
  std::optional<std::string> Stage;
  std::optional<decimal<38, 2>> Total;
};

int main(int argc, char** argv) {
  bench::contender us(argc, argv);
  const lake home(us.file("lake"));
  const auto to = [&](write_mode mode) {
    return output(home.dlo("Opportunity"), primary_key("Id"_col), mode);
  };
  auto json = input(jsonl_file<Opportunity>(us.file("opportunity.jsonl")));
  const bench::dataset<Opportunity> all(us.file("opportunity.parquet"));

  us.add_job("load", [&] {
    return input(csv_file<Opportunity>(us.file("opportunity.csv"))) | to(write_mode::replace);
  });
  us.add_job("upsert", [&] {
    return input(parquet_file<Opportunity>(us.file("changes/changes.parquet"))) | to(write_mode::upsert);
  });
  us.add_job("one_row", [&] {
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    return input(std::vector<Opportunity>{{"a", std::to_string(now), {}, {}, {}}}) | to(write_mode::upsert);
  });
  us.add<Opportunity>("open", [&] { return input(home.dlo<Opportunity>("Opportunity")); });
  us.add<Opportunity>("read_json", [&] { return json; });
  us.add<StageTotal>("total_json",
                     [&] { return json | aggregate(by("Stage"_col), "Total"_col = sum("Amount"_col)); });
  us.add_job("write_json",
             [&] { return input(*all.columns) | output(jsonl_file(us.file("lake/out.jsonl"))); });
  us.add_job("write_parquet",
             [&] { return input(*all.columns) | output(parquet_file(us.file("lake/out.parquet"))); });
  return us.serve();
}
