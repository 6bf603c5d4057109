#include <millrace/io/csv.hpp>

#include "support/files.hpp"

namespace {

struct Entry {
  std::string Name;
  opt<decimal<18, 2>> Amt;
};

template <class T>
struct One {
  T V;
};

template <class R = Entry, class... Options>
std::string read(std::string_view contents, const Options&... options) {
  return rows_of(input(csv_file<R>(scratch_folder().with(contents), options...)));
}

/// Cells of a semicolon file, or with `Delimiter` of another.
template <class T, char Delimiter = ',', class... Options>
std::string cells(std::initializer_list<std::string_view> values, const Options&... options) {
  std::string contents = fmt::format("K{}V\n", Delimiter);
  for (const std::string_view value : values) contents += fmt::format("k{}\"{}\"\n", Delimiter, value);
  return read<One<T>>(contents, options...);
}

using money = decimal<18, 2>;

}  // namespace

TEST_CASE("a file as people save it reads as a clean one") {
  for (const std::string_view contents : {
           "Name,Amt\na,5\nb,7\n",
           "\xEF\xBB\xBF\"Name\",\"Amt\"\r\n\"a\",\"5\"\r\n\"b\",\"7\"",
           "Name,Amt\ra,5\rb,7\r",
           "Name,Amt\r\r\na,5\r\r\nb,7\r\r\n",
           "sep=;\nMy \"title\n\nAmt;Extra;Name\n5;\"x;\ny\";a\n;;\n\n 7 ;;b\n",
           "NAME\tamt__c\na\t5\nb\t7\n",
           " Name | Amt \na|5\nb|7\n  \n",
           "Name,Amt\na,5\nb,7\n\n\nMy report\nCopyright notice\n",
           "Name,Amt\na,5\nb,7\n,\n\"My report, 2025\",\n\nCopyright notice,\n,\n",
       }) {
    CAPTURE(contents);
    CHECK(read(contents) == "a,5.00; b,7.00");
  }
  CHECK(read("Name,Amt").empty());
  CHECK(read("Name,Amt\na,5\n\nb,\nc,7\n") == "a,5.00; b,null; c,7.00");
  CHECK(read("Name,Amt\n5\" disk,5\n\"say \"\"hi\"\"\",7\n") == "5\" disk,5.00; say \"hi\",7.00");
}

TEST_CASE("the report says what was skipped") {
  const scratch_folder folder;
  const run_report report =
      report_of(input(csv_file<Entry>(folder.with("Title\nName,Amt\n,\na,5\n\nMy report\n"))));
  CHECK(report.nodes[0].notes
        == std::vector<std::string>{"skipped 1 line above the header", "skipped the footer \"My report\"",
                                    "skipped 1 empty row"});
}

TEST_CASE("text is never retyped or trimmed") {
  CHECK(cells<opt<std::string>>({"00501", "900719925474099312", "NA", "N/A", "None", " x "})
        == "00501; 900719925474099312; NA; N/A; None;  x ");
  CHECK(read<One<opt<std::string>>>("K,V\na,\nb,\"\"\nc,#N/A\n", null_values("#N/A")) == "null; ; null");
  CHECK(read<One<opt<std::string>>>("\"K\",\"V\"\n\"\",\"\"\n\"a\",\"x\"\n\"a\",\"\"\n1,\"\"\n")
        == "x; null; ");
  CHECK(read<One<opt<int>>>("V\n1\n\n2\n") == "1; null; 2");
  CHECK(read<One<int>>("V\n1\n\n2\n") == "1; 2");
}

TEST_CASE("a number with one reading is accepted") {
  CHECK(cells<money>({"1.234567891E7", "4.0E7", "+.5", "-0", "1,234.50", "1,234,567", "12,34,567.5",
                      "1 234,5", "\u22123", "7.500"})
        == "12345678.91; 40000000.00; 0.50; 0.00; 1234.50; 1234567.00; 1234567.50; 1234.50; -3.00; 7.50");
  CHECK(cells<money, ';'>({"2.450,75", "-0,25", "1.5", "0,500"}) == "2450.75; -0.25; 1.50; 0.50");
  CHECK(cells<double, ';'>({"1,5e3", "-inf", "NaN", "0.125"}) == "1500; -inf; nan; 0.125");
  CHECK(cells<std::int64_t>({"2.0", "1e3", "-9223372036854775808"}) == "2; 1000; -9223372036854775808");
  CHECK(cells<double>({"1,234"}, decimal_point('.')) == "1234");
  CHECK(cells<double>({"1,234", "1.234"}, decimal_point(',')) == "1.234; 1234");
}

TEST_CASE("a number with two readings, or none, is an error") {
  CHECK_FAILS(cells<money>({"1,234"}), "decimal_point");
  CHECK_FAILS((cells<double, ';'>({"1.234"})), "decimal_point");
  CHECK_FAILS(cells<money>({"1.005"}), "would be lost in decimal<18, 2>");
  CHECK_FAILS(cells<money>({"1e16"}), "does not fit");
  CHECK_FAILS(cells<std::uint8_t>({"-1"}), "does not fit uint8_t");
  CHECK_FAILS(cells<double>({"1e999"}), "does not fit");
  for (const std::string_view bad :
       {"0x1F", "1,23,4", "--1", "1e", ".", "-", "1.2.3", "12 3", "$5", "1.5,3"}) {
    CAPTURE(bad);
    CHECK_FAILS(cells<int>({bad}), "is not a number");
    CHECK_FAILS(cells<double>({bad}), "is not a number");
  }
}

TEST_CASE("dates, times and truths") {
  CHECK(cells<datetime>({"2025-03-04T05:06:07.000+0000", "2025-03-04T05:06:07.000Z",
                         "2025-03-04T10:36:07.000+0530", "Mar 4, 2025 5:06:07 AM"})
        == "2025-03-04T05:06:07Z; 2025-03-04T05:06:07Z; 2025-03-04T05:06:07Z; 2025-03-04T05:06:07Z");
  CHECK(cells<date>({"25/07/2025", "7/25/2025", "25-Jul-2025", "2025/07/25 00:00"})
        == "2025-07-25; 2025-07-25; 2025-07-25; 2025-07-25");
  CHECK_FAILS(cells<date>({"04/07/2025"}), "date_order");
  CHECK(cells<date>({"04/07/2025", "25/07/2025"}, date_order::dmy) == "2025-07-04; 2025-07-25");
  CHECK_FAILS(cells<date>({"25/07/2025"}, date_order::mdy), "is not a date");
  CHECK_FAILS(cells<date>({"2025-02-29"}), "is not a date");
  CHECK_FAILS(cells<date>({"2025-02-01T10:00"}), "time of day");
  CHECK(cells<bool>({"TRUE", "1", "no", ""}, blank_is_false()) == "true; true; false; false");
  CHECK_FAILS(cells<bool>({""}), "blank_is_false()");
}

TEST_CASE("an error names the file, line, column and value") {
  CHECK_FAILS(read("Title\nName,Amt\n\"a\nb\",1\n\"c\nd\",abc\n"),
              "data.csv, line 6, column Amt: \"abc\" is not a number");
  CHECK_FAILS(read("Name,Amt\na,1\nb\nc,x\n"), "line 3: the row has 1 cell but the header has 2");
  CHECK_FAILS(read("Name,Amt\na,1,2\n"), "line 2: the row has 3 cells");
  CHECK_FAILS(read("Name,Amt\na,1\n\"b,2\nc,3\n"),
              "line 3: the quote that opens \"\\\"b\" in column Name is not closed");
  CHECK_FAILS(read("Name,Amt,Note\na,1,\"x\nb,2,\"y\"\n"), "line 2: the quote");
  CHECK_FAILS(read("Name,Amt\na,1\ncaf\xE9,2\n"), "line 3: the text is not UTF-8; name the file's encoding");
  CHECK_FAILS(read(std::string_view("\xFF\xFEN\0a\0", 6)), "encoding(\"UTF-16\")");
  CHECK_FAILS(read("Name,Amount\n"), "no column for field Amt; the columns are \"Name\", \"Amount\"");
  CHECK_FAILS(read("Name,amt,AMT\n"), "field Amt could be \"amt\" or \"AMT\"");
  CHECK_FAILS(read("a,1\n"), "has no header");
  CHECK_FAILS(read(""), "is empty");
  CHECK_FAILS(rows_of(input(csv_file<Entry>("absent.csv"))), "cannot read absent.csv");
}

TEST_CASE("columns that the pipeline does not use are not decoded") {
  CHECK(rows_of(input(csv_file<Entry>(scratch_folder().with("Name,Amt\na,junk\n"))) | select("Name"_col))
        == "a");
}

TEST_CASE("other encodings go through iconv") {
  CHECK(read("Name,Amt\ncaf\xE9 \x80,2\n", encoding("CP1252")) == "café €,2.00");
  CHECK_FAILS(read("Name,Amt\n", encoding("no such")), "no such");
}

TEST_CASE("bad rows can go to a rejects file") {
  const scratch_folder folder;
  const auto source =
      csv_file<Entry>(folder.with("Name,Amt\na,1\nb,x\nc\n\"d,4\ne,5\n"), rejects(folder / "bad.csv"));
  CHECK(rows_of(input(source)) == "a,1.00; e,5.00");
  struct Reject {
    int line;
    std::string column;
    std::string row;
  };
  CHECK(rows_of(input(csv_file<Reject>(folder / "bad.csv"))) == "3,Amt,b,x; 4,,c; 5,,\"d,4");
}

TEST_CASE("a folder or a glob reads its files in name order") {
  const scratch_folder folder;
  folder.with("Amt,Name\n2,b\n", "2.csv");
  folder.with("Name,Amt\na,1\n", "1.csv");
  folder.with("", "_SUCCESS");
  CHECK(rows_of(input(csv_file<Entry>(folder.path()))) == "a,1.00; b,2.00");
  CHECK(rows_of(input(csv_file<Entry>(folder / "[2-9].csv"))) == "b,2.00");
  CHECK_FAILS(rows_of(input(csv_file<Entry>(folder / "*.tsv"))), "no file matches");
}

TEST_CASE("what is written reads back unchanged") {
  const scratch_folder folder;
  for (const char* name : {"all.csv", "all.csv.gz", "all.csv.zst"}) {
    (input(everything()) | output(csv_file(folder / name))).run();
    CHECK(collect<Everything>(input(csv_file<Everything>(folder / name))) == everything());
  }
  const std::string packed = contents_of(folder / "all.csv.gz");
  CHECK(packed.starts_with("\x1f\x8b"));
  CHECK_THROWS_AS(
      rows_of(input(csv_file<Everything>(folder.with(packed.substr(0, packed.size() - 20), "cut.csv.gz")))),
      error);
}

TEST_CASE("text that a spreadsheet would run stays text") {
  const scratch_folder folder;
  const std::vector<Entry> rows{{"=1+1", -1}, {"'@x", {}}, {"'plain", {}}, {"", {}}};
  (input(rows) | output(csv_file(folder / "out.csv"))).run();
  CHECK(contents_of(folder / "out.csv") == "Name,Amt\n'=1+1,-1.00\n''@x,\n'plain,\n\"\",\n");
  CHECK(rows_of(input(csv_file<Entry>(folder / "out.csv"))) == rows_of(input(rows)));
  CHECK(read("Name,Amt\n'=1,\n", escape_formulas(false)) == "'=1,null");
}

TEST_CASE("a failed run leaves the old file, and a good one keeps its permissions") {
  const scratch_folder folder;
  const fs::path target = folder.with("old");
  fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read);
  const fs::perms before = fs::status(target).permissions();
  CHECK_FAILS((input(std::vector<Entry>{{"caf\xE9", 1}}) | output(csv_file(target))).run(), "is not UTF-8");
  CHECK(contents_of(target) == "old");
  CHECK(entries_in(folder.path()) == 1);
  (input(std::vector<Entry>()) | output(csv_file(target))).run();
  CHECK(contents_of(target) == "Name,Amt\n");
  CHECK(fs::status(target).permissions() == before);
}
