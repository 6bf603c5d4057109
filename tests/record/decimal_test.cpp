#include "support/rows.hpp"

// Expected values are from Python's decimal module, with ROUND_HALF_UP.

namespace {
using money = decimal<18, 2>;
using whole = decimal<38, 0>;
}  // namespace

static_assert(std::same_as<decltype(0.06_dec), decimal<2, 2>> && (0.06_dec).units() == 6);
static_assert(std::same_as<decltype(1'250.50_dec), decimal<6, 2>> && 4.0e7_dec == 40'000'000);
static_assert(0.1_dec + 0.2_dec == 0.3_dec && 1.5_dec * -2 == -3 && 1 - 0.06_dec == 0.94_dec);
static_assert(((money(3) *= 2) -= 0.5_dec) == 5.5_dec);
static_assert(std::is_convertible_v<decimal<4, 1>, money> && !std::is_convertible_v<decimal<4, 3>, money>);
static_assert(!std::is_convertible_v<double, money> && !std::is_convertible_v<money, double>);

TEST_CASE("a decimal prints at its scale") {
  CHECK(fmt::format("{} {} {} {}", money(5), -0.05_dec, whole(), decimal<3, 3>()) == "5.00 -0.05 0 0.000");
  CHECK(fmt::format("[{:7}][{:<7}][{:*>7}]", 1.5_dec, 1.5_dec, 1.5_dec) == "[    1.5][1.5    ][****1.5]");
  CHECK(fmt::to_string(decimal<38, 38>("-0.99999999999999999999999999999999999999"))
        == "-0.99999999999999999999999999999999999999");
}

TEST_CASE("decimals round half away from zero") {
  CHECK(money(2.675_dec) == 2.68_dec);
  CHECK(money(-2.675_dec) == -2.68_dec);
  CHECK(money(2.6749_dec) == 2.67_dec);
  CHECK(money(2.675) == 2.68_dec);
  CHECK(fmt::to_string(money(2) / 3) == "0.6666666666667");
  CHECK(fmt::to_string(decimal<3, 0>(-1) / decimal<1, 0>(8)) == "-0.125000");
}

TEST_CASE("decimal division is exact where its steps need more than 128 bits") {
  CHECK(fmt::to_string(whole("90000000000000000000000000000000000000")
                       / whole("70000000000000000000000000000000000001"))
        == "1.285714");
  CHECK_FAILS(whole("90000000000000000000000000000000000000") / 3, "overflow");
  CHECK_FAILS(money(1) / 0, "division by zero");
}

TEST_CASE("decimal overflow is an error") {
  const whole large("9e37");
  CHECK_FAILS(large + large, "overflow");
  CHECK_FAILS(-large - large, "overflow");
  CHECK_FAILS(large * 2, "overflow");
  CHECK_FAILS((decimal<4, 2>(100)), "overflow");
  CHECK_FAILS((decimal<4, 2>(99.995_dec)), "overflow");
  CHECK_FAILS(money(std::numeric_limits<double>::quiet_NaN()), "overflow");
  CHECK_FAILS(money("1.234"), "1.234");
}

TEST_CASE("decimals of any two scales compare exactly") {
  const whole large("9e37");
  const decimal<38, 38> small("0.5");
  CHECK(large > small);
  CHECK(-large < small);
  CHECK(small > -large);
  CHECK(small == 0.5_dec);
  CHECK(money(1) < UINT64_MAX);
}

TEST_CASE("a decimal converts to the nearest double") {
  CHECK(static_cast<double>(0.1_dec) == 0.1);
  CHECK(static_cast<double>(decimal<38, 20>("123456789012345678.12345678901234567891"))
        == 123456789012345678.12345678901234567891);
}
