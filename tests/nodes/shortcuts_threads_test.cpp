// Each way in which the engine saves work, on data that leads it there and then away again.

#include <map>

#include "support/rows.hpp"

namespace {

struct Event {
  int Id;
  opt<std::int64_t> Key;
  opt<std::string> Tag;
  bool operator==(const Event&) const = default;
};

struct Tally {
  opt<std::int64_t> Key;
  opt<std::string> Tag;
  std::int64_t Ids;
};

struct Tagged {
  opt<std::string> Tag;
  bool operator==(const Tagged&) const = default;
};

struct Numbered {
  int Id;
  auto operator<=>(const Numbered&) const = default;
};

using key_rule = std::function<std::int64_t(std::int64_t, std::mt19937_64&)>;

std::vector<Event> events(int count, unsigned tags, const key_rule& key) {
  std::mt19937_64 random(7);
  std::vector<Event> all;
  for (int i = 0; i < count; ++i) {
    const std::size_t tag = random() % (tags + 1);
    all.push_back(
        {i, random() % 4096 == 0 ? nullopt : opt<std::int64_t>(key(i, random)),
         tag == 0 ? nullopt
                  : opt<std::string>(std::string(tag % 3 * 9, 'x') + (tag == 3 ? "" : std::to_string(tag)))});
  }
  return all;
}

constexpr auto lowest = std::numeric_limits<std::int64_t>::min();
constexpr auto highest = std::numeric_limits<std::int64_t>::max();

const key_rule key_rules[] = {
    [](std::int64_t, auto& random) { return static_cast<std::int64_t>(random() % 50) - 25; },
    [](std::int64_t i, auto& random) {
      return static_cast<std::int64_t>(random() % 9) * (i / 5000) * (i % 2 == 0 ? 1 : -1);
    },
    [](std::int64_t i, auto& random) {
      return i < 30'000 ? lowest + i % 9 : highest - static_cast<std::int64_t>(random() % 9);
    },
    [](std::int64_t, auto& random) { return static_cast<std::int64_t>(random() % 40'000); },
    [](std::int64_t i, auto&) { return i / 3 * 11; },
};

template <class Source>
void check_groups(const std::vector<Event>& rows, const Source& source, int thread_count) {
  std::map<std::pair<opt<std::int64_t>, opt<std::string>>, std::int64_t> expected;
  for (const Event& row : rows) expected[{row.Key, row.Tag}] += row.Id;
  const auto found = collect<Tally>(
      input(source) | aggregate(by("Key"_col, "Tag"_col), "Ids"_col = sum("Id"_col)), threads(thread_count));
  CHECK(found.size() == expected.size());
  CHECK(std::ranges::all_of(found,
                            [&](const Tally& row) { return expected.at({row.Key, row.Tag}) == row.Ids; }));
}

}  // namespace

TEST_CASE("groups are right as their keys' range widens, wraps, runs or outgrows the cache") {
  for (const key_rule& key : key_rules) {
    const auto rows = events(90'000, 5, key);
    check_groups(rows, rows, 2);
    check_groups(rows, table<Event>(rows), 1);
  }
  const auto many_tags = events(60'000, 3000, key_rules[0]);
  check_groups(many_tags, table<Event>(many_tags), 2);
}

TEST_CASE("keys that come back only after a long run of new ones still form one group") {
  const auto rows = events(420'000, 0, [](std::int64_t i, auto&) { return i % 140'000 * 1'000'003; });
  check_groups(rows, rows, 1);
}

TEST_CASE("joins on integers are right for dense, sparse, repeated and extreme keys") {
  struct Wanted {
    std::int64_t Code;
  };
  for (const key_rule& key : key_rules) {
    const auto rows = events(70'000, 1, key);
    const table<Event> columns(rows);
    for (const std::size_t step : {2U, 997U}) {
      std::vector<Wanted> wanted;
      std::map<std::int64_t, std::int64_t> copies;
      for (std::size_t i = 0; i < rows.size(); i += step) {
        if (rows[i].Key && copies[*rows[i].Key] < 70) ++copies[wanted.emplace_back(*rows[i].Key).Code];
      }
      std::vector<Numbered> paired;
      std::vector<Numbered> matched;
      std::vector<Numbered> unmatched;
      for (const Event& row : rows) {
        const std::int64_t count = row.Key ? copies[*row.Key] : 0;
        paired.insert(paired.end(), static_cast<std::size_t>(count), {row.Id});
        (count > 0 ? matched : unmatched).push_back({row.Id});
      }
      const auto keys = on("Key"_col == "Code"_col);
      CHECK((collect<Numbered>(input(columns) | join(input(wanted), keys), threads(2)) == paired));
      CHECK((collect<Numbered>(input(columns) | semi_join(input(wanted), keys), threads(2)) == matched));
      CHECK((collect<Numbered>(input(columns) | anti_join(input(wanted), keys), threads(2)) == unmatched));
      const auto nodes =
          report_of(input(columns) | join(input(wanted), keys) | aggregate("N"_col = count())).nodes;
      CHECK(std::ranges::find(nodes, "join", &node_report::label)->unmatched == std::ssize(unmatched));
    }
  }
}

TEST_CASE("a filter on text gives each value its own answer") {
  const auto rows = events(5000, 200, key_rules[0]);
  std::vector<Event> expected;
  std::ranges::copy_if(rows, std::back_inserter(expected), [](const Event& row) {
    return row.Id > 9 && (!row.Tag || row.Tag->empty() || row.Tag->ends_with('7'));
  });
  const auto tag = "Tag"_col;
  CHECK((collect<Event>(input(table<Event>(rows))
                        | filter((is_null(tag) || tag == "" || ends_with(tag, "7")) && "Id"_col > 9))
         == expected));
}

TEST_CASE("the first rows of each partition are the same when the rest are dropped early") {
  const table<Event> rows(events(60'000, 40, key_rules[0]));
  const auto check = [&](const auto& place) {
    const auto ranked =
        input(rows)
        | window(partition_by("Tag"_col), order_by(desc("Key"_col), "Id"_col % 7), "N"_col = place);
    const auto expected = collect<Numbered>(ranked | filter("N"_col + 0 <= 3), threads(2));
    CHECK(expected.size() >= 41 * 3);
    CHECK((collect<Numbered>(ranked | filter("N"_col <= 3), threads(2)) == expected));
    CHECK((collect<Numbered>(ranked | filter("N"_col < 4 && "Id"_col >= 0), threads(1)) == expected));
  };
  check(row_number());
  check(rank());
}

TEST_CASE("a table's rows outlast whatever they were made from") {
  auto rows = events(40'000, 9, key_rules[0]);
  rows[5].Tag = std::string(32'766, 'a');
  rows[6].Tag = std::string(32'767, 'b');
  rows[7].Tag = std::string(70'000, 'c');
  const auto survives = [&](const auto& nodes) {
    const auto expected = collect<Tagged>(input(rows) | nodes());
    const auto result = to_table<Tagged>(input(table<Event>(rows)) | nodes(), threads(2));
    const table<Event> overwrites(events(40'000, 5000, key_rules[0]));
    return std::ranges::equal(result, expected);
  };
  const auto others = [] {
    return input(std::vector<Tally>{{3, "three", 0}, {4, std::string(40'000, 'd'), 0}});
  };
  CHECK(survives([] { return select("Tag"_col); }));
  CHECK(survives([] { return filter("Id"_col < 9); }));
  CHECK(survives([] { return filter("Id"_col > 2) | order_by(desc("Id"_col)); }));
  CHECK(survives([] { return select("Tag"_col = coalesce("Tag"_col, std::string(33'000, 'e'))); }));
  CHECK(survives([] { return select("Tag"_col = map_values("Tag"_col, {{"mapped", {""}}}, "other")); }));
  CHECK(survives([&] { return select("Key"_col) | left_join(others(), on("Key"_col == "Key"_col)); }));
  CHECK(survives([&] { return select("Tag"_col) | append(others() | select("Tag"_col)); }));
  CHECK(survives([] { return select("Tag"_col) | distinct() | order_by("Tag"_col); }));
}

TEST_CASE("a small result does not keep a large table alive") {
  const table<Event> rows(events(100'000, 9, key_rules[0]));
  const auto held = [](const auto& result) {
    std::size_t bytes = 0;
    for (const detail::loan& each : store_of(result).loans()) bytes += each.bytes;
    return bytes;
  };
  CHECK(held(to_table<Event>(input(rows) | filter("Id"_col < 9))) < held(rows) / 8);
  CHECK(held(to_table<Event>(input(rows))) < held(rows) + held(rows) / 8);
  table<Event> again = rows;
  for (int round = 0; round < 40; ++round)
    again = to_table<Event>(input(again) | transform("Id"_col = "Id"_col + 1));
  CHECK(held(again) < 8 * held(rows));
  CHECK(again[99'999] == Event{100'039, rows[99'999].Key, rows[99'999].Tag});
}
