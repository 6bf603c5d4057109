// lake_tool write LAKE                       replaces the object All with a row of each extreme
// lake_tool load|upsert|erase LAKE PARQUET   writes a file's rows to it
// lake_tool compact|vacuum LAKE
// lake_tool dump LAKE PARQUET [FIRST]        writes its rows, or its changes since a version, to a file
// lake_tool copy FROM TO                     copies a Parquet file
// lake_tool convert FROM TO                  the same for any columns that can be read, of CSV (as text) too

#include <millrace/io/csv.hpp>
#include <millrace/io/parquet.hpp>

#include "support/files.hpp"
#include "support/untyped_copy.hpp"

int main(int argc, char** argv) try {
  const std::vector<std::string> args(argv + 1, argv + argc);
  const auto all = lake(args.at(1)).dlo("All");
  const std::string& verb = args[0];
  const write_mode mode = verb == "upsert"  ? write_mode::upsert
                          : verb == "erase" ? write_mode::erase
                                            : write_mode::replace;
  const auto target = output(all, primary_key("Id"_col), mode);
  if (verb == "write") {
    (input(everything()) | target).run();
  } else if (verb == "compact") {
    all.compact();
  } else if (verb == "vacuum") {
    all.vacuum(0s);
  } else if (verb == "dump") {
    copy_columns(args.size() > 3 ? *all.changes(std::stoi(args[3])).source : *all.source,
                 *parquet_file(args.at(2)).target);
  } else if (verb == "copy") {
    (input(parquet_file<Everything>(args[1])) | output(parquet_file(args.at(2)))).run();
  } else if (verb == "convert") {
    const bool is_csv = args[1].ends_with(".csv");
    copy_columns(*(is_csv ? csv_file(args[1]) : parquet_file(args[1])).source,
                 *parquet_file(args.at(2)).target, is_csv);
  } else {
    (input(parquet_file<Everything>(args.at(2))) | target).run();
  }
} catch (const std::exception& failure) {
  fmt::print(stderr, "{}\n", failure.what());
  return 1;
}
