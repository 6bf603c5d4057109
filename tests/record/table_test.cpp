#include <fmt/ranges.h>
#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/define_struct.hpp>
#include <range/v3/view/take.hpp>

#include <set>

#include "support/rows.hpp"

namespace crm {

enum class Stage : std::uint8_t { open, won };

struct Deal {
  std::string Name;
  opt<decimal<9, 2>> Amount;
  Stage State;
  std::set<int> Tags;
  std::string_view Source;

  bool operator==(const Deal&) const = default;
};

struct Defined {
  BOOST_HANA_DEFINE_STRUCT(Defined, (int, Id), (opt<std::string>, Name));
};

struct Adapted {
  int Id = 0;
  double Hidden = 0;
};

}  // namespace crm

BOOST_HANA_ADAPT_STRUCT(crm::Adapted, Id);

namespace {

using crm::Deal;

std::vector<Deal> deals() {
  return {{"Añejo", 12.5_dec, crm::Stage::won, {1, 2}, "web"},
          {"Line\nbreak", {}, crm::Stage::open, {}, "fair"}};
}

}  // namespace

static_assert(ranges::random_access_range<table<Deal>> && std::ranges::sized_range<table<Deal>>);

TEST_CASE("a table gives back the records put in it") {
  const std::vector<Deal> rows = deals();
  const table<Deal> columns(rows);
  CHECK(std::vector<Deal>(columns.begin(), columns.end()) == rows);
  CHECK(collect<Deal>(input(columns)) == rows);
  CHECK(to_table<Deal>(input(rows))[1] == rows[1]);
  CHECK(columns[0].Source.data() == rows[0].Source.data());
  CHECK(collect<Deal>(input(columns | ranges::views::take(1)) | filter("State"_col == crm::Stage::won))
        == std::vector{rows[0]});
}

TEST_CASE("a copied or moved table stands alone") {
  auto original = std::make_unique<table<Deal>>(deals());
  table<Deal> copy = *original;
  copy.push_back(deals()[0]);
  CHECK(original->size() == 2);
  const table<Deal> moved = std::move(*original);
  original->push_back(deals()[1]);
  CHECK(original->size() == 1);
  original.reset();
  CHECK(copy[2] == copy[0]);
  CHECK(moved[1] == deals()[1]);
}

TEST_CASE("a table keeps nulls and text across many batches") {
  struct Row {
    opt<int> Late;
    std::string Text;
  };
  const auto row = [](int i) {
    return Row{i > 3000 && i % 2 == 0 ? nullopt : opt<int>(i), std::to_string(i % 7000)};
  };
  table<Row> rows;
  for (int i = 0; i < 20'000; ++i) rows.push_back(row(i));
  int i = 0;
  CHECK(std::all_of(rows.begin(), rows.end(), [&](const Row& got) {
    const Row expected = row(i++);
    return got.Late == expected.Late && got.Text == expected.Text;
  }));
  CHECK(i == 20'000);
}

TEST_CASE("fmt prints a table as a table") {
  CHECK(fmt::format("{}", table<Deal>(deals()))
        == "Name         Amount  State  Tags    Source\n"
           "-----------  ------  -----  ------  ------\n"
           "Añejo         12.50  1      {1, 2}  web\n"
           "Line\\nbreak    null  0      {}      fair\n");
}

TEST_CASE("Hana structs are records") {
  const std::vector<crm::Defined> rows{{1, "a"}, {2, {}}};
  CHECK(rows_of(input(rows)) == "1,a; 2,null");
  CHECK(header_of(input(rows) | select("Defined.Name"_col)) == "Name");
  CHECK(collect<crm::Adapted>(input(table<crm::Defined>(rows)) | filter(is_null("Name"_col))).at(0).Id == 2);
}
