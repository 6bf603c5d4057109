// Changes in process and through the lake. It prints a Markdown table.

#include <millrace/lake/lake.hpp>
#include <millrace/millrace.hpp>
#include <millrace/stream/stream.hpp>

#include <range/v3/view/iota.hpp>
#include <range/v3/view/transform.hpp>

#include <atomic>
#include <thread>

#include <unistd.h>

#include "tutorial.hpp"

using namespace millrace;

namespace {

struct AccountTotal {
  std::optional<std::string> AccountId;
  std::optional<decimal<38, 2>> Total;
};
struct Joined {
  std::optional<decimal<18, 2>> Amount;
  std::optional<std::string> Industry;
};

std::size_t mixed(std::size_t number) { return detail::hash_word(number, 0) >> 8; }

Account account(std::size_t number) {
  return {fmt::format("001Ec{:013X}", number * 2654435761), fmt::format("Industry {}", mixed(number) % 20)};
}

Opportunity opportunity(std::size_t number, std::size_t accounts, std::size_t draw) {
  return {fmt::format("006Ec{:013X}", mixed(number) >> 4), account(mixed(number) % accounts).Id,
          decimal<18, 2>::from_units(mixed(number + (draw << 40)) % 6'000'000)};
}

template <class Make>
auto made(std::size_t count, Make make) {
  return ranges::views::iota(std::size_t{0}, count) | ranges::views::transform(make);
}

double seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double percentile(std::vector<double> times, std::size_t percent) {
  std::ranges::sort(times);
  return times[times.size() * percent / 100];
}

template <class Out>
void in_process(std::string_view name, const auto& pipeline_over) {
  constexpr std::size_t held = 200'000;
  auto deals = feed<Opportunity>(primary_key("Id"_col));
  auto accounts = feed<Account>(primary_key("Id"_col));
  for (std::size_t i = 0; i < held / 20; ++i) accounts.upsert(account(i));
  for (std::size_t i = 0; i < held; ++i) deals.upsert(opportunity(i, held / 20, 0));
  const auto view = materialize<Out>(pipeline_over(deals, accounts));
  std::vector<double> times;
  for (std::size_t i = 0; i < 50'000; ++i)
    times.push_back(
        seconds([&, row = opportunity(mixed(i) % held, held / 20, i + 1)] { deals.upsert(row); }));
  std::vector<Opportunity> rows;
  for (std::size_t i = 0; i < held; ++i) rows.push_back(opportunity(mixed(i) % held, held / 20, held + i));
  const double bulk = seconds([&] {
    for (std::size_t first = 0; first < held; first += 1000)
      deals.upsert(std::span(rows).subspan(first, 1000));
  });
  fmt::print("| {} | {:.1f} | {:.1f} | {:.2f}M |\n", name, percentile(times, 50) * 1e6,
             percentile(times, 99) * 1e6, held / bulk / 1e6);
}

auto sales_job(const lake& home, std::string_view target) {
  return large_sales(home.dlo<Opportunity>("Opportunity"), home.dlo<Account>("Account"))
         | output(home.dlo(target), primary_key("Industry"_col), write_mode::replace);
}

/// Starts this program again for one refresh or run, which it times from its main.
double in_new_process(const lake& home, std::string_view how) {
  const std::string command = fmt::format("/proc/{}/exe {} '{}'", ::getpid(), how, home.path().native());
  std::FILE* const child = ::popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  char answer[64] = {};
  const bool has_answered = std::fgets(answer, sizeof answer, child) != nullptr;
  if (::pclose(child) != 0 || !has_answered) throw error("the new process failed");
  return std::stod(answer);
}

void through_the_lake(std::size_t rows) {
  const lake home = lake::temporary();
  const auto upsert = [&](std::string_view object, auto records) {
    (input(std::move(records)) | output(home.dlo(object), primary_key("Id"_col), write_mode::upsert)).run();
  };
  upsert("Account", made(rows / 20, account));
  upsert("Opportunity", made(rows, [&](std::size_t i) { return opportunity(i, rows / 20, 0); }));
  const auto totals = [&](std::string_view target) {
    return fmt::format(
        "{}", to_table<IndustryTotal>(input(home.dlo<IndustryTotal>(target)) | order_by("Industry"_col)));
  };
  const double first = in_new_process(home, "refresh");
  std::vector<double> refreshes;
  std::vector<double> runs;
  for (std::size_t round = 1; round <= 5; ++round) {
    upsert("Opportunity",
           made(rows / 1000, [&](std::size_t i) { return opportunity(i * 1000 + round, rows / 20, round); }));
    refreshes.push_back(in_new_process(home, "refresh"));
    runs.push_back(in_new_process(home, "run"));
    if (totals("Refreshed") != totals("Batch")) throw error("the refresh and the batch run disagree");
  }
  const double refresh = percentile(refreshes, 50);
  const double run = percentile(runs, 50);
  fmt::print(
      "\nAfter 0.1% of {} rows change: refresh {:.1f} ms, batch run {:.1f} ms, {:.1f}x. The first refresh "
      "took {:.1f} s.\n",
      rows, refresh * 1e3, run * 1e3, run / refresh, first);

  std::atomic<std::size_t> commits = 0;
  const std::jthread stream([&](const std::stop_token& stop) {
    sales_job(home, "Refreshed").stream("sales", stop, on_progress([&](const run_report&) {
                                          ++commits;
                                          commits.notify_one();
                                        }));
  });
  commits.wait(0);
  std::vector<double> delays;
  for (std::size_t i = 1; i <= 200; ++i) {
    std::this_thread::sleep_for(std::chrono::microseconds(mixed(i) % 10'000));
    const std::size_t before = commits;
    upsert("Opportunity", std::vector{opportunity(rows + i, rows / 20, 0)});
    delays.push_back(seconds([&] { commits.wait(before); }));
  }
  fmt::print("From a source's commit to its target's: median {:.1f} ms, 99th percentile {:.1f} ms.\n",
             percentile(delays, 50) * 1e3, percentile(delays, 99) * 1e3);
}

}  // namespace

int main(int argc, char** argv) {
  if (const std::string_view how = argc > 1 ? argv[1] : ""; how == "refresh" || how == "run") {
    const lake home(argv[2]);
    fmt::print("{}\n", seconds([&] {
                 how == "run" ? sales_job(home, "Batch").run()
                              : sales_job(home, "Refreshed").refresh("sales");
               }));
    return 0;
  }
  fmt::print(
      "\n| view | one update: median, us | 99th percentile, us | updates a second, 1,000 at a time "
      "|\n|---|--:|--:|--:|\n");
  in_process<Opportunity>(
      "filter", [](const auto& deals, const auto&) { return input(deals) | filter("Amount"_col > 30'000); });
  in_process<Joined>("join", [](const auto& deals, const auto& accounts) {
    return input(deals) | join(input(accounts), on("AccountId"_col == "Id"_col));
  });
  in_process<AccountTotal>("grouped sum", [](const auto& deals, const auto&) {
    return input(deals) | aggregate(by("AccountId"_col), "Total"_col = sum("Amount"_col));
  });
  in_process<IndustryTotal>(
      "tutorial", [](const auto& deals, const auto& accounts) { return large_sales(deals, accounts); });
  through_the_lake(argc > 1 ? std::stoul(argv[1]) : 10'000'000);
}
