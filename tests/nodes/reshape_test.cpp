#include <range/v3/view/iota.hpp>
#include <range/v3/view/transform.hpp>

#include "support/rows.hpp"

namespace {

struct Sale {
  opt<std::string> Rep;
  opt<int> Amount;
  int Id;
};

auto sales() {
  return input(
      std::vector<Sale>{{"b", 5, 1}, {"a", 7, 2}, {"b", {}, 3}, {"a", 7, 4}, {{}, 1, 5}, {"a", 2, 6}});
}

struct Unit {
  int Id;
  opt<int> Parent;
  opt<int> Staff;
};

}  // namespace

TEST_CASE("append pairs columns by name") {
  struct Other {
    std::int64_t Id;
    std::string Note;
  };
  const auto others = input(std::vector<Other>{{9, "n"}});
  const auto first = sales() | limit(1);
  CHECK(rows_of(first | append(first | select("Id"_col, "Amount"_col, "Rep"_col))) == "b,5,1; b,5,1");
  const auto mixed = first | append(others, disjoint_schemas());
  CHECK(lines_of(mixed) == std::vector<std::string>{"Rep,Amount,Id,Note", "b,5,1,null", "null,null,9,n"});
  CHECK(report_of(mixed)["append"].rows_out == 2);
}

TEST_CASE("order_by is stable, and null is the smallest value") {
  const auto ids = select("Id"_col);
  CHECK(rows_of(sales() | order_by("Rep"_col, desc("Amount"_col)) | ids) == "5; 2; 4; 6; 1; 3");
  CHECK(rows_of(sales() | order_by(nulls_last("Amount"_col % 5)) | ids) == "1; 5; 2; 4; 6; 3");
  CHECK(rows_of(sales() | order_by(nulls_first(desc("Amount"_col))) | limit(2) | ids) == "3; 2");
  CHECK(rows_of(sales() | order_by("Id"_col) | limit(0)).empty());
}

TEST_CASE("limit stops an endless source") {
  const auto endless =
      ranges::views::iota(0) | ranges::views::transform([](int id) { return Sale{{}, {}, id}; });
  CHECK(rows_of(input(endless) | filter("Id"_col % 30'000 == 1) | limit(3) | select("Id"_col))
        == "1; 30001; 60001");
  CHECK_FAILS(limit(-1), "negative");
}

TEST_CASE("distinct keeps one of equal rows") {
  CHECK(sorted_rows_of(sales() | drop("Id"_col) | distinct()) == "a,2; a,7; b,5; b,null; null,1");
}

TEST_CASE("windows rank, look around and accumulate") {
  const auto per_rep = [](const auto&... entries) {
    return rows_of(sales() | window(partition_by("Rep"_col), order_by(desc("Amount"_col)), entries...)
                   | drop("Rep"_col, "Amount"_col));
  };
  CHECK(
      per_rep("N"_col = row_number(), "R"_col = rank(), "D"_col = dense_rank(), "Q"_col = quantile_bucket(2))
      == "5,1,1,1,1; 2,1,1,1,1; 4,2,1,1,1; 6,3,3,2,2; 1,1,1,1,1; 3,2,2,2,2");
  CHECK(per_rep("Before"_col = lag("Id"_col), "After"_col = coalesce(lead("Id"_col, 2), 0),
                "First"_col = first_value("Id"_col), "Last"_col = whole_partition(last_value("Amount"_col)))
        == "5,null,0,5,1; 2,null,6,2,2; 4,2,0,2,2; 6,4,0,2,2; 1,null,0,1,null; 3,1,0,1,null");
  CHECK(per_rep("Ties"_col = sum("Amount"_col), "Rows"_col = running(sum("Amount"_col)),
                "Left"_col = whole_partition(count()) - row_number())
        == "5,1,1,0; 2,14,7,2; 4,14,14,1; 6,16,16,0; 1,5,5,1; 3,5,5,0");
  CHECK(rows_of(sales() | window(order_by("Id"_col), "Least"_col = min("Rep"_col)) | select("Least"_col))
        == "b; a; a; a; a; a");
  CHECK(rows_of(sales() | window("Middle"_col = median("Id"_col)) | limit(1)) == "b,5,1,3.5");
}

TEST_CASE("explode gives a row for each item") {
  const auto counted = "N"_col = sequence(1, "Amount"_col);
  CHECK(
      rows_of(sales() | filter("Id"_col > 2 && "Id"_col != 4) | explode(counted) | select("Id"_col, "N"_col))
      == "5,1; 6,1; 6,2");
  CHECK(rows_of(sales() | filter("Id"_col == 3) | explode_outer(counted)) == "b,null,3,null");
  CHECK(rows_of(sales() | explode("Id"_col = sequence(1, 5000)) | aggregate("S"_col = sum("Id"_col)))
        == "75015000");
  struct Post {
    std::vector<std::string> Tags;
  };
  CHECK(rows_of(input(std::vector<Post>{{{"x", "y"}}, {}}) | explode("Tags"_col)) == "x; y");
}

TEST_CASE("pivot makes a column for each listed value") {
  CHECK(lines_of(sales()
                 | aggregate(pivot("Rep"_col, sum("Amount"_col), "A"_col = "a", "Z"_col = "z"),
                             pivot("Rep"_col, count(), "B"_col = "b")))
        == std::vector<std::string>{"A,Z,B", "16,null,2"});
}

TEST_CASE("a hierarchy rolls up and flattens") {
  const auto tree = [](std::vector<Unit> units) {
    return rows_of(input(std::move(units))
                   | roll_up("Id"_col, "Parent"_col, "All"_col = sum("Staff"_col), "Below"_col = count() - 1,
                             "Path"_col = array_join(path_of("Id"_col), "/"))
                   | drop("Id"_col, "Parent"_col, "Staff"_col));
  };
  CHECK(tree({{3, 2, 5}, {1, {}, 1}, {2, 1, {}}, {4, 1, 2}, {5, 99, {}}})
        == "5,0,1/2/3; 8,3,1; 5,1,1/2; 2,0,1/4; null,0,5");
  CHECK_FAILS(tree({{9, 1, 0}, {1, 2, 0}, {2, 1, 0}}), "roll_up: a row is its own ancestor; its id is 1");
  CHECK_FAILS(tree({{1, {}, 0}, {1, {}, 0}}), "two rows have the id 1");
  std::vector<Unit> deep;
  for (int id = 0; id < 50'000; ++id) deep.push_back({id, id - 1, 1});
  CHECK(rows_of(input(deep) | flatten_hierarchy("Id"_col, "Parent"_col, "All"_col = count()) | limit(1))
        == "0,-1,1,50000");
}
