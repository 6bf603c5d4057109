#include <millrace/stream/stream.hpp>

#include "support/rows.hpp"

namespace {

struct Bid {
  opt<int> Lot;
  opt<std::string> Who;
  int Price;
};

struct Lot {
  int Id;
  std::string Kind;
};

struct Line {
  opt<std::string> Kind;
  opt<std::int64_t> N;
};

}  // namespace

TEST_CASE("however events are cut into changes, a view of them equals a batch run") {
  auto bids = feed<Bid>();
  auto lots = feed<Lot>();
  std::vector<Bid> all_bids;
  std::vector<Lot> all_lots;
  std::vector<std::function<void()>> checks;
  const auto follow = [&](const auto& build) {
    checks.emplace_back([&, build, view = materialize<Line>(build(input(bids), input(lots)))] {
      CHECK(sorted_rows_of(input(view.rows()))
            == sorted_rows_of(input(collect<Line>(build(input(all_bids), input(all_lots))))));
    });
  };
  const auto its_lot = on("Lot"_col == "Id"_col);
  follow([=](auto b, auto l) {
    return b | join(l, its_lot, where("Price"_col > "Id"_col)) | transform("N"_col = "Price"_col);
  });
  follow([=](auto b, auto l) {
    return b | filter("Price"_col > 9) | join(l, its_lot) | join<"Again">(l, on("Price"_col % 30 == "Id"_col))
           | aggregate(by("Again.Kind"_col), "N"_col = sum("Price"_col) + count("Who"_col));
  });
  follow([](auto b, auto) { return b | aggregate(by("Kind"_col = "Who"_col), "N"_col = max("Lot"_col)); });
  follow([=](auto b, auto l) {
    return b | left_join(l, its_lot) | aggregate(by("Kind"_col), "N"_col = unique("Who"_col));
  });

  // It refuses some changes after the others have taken them, and they must then forget those.
  const auto fussy =
      materialize<Line>(input(bids) | select("Kind"_col = "Who"_col, "N"_col = "Price"_col * 21'800'000));
  std::mt19937 random(3);
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  int refused = 0;
  for (int round = 0; round < 40; ++round) {
    std::vector<Bid> some(static_cast<std::size_t>(below(60)));
    for (Bid& each : some)
      each = {below(9) == 0 ? nullopt : opt<int>(below(30)),
              below(9) == 0 ? nullopt : opt<std::string>(std::string(1 + random() % 3 * 20, 'w')),
              below(100)};
    try {
      bids.append(some);
      all_bids.insert(all_bids.end(), some.begin(), some.end());
    } catch (const error&) {
      ++refused;
    }
    lots.append(all_lots.emplace_back(below(30), std::to_string(below(4))));
    for (const auto& check : checks) check();
  }
  CHECK(refused > 3);
  CHECK(refused < 30);
  CHECK_THROWS_WITH_AS(rows_of(input(bids)), Contains("keeps no rows"), error);
}

TEST_CASE("watch tells of the rows that leave and come, once the change stands") {
  auto lots = feed<Lot>(primary_key("Id"_col));
  lots.upsert({1, "a"});
  std::string told;
  subscription kinds = watch<Line>(
      input(lots) | aggregate(by("Kind"_col), "N"_col = count()), [&](const Line& row, row_change how) {
        told += fmt::format("{}{}{} ", how == row_change::came ? '+' : '-', *row.Kind, *row.N);
        if (row.N == 3) lots.erase(1);
      });
  lots.upsert({2, "a"});
  CHECK(told == "+a1 -a1 +a2 ");
  CHECK_THROWS_WITH_AS(lots.upsert({3, "a"}), Contains("no feed can change from within a callback"), error);
  CHECK(lots.size() == 3);
  kinds = {};
  lots.erase(1);
  CHECK(told == "+a1 -a1 +a2 -a2 +a3 ");
}
