// sql_tool FOLDER: runs each statement on FOLDER's a.parquet and b.parquet, prints it, and writes N.parquet.

#include <millrace/io/parquet.hpp>
#include <millrace/sql/sql.hpp>

using namespace millrace;

namespace {

struct A {
  int Id;
  std::optional<int> K;
  std::optional<std::string> S;
  std::optional<decimal<9, 2>> M;
  std::optional<date> D;
};
struct B {
  std::optional<int> K;
  std::optional<std::string> T;
};

template <detail::fixed_string... Texts>
void run_each(const std::filesystem::path& folder) {
  const auto a = "a"_table = parquet_file<A>(folder / "a.parquet");
  const auto b = "b"_table = parquet_file<B>(folder / "b.parquet");
  int number = 0;
  (((sql<Texts>(a, b) | output(parquet_file(folder / fmt::format("{}.parquet", number++)))).run(),
    fmt::print("{}\n", Texts.view())),
   ...);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  run_each<
      "SELECT Id, 2 + 3 * K - -1 - K % 2 AS n, M * 1.5 AS m, -K / 4 AS q FROM a WHERE NOT K = 1 OR S IS NULL "
      "AND M > 0",
      "SELECT Id, CASE K WHEN 1 THEN 'one' WHEN 2 THEN S END AS c, S || 'it''s' AS j FROM a WHERE K NOT IN "
      "(0, 3) AND M NOT BETWEEN -1 AND 1",
      "SELECT Id, K IN (1, NULL) AS i, S NOT LIKE 'a!%%' ESCAPE '!' AS l, right(S, 2) AS r, left(S, 1) AS f, "
      "coalesce(D, '2000-01-01') AS d FROM a",
      "SELECT Id, CAST(D - INTERVAL 1 YEAR AS DATE) AS y, EXTRACT(month FROM D) AS m FROM a WHERE D < DATE "
      "'2024-06-01'",
      "SELECT Id, T FROM a LEFT JOIN b ON b.K = a.K AND T <> 'a' WHERE T IS NULL OR M > 0",
      "SELECT a.Id, b.T, c.Id AS other FROM a FULL JOIN b ON a.K + 1 = b.K JOIN a c ON c.S = T WHERE c.M > 1",
      "SELECT Id, u.T FROM a ANTI JOIN b ON a.S = b.T RIGHT JOIN b u ON u.K < a.K",
      "SELECT K % 2 AS odd, upper(S) AS s, count(*) AS n, count(DISTINCT D) AS days, sum(M) + 1 AS total "
      "FROM a GROUP BY odd, S HAVING n > 1 AND max(Id) > 5",
      "SELECT count(M) AS n, min(S) AS least FROM a WHERE Id < 0",
      "SELECT K, S FROM a UNION SELECT K, T FROM b UNION ALL SELECT DISTINCT Id % 2, 'x' FROM a ORDER BY 2 "
      "DESC NULLS LAST, K NULLS LAST LIMIT 12",
      "SELECT Id AS K FROM a ORDER BY M DESC NULLS FIRST, K LIMIT 7">(argv[1]);
}
