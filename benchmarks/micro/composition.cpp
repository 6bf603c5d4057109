// Two summaries of one expensive input: as two jobs, from one scan with branch, and through a cache.

#include <millrace/millrace.hpp>

#include <benchmark/benchmark.h>

using namespace millrace;

namespace {

struct Reading {
  double Value;
};

struct Summary {
  std::optional<double> V;
};

auto scores(std::int64_t count) {
  table<Reading> rows;
  for (std::int64_t i = 0; i < count; ++i) rows.push_back({static_cast<double>(i % 1000)});
  return input(std::move(rows)) | select("Score"_col = power("Value"_col, 1.7));
}

const auto highest = aggregate("V"_col = max("Score"_col));
const auto mean = aggregate("V"_col = avg("Score"_col));
const auto discard = output([](Summary row) { benchmark::DoNotOptimize(row); });

template <class... Jobs>
void time_jobs(benchmark::State& state, const Jobs&... jobs) {
  for ([[maybe_unused]] const auto iteration : state) (jobs.run(), ...);
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void two_jobs(benchmark::State& state) {
  const auto rows = scores(state.range(0));
  time_jobs(state, rows | highest | discard, rows | mean | discard);
}

void branched(benchmark::State& state) {
  time_jobs(state, scores(state.range(0)) | branch(highest | discard, mean | discard));
}

void cached(benchmark::State& state) {
  const auto rows = cache(scores(state.range(0)));
  time_jobs(state, rows | highest | append(rows | mean) | discard);
}

void sizes(benchmark::Benchmark* each) {
  each->Arg(1000)->Arg(10'000'000)->UseRealTime()->Unit(benchmark::kMicrosecond);
}

BENCHMARK(two_jobs)->Apply(sizes);
BENCHMARK(branched)->Apply(sizes);
BENCHMARK(cached)->Apply(sizes);

}  // namespace
