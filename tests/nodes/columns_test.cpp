#include "support/rows.hpp"

namespace {

struct Line {
  int Id;
  int Qty;
  opt<std::string> Note;
};

auto lines() { return input(std::vector<Line>{{1, 2, "a"}, {2, 5, {}}}); }

}  // namespace

TEST_CASE("transform adds or replaces, and later entries see earlier ones") {
  const auto rows = lines()
                    | transform("Qty"_col = "Qty"_col * 1.5, "Twice"_col = "Qty"_col * 2, "Id"_col = "Id"_col,
                                "Tag"_col = "x");
  CHECK(header_of(rows) == "Id,Qty,Note,Twice,Tag");
  CHECK(rows_of(rows) == "1,3,a,6,x; 2,7.5,null,15,x");
}

TEST_CASE("select reorders and renames, and its entries see the input") {
  const auto rows = lines() | select("Note"_col, "Id"_col = "Qty"_col + 1, "Qty"_col = "Id"_col);
  CHECK(header_of(rows) == "Note,Id,Qty");
  CHECK(rows_of(rows) == "a,3,1; null,6,2");
}

TEST_CASE("drop removes columns") {
  CHECK(lines_of(lines() | drop("Id"_col, "Note"_col)) == std::vector<std::string>{"Qty", "2", "5"});
}

TEST_CASE("a chain without an input is a reusable value") {
  struct Other {
    double Qty;
  };
  const auto large = filter("Qty"_col > 3) | select("Qty"_col);
  CHECK(rows_of(lines() | large) == "5");
  CHECK(rows_of(input(std::vector<Other>{{3.5}, {1}}) | (large | large)) == "3.5");
}

TEST_CASE("collect fills fields by name, and they may be wider") {
  struct Out {
    opt<std::string> Note;
    opt<std::int64_t> Qty;
    decimal<12, 2> Id;
  };
  const std::vector<Out> rows = collect<Out>(lines());
  REQUIRE(rows.size() == 2);
  CHECK((rows[0].Note == "a" && rows[0].Qty == 2 && rows[0].Id == 1));
  CHECK_FALSE(rows[1].Note);
  CHECK(rows_of(input(to_table<Out>(lines()))) == "a,2,1.00; null,5,2.00");
}

TEST_CASE("a callback gets each row, and may view its text") {
  struct View {
    opt<std::string_view> Note;
  };
  std::string seen;
  const auto job = lines() | output([&](const View& row) { seen += row.Note.value_or("-"); });
  job.run();
  job.run();
  CHECK(seen == "a-a-");
  CHECK_FAILS((lines() | output([](const auto&) { throw std::runtime_error("full"); })).run(),
              "output callback: full");
  CHECK_FAILS(threads(0), "threads");
}
