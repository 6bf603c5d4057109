#include <sys/wait.h>

#include <functional>

#include "support/entries.hpp"
#include "support/faults.hpp"

namespace {

struct scenario {
  std::string name;
  int commits_before;
  std::function<void(const lake&)> change;
  std::string after;
};

constexpr std::string_view before = "a,1; b,1; c,1";

/// Runs `change` on a fresh copy for each of its system calls in turn.
void try_each_call(const scenario& tried, fault kind) {
  CAPTURE(tried.name);
  const lake original = lake::temporary();
  for (int i = 0; i < tried.commits_before; ++i) replace(original, {{"a", 1}, {"b", 1}});
  upsert(original, {{"c", 1}});
  int calls = 0;
  for (outcome ended = outcome::failed; ended != outcome::untouched; ++calls) {
    CAPTURE(calls);
    const lake home = lake::temporary();
    fs::copy(original.path(), home.path(), fs::copy_options::recursive);
    ended = run_with_fault(kind, calls, [&] { tried.change(home); });
    const std::string found = stored(home);
    const bool acknowledged = ended == outcome::survived || ended == outcome::untouched;
    REQUIRE((found == tried.after || (found == before && !acknowledged)));
    tried.change(home);
    home.dlo("T").vacuum(0s);
    REQUIRE(stored(home) == tried.after);
  }
  CHECK(calls > 4);
}

}  // namespace

TEST_CASE("a full disk or a kill at any step leaves a table wholly old or wholly new") {
  const scenario scenarios[] = {
      {"replace", 1, [](const lake& home) { replace(home, {{"a", 2}, {"a", 2}, {"d", 2}}); }, "a,2; d,2"},
      {"upsert", 1, [](const lake& home) { upsert(home, {{"a", 2}, {"c", 2}, {"d", 2}}); },
       "a,2; b,1; c,2; d,2"},
      {"erase", 1, [](const lake& home) { erase(home, {{"a", 0}}); }, "b,1; c,1"},
      {"checkpoint", 99, [](const lake& home) { upsert(home, {{"d", 2}}); }, "a,1; b,1; c,1; d,2"},
      {"compact", 1, [](const lake& home) { home.dlo("T").compact(); }, std::string(before)},
      {"vacuum", 2, [](const lake& home) { home.dlo("T").vacuum(0s); }, std::string(before)}};
  for (const scenario& each : scenarios) {
    for (const fault kind : {fault::disk_full, fault::kill}) try_each_call(each, kind);
  }
}

TEST_CASE("racing processes lose no commit and double no key") {
  const lake home = lake::temporary();
  constexpr int writers = 4;
  constexpr int rounds = 40;
  for (int writer = 0; writer < writers; ++writer) {
    if (::fork() != 0) continue;
    try {
      for (int round = 1; round <= rounds; ++round) {
        upsert(home, {{fmt::format("own {}", writer), round},
                      {fmt::format("shared {}", round), 1},
                      {fmt::format("new {} {}", writer, round), 1}});
        if (round % 16 == writer) home.dlo("T").compact();
        if (round % 16 == writer + 4) home.dlo("T").vacuum(0s);
      }
    } catch (const error& cause) {
      fmt::print(stderr, "{}\n", cause.what());
      ::_exit(1);
    }
    ::_exit(0);
  }
  for (int status = 0; ::wait(&status) > 0;) CHECK(status == 0);
  CHECK(rows_of(input(home.dlo<Entry>("T"))
                | aggregate("N"_col = count(), "Keys"_col = unique("Key"_col), "Sum"_col = sum("Value"_col)))
        == "204,204,360");
}

TEST_CASE("a transform applies each change once, wherever it is killed") {
  struct Total {
    opt<std::int64_t> Sum;
  };
  const auto sums = [](const lake& home) {
    return input(home.dlo<Entry>("T"))
           | aggregate(by("Odd"_col = "Value"_col % 2), "Sum"_col = sum("Value"_col));
  };
  const lake home = lake::temporary();
  const auto job = sums(home) | output(home.dlo("Out"), primary_key("Odd"_col), write_mode::replace);
  std::mt19937 random(2);
  int struck = 0;
  for (int round = 0; struck < 300; ++round) {
    upsert(home, {{std::to_string(random() % 9), static_cast<int>(random() % 100)}});
    const outcome ended = run_with_fault(round % 5 == 0 ? fault::disk_full : fault::kill, round % 31,
                                         [&] { job.refresh("t"); });
    struck += ended != outcome::untouched;
    if (random() % 3 != 0) continue;
    REQUIRE_FALSE(job.refresh("t").nodes.back().notes.at(0).starts_with("recomputed"));
    REQUIRE(sorted_rows_of(input(home.dlo<Total>("Out"))) == sorted_rows_of(sums(home) | select("Sum"_col)));
  }
}
