#include <millrace/io/parquet.hpp>

#include "support/files.hpp"

namespace {

template <class T>
struct Field {
  T amount;
};

}  // namespace

TEST_CASE("every type survives a Parquet file") {
  const scratch_folder folder;
  (input(everything()) | output(parquet_file(folder / "all.parquet"))).run();
  CHECK(collect<Everything>(input(parquet_file<Everything>(folder / "all.parquet"))) == everything());
  CHECK(rows_of(input(parquet_file<Everything>(folder.path())) | aggregate("N"_col = count())) == "3");
  (input(std::vector<Everything>()) | output(parquet_file(folder / "all.parquet"))).run();
  CHECK(rows_of(input(parquet_file<Everything>(folder / "all.parquet"))).empty());
}

TEST_CASE("a field may differ from its column where no value changes") {
  struct Stored {
    opt<decimal<18, 2>> Amount;
  };
  const scratch_folder folder;
  const fs::path path = folder / "a.parquet";
  const auto read = [&]<class T>(T) { return rows_of(input(parquet_file<Field<T>>(path))); };
  (input(std::vector<Stored>{{5}, {{}}, {300.5_dec}}) | output(parquet_file(path))).run();
  CHECK(read(opt<decimal<30, 4>>()) == "5.0000; null; 300.5000");
  CHECK(read(opt<decimal<4, 1>>()) == "5.0; null; 300.5");
  CHECK_FAILS(read(opt<decimal<4, 2>>()),
              "a.parquet: row 3, column amount: 300.50 does not fit decimal<4, 2>");
  CHECK_FAILS(read(opt<int>()), "row 3");
  CHECK_FAILS(read(decimal<18, 2>()), "row 2, column amount: it is null");
  CHECK_FAILS(read(std::string()), "column Amount is decimal<18, 2>, which field amount (text) cannot hold");
}

TEST_CASE("a file that is not Parquet is an error that names it") {
  CHECK_FAILS(rows_of(input(parquet_file<Everything>(scratch_folder().with("Id,Name\n1,a\n")))),
              "data.csv: ");
}
