// prepare, on 500-row batches against an index of a million rows, beside a hand-written loop over
// boost::unordered_flat_map. Each iteration takes the next of many batches, so that the caches cannot learn
// one.

#include <millrace/millrace.hpp>

#include <benchmark/benchmark.h>
#include <boost/unordered/unordered_flat_map.hpp>

#include <random>

using namespace millrace;

namespace {

constexpr std::size_t products = 1'000'000;
constexpr std::size_t batch_size = 500;
constexpr std::size_t batches = 4000;

template <class Key>
struct Tick {
  Key Sku;
  int Qty;
};

template <class Key>
struct Product {
  Key Sku;
  double Price;
};

struct Out {
  int Qty;
  std::optional<double> Price;
};

template <class Key>
struct workload {
  std::vector<Product<Key>> catalogue;
  std::vector<Tick<Key>> ticks;

  static Key sku(std::size_t number) {
    if constexpr (std::integral<Key>) {
      return static_cast<Key>(number * 2'654'435'761);
    } else {
      return fmt::format("SKU-{:08}", number);
    }
  }

  workload() {
    std::mt19937 random(1);
    for (std::size_t i = 0; i < products; ++i) catalogue.push_back({sku(i), static_cast<double>(i % 1000)});
    for (std::size_t i = 0; i < batch_size * batches; ++i)
      ticks.push_back({sku(random() % (products + products / 20)), static_cast<int>(random() % 10)});
  }

  /// `enrich(batch, callback)` is the code under test.
  template <class Enrich>
  void time(benchmark::State& state, Enrich enrich) const {
    std::size_t next = 0;
    double total = 0;
    const auto run = [&] {
      enrich(std::span(ticks).subspan(next++ % batches * batch_size, batch_size),
             [&](const Out& row) { total += row.Price.value_or(0) * row.Qty; });
    };
    run();
    state.counters["first_total"] = total;  // the same for both, if both are right
    for ([[maybe_unused]] const auto iteration : state) run();
    benchmark::DoNotOptimize(total);
  }
};

template <class Key>
void hot_path_hand(benchmark::State& state) {
  const workload<Key> data;
  boost::unordered_flat_map<Key, double> prices;
  for (const auto& product : data.catalogue) prices.emplace(product.Sku, product.Price);
  data.time(state, [&](std::span<const Tick<Key>> batch, const auto& callback) {
    for (const auto& tick : batch) {
      if (tick.Qty <= 0) continue;
      const auto found = prices.find(tick.Sku);
      callback(Out{tick.Qty, found == prices.end() ? std::nullopt : std::optional(found->second)});
    }
  });
}

template <class Key>
void hot_path_millrace(benchmark::State& state) {
  const workload<Key> data;
  const auto index = make_index(input(data.catalogue), by("Sku"_col));
  auto enrich = prepare<Tick<Key>, Out>(filter("Qty"_col > 0) | lookup(index, on("Sku"_col == "Sku"_col)));
  data.time(state,
            [&](std::span<const Tick<Key>> batch, const auto& callback) { enrich.run(batch, callback); });
}

BENCHMARK(hot_path_hand<std::int64_t>)->Iterations(40'000);
BENCHMARK(hot_path_millrace<std::int64_t>)->Iterations(40'000);
BENCHMARK(hot_path_hand<std::string>)->Iterations(40'000);
BENCHMARK(hot_path_millrace<std::string>)->Iterations(40'000);

}  // namespace
