// Prices a stream of ticks against a catalogue, batch after batch, without allocating.

#include <millrace/millrace.hpp>

using namespace millrace;

struct Tick {
  int Sku;
  int Qty;
};

struct Product {
  int Sku;
  decimal<9, 2> Price;
};

struct Priced {
  decimal<20, 2> Value;
};

int main() {
  const std::vector<Product> catalogue{{1, 2.50_dec}, {2, 1.99_dec}};
  const auto products = make_index(input(catalogue), by("Sku"_col));
  auto price = prepare<Tick, Priced>(filter("Qty"_col > 0) | join(products, on("Sku"_col == "Sku"_col))
                                     | transform("Value"_col = "Price"_col * "Qty"_col));

  decimal<20, 2> turnover;
  for (int round = 0; round < 1000; ++round) {
    const std::array<Tick, 3> ticks{{{1, 2}, {2, round % 2}, {3, 5}}};
    price.run(ticks, [&](const Priced& row) { turnover += row.Value; });
  }
  fmt::print("turnover {}\n", turnover);
}
