// Seeded random data through the whole engine, against plain loops over the standard containers.

#include <range/v3/view/iota.hpp>
#include <range/v3/view/transform.hpp>

#include <map>
#include <thread>

#include "support/rows.hpp"

namespace {

struct Fact {
  int Id;
  opt<std::string> Key;
  opt<int> Value;
};

struct Dimension {
  opt<std::string> Code;
  opt<std::string> Label;
};

struct Pair {
  int Id;
  opt<std::string> Label;
  bool operator==(const Pair&) const = default;
};

struct Totals {
  opt<std::string> Key;
  std::int64_t Rows = 0;
  opt<std::int64_t> Sum;
  bool operator==(const Totals&) const = default;
};

struct shape {
  int facts;
  int dimensions;
  unsigned keys;
  int passing;  // percent
};

// Sizes around a batch and a morsel; few keys for the memo, and many for partitioned merging.
constexpr shape shapes[] = {
    {0, 5, 5, 50},           {1023, 0, 5, 50},       {1025, 300, 7, 50},           {32'768, 40, 60, 100},
    {70'001, 900, 1000, 99}, {50'000, 2000, 500, 1}, {120'000, 70'000, 90'000, 50}};

class generator {
 public:
  explicit generator(const shape& size) : keys_(size.keys) {
    for (int id = 0; id < size.facts; ++id)
      facts.push_back({id, key(), random_() % 9 == 0 ? nullopt : opt<int>(random_() % 100)});
    for (int i = 0; i < size.dimensions; ++i) dimensions.push_back({key(), key()});
  }

  std::vector<Fact> facts;
  std::vector<Dimension> dimensions;

 private:
  opt<std::string> key() {
    const auto number = random_() % keys_;
    return random_() % 11 == 0 ? nullopt
                               : opt<std::string>(std::string(number % 37, 'k') + std::to_string(number));
  }

  std::mt19937 random_{1};
  unsigned keys_;
};

auto numbers(int count) {
  return input(ranges::views::iota(0, count)
               | ranges::views::transform([](int id) { return Fact{id, {}, id}; }));
}

}  // namespace

TEST_CASE("joins agree with a multimap, in order, on any number of threads") {
  for (const shape& size : shapes) {
    CAPTURE(size.facts);
    const generator data(size);
    std::multimap<std::string, opt<std::string>> labels;
    for (const Dimension& row : data.dimensions) {
      if (row.Code) labels.emplace(*row.Code, row.Label);
    }
    std::vector<Pair> inner;
    std::vector<Pair> left;
    for (const Fact& row : data.facts) {
      if (!row.Value || *row.Value >= size.passing) continue;
      const auto [first, last] = labels.equal_range(row.Key.value_or("none"));
      for (auto match = first; match != last; ++match)
        left.push_back(inner.emplace_back(Pair{row.Id, match->second}));
      if (first == last) left.push_back({row.Id, {}});
    }
    const table<Fact> columns(data.facts);
    const auto passing = filter("Value"_col < size.passing);
    for (const int count : {1, 3}) {
      CHECK(collect<Pair>(
                input(data.facts) | passing | join(input(data.dimensions), on("Key"_col == "Code"_col)),
                threads(count))
            == inner);
      const auto outer = to_table<Pair>(
          input(columns) | passing | left_join(input(data.dimensions), on("Key"_col == "Code"_col)),
          threads(count));
      CHECK(std::equal(outer.begin(), outer.end(), left.begin(), left.end()));
    }
  }
}

TEST_CASE("aggregates agree with a map on any number of threads") {
  for (const shape& size : shapes) {
    CAPTURE(size.facts);
    const generator data(size);
    std::map<opt<std::string>, Totals> expected;
    for (const Fact& row : data.facts) {
      Totals& group = expected[row.Key];
      group.Key = row.Key;
      ++group.Rows;
      if (row.Value) group.Sum = group.Sum.value_or(0) + *row.Value;
    }
    const auto totals = aggregate(by("Key"_col), "Rows"_col = count(), "Sum"_col = sum("Value"_col));
    const auto agrees = [&](const std::vector<Totals>& groups) {
      std::map<opt<std::string>, Totals> found;
      for (const Totals& group : groups) found[group.Key] = group;
      return groups.size() == expected.size() && found == expected;
    };
    const auto copied =
        transform("Key"_col = call([](std::string_view key) { return key; }, "Key"_col));  // reuses addresses
    for (const int count : {1, 3}) {
      CHECK(agrees(collect<Totals>(input(data.facts) | copied | totals, threads(count))));
      CHECK(agrees(collect<Totals>(input(table<Fact>(data.facts)) | totals, threads(count))));
    }
  }
}

TEST_CASE("callbacks come one at a time and in order") {
  int next = 0;
  int misplaced = 0;
  const run_report report =
      (numbers(200'000) | output([&](const Fact& row) { misplaced += row.Id != next++; })).run(threads(4));
  CHECK(report.threads == 4);
  CHECK(next == 200'000);
  CHECK(misplaced == 0);
}

TEST_CASE("a callable with state runs on one thread unless asked") {
  int calls = 0;
  CHECK(report_of(numbers(100'000) | filter([&](const Fact&) { return ++calls < 0; })).threads == 1);
  CHECK(calls == 100'000);
  CHECK(report_of(numbers(100'000) | filter([](const Fact&) { return false; })).threads
        == std::thread::hardware_concurrency());
}

TEST_CASE("the earliest failure is reported on any number of threads") {
  const auto failing = numbers(300'000) | filter([](const Fact& row) {
                         if (row.Id >= 100'000) throw std::runtime_error(std::to_string(row.Id));
                         return true;
                       });
  for (const int count : {1, 2, 8}) CHECK_FAILS(collect<Fact>(failing, threads(count)), "filter: 100000");
}
