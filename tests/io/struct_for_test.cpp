#include <millrace/io/csv.hpp>
#include <millrace/io/parquet.hpp>

#include "support/files.hpp"

namespace {

/// The type suggested for a column of these cells.
template <class... Options>
std::string type_for(std::string_view name, std::initializer_list<std::string_view> values,
                     const Options&... options) {
  std::string contents = fmt::format("{},K\n", name);
  for (const std::string_view value : values) contents += fmt::format("\"{}\",k\n", value);
  const std::string printed = struct_for(csv_file(scratch_folder().with(contents), options...), "R");
  const std::size_t start = printed.find('<') + 1;
  return printed.substr(start, printed.find("> ") - start);
}

}  // namespace

TEST_CASE("struct_for names fields so that they find their columns") {
  const scratch_folder folder;
  const fs::path path = folder.with(
      "Sales, by rep\n\nClose Date;Amount (USD);class;2025;Won "
      "%;Größe;x;x;\n2025-07-25;2.450,75;a;1;true;b;;;\n"
      "2025-07-26;1;b;2;false;c;;;\n");
  CHECK(struct_for(csv_file(path), "Sale") == R"(struct Sale {
  std::optional<millrace::date> Close_Date;
  std::optional<millrace::decimal<18, 2>> Amount_USD;
  std::optional<std::string> class_;
  std::optional<std::int64_t> _2025;
  std::optional<bool> Won_Percent;
  std::optional<std::string> Größe;
  // "x" is left out: no field name finds it alone
  // "x" is left out: no field name finds it alone
  // "" is left out: no field name finds it alone
};
)");
  struct Sale {
    std::optional<millrace::date> Close_Date;
    std::optional<millrace::decimal<18, 2>> Amount_USD;
    std::optional<std::string> class_;
    std::optional<std::int64_t> _2025;
    std::optional<bool> Won_Percent;
    std::optional<std::string> Größe;
  };
  CHECK(rows_of(input(csv_file<Sale>(path)) | limit(1)) == "2025-07-25,2450.75,a,1,true,b");
  CHECK_FAILS(struct_for(csv_file(path), "my sale"), "cannot be the name of a struct");
}

TEST_CASE("struct_for suggests text wherever a type could lose something") {
  CHECK(type_for("V", {"1", "", "-20"}) == "std::int64_t");
  CHECK(type_for("Paid", {"1"}) == "std::int64_t");
  CHECK(type_for("V", {"1", "2.125"}) == "millrace::decimal<18, 3>");
  CHECK(type_for("V", {"0.30000000000000004", "1"}) == "double");
  CHECK(type_for("V", {"2025-03-04", "2025-03-04T00:00:00Z"}) == "millrace::datetime");
  CHECK(type_for("V", {"04/07/2025"}, date_order::dmy) == "millrace::date");
  for (const std::string_view value :
       {"00501", "900719925474099312", "+15551234", "12E4", "1,234", "no", "04/07/2025", ""})
    CHECK(type_for("V", {value}) == "std::string");
  for (const std::string_view name : {"Id", "AccountID", "Postal Code", "zip", "order_id__c"})
    CHECK(type_for(name, {"10115"}) == "std::string");
}

TEST_CASE("struct_for takes a Parquet file's own types") {
  struct Stored {
    std::uint8_t Id;
    opt<decimal<5, 2>> Rate;
    opt<float> Share;
  };
  const scratch_folder folder;
  (input(std::vector<Stored>()) | output(parquet_file(folder / "a.parquet"))).run();
  CHECK(struct_for(parquet_file(folder.path()), "R")
        == "struct R {\n  std::uint8_t Id;\n  std::optional<millrace::decimal<5, 2>> Rate;\n  std::optional<float> Share;\n};\n");
}

TEST_CASE("a file is checked against its record without reading a row") {
  struct Entry {
    int Amt;
  };
  const auto check = [](const auto& file) {
    (input(file.template of<Entry>()) | output([](const Entry&) {})).check();
  };
  const scratch_folder folder;
  CHECK_NOTHROW(check(csv_file(folder.with("Amt\njunk\n", "1.csv"))));
  folder.with("Amount\n1\n", "2.csv");
  CHECK_FAILS(check(csv_file(folder.path())), "no column for field Amt");
  CHECK_FAILS(check(parquet_file(folder / "absent.parquet")), "absent.parquet");
  (input(everything()) | output(parquet_file(folder / "all.parquet"))).run();
  CHECK_FAILS(check(parquet_file(folder / "all.parquet")), "no column for field Amt");
}
