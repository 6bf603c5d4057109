// Sorting, top-n and windows on seeded random data, against std::stable_sort.

#include "support/rows.hpp"

namespace {

struct Row {
  int Id;
  opt<std::string> Text;
  opt<std::int64_t> Whole;
  opt<decimal<38, 2>> Wide;
  double Real;
};

struct Ranked {
  int Id;
  std::int64_t Rank;
  bool operator==(const Ranked&) const = default;
};

struct Only {
  int Id;
};

std::vector<Row> random_rows(int count, unsigned spread) {
  std::mt19937_64 random(8);
  std::vector<Row> rows;
  for (int id = 0; id < count; ++id) {
    const auto sometimes = [&](auto value) {
      return random() % 7 == 0 ? nullopt : opt<decltype(value)>(value);
    };
    const std::int64_t extremes[] = {INT64_MIN, INT64_MAX, static_cast<std::int64_t>(random() % spread) - 5};
    const std::size_t length = random() % 3 * 7;
    rows.push_back({id,
                    sometimes(std::string(length, '\0') + std::string(random() % 2, '\xff')
                              + (random() % 3 == 0 ? "" : std::to_string(random() % spread))),
                    sometimes(extremes[std::min<std::size_t>(random() % 9, 2)]),
                    sometimes(decimal<38, 2>::from_units(
                        (detail::int128{static_cast<int>(random() % 3) - 1} << 64) + random() % spread)),
                    static_cast<double>(random() % spread) / 7 - 2});
  }
  return rows;
}

}  // namespace

TEST_CASE("order_by, top-n and rank agree with a stable sort") {
  for (const auto& [count, spread] :
       {std::pair{0, 1U}, {25, 3U}, {3000, 1000U}, {90'000, 4U}, {90'000, 1'000'000U}}) {
    CAPTURE(count);
    std::vector<Row> rows = random_rows(count, spread);
    const table<Row> source(rows);
    const auto keys = [](const Row& first, const Row& second) {
      return std::tie(first.Text, second.Whole, first.Wide, second.Real);
    };
    const auto before = [&](const Row& a, const Row& b) { return keys(a, b) < keys(b, a); };
    std::stable_sort(rows.begin(), rows.end(), before);
    std::vector<Ranked> ranks;
    for (std::size_t i = 0, first = 0; i < rows.size(); ++i) {
      if (rows[i].Text != rows[first].Text) first = i;
      ranks.push_back({rows[i].Id, i > first && !before(rows[i - 1], rows[i])
                                       ? ranks.back().Rank
                                       : static_cast<std::int64_t>(i - first + 1)});
    }
    const auto is_prefix = [&](const std::vector<Only>& ids, std::size_t size) {
      return std::ranges::equal(ids, std::span(rows).first(std::min(size, rows.size())), {}, &Only::Id,
                                &Row::Id);
    };

    const auto sorted = input(source) | order_by("Text"_col, desc("Whole"_col), "Wide"_col, desc("Real"_col));
    for (const int limit_of : {1, 3}) {
      CHECK(is_prefix(collect<Only>(sorted, threads(limit_of)), rows.size()));
      for (const std::size_t top : {1U, 100U, 2500U})
        CHECK(is_prefix(collect<Only>(sorted | limit(top), threads(limit_of)), top));
      CHECK(collect<Ranked>(
                input(source)
                    | window(partition_by("Text"_col),
                             order_by(desc("Whole"_col), "Wide"_col, desc("Real"_col)), "Rank"_col = rank()),
                threads(limit_of))
            == ranks);
    }
  }
}

TEST_CASE("append, a full join and limit keep their order on several threads") {
  std::vector<Only> ids(100'000);
  for (int i = 0; i < 100'000; ++i) ids[static_cast<std::size_t>(i)].Id = i;
  const auto rows = input(ids) | filter("Id"_col < 30'000)
                    | append(input(ids) | filter(between("Id"_col, 30'000, 59'999)))
                    | full_join<"R">(input(ids), on("Id"_col == "Id"_col))
                    | select("Id"_col = coalesce("R.Id"_col, -1)) | limit(99'000);
  CHECK(std::ranges::equal(collect<Only>(rows, threads(4)), std::span(ids).first(99'000), {}, &Only::Id,
                           &Only::Id));
}

TEST_CASE("long texts sort by their last byte, or else by the next key") {
  struct Long {
    std::string Text;
    int Number;
    auto operator<=>(const Long&) const = default;
  };
  std::mt19937 random(8);
  std::vector<Long> rows;
  for (int i = 0; i < 5000; ++i) {
    const std::size_t size = 15 + random() % 12 * 11;
    rows.push_back(
        {std::to_string(size) + std::string(size, '.') + (size % 2 == 0 && i % 400 == 0 ? "!" : ""),
         static_cast<int>(random() % 100)});
  }
  const auto sorted = collect<Long>(input(table<Long>(rows)) | order_by("Text"_col, "Number"_col));
  std::ranges::sort(rows);
  CHECK((sorted == rows));
}
