// The same work through each form that users can write it in, beside a loop written by hand, on one thread.

#include <millrace/millrace.hpp>
#include <millrace/sql/sql.hpp>
#include <millrace/stream/stream.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <chrono>
#include <functional>

using namespace millrace;

namespace {

// clang-format off
struct Sale { std::int64_t Id, Shop, Qty; double Price; };
struct Shop { std::int64_t Code, Region; };
struct Result { std::int64_t Key; double Value; };
// clang-format on

using rows = std::vector<Result>;
using form = std::function<rows()>;

std::int64_t mixed(std::size_t number, std::size_t limit) {
  return static_cast<std::int64_t>(detail::hash_word(number, limit) % limit);
}

double checksum(const rows& results) {
  double total = 0;
  for (const Result& row : results) total += static_cast<double>(row.Key % 7 + 1) * row.Value;
  return total;
}

/// The median, in nanoseconds a row. The first form is the one by hand, which gives the expected rows.
void print_times(std::string_view name, std::size_t size, const std::vector<form>& forms) {
  fmt::print("| {} | {} |", name, size);
  const double expected = checksum(forms[0]());
  for (const form& run : forms) {
    std::vector<double> times(run ? std::clamp<std::size_t>(20'000'000 / size, 3, 999) : 0);
    for (double& time : times) {
      const auto start = std::chrono::steady_clock::now();
      const rows results = run();
      time = std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
      if (checksum(results) != expected) throw error("a form disagrees with the loop");
    }
    std::ranges::sort(times);
    fmt::print(" {} |",
               run ? fmt::format("{:.1f}", times[times.size() / 2] / static_cast<double>(size)) : "");
  }
  fmt::print("\n");
}

void compare(std::size_t size) {
  std::vector<Sale> sales;
  std::vector<Shop> shops;
  const std::size_t shop_count = std::min<std::size_t>(size / 20, 50'000);
  for (std::size_t i = 0; i < shop_count; ++i)
    shops.push_back({static_cast<std::int64_t>(i) * 1009, mixed(i, 9)});
  for (std::size_t i = 0; i < size; ++i)
    sales.push_back({static_cast<std::int64_t>(i), mixed(i, shop_count) * 1009, mixed(i, 10),
                     static_cast<double>(mixed(i, 99))});

  const auto piped = [&](auto nodes) -> form {
    return [&, nodes] { return collect<Result>(input(sales) | nodes, threads(1)); };
  };
  const auto as_sql = [](auto query) -> form {
    return [query] { return collect<Result>(query, threads(1)); };
  };
  const auto prepared_once = [&](const auto& nodes) -> form {
    return [&, hot = std::make_shared<prepared<Sale, Result>>(prepare<Sale, Result>(nodes))] {
      rows results;
      hot->run(sales, [&](const Result& row) { results.push_back(row); });
      return results;
    };
  };
  const auto streamed = [&](auto nodes) -> form {
    return [&, nodes] {
      rows results;
      auto events = feed<Sale>();
      const subscription held = watch<Result>(input(events) | nodes,
                                              [&](const Result& row, row_change) { results.push_back(row); });
      events.append(sales);
      return results;
    };
  };
  const auto sale = ("sale"_table = sales);

  const auto large =
      filter("Qty"_col > 7) | select("Key"_col = "Id"_col, "Value"_col = "Price"_col * "Qty"_col);
  const form large_by_hand = [&] {
    rows results;
    for (const Sale& row : sales) {
      if (row.Qty > 7) results.push_back({row.Id, row.Price * static_cast<double>(row.Qty)});
    }
    return results;
  };
  print_times("filter, formula", size,
              {large_by_hand, piped(large),
               as_sql(sql<"SELECT Id AS Key, Price * Qty AS Value FROM sale WHERE Qty > 7">(sale)),
               prepared_once(large), streamed(large)});

  const auto placed = [](const auto& right) {
    return join(right, on("Shop"_col == "Code"_col))
           | select("Key"_col = "Region"_col, "Value"_col = "Price"_col);
  };
  const auto index = make_index(input(shops), by("Code"_col));
  const form placed_by_hand = [&] {
    boost::unordered_flat_map<std::int64_t, std::int64_t> regions(shops.size());
    for (const Shop& shop : shops) regions.emplace(shop.Code, shop.Region);
    rows results;
    for (const Sale& row : sales) {
      if (const auto found = regions.find(row.Shop); found != regions.end())
        results.push_back({found->second, row.Price});
    }
    return results;
  };
  print_times("join", size,
              {placed_by_hand, piped(placed(input(shops))),
               as_sql(sql<"SELECT Region AS Key, Price AS Value FROM sale JOIN shop ON Shop = Code">(
                   sale, "shop"_table = shops)),
               prepared_once(placed(index)), streamed(placed(index))});

  const auto totals = aggregate(by("Key"_col = "Shop"_col), "Value"_col = sum("Price"_col));
  const form totals_by_hand = [&] {
    boost::unordered_flat_map<std::int64_t, double> sums;
    for (const Sale& row : sales) sums[row.Shop] += row.Price;
    rows results;
    for (const auto& [shop, total] : sums) results.push_back({shop, total});
    return results;
  };
  print_times("grouped sum", size,
              {totals_by_hand, piped(totals),
               as_sql(sql<"SELECT Shop AS Key, sum(Price) AS Value FROM sale GROUP BY Shop">(sale)), nullptr,
               streamed(totals)});
}

}  // namespace

int main() {
  fmt::print(
      "\n| ns a row | rows | by hand | piped | SQL | prepare | watch |\n|---|--:|--:|--:|--:|--:|--:|\n");
  for (const std::size_t size : {1000U, 1'000'000U, 100'000'000U}) compare(size);
}
