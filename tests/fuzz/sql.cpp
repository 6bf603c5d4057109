// Any text gives a list of problems that lie within it.

#include <millrace/sql/check_syntax.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace millrace::detail;
  static const table_description tables[] = {
      {"t__dll", {{"a", integer_type(32)}, {"b", {kind::text}}, {"d", {kind::date}}}, {"a"}, "d"}};
  for (const std::string_view start : {"", "SELECT ", "SELECT a, b AS c FROM t ",
                                       "SELECT max(d) AS m FROM t JOIN t u ON t.a = u.a GROUP BY "}) {
    for (const std::string_view end : {"", " FROM t"}) {
      const std::string text = joined({start, {reinterpret_cast<const char*>(data), size}, end});
      for (const millrace::syntax_problem& each :
           sql::check_statement(text, tables, "t__dll", millrace::dialect::data_360)) {
        if (each.message.empty() || each.line + each.column > text.size() + 2) std::abort();
      }
    }
  }
  return 0;
}
