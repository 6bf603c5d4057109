#include <unistd.h>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/istream.hpp>
#include <range/v3/view/transform.hpp>

#include <cmath>
#include <list>
#include <ranges>
#include <sstream>

#include "support/rows.hpp"

namespace {

struct Item {
  int Id;
  std::string Name;
};

Item item(int id) { return {id, "n" + std::to_string(id)}; }

}  // namespace

TEST_CASE("input takes any range of records") {
  const Item array[] = {item(1), item(2)};
  const std::list<Item> list{item(1), item(2), item(3)};
  const std::string expected = "1,n1; 2,n2";
  CHECK(rows_of(input(array)) == expected);
  CHECK(rows_of(input(list | ranges::views::filter([](const Item& row) { return row.Id < 3; }))) == expected);
  CHECK(rows_of(input(ranges::views::iota(1, 3) | ranges::views::transform(item))) == expected);
  CHECK(rows_of(input(std::views::iota(1, 3) | std::views::transform(item))) == expected);
  CHECK(rows_of(input(std::vector<Item>())).empty());
}

TEST_CASE("an lvalue is borrowed and an rvalue owned") {
  std::vector<Item> items{item(1)};
  const auto borrowed = input(items);
  const auto owned = input(std::vector(items));
  items.push_back(item(2));
  CHECK(rows_of(borrowed) == "1,n1; 2,n2");
  CHECK(rows_of(owned) == "1,n1");
}

TEST_CASE("a range that can be read once refuses a second run") {
  std::istringstream numbers("1 2");
  const auto rows = input(ranges::istream<int>(numbers) | ranges::views::transform(item));
  CHECK(rows_of(rows) == "1,n1; 2,n2");
  CHECK_FAILS(rows_of(rows), "only once");
  CHECK_FAILS(rows_of(rows), "only once");
}

TEST_CASE("the DSL's names live beside the standard ones") {
  using namespace std;
  std::vector<int> values{3, 1};
  transform(values.begin(), values.end(), values.begin(), [](int value) { return max(value, 2); });
  CHECK(count(values.begin(), values.end(), 2) == 1);
  timeval no_wait{};
  CHECK(select(0, nullptr, nullptr, nullptr, &no_wait) == 0);
}
