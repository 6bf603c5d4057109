#include <millrace/io/arrow.hpp>

#include <arrow/c/abi.h>

#include "support/files.hpp"

TEST_CASE("every type survives an Arrow stream, which is read once") {
  ArrowArrayStream stream{};
  (input(everything()) | output(arrow_stream(&stream))).run();
  struct Narrow {
    std::int8_t Text;
  };
  CHECK_FAILS(collect<Narrow>(input(arrow_stream<Narrow>(&stream))), "column Text is large_string");
  const auto rows = input(arrow_stream<Everything>(&stream));
  CHECK(collect<Everything>(rows) == everything());
  CHECK_FAILS(collect<Everything>(rows), "can be read once");
}
