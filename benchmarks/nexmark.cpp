// Three of Nexmark's shapes over events in memory. Nexmark.java is Flink's side, and answers the same
// requests.

#include <millrace/millrace.hpp>
#include <millrace/stream/stream.hpp>

#include <chrono>
#include <iostream>

using namespace millrace;

namespace {

// clang-format off
struct Auction { std::int64_t id, seller, category; };
struct Bid { std::int64_t auction, bidder, price; };
struct Selected { std::int64_t auction, price; };
struct Sale { std::int64_t auction, bidder, seller, price; };
struct Summary { std::int64_t auction, bids, lowest, highest, price; };
// clang-format on

std::int64_t mixed(std::int64_t number) {
  const std::uint64_t bits = static_cast<std::uint64_t>(number + 1) * 0x9e3779b97f4a7c15;
  return static_cast<std::int64_t>((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 >> 20);
}

/// Three auctions come for every 46 bids, each of which is on one of the latest 100. A change is 49,000
/// events, about one of Flink's mini-batches.
template <class Out>
void run(std::int64_t events, bool has_auctions, const auto& query) {
  std::vector<Auction> all_auctions;
  std::vector<Bid> all_bids;
  for (std::int64_t i = 0; i < events / 49 * 3; ++i)
    all_auctions.push_back({i, mixed(i) % 100'000, 10 + mixed(~i) % 5});
  for (std::int64_t i = 0; i < events / 49 * 46; ++i)
    all_bids.push_back({std::max<std::int64_t>(0, i * 3 / 46 - mixed(i) % 100), mixed(~i) % 100'000,
                        mixed(i << 1) % 1'000'000});

  auto auctions = feed<Auction>();
  auto bids = feed<Bid>();
  std::int64_t checksum = 0;
  const subscription totals = watch<Out>(
      query(input(bids), input(auctions)),
      [&](const Out& row, row_change how) { checksum += how == row_change::came ? row.price : -row.price; });
  const auto slice = [](const auto& all, std::size_t size, std::size_t number) {
    return std::span(all).subspan(size * number, std::min(size, all.size() - size * number));
  };
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t step = 0; step * 46'000 < all_bids.size(); ++step) {
    if (has_auctions) auctions.append(slice(all_auctions, 3'000, step));
    bids.append(slice(all_bids, 46'000, step));
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::cout << elapsed.count() << ' ' << checksum << '\n' << std::flush;
}

}  // namespace

int main() {
  std::string query;
  for (std::int64_t events = 0; std::cin >> query >> events;) {
    if (query == "filter") {
      run<Selected>(events, false, [](auto bids, auto) { return bids | filter("auction"_col % 123 == 0); });
    } else if (query == "join") {
      run<Sale>(events, true, [](auto bids, auto auctions) {
        return bids | join(auctions, on("auction"_col == "id"_col)) | filter("category"_col == 10);
      });
    } else {
      run<Summary>(events, false, [](auto bids, auto) {
        return bids
               | aggregate(by("auction"_col), "bids"_col = count(), "lowest"_col = min("price"_col),
                           "highest"_col = max("price"_col), "price"_col = sum("price"_col));
      });
    }
  }
}
