// A program of its own, since it replaces the global allocator to count.

#include <atomic>
#include <cstdlib>
#include <thread>

#include "support/rows.hpp"

namespace {

std::atomic<std::size_t> allocations = 0;

struct Tick {
  std::string Sku;
  int Qty;
};

struct Product {
  std::string Sku;
  opt<std::string> Name;
  decimal<9, 2> Price;
};

struct Out {
  opt<std::string> Name;
  opt<decimal<20, 2>> Value;
};

auto catalogue() {
  std::vector<Product> products;
  for (int i = 0; i < 100; ++i)
    products.push_back({std::to_string(i), fmt::format("a name too long to be inline, {:03}", i), i});
  return make_index(input(std::move(products)), by("Sku"_col));
}

std::vector<Tick> ticks(int count) {
  std::vector<Tick> rows;
  for (int i = 0; i < count; ++i) rows.push_back({std::to_string(i * 7 % 150), i % 3});
  return rows;
}

template <class Index>
auto enricher(const Index& products) {
  return prepare<Tick, Out>(
      filter("Qty"_col > param<int>("least")) | lookup(products, on("Sku"_col == "Sku"_col))
          | transform("Value"_col = "Price"_col * "Qty"_col, "Name"_col = concat("Name"_col, "!")),
      "least"_param = 0);
}

std::int64_t total_by_hand(int count) {
  std::int64_t total = 0;
  for (int i = 0; i < count; ++i) total += i * 7 % 150 < 100 ? i * 7 % 150 * (i % 3) : 0;
  return total;
}

}  // namespace

// NOLINTBEGIN(misc-new-delete-overloads)
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
// NOLINTEND(misc-new-delete-overloads)

TEST_CASE("a prepared chain allocates nothing after warm-up") {
  const std::vector<Tick> rows = ticks(3000);
  const std::size_t at_start = allocations;
  auto enrich = enricher(catalogue());
  REQUIRE(allocations > at_start);
  enrich.run(std::span(rows).first(3), [](const Out&) {});

  const std::size_t warm = allocations;
  decimal<20, 2> total;
  for (int run = 0; run < 50; ++run)
    enrich.run(std::span{rows}, [&](const Out& row) { total += row.Value.value_or(0); });
  const std::size_t after = allocations;
  CHECK(after == warm);
  CHECK(total == 50 * total_by_hand(3000));
}

TEST_CASE("threads and pipelines share an index") {
  const auto products = catalogue();
  const std::vector<Tick> rows = ticks(500);
  std::array<decimal<20, 2>, 3> totals;
  std::vector<std::thread> workers;
  for (auto& total : totals)
    workers.emplace_back(
        [&] { enricher(products).run(rows, [&](const Out& row) { total += row.Value.value_or(0); }); });
  for (std::thread& worker : workers) worker.join();
  CHECK(std::ranges::count(totals, decimal<20, 2>(total_by_hand(500))) == 3);
  CHECK(rows_of(input(ticks(2)) | join(products, on("Sku"_col == "Sku"_col)) | select("Price"_col))
        == "0.00; 7.00");
}
