#include <millrace/io/csv.hpp>

#include <thread>

#include "support/entries.hpp"

namespace {

struct Name {
  int Value;
  std::string Word;
};
struct Count {
  std::string Word;
  std::int64_t N;
};

void name(const lake& home, std::vector<Name> rows, write_mode mode = write_mode::upsert) {
  (input(std::move(rows)) | output(home.dlo("Names"), primary_key("Value"_col), mode)).run();
}

auto large(const lake& home, int above = 100, write_mode mode = write_mode::replace) {
  return input(home.dlo<Entry>("T")) | filter("Value"_col > above)
         | output(home.dlo("Out"), primary_key("Key"_col), mode);
}

auto counts(const lake& home) {
  return input(home.dlo<Entry>("T")) | join(input(home.dlo<Name>("Names")), on("Value"_col == "Value"_col))
         | aggregate(by("Word"_col), "N"_col = count());
}

auto to_counts(const lake& home) {
  return output(home.dlo("Counts"), primary_key("Word"_col), write_mode::replace);
}

std::string out(const lake& home) { return sorted_rows_of(input(home.dlo<Entry>("Out"))); }
std::string first_note(const run_report& report) { return report.nodes.back().notes.at(0); }

/// A stop token for a stream that ends once it has caught up.
struct at_once {
  static bool stop_requested() { return true; }
};

}  // namespace

TEST_CASE("a row that is updated out of a filter leaves the target") {
  const lake home = lake::temporary();
  upsert(home, {{"1", 150}, {"2", 200}});
  large(home).refresh("large");
  upsert(home, {{"1", 40}});
  CHECK(home.transform("large").status().lag == 1);
  const run_report report = large(home).refresh("large");
  CHECK(report["input T"].rows_out == 2);
  CHECK(first_note(report) == "1 erased");
  CHECK(out(home) == "2,200");
  CHECK(first_note(large(home).refresh("large")) == "nothing changed");
  const transform_status status = home.transform("large").status();
  CHECK(std::tie(status.commits, status.lag, status.is_running) == std::tuple(2, 0, false));
}

TEST_CASE("however changes are cut into commits and refreshes, the target equals a batch run") {
  const lake home = lake::temporary();
  std::mt19937 random(8);
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  upsert(home, {});
  name(home, {});
  for (int step = 0; step < 120; ++step) {
    std::vector<Entry> rows(static_cast<std::size_t>(below(40)));
    for (Entry& row : rows) row = {std::to_string(below(200)), below(6)};
    const write_mode mode = below(12) == 0  ? write_mode::replace
                            : below(3) == 0 ? write_mode::erase
                                            : write_mode::upsert;
    below(3) == 0 ? name(home, {{below(6), std::string(1, static_cast<char>('a' + below(3)))}}, mode)
                  : void(write(home, mode, rows, keep_last()));
    if (step % 17 == 0) home.dlo("T").compact();
    if (step % 7 == 0) home.dlo("T").vacuum(0s);
    if (below(2) == 0) continue;
    REQUIRE_FALSE(first_note((counts(home) | to_counts(home)).refresh("counts")).starts_with("recomputed"));
    REQUIRE(sorted_rows_of(input(home.dlo<Count>("Counts"))) == sorted_rows_of(counts(home)));
  }
  CHECK(entries_in(home.path() / "Counts__dll/_millrace/state/counts") < 5);
}

TEST_CASE("a stream refuses what a refresh recomputes") {
  const lake home = lake::temporary();
  upsert(home, {{"a", 150}, {"b", 250}});
  large(home).refresh("large");
  const auto expect = [&](int above, const std::string& why, std::string_view rows) {
    CHECK_FAILS(large(home, above).stream("large", at_once{}), why.c_str());
    CHECK(home.transform("large").status().last_error.find(why) != std::string::npos);
    CHECK(first_note(large(home, above).refresh("large")).starts_with("recomputed in full, as " + why));
    CHECK(out(home) == rows);
    CHECK(home.transform("large").status().last_error.empty());
  };
  expect(200, "its definition has changed", "b,250");
  home.dlo("T").drop();
  upsert(home, {{"c", 300}});
  expect(200, "T was dropped and made again", "c,300");
  upsert(home, {{"c", 301}});
  fs::remove_all(home.path() / "T__dll/_change_data");
  expect(200, "the history of T is missing", "c,301");
  (input(std::vector<Entry>{{"x", 1}}) | output(home.dlo("Out"), primary_key("Key"_col), write_mode::upsert))
      .run();
  expect(200, "another writer changed Out", "c,301");
  home.dlo("Out").drop();
  expect(200, "Out was dropped", "c,301");

  CHECK_FAILS(large(home, 200).stream("large", at_once{}, definition_version("2")), "definition has changed");
  home.transform("large").rebuild();
  large(home, 400).stream("large", at_once{});
  CHECK(out(home).empty());
  home.transform("large").remove();
  CHECK_FAILS(home.transform("large").status(), "none of that name");
}

TEST_CASE("every constant is part of the definition, and the clock is not one") {
  const lake home = lake::temporary();
  upsert(home, {{"2025-01-01", 1}});
  const auto with = [&](const auto& condition) {
    return input(home.dlo<Entry>("T")) | filter(condition)
           | output(home.dlo("Out"), primary_key("Key"_col), write_mode::replace);
  };
  const auto matching = [&](const char* pattern, const char* unit, const char* vendor) {
    return with(like("Key"_col, pattern) || date_trunc(unit, cast<date>("Key"_col)) > date(2020y / 1 / 1)
                || map_values("Key"_col, {{"x", {vendor}}}) == param<std::string>("p")
                || call([](int value) { return value > 0; }, "Value"_col));
  };
  const auto recomputes = [&](const auto& job, const char* given) {
    return first_note(job.refresh("t", "p"_param = given)).starts_with("recomputed");
  };
  recomputes(matching("a%", "year", "v"), "p");
  CHECK_FALSE(recomputes(matching("a%", "year", "v"), "p"));
  CHECK(recomputes(matching("b%", "year", "v"), "p"));
  CHECK(recomputes(matching("b%", "month", "v"), "p"));
  CHECK(recomputes(matching("b%", "month", "w"), "p"));
  CHECK(recomputes(matching("b%", "month", "w"), "q"));
  const auto dated = with(cast<date>("Key"_col) < current_date());
  CHECK_FAILS(dated.stream("dated", at_once{}), "cannot read the clock");
  CHECK(first_note(dated.refresh("dated")) == "recomputed in full, as it reads the clock");
}

TEST_CASE("under upsert a transform deletes only its own rows") {
  const lake home = lake::temporary();
  upsert(home, {{"a", 150}, {"b", 250}});
  (input(std::vector<Entry>{{"x", 1}}) | output(home.dlo("Out"), primary_key("Key"_col), write_mode::upsert))
      .run();
  large(home, 100, write_mode::upsert).refresh("large");
  CHECK(out(home) == "a,150; b,250; x,1");
  large(home, 200, write_mode::upsert).refresh("large");
  CHECK(out(home) == "b,250; x,1");
}

TEST_CASE("a key leaves with its last row, and a deleted winner yields to the runner-up") {
  const lake home = lake::temporary();
  const auto by_value = [&](const auto&... options) {
    return input(home.dlo<Entry>("T"))
           | output(home.dlo("Out"), primary_key("Value"_col), write_mode::replace, options...);
  };
  upsert(home, {{"a", 1}, {"b", 1}});
  CHECK_FAILS(by_value(keep_last()).refresh("t"), "pass keep_first_by");
  for (const auto& [erased, left] : {std::pair("", "a,1"), {"a", "b,1"}, {"b", ""}}) {
    erase(home, {{erased, 0}});
    by_value(keep_first_by("Key"_col)).refresh("t");
    CHECK(out(home) == left);
  }
}

TEST_CASE("a bad row stops a transform until it is corrected, or goes to the rejects") {
  struct Reject {
    std::string Row;
  };
  const lake home = lake::temporary();
  const auto numbers = input(home.dlo<Entry>("T")) | transform("Value"_col = cast<int>("Key"_col))
                       | output(home.dlo("Out"), primary_key("Key"_col), write_mode::replace);
  upsert(home, {{"1", 0}});
  numbers.refresh("t");
  upsert(home, {{"x", 0}, {"2", 0}});
  CHECK_FAILS(numbers.refresh("t"), "transform t: transform: ");
  CHECK(out(home) == "1,1");
  erase(home, {{"x", 0}});
  numbers.refresh("t");
  CHECK(out(home) == "1,1; 2,2");

  upsert(home, {{"y", 0}, {"3", 0}, {"z", 0}});
  numbers.refresh("t", rejects_to(home.dlo("Bad")));
  erase(home, {{"z", 0}});
  numbers.refresh("t", rejects_to(home.dlo("Bad")));
  CHECK(out(home) == "1,1; 2,2; 3,3");
  CHECK(rows_of(input(home.dlo<Reject>("Bad"))) == "y");
  const auto lacking = input(home.dlo<Entry>("T")) | filter("Value"_col < param<int>("most"))
                       | output(home.dlo("U"), primary_key("Key"_col), write_mode::replace);
  CHECK_FAILS(lacking.refresh("u", rejects_to(home.dlo("Bad"))), "parameter most has no value");
}

TEST_CASE("with triggered_by, the other side is read as it stood") {
  const lake home = lake::temporary();
  const auto refreshed = [&] {
    (counts(home) | to_counts(home)).refresh("t", triggered_by("T"));
    return sorted_rows_of(input(home.dlo<Count>("Counts")));
  };
  name(home, {{1, "old"}});
  upsert(home, {{"a", 1}});
  CHECK(refreshed() == "old,1");
  name(home, {{1, "new"}});
  CHECK(refreshed() == "old,1");
  upsert(home, {{"b", 1}});
  CHECK(refreshed() == "new,1; old,1");
  erase(home, {{"a", 0}, {"b", 0}});
  CHECK(refreshed().empty());
  CHECK_FAILS((counts(home) | to_counts(home)).refresh("t", triggered_by("U")), "no source called U");
}

TEST_CASE("each file that lands is read once, and other sources are compared") {
  const lake home = lake::temporary();
  const scratch_folder landing;
  std::vector<Name> names{{1, "one"}};
  const auto refreshed = [&] {
    (input(csv_file<Entry>(landing.path())) | join(input(names), on("Value"_col == "Value"_col))
     | aggregate(by("Word"_col), "N"_col = count()) | to_counts(home))
        .refresh("t");
    return sorted_rows_of(input(home.dlo<Count>("Counts")));
  };
  CHECK(refreshed().empty());
  landing.with("Key,Value\na,1\n", "2.csv");
  CHECK(refreshed() == "one,1");
  landing.with("Key,Value\nb,1\n", "1.csv");
  fs::remove(landing / "2.csv");
  names[0].Word = "uno";
  CHECK(refreshed() == "uno,2");
}

TEST_CASE("a stream follows a mapped DMO until it is stopped, and runs once") {
  const lake home = lake::temporary();
  upsert(home, {{"a", 1}});
  home.dmo("M").map_from(home.dlo("T"));
  const auto job =
      input(home.dmo<Entry>("M")) | output(home.dlo("Out"), primary_key("Key"_col), write_mode::replace);
  std::stop_source stop;
  int commits = 0;
  job.stream("t", stop.get_token(), on_progress([&](const run_report&) {
               CHECK(home.transform("t").status().is_running);
               CHECK_FAILS(job.refresh("t"), "running elsewhere");
               if (++commits == 4) stop.request_stop();
               if (commits < 4) upsert(home, {{"a", commits + 1}});
             }));
  CHECK(out(home) == "a,4");
}

TEST_CASE("a transform that a released format stored goes on from its state") {
  struct Opportunity {
    std::string Id;
    opt<std::string> AccountId;
    opt<decimal<18, 2>> Amount;
  };
  struct Account {
    std::string Id;
    opt<std::string> Industry;
  };
  struct Total {
    opt<std::string> Industry;
    decimal<38, 2> Total;
  };
  const lake home = lake::temporary();
  fs::copy(fs::path(__FILE__).parent_path() / "fixtures/format-2", home.path(), fs::copy_options::recursive);
  (input(std::vector<Opportunity>{{"new", "001Mr0000000001AAA", 100'000}})
   | output(home.dlo("Opportunity_Home"), primary_key("Id"_col), write_mode::upsert))
      .run();
  const auto totals = home.dlo<Total>("Large_Sales_by_Industry");
  const auto job = input(home.dlo<Opportunity>("Opportunity_Home"))
                   | filter("Amount"_col > param<decimal<18, 2>>("above"))
                   | join(input(home.dlo<Account>("Account_Home")), on("AccountId"_col == "Id"_col))
                   | aggregate(by("Industry"_col), "Total"_col = sum("Amount"_col))
                   | output(totals, primary_key("Industry"_col), write_mode::replace);
  CHECK(first_note(job.refresh("large_sales", "above"_param = 30'000)) == "1 updated");
  CHECK(rows_of(input(totals) | filter("Industry"_col == "Banking")) == "Banking,342460.16");
}

TEST_CASE("a callback gets each row that comes, and again if it threw") {
  const lake home = lake::temporary();
  std::string seen;
  bool is_failing = false;
  const auto job = input(home.dlo<Entry>("T")) | filter("Value"_col > 100) | output([&](const Entry& row) {
                     seen += fmt::format("{}={} ", *row.Key, row.Value);
                     if (is_failing) throw std::runtime_error("not now");
                   });
  upsert(home, {{"a", 150}, {"b", 50}});
  job.refresh("calls", progress_in(home));
  upsert(home, {{"a", 1}, {"b", 200}});
  is_failing = true;
  CHECK_THROWS_WITH_AS(job.refresh("calls", progress_in(home)), Contains("not now"), error);
  is_failing = false;
  job.refresh("calls", progress_in(home));
  job.refresh("calls", progress_in(home));
  CHECK(seen == "a=150 b=200 b=200 ");
}
