#include <map>
#include <set>

#include "support/entries.hpp"

namespace {

struct Contact {
  int Id;
  opt<std::string> Name;
  opt<std::string> Mail;
  opt<datetime> Changed;
};

template <class... Options>
auto to_contacts(const lake& home, write_mode mode, const Options&... options) {
  return output(home.dlo("C"), primary_key("Id"_col), mode, options...);
}

std::string contacts(const lake& home) {
  return sorted_rows_of(input(home.dlo<Contact>("C")) | drop("Changed"_col));
}

}  // namespace

TEST_CASE("upsert inserts or replaces by key, and erase deletes") {
  const lake home = lake::temporary();
  CHECK_FAILS(erase(home, {{"a", 0}}), "has no object T");
  upsert(home, {{"a", 1}, {"b", 2}, {{}, 3}});
  CHECK(upsert(home, {{"b", 20}, {"c", 30}, {{}, 40}, {"a", 1}})["output T"].notes
        == std::vector<std::string>{"1 inserted", "2 updated", "version 1"});
  CHECK(stored(home) == "a,1; b,20; c,30; null,40");
  erase(home, {{"b", 0}, {"b", 1}, {{}, 0}, {"absent", 0}});
  CHECK(stored(home) == "a,1; c,30");
  CHECK(upsert(home, {{"a", 1}})["output T"].notes == std::vector<std::string>{"nothing changed"});
  erase(home, {{"a", 0}, {"c", 0}});
  CHECK(home.dlo("T").describe().files == 0);
}

TEST_CASE("repeated upsert keys are an error unless an option picks one") {
  const lake home = lake::temporary();
  upsert(home, {{"k", 1}});
  CHECK_FAILS(upsert(home, {{"k", 2}, {"k", 3}}), "two different rows have the key Key = \"k\"");
  CHECK(stored(home) == "k,1");
  upsert(home, {{"k", 2}, {"k", 3}}, keep_last());
  CHECK(stored(home) == "k,3");
  upsert(home, {{"k", 5}, {"k", 7}, {"k", 6}}, keep_first_by(desc("Value"_col)));
  CHECK(stored(home) == "k,7");
  replace(home, {{"k", 5}, {"j", 9}, {"k", 4}, {"k", 6}}, keep_first_by("Value"_col));
  CHECK(stored(home) == "j,9; k,4");
}

TEST_CASE("only a tie for first place is an error") {
  const lake home = lake::temporary();
  const auto target = to_contacts(home, write_mode::upsert, keep_first_by(desc("Mail"_col)));
  (input(std::vector<Contact>{{1, "x", "a", {}}, {1, "y", "a", {}}, {1, "z", "b", {}}, {1, "w", {}, {}}})
   | target)
      .run();
  CHECK(contacts(home) == "1,z,b");
  CHECK_FAILS(
      (input(std::vector<Contact>{{1, "x", "c", {}}, {1, "y", "c", {}}, {1, "z", "b", {}}}) | target).run(),
      "Id = 1");
}

TEST_CASE("unmapped fields keep their values, unless they are to be cleared") {
  const lake home = lake::temporary();
  (input(std::vector<Contact>{{1, "Ada", "a@x", {}}, {2, "Bo", "b@x", {}}})
   | to_contacts(home, write_mode::replace))
      .run();
  const auto names =
      input(std::vector<Contact>{{2, "Bob", {}, {}}, {3, "Cy", {}, {}}}) | select("Name"_col, "Id"_col);
  (names | to_contacts(home, write_mode::upsert)).run();
  CHECK(contacts(home) == "1,Ada,a@x; 2,Bob,b@x; 3,Cy,null");
  (names | to_contacts(home, write_mode::upsert, unmapped::null)).run();
  CHECK(contacts(home) == "1,Ada,a@x; 2,Bob,null; 3,Cy,null");
}

TEST_CASE("an older row never replaces a newer") {
  const lake home = lake::temporary();
  const auto day = [](int number) { return datetime(date(2025y / 1 / number)); };
  const auto send = [&](std::vector<Contact> rows) {
    (input(std::move(rows)) | to_contacts(home, write_mode::upsert)).run();
  };
  (input(std::vector<Contact>{
       {1, "a", {}, day(5)}, {2, "a", {}, day(5)}, {3, "a", {}, day(5)}, {4, "a", {}, day(5)}})
   | to_contacts(home, write_mode::replace, record_modified("Changed"_col)))
      .run();
  send({{1, "older", {}, day(4)},
        {2, "same", {}, day(5)},
        {3, "newest", {}, day(7)},
        {3, "newer", {}, day(6)},
        {4, "unknown", {}, {}}});
  CHECK(contacts(home) == "1,a,null; 2,same,null; 3,newest,null; 4,a,null");
  CHECK_FAILS(
      (input(std::vector<Contact>()) | drop("Changed"_col) | to_contacts(home, write_mode::upsert)).run(),
      "which row is newer");
}

TEST_CASE("an upsert rewrites only the files in which a row changes") {
  const lake home = lake::temporary();
  const auto files = [&] {
    std::set<fs::path> names;
    for (const auto& entry : fs::directory_iterator(home.path() / "T__dll")) names.insert(entry.path());
    return names;
  };
  upsert(home, {{"a", 1}, {"z", 1}});
  const std::set<fs::path> first = files();
  upsert(home, {{"b", 1}, {"y", 1}});
  upsert(home, {{"a", 1}, {"b", 2}});
  home.dlo("T").vacuum(0s);
  CHECK(std::ranges::includes(files(), first));
  CHECK(stored(home) == "a,1; b,2; y,1; z,1");
}

TEST_CASE("any writes leave what a map would hold, and the change feed leads there") {
  struct Change {
    opt<std::string> Key;
    int Value;
    std::string ChangeType;
  };
  const lake home = lake::temporary();
  std::mt19937 random(4);
  std::map<opt<std::string>, int> expected;
  std::map<std::pair<opt<std::string>, int>, int> replayed;
  std::int64_t next_version = 0;
  for (int step = 0; step < 60; ++step) {
    std::vector<Entry> rows(random() % 12);
    for (Entry& row : rows)
      row = {random() % 9 == 0 ? opt<std::string>() : std::to_string(random() % 20),
             static_cast<int>(random() % 3)};
    const auto choice = step == 0 ? 0 : random() % 8;
    if (choice == 0) expected.clear();
    for (const Entry& row : rows)
      choice < 5 ? void(expected[row.Key] = row.Value) : void(expected.erase(row.Key));
    write(home,
          choice == 0  ? write_mode::replace
          : choice < 5 ? write_mode::upsert
                       : write_mode::erase,
          rows, keep_last());
    if (step % 13 == 0) home.dlo("T").compact();

    for (const Change& change : collect<Change>(input(home.dlo<Change>("T").changes(next_version))))
      replayed[{change.Key, change.Value}] +=
          change.ChangeType == "insert" || change.ChangeType == "update_postimage" ? 1 : -1;
    next_version = home.dlo("T").describe().version + 1;
    std::erase_if(replayed, [](const auto& each) { return each.second == 0; });
    std::map<opt<std::string>, int> found;
    for (const Entry& row : collect<Entry>(input(home.dlo<Entry>("T")))) {
      REQUIRE(found.emplace(row.Key, row.Value).second);
      REQUIRE(replayed[{row.Key, row.Value}] == 1);
    }
    REQUIRE(found == expected);
    REQUIRE(replayed.size() == expected.size());
  }
}

TEST_CASE("no output commits until all are staged") {
  const lake home = lake::temporary();
  upsert(home, {{"a", 1}});
  const auto both = input(std::vector<Entry>{{"b", 2}, {"c", 2}})
                    | branch(output(home.dlo("T"), primary_key("Key"_col), write_mode::upsert),
                             output(home.dlo("U"), primary_key("Value"_col), write_mode::upsert));
  CHECK_FAILS(both.run(), "Value = 2");
  CHECK(stored(home) == "a,1");
  CHECK_FALSE(home.dlo("U").exists());
}
