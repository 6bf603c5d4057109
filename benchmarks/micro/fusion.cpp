// filter | transform | aggregate over a vector, on one thread, beside the loop that it replaces and beside
// range-v3 views. The arguments are the number of rows and the percentage that passes.

#include <millrace/millrace.hpp>

#include <benchmark/benchmark.h>
#include <range/v3/numeric/accumulate.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/transform.hpp>

#include <random>

using namespace millrace;

namespace {

struct Line {
  std::int64_t Id;
  int Qty;
  double Price;
  double Discount;
};

struct Revenue {
  std::optional<double> Total;
};

double by_hand(const std::vector<Line>& lines, int limit) {
  double total = 0;
  for (const Line& line : lines) {
    if (line.Qty < limit) total += line.Price * (1 - line.Discount);
  }
  return total;
}

double by_views(const std::vector<Line>& lines, int limit) {
  return ranges::accumulate(
      lines | ranges::views::filter([limit](const Line& line) { return line.Qty < limit; })
          | ranges::views::transform([](const Line& line) { return line.Price * (1 - line.Discount); }),
      0.0);
}

double by_pipeline(const std::vector<Line>& lines, int limit) {
  const auto revenue = input(lines) | filter("Qty"_col < limit)
                       | transform("Net"_col = "Price"_col * (1 - "Discount"_col))
                       | aggregate("Total"_col = sum("Net"_col));
  return collect<Revenue>(revenue, threads(1)).front().Total.value_or(0);
}

void fusion(benchmark::State& state, double (*revenue)(const std::vector<Line>&, int)) {
  std::mt19937 random(1);
  std::vector<Line> lines;
  for (std::int64_t id = 0; id < state.range(0); ++id) {
    lines.push_back({id, static_cast<int>(random() % 100), static_cast<double>(random() % 10'000) / 100,
                     static_cast<double>(random() % 30) / 100});
  }
  const auto limit = static_cast<int>(state.range(1));
  if (std::abs(revenue(lines, limit) / by_hand(lines, limit) - 1) > 1e-9)
    return state.SkipWithError("wrong answer");
  for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(revenue(lines, limit));
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void shapes(benchmark::Benchmark* each) {
  each->ArgsProduct({{1'000, 100'000, 10'000'000}, {1, 10, 50, 90, 100}})->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(fusion, hand, by_hand)->Apply(shapes);
BENCHMARK_CAPTURE(fusion, views, by_views)->Apply(shapes);
BENCHMARK_CAPTURE(fusion, millrace, by_pipeline)->Apply(shapes);

}  // namespace
