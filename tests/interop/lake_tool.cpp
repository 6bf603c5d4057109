// lake_tool write LAKE          replaces the object All with a row of each extreme
// lake_tool load LAKE PARQUET   replaces it with a file's rows
// lake_tool dump LAKE PARQUET   writes its rows to a file
// lake_tool copy FROM TO        copies a Parquet file

#include <millrace/io/parquet.hpp>

#include "support/files.hpp"

int main(int argc, char** argv) try {
  const std::vector<std::string> args(argv + 1, argv + argc);
  const lake home(args.at(1));
  const auto replace = output(home.dlo("All"), primary_key("Id"_col), write_mode::replace);
  if (args[0] == "write") (input(everything()) | replace).run();
  if (args[0] == "load") (input(parquet_file<Everything>(args.at(2))) | replace).run();
  if (args[0] == "dump") (input(home.dlo<Everything>("All")) | output(parquet_file(args.at(2)))).run();
  if (args[0] == "copy") (input(parquet_file<Everything>(args[1])) | output(parquet_file(args.at(2)))).run();
} catch (const std::exception& failure) {
  fmt::print(stderr, "{}\n", failure.what());
  return 1;
}
