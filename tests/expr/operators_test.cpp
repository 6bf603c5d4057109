#include "support/rows.hpp"

namespace {

struct Numbers {
  int I;
  opt<int> J;
  double X;
  decimal<9, 2> D;
  std::uint64_t U;
};

struct Truths {
  opt<bool> A;
  opt<bool> B;
};

auto numbers() {
  return input(
      std::vector<Numbers>{{7, 2, 0.5, 19.99_dec, UINT64_MAX}, {-7, 0, -2, -0.01_dec, 0}, {0, {}, 0, 0, 1}});
}

}  // namespace

TEST_CASE("arithmetic keeps exact numbers exact") {
  CHECK(rows_of(numbers()
                | select("A"_col = "I"_col + "J"_col, "B"_col = "D"_col * (1 - 0.06_dec),
                         "C"_col = -"D"_col - "I"_col, "E"_col = "X"_col * "I"_col))
        == "9,18.7906,-26.99,3.5; -7,-0.0094,7.01,14; null,0.0000,0.00,0");
  CHECK(type_in<Numbers>("I"_col * 2) == "int32_t");
  CHECK(type_in<Numbers>("I"_col + "J"_col) == "int32_t?");
  CHECK(type_in<Numbers>("D"_col + "D"_col) == "decimal<10, 2>");
  CHECK(type_in<Numbers>("D"_col * "D"_col) == "decimal<19, 4>");
  CHECK(type_in<Numbers>("D"_col * "X"_col) == "double");
}

TEST_CASE("division by zero gives null") {
  CHECK(
      rows_of(numbers()
              | select("A"_col = "I"_col / "J"_col, "B"_col = "I"_col % "J"_col, "C"_col = "D"_col / "J"_col,
                       "E"_col = 1 / "X"_col, "F"_col = "I"_col % 4, "G"_col = "D"_col % 0.6_dec))
      == "3.5,1,9.9950000000000,2,3,0.19; null,null,null,-0.5,-3,-0.01; null,null,null,null,0,0.00");
  CHECK(rows_of(numbers() | filter("I"_col == 0) | select("A"_col = ("I"_col + INT32_MIN) % -1)) == "0");
}

TEST_CASE("a remainder is exact around every multiple, at any size") {
  struct Number {
    opt<std::int64_t> X;
    bool operator==(const Number&) const = default;
  };
  std::mt19937_64 random(3);
  const auto draw = [&] { return static_cast<std::int64_t>(random() >> (2 + random() % 62)); };
  for (int round = 0; round < 300; ++round) {
    const std::int64_t y = (draw() + 1) * (round % 11 == 0 ? -1 : 1);
    std::vector<Number> given{{INT64_MAX}};
    std::vector<Number> expected{{INT64_MAX % y}};
    for (int i = 0; i < 100; ++i) {
      const std::int64_t x = draw() / y * y + i % 3 - 1;
      given.push_back({x});
      expected.push_back({x % y});
    }
    CHECK((collect<Number>(input(given) | select("X"_col = "X"_col % y)) == expected));
  }
}

TEST_CASE("integer overflow is an error that names its node") {
  CHECK_FAILS(rows_of(numbers() | named("Scale", select("A"_col = "I"_col * INT32_MAX))),
              "Scale: overflow in *");
  CHECK_FAILS(rows_of(numbers() | select("A"_col = "U"_col + "U"_col)), "overflow in +");
  CHECK_FAILS(rows_of(numbers() | filter(-("I"_col * 0 + INT32_MIN) > 0)), "filter: overflow in -");
  CHECK(rows_of(numbers() | filter(is_null("J"_col)) | select("A"_col = "J"_col - INT32_MIN)) == "null");
}

TEST_CASE("comparisons are exact across types") {
  CHECK(rows_of(numbers()
                | select("A"_col = "U"_col > "I"_col, "B"_col = "D"_col >= 19.99, "C"_col = "J"_col != 0,
                         "E"_col = 0 <= "D"_col, "F"_col = "X"_col < "D"_col))
        == "true,true,true,true,true; true,false,false,false,true; true,false,null,true,false");
}

TEST_CASE("NaN equals itself and exceeds every number") {
  struct Real {
    double X;
  };
  const double infinity = std::numeric_limits<double>::infinity();
  const std::vector<Real> reals{{std::nan("")}, {infinity}, {-0.0}};
  CHECK(
      rows_of(input(reals)
              | select("A"_col = "X"_col == "X"_col, "B"_col = "X"_col > infinity, "C"_col = "X"_col <= 0.0))
      == "true,true,false; true,false,false; true,false,true");
}

TEST_CASE("text compares by bytes, and dates with times") {
  struct Event {
    std::string Name;
    date Day;
  };
  const std::vector<Event> events{{"a", 2025y / 1 / 1}, {"B", 2025y / 1 / 2}, {"é", 2025y / 1 / 3}};
  CHECK(
      rows_of(input(events)
              | select("A"_col = "Name"_col >= "a", "B"_col = "Day"_col < datetime(date(2025y / 1 / 2) + 1s)))
      == "true,true; false,true; true,false");
}

TEST_CASE("logic has three values") {
  std::vector<Truths> all;
  for (const opt<bool> a : {opt<bool>(true), opt<bool>(false), opt<bool>()}) {
    for (const opt<bool> b : {opt<bool>(true), opt<bool>(false), opt<bool>()}) all.push_back({a, b});
  }
  CHECK(rows_of(input(all) | select("R"_col = "A"_col && "B"_col))
        == "true; false; null; false; false; false; null; false; null");
  CHECK(rows_of(input(all) | select("R"_col = "A"_col || "B"_col))
        == "true; true; true; true; false; null; true; null; null");
  CHECK(rows_of(input(all) | filter(!"A"_col)) == "false,true; false,false; false,null");
}

TEST_CASE("the left side of && guards the right") {
  CHECK(rows_of(numbers() | filter("I"_col == 0 && "I"_col * INT32_MAX == 0) | select("I"_col)) == "0");
}

TEST_CASE("coalesce settles nulls") {
  CHECK(rows_of(numbers() | select("A"_col = coalesce("J"_col, "D"_col), "B"_col = is_null("J"_col)))
        == "2.00,false; 0.00,false; 0.00,true");
  CHECK(type_in<Numbers>(coalesce("J"_col, 0)) == "int32_t");
  CHECK(type_in<Numbers>(coalesce("J"_col, "J"_col)) == "int32_t?");
}
