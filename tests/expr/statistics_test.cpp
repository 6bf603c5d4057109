#include <fstream>

#include "support/rows.hpp"

namespace {

struct Sample {
  opt<double> X;
};

struct Summary {
  opt<double> Mean;
  opt<double> Var;
  opt<double> VarP;
  opt<double> Deviation;
  opt<double> Median;
  std::int64_t Unique;
  std::int64_t Positive;
};

Summary summarise(const std::vector<Sample>& samples, int thread_count = 1) {
  return collect<Summary>(
             input(samples)
                 | aggregate("Mean"_col = avg("X"_col), "Var"_col = var("X"_col), "VarP"_col = varp("X"_col),
                             "Deviation"_col = stddev("X"_col), "Median"_col = median("X"_col),
                             "Unique"_col = unique("X"_col), "Positive"_col = count_if("X"_col > 0)),
             threads(thread_count))
      .at(0);
}

}  // namespace

TEST_CASE("variance does not cancel") {
  const Summary large = summarise({{1000000002}, {1000000004}, {}, {1000000009}});
  CHECK(large.Var == 13);
  CHECK(*large.VarP == doctest::Approx(26.0 / 3).epsilon(1e-15));
  CHECK(summarise({{0.1}, {0.1}, {0.1}}).Var == 0);
}

TEST_CASE("statistics of too few values are null, and counts zero") {
  const Summary one = summarise({{-3}, {}});
  CHECK((!one.Var && one.VarP == 0 && one.Median == -3 && one.Unique == 1 && one.Positive == 0));
  const Summary none = summarise({});
  CHECK((!none.VarP && !none.Median && none.Unique == 0));
}

TEST_CASE("median, unique and variance agree with plain loops on large input") {
  std::mt19937 random(7);
  for (const unsigned spread : {3U, 1'000'000U}) {
    std::vector<double> values(70'000);
    for (double& value : values) value = 1e9 + static_cast<double>(random() % spread);
    const Summary got = summarise({values.begin(), values.end()}, 3);
    long double squares = 0;
    for (const double value : values) squares += (value - *got.Mean) * (value - *got.Mean);
    CHECK(*got.VarP == doctest::Approx(static_cast<double>(squares / 70'000)).epsilon(1e-11));
    std::sort(values.begin(), values.end());
    CHECK(got.Median == (values[34'999] + values[35'000]) / 2);
    CHECK(got.Unique == std::unique(values.begin(), values.end()) - values.begin());
  }
}

TEST_CASE("NIST's certified means and standard deviations") {
  const std::filesystem::path folder = public_data("nist-strd");
  if (folder.empty()) return;
  for (const std::string name :
       {"Lew", "Lottery", "Mavro", "Michelso", "NumAcc1", "NumAcc2", "NumAcc3", "NumAcc4", "PiDigits"}) {
    CAPTURE(name);
    std::ifstream file(folder / (name + ".txt"));
    double mean = 0;
    double deviation = 0;
    std::vector<Sample> samples;
    bool in_data = false;
    for (std::string line; std::getline(file, line);) {
      const auto certified = [&] { return std::stod(line.substr(line.find_last_of(":=") + 1)); };
      if (line.starts_with("Sample Mean") || line.starts_with("mean")) mean = certified();
      if (line.starts_with("Sample Standard Deviation") || line.starts_with("standardDeviation"))
        deviation = certified();
      if (in_data && line.find_first_of("0123456789") != std::string::npos)
        samples.push_back({std::stod(line)});
      in_data |= line.starts_with("Data: Y") || line == "# Data";
    }
    const Summary got = summarise(samples);
    CHECK(std::abs(got.Mean.value() / mean - 1) < 1e-13);
    CHECK(std::abs(got.Deviation.value() / deviation - 1) < (name == "NumAcc4" ? 1e-8 : 1e-9));
  }
}
