#include <millrace/io/parquet.hpp>

#include <thread>

#include "support/files.hpp"

namespace {

struct Entry {
  std::string Key;
  int Value;
  bool operator==(const Entry&) const = default;
};

std::vector<Entry> entries(int count, int keys) {
  std::vector<Entry> rows;
  for (int i = 0; i < count; ++i) rows.push_back({std::to_string(i % keys), i});
  return rows;
}

}  // namespace

TEST_CASE("a Parquet file keeps its order through several threads and row groups") {
  const scratch_folder folder;
  const std::vector<Entry> rows = entries(300'000, 500);
  (input(rows) | output(parquet_file(folder / "a.parquet"))).run(threads(3));
  CHECK(collect<Entry>(input(parquet_file<Entry>(folder / "a.parquet")), threads(3)) == rows);
  CHECK(rows_of(input(parquet_file<Entry>(folder / "a.parquet")) | aggregate(by("Key"_col), "N"_col = count())
                | aggregate(by("N"_col), "Keys"_col = count()))
        == "600,500");
}

TEST_CASE("the last row wins whichever thread wrote it") {
  const lake home = lake::temporary();
  (input(entries(100'000, 30'000))
   | output(home.dlo("T"), primary_key("Key"_col), write_mode::replace, keep_last()))
      .run(threads(3));
  CHECK(rows_of(input(home.dlo<Entry>("T")) | aggregate("N"_col = count(), "First"_col = min("Value"_col)))
        == "30000,70000");
}

TEST_CASE("racing writers each commit a whole version") {
  const lake home = lake::temporary();
  std::vector<std::thread> writers;
  for (int writer = 0; writer < 4; ++writer) {
    writers.emplace_back([&home, writer] {
      const auto job = input(entries(50, 50)) | transform("Value"_col = writer)
                       | output(home.dlo("T"), primary_key("Key"_col), write_mode::replace);
      for (int run = 0; run < 5; ++run) job.run();
    });
  }
  for (std::thread& writer : writers) writer.join();
  CHECK(entries_in(home.path() / "T__dll/_delta_log") == 20);
  CHECK(rows_of(input(home.dlo<Entry>("T")) | aggregate(by("Value"_col), "N"_col = count()) | select("N"_col))
        == "50");
}

TEST_CASE("a large upsert changes each row once, on any thread") {
  const lake home = lake::temporary();
  const auto target = [&](write_mode mode) {
    return output(home.dlo("T"), primary_key("Key"_col), mode, keep_last());
  };
  const auto total = [&] {
    return rows_of(input(home.dlo<Entry>("T")) | aggregate("N"_col = count(), "Sum"_col = sum("Value"_col)));
  };
  // Enough keys that their hashes go to a file.
  (input(entries(600'001, 600'000)) | transform("Value"_col = 1) | target(write_mode::replace))
      .run(threads(1));
  const auto thirds = input(entries(900'000, 900'000)) | filter("Value"_col % 3 == 0);
  (thirds | transform("Value"_col = 5) | target(write_mode::upsert)).run(threads(3));
  CHECK(total() == "700000,1900000");
  (thirds | target(write_mode::erase)).run(threads(3));
  CHECK(total() == "400000,400000");
}

TEST_CASE("a filter skips the row groups that cannot match") {
  const scratch_folder folder;
  (input(entries(300'000, 5)) | output(parquet_file(folder / "a.parquet"))).run();
  const run_report report =
      report_of(input(parquet_file<Entry>(folder / "a.parquet")) | filter("Value"_col >= 262'144));
  CHECK(report.nodes[0].notes == std::vector<std::string>{"skipped 2 row groups"});
  CHECK(report["filter"].rows_out == 37'856);
}

TEST_CASE("an upsert or erasure that spills does what one in memory does, also after a lost race") {
  struct Change {
    std::string Key;
    int Value;
    std::string ChangeType;
  };
  const lake homes[] = {lake::temporary(), lake::temporary()};
  const auto each_writes = [&](write_mode mode, const std::vector<Entry>& rows, int rival) {
    std::vector<std::string> notes[2];
    for (const std::size_t tight : {0U, 1U}) {
      const auto to_object = output(homes[tight].dlo("T"), primary_key("Key"_col), mode, keep_last());
      const auto after_rival = [&](int value) {
        if (value == rival) (input(std::vector<Entry>{{"17", -1}, {"rival", -1}}) | to_object).run();
        return true;
      };
      notes[tight] = (input(rows) | filter(call(after_rival, "Value"_col)) | to_object)
                         .run(threads(3), memory_limit(tight == 0 ? 1 << 30 : 1))["output T"]
                         .notes;
    }
    CHECK(std::erase(notes[1], "spilled to disk") == 1);
    CHECK(notes[1] == notes[0]);
    CHECK(sorted_rows_of(input(homes[1].dlo<Entry>("T"))) == sorted_rows_of(input(homes[0].dlo<Entry>("T"))));
    CHECK(sorted_rows_of(input(homes[1].dlo<Change>("T").changes(0)))
          == sorted_rows_of(input(homes[0].dlo<Change>("T").changes(0))));
  };
  each_writes(write_mode::upsert, entries(40'000, 9'000), -1);
  each_writes(write_mode::upsert, entries(40'000, 9'000), -1);
  each_writes(write_mode::upsert, entries(36'000, 15'000), 5);
  each_writes(write_mode::erase, entries(9'000, 4'000), -1);
  CHECK(homes[1].dlo("T").describe().rows == 11'001);
  CHECK_FAILS(
      (input(entries(9'000, 8'999)) | output(homes[1].dlo("T"), primary_key("Key"_col), write_mode::upsert))
          .run(memory_limit(1)),
      "two different rows have the key Key = \"0\"");
}
