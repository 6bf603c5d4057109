#include <millrace/millrace.hpp>

using namespace millrace;

struct Line {
  decimal<9, 2> Price;
};

struct Total {
  std::optional<decimal<38, 2>> Sum;
};

decimal<38, 2> total() {
  const std::vector<Line> lines{{0.10_dec}, {0.20_dec}};
  return collect<Total>(input(lines) | aggregate("Sum"_col = sum("Price"_col))).front().Sum.value_or(0);
}
