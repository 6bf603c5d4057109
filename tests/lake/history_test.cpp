#include <thread>

#include "support/entries.hpp"

namespace {

std::string notes_of_input(const run_report& report) {
  return report.nodes[0].notes.empty() ? "" : report.nodes[0].notes[0];
}

fs::path log_of(const lake& home) { return home.path() / "T__dll/_delta_log"; }

}  // namespace

TEST_CASE("earlier versions can be read, and restored") {
  const lake home = lake::temporary();
  const auto object = home.dlo<Entry>("T");
  upsert(home, {{"a", 1}});
  std::this_thread::sleep_for(2ms);
  upsert(home, {{"a", 2}, {"b", 2}});
  const std::vector<version_info> versions = object.history();
  REQUIRE(versions.size() == 2);
  CHECK(rows_of(input(object.at_time(versions[1].time - 1ms))) == "a,1");
  CHECK_FAILS(rows_of(input(object.at_time(versions[0].time - 1ms))), "no version as early as");
  CHECK_FAILS(rows_of(input(object.at_version(2))), "its latest is 1");
  (input(object.at_version(0)) | output(object, primary_key("Key"_col), write_mode::replace)).run();
  CHECK(stored(home) == "a,1");

  struct Change {
    std::int64_t CommitVersion;
    std::string ChangeType;
    opt<std::string> Key;
    int Value;
  };
  CHECK(sorted_rows_of(input(home.dlo<Change>("T").changes(0, 1)))
        == "0,insert,a,1; 1,insert,b,2; 1,update_postimage,a,2; 1,update_preimage,a,1");
}

TEST_CASE("vacuum removes old versions and strays, and nothing else") {
  const lake home = lake::temporary();
  const auto object = home.dlo<Entry>("T");
  for (int value = 0; value < 3; ++value) upsert(home, {{"a", value}});
  std::ofstream(home.path() / "T__dll/part-killed.parquet") << "x";
  std::ofstream(home.path() / "T__dll/notes.txt") << "x";
  CHECK(object.vacuum().files == 0);
  CHECK(rows_of(input(object.at_version(0))) == "a,0");
  CHECK(object.vacuum(0s).files == 7);  // two entries, two data files, two change files and the stray
  CHECK(fs::exists(home.path() / "T__dll/notes.txt"));
  CHECK_FAILS(rows_of(input(object.at_version(1))), "its earliest is 2");
  CHECK_FAILS(rows_of(input(object.changes(0))), "no longer has the changes of version 0");
  upsert(home, {{"b", 1}});
  CHECK(stored(home) == "a,2; b,1");
}

TEST_CASE("neither vacuum nor drop takes a running writer's files") {
  const lake home = lake::temporary();
  upsert(home, {{"a", 1}});
  const auto interfere = [&](const Entry&) {
    CHECK(home.dlo("T").vacuum(0s).files == 0);
    CHECK_FAILS(home.dlo("T").drop(), "is being written");
  };
  (input(std::vector<Entry>{{"b", 2}})
   | branch(output(home.dlo("T"), primary_key("Key"_col), write_mode::replace), output(interfere)))
      .run();
  CHECK(stored(home) == "b,2");
}

TEST_CASE("a long log has checkpoints and few files, and survives a bad hint") {
  const lake home = lake::temporary();
  const auto total = [&] {
    return rows_of(input(home.dlo<Entry>("T")) | aggregate("N"_col = count(), "Sum"_col = sum("Value"_col)));
  };
  for (int value = 1; value <= 210; ++value) upsert(home, {{std::to_string(value), value}});
  CHECK(home.dlo("T").describe().files < 64);
  for (const char* hint :
       {"", "{\"version\":100,\"size\":1}", "{\"version\":150}", "{\"version\":900}", "[1"}) {
    std::ofstream(log_of(home) / "_last_checkpoint") << hint;
    CHECK(total() == "210,22155");
  }
  fs::resize_file(log_of(home) / "00000000000000000200.checkpoint.parquet", 100);
  CHECK(total() == "210,22155");
  for (int version = 0; version < 100; ++version)
    fs::remove(log_of(home) / fmt::format("{:020}.json", version));
  upsert(home, {{"x", 1}});
  CHECK(total() == "211,22156");
  std::ofstream(log_of(home) / "_last_checkpoint") << "{\"version\":100}";
  fs::remove(log_of(home) / "00000000000000000205.json");
  CHECK_FAILS(total(), "00205.json is missing");
}

TEST_CASE("compaction changes no row") {
  const lake home = lake::temporary();
  for (int value = 0; value < 3; ++value) upsert(home, {{std::to_string(value), value}});
  CHECK(home.dlo("T").compact() == 3);
  CHECK(home.dlo("T").compact() == 0);
  CHECK(home.dlo("T").describe().files == 1);
  CHECK(stored(home) == "0,0; 1,1; 2,2");
  CHECK(rows_of(input(home.dlo<Entry>("T").changes(3))).empty());
}

TEST_CASE("a filter skips the files that cannot match") {
  const lake home = lake::temporary();
  upsert(home, {{"a", 1}, {"b", 5}});
  upsert(home, {{"c", 6}, {"d", 9}});
  upsert(home, {{{}, 20}});
  const auto rows = input(home.dlo<Entry>("T"));
  CHECK(notes_of_input(report_of(rows | filter(7 < "Value"_col) | filter("Key"_col != "x")))
        == "skipped 2 of 3 files");
  CHECK(notes_of_input(report_of(rows | filter("Key"_col == param<std::string>("k")), "k"_param = "c"))
        == "skipped 2 of 3 files");
  CHECK(sorted_rows_of(rows | filter(between("Value"_col, 5, 6.5))) == "b,5; c,6");
  CHECK(sorted_rows_of(rows | filter("Value"_col < 2 || is_null("Key"_col))) == "a,1; null,20");
}

TEST_CASE("no bound hides a row, at any type's extremes") {
  const lake home = lake::temporary();
  std::vector<Everything> rows = everything();
  rows.push_back(rows[0]);
  std::tie(rows[3].Id, rows[3].Real, rows[3].Text) =
      std::tuple(1, std::numeric_limits<double>::quiet_NaN(), std::string(63, 'z') + "€€");
  rows.push_back(rows[0]);
  std::tie(rows[4].Id, rows[4].Text) = std::tuple(2, std::string(5000, 'z'));
  for (std::size_t count = 1; count <= rows.size(); ++count) {
    const std::span<const Everything> last_two =
        std::span(rows).first(count).last(std::min<std::size_t>(count, 2));
    (input(last_two) | output(home.dlo("All"), primary_key("Id"_col), write_mode::replace)).run();
    const auto finds = [&](const auto& column, const auto& value) {
      return !value
             || !rows_of(input(home.dlo<Everything>("All")) | filter(column == *value) | select("Id"_col))
                     .empty();
    };
    for (const Everything& row : last_two) {
      CHECK((finds("Id"_col, opt<std::int64_t>(row.Id)) && finds("Huge"_col, row.Huge)
             && finds("Single"_col, row.Single) && finds("Real"_col, row.Real)));
      CHECK((finds("Rate"_col, row.Rate) && finds("Wide"_col, row.Wide) && finds("Text"_col, row.Text)
             && finds("Day"_col, row.Day) && finds("Time"_col, row.Time)));
    }
  }
}

TEST_CASE("a lake in each released format opens whole, and takes new rows") {
  struct Total {
    opt<std::string> Industry;
    decimal<38, 2> Total;
  };
  int formats = 0;
  for (const auto& fixture : fs::directory_iterator(fs::path(__FILE__).parent_path() / "fixtures")) {
    CAPTURE(fixture.path());
    ++formats;
    const lake home = lake::temporary();
    fs::copy(fixture.path(), home.path(), fs::copy_options::recursive);
    const auto all = home.dlo<Everything>("All");
    CHECK(collect<Everything>(input(all.at_version(0))) == everything());
    CHECK(collect<Everything>(input(all) | order_by("Id"_col)) == everything());
    CHECK(sorted_rows_of(input(home.dlo<Total>("Large_Sales_by_Industry")))
          == "Agriculture,234948.14; Banking,242460.16; Energy,40158839.53; Retail,296305.13; Technology,221220.78; null,140463.14");
    for (const data_object& each : home.objects()) CHECK(each.describe().rows > 0);
    (input(everything()) | filter("Id"_col == 0) | output(all, primary_key("Id"_col), write_mode::erase))
        .run();
    CHECK(rows_of(input(all.changes(all.describe().version)) | select("Id"_col)) == "0");
  }
  CHECK(formats == 2);
}
