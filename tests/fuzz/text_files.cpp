// Any bytes, read as CSV or JSON Lines, give the same rows or an error however the file is cut into chunks.

#include <millrace/io/csv.hpp>
#include <millrace/io/jsonl.hpp>

#include <sys/mman.h>

namespace {

using namespace millrace::detail;

std::string outcome(const batch_source& file) {
  constexpr column columns[] = {{"a", {kind::text, true}}, {"b", decimal_type({18, 2}).or_null()}};
  constexpr std::size_t wanted[] = {0, 1};
  std::string rows;
  const auto keep = [&](const batch& read, lane& /*here*/) {
    for (std::size_t i = 0; i < 2 * read.size; ++i)
      rows += display_cell(read.columns[i % 2], i / 2, columns[i % 2].type) + '\n';
  };
  try {
    run_state run({}, true);
    file.scan(run.add_root("fuzz"), {columns, wanted, keep});
    return rows;
  } catch (const millrace::error&) {
    return "error";
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const int descriptor = ::memfd_create("input", 0);
  const std::string path = fmt::format("/proc/self/fd/{}", descriptor);
  const std::string_view body(reinterpret_cast<const char*>(data), size);
  text_settings tiny;
  tiny.chunk_bytes = 7;
  for (const std::string_view start : {"a,b\n", "\"b\";x;a\r\n", "{\"a\":\"x\",\"b\":1}\n{\"a\":"}) {
    const std::string contents = joined({start, body});
    if (::ftruncate(descriptor, 0) != 0 || ::pwrite(descriptor, contents.data(), contents.size(), 0) < 0)
      std::abort();
    const auto open = start[0] == '{' ? jsonl_storage : csv_storage;
    if (outcome(*open(path, {}).source) != outcome(*open(path, tiny).source)) std::abort();
  }
  return 0;
}
