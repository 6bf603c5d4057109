#include <millrace/io/csv.hpp>

#include "support/entries.hpp"

TEST_CASE("every type survives the lake") {
  const lake home = lake::temporary();
  (input(everything()) | output(home.dlo("All"), primary_key("Id"_col), write_mode::replace)).run();
  CHECK(collect<Everything>(input(home.dlo<Everything>("All__dll"))) == everything());
}

TEST_CASE("replace leaves exactly this run's rows") {
  const lake home = lake::temporary();
  replace(home, {{"a", 1}, {"b", 2}});
  CHECK(replace(home, {{"b", 3}, {{}, 4}})["output T"].notes == std::vector<std::string>{"version 1"});
  CHECK(stored(home) == "b,3; null,4");
  replace(home, {});
  CHECK(stored(home).empty());
}

TEST_CASE("a key is unique") {
  const lake home = lake::temporary();
  replace(home, {{"001Ab00000XyZab", 1}, {"001Ab00000XyZaB", 1}, {"001Ab00000XyZab", 1}});
  const std::string before = "001Ab00000XyZaB,1; 001Ab00000XyZab,1";
  CHECK(stored(home) == before);
  CHECK_FAILS(replace(home, {{"a", 1}, {"a", 2}}), "two different rows have the key Key = \"a\"");
  CHECK_FAILS(replace(home, {{{}, 1}, {{}, 2}}), "Key = null");
  CHECK(stored(home) == before);
  CHECK(entries_in(home.path() / "T__dll") == 2);  // the log and one data file
  replace(home, {{"a", 1}, {"a", 2}, {"b", 3}}, keep_last());
  CHECK(stored(home) == "a,2; b,3");
}

TEST_CASE("an existing object keeps its fields and key") {
  const lake home = lake::temporary();
  replace(home, {{"a", 1}});
  const auto rows = input(std::vector<Entry>{{"b", 2}});
  const auto target = output(home.dlo("T"), primary_key("Key"_col), write_mode::replace);
  CHECK_FAILS((rows | transform("Value"_col = 1.5) | target).run(),
              "column Value is double, but the object's field is int32_t");
  CHECK_FAILS((rows | transform("Extra"_col = 1) | target).run(), "no column for field Extra");
  CHECK_FAILS((rows | drop("Value"_col) | target).run(), "no column fills the object's field Value");
  CHECK_FAILS((rows | output(home.dlo("T"), primary_key("Value"_col), write_mode::replace)).run(),
              "primary key is \"Key\", not \"Value\"");
  CHECK_FAILS((input(home.dlo<Entry>("T")) | target).run(), "both an input and an output");
  CHECK(stored(home) == "a,1");
  (rows | select("Value"_col, "Key"_col) | target).run();
  CHECK(stored(home) == "b,2");
}

TEST_CASE("names that cannot be stored are refused") {
  const lake home = lake::temporary();
  const auto rows = input(std::vector<Entry>());
  const auto target = output(home.dlo("T"), primary_key("Key"_col), write_mode::replace);
  CHECK_FAILS(home.dlo("../T"), "an object's name");
  CHECK_FAILS(lake("s3://bucket"), "local or mounted");
  CHECK_FAILS((rows | transform("a b"_col = 1) | target).run(), "a b");
  CHECK_FAILS((rows | transform("KEY"_col = 1) | target).run(), "differ only by case");
  CHECK_FAILS(stored(home), "has no object T");
  CHECK(entries_in(home.path()) == 0);
}

TEST_CASE("a damaged log is an error, never an older version") {
  const lake home = lake::temporary();
  for (int value = 0; value < 3; ++value) replace(home, {{"a", value}});
  const fs::path entry = home.path() / "T__dll/_delta_log/00000000000000000001.json";
  fs::resize_file(entry, fs::file_size(entry) - 9);
  CHECK_FAILS(stored(home), "is damaged");
  fs::remove(entry);
  CHECK_FAILS(stored(home), "is missing");
  CHECK_FAILS(replace(home, {}), "is missing");
}

TEST_CASE("a temporary lake lasts as long as what uses it") {
  fs::path folder;
  {
    const lake home = lake::temporary();
    folder = home.path();
    CHECK(fs::status(folder).permissions() == fs::perms::owner_all);
  }
  CHECK_FALSE(fs::exists(folder));
}

TEST_CASE("the tutorial gives the known totals for a real export") {
  struct Opportunity {
    opt<std::string> AccountId;
    opt<decimal<18, 2>> Amount;
    datetime CreatedDate;
  };
  struct Account {
    std::string Id;
    opt<std::string> Industry;
  };
  const fs::path data = public_data("crm-data-cloud-workshop");
  if (data.empty()) return;
  const lake home = lake::temporary();
  (input(csv_file<Account>(data / "Account.csv"))
   | output(home.dlo("Account"), primary_key("Id"_col), write_mode::replace))
      .run();
  CHECK(sorted_rows_of(input(csv_file<Opportunity>(data / "Opportunity.csv")) | filter("Amount"_col > 30'000 && "CreatedDate"_col > date(2024y / 1 / 1))
                       | join(input(home.dlo<Account>("Account")), on("AccountId"_col == "Id"_col)) | aggregate(by("Industry"_col), "Total"_col = sum("Amount"_col)))
        == "Education,3304223.56; Finance,3447666.38; Healthcare,15517189.56; Hospitality,13549552.97; Manufacturing,2440303.56; Retail,1600310.52; "
           "Technology,3744299.43");
}
