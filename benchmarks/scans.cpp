// How near a scan of a table comes to the speed at which this machine can read memory.

#include <millrace/millrace.hpp>

#include <range/v3/view/iota.hpp>
#include <range/v3/view/transform.hpp>

#include <chrono>
#include <thread>

using namespace millrace;

namespace {

// clang-format off
struct Row { std::int64_t A, B, C, D; };
struct Total { std::optional<std::int64_t> Sum; };
// clang-format on

constexpr std::int64_t row_count = 50'000'000;

double gigabytes_a_second(int columns, const auto& work) {
  double best = 1e9;
  for (int round = 0; round < 9; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return 8e-9 * row_count * columns / best;
}

/// Touches each cache line of a gigabyte and a half once, in several streams on each thread.
double bandwidth(std::size_t thread_count) {
  const detail::plain_vector<std::int64_t> words(4 * row_count);
  std::ranges::fill(words, 1);
  const std::size_t length = words.size() / thread_count / 32 * 8;
  std::atomic<std::int64_t> seen = 0;
  return gigabytes_a_second(4, [&] {
    std::vector<std::jthread> readers;
    for (std::size_t t = 0; t < thread_count; ++t) {
      readers.emplace_back([&seen, length, first = words.data() + 4 * length * t] {
        std::int64_t sum = 0;
        for (std::size_t i = 0; i < length; i += 8)
          sum += first[i] + first[length + i] + first[2 * length + i] + first[3 * length + i];
        seen += sum;
      });
    }
  });
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::size_t thread_count = std::stoul(argv[1]);
  const double limit = bandwidth(thread_count);
  const table<Row> rows(
      ranges::views::iota(std::int64_t{0}, row_count)
      | ranges::views::transform([](std::int64_t i) { return Row{i, i % 1000, i % 7, i / 3}; }));
  fmt::print("\n| scan | GB/s | share of {:.0f} GB/s |\n|---|--:|--:|\n", limit);
  const auto print = [&](std::string_view name, int columns, const auto& nodes) {
    const double speed = gigabytes_a_second(
        columns, [&] { return collect<Total>(input(rows) | nodes, threads(thread_count)); });
    fmt::print("| {} | {:.0f} | {:.0f}% |\n", name, speed, 100 * speed / limit);
  };
  print("sum of one column", 1, aggregate("Sum"_col = sum("A"_col)));
  print("filter on two, sum of two", 4,
        filter("B"_col > 5 && "C"_col < 9) | aggregate("Sum"_col = sum("A"_col + "D"_col)));
}
