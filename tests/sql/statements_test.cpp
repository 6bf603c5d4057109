#include <millrace/sql/sql.hpp>

#include "support/rows.hpp"

namespace {

struct Deal {
  int Id;
  opt<std::string> AccountId;
  opt<decimal<18, 2>> Amount;
  date Closed;
  std::string Items;
};
struct Account {
  std::string Id;
  opt<std::string> Industry;
};

const std::vector<Deal> deals{
    {1, "a", 10.5_dec, 2024y / 1 / 31, R"({"items":[{"sku":"x","n":2},{"sku":"y"}]})"},
    {2, "a", 20, 2024y / 6 / 1, "{}"},
    {3, "b", {}, 2025y / 1 / 1, "{}"},
    {4, {}, 40, 2025y / 2 / 1, "{}"}};
const std::vector<Account> accounts{{"a", "Energy"}, {"b", {}}, {"c", "Retail"}};

template <detail::fixed_string Text>
auto query() {
  return sql<Text>("deals__dll"_table = deals, "accounts"_table = accounts);
}

}  // namespace

TEST_CASE("names ignore case and suffixes, and results pipe on") {
  const auto rows = query<R"(select ID__c, d.amount * 2 Twice, "Mid""dle" AS "Label", "closed" -- a comment
                             FROM Deals /* another */ d WHERE account_id__c = "a";)">();
  CHECK(header_of(rows) == "Id,Twice,Label,Closed");
  CHECK(rows_of(rows | filter("Twice"_col < 30)) == "1,21.00,Mid\"dle,2024-01-31");
  CHECK(header_of(query<"SELECT a.*, 1 + 1 FROM accounts__dll a">()) == "Id,Industry,column3");
}

TEST_CASE("a custom field and its standard namesake stay apart") {
  struct Both {
    int Size;
    int Size__c;  // NOLINT(bugprone-reserved-identifier)
  };
  const auto both = "t"_table = std::vector<Both>{{1, 20}, {2, 10}};
  CHECK(rows_of(sql<"SELECT max(Size), max(Size__c) FROM t">(both)) == "2,20");
  CHECK(rows_of(sql<"SELECT Size__c AS Size__c FROM t GROUP BY Size, Size__c ORDER BY Size">(both))
        == "20; 10");
}

TEST_CASE("constants take the type of what is beside them") {
  CHECK(rows_of(query<"SELECT Id, CASE WHEN Id = 2 THEN NULL ELSE Amount END, CAST(NULL AS DATE) FROM deals "
                      "WHERE Closed >= '2024-06-01' AND Amount > :least">(),
                "least"_param = 15)
        == "2,null,null; 4,40.00,null");
  CHECK(rows_of(query<"SELECT Closed + INTERVAL 1 MONTH, Closed - INTERVAL '36 hours', -1.50, 2e3, '7'::INT, "
                      "TRY_CAST(Items AS INT) FROM deals LIMIT 1">())
        == "2024-02-29,2024-01-29T12:00:00Z,-1.50,2000,7,null");
}

TEST_CASE("lists and JSON become rows") {
  CHECK(rows_of(query<"SELECT Id, EXPLODE(split(Industry, 'e')) AS Part FROM accounts WHERE Id = 'a'">())
        == "a,En; a,rgy");
  CHECK(
      rows_of(query<
              R"(SELECT d.Id, jt.* FROM deals d, JSON_TABLE(Items, '$.items[*]' COLUMNS (Sku TEXT PATH '$.sku', N INT PATH '$.n') jt))">())
      == "1,x,2; 1,y,null");
}

TEST_CASE("a statement has the nodes of the piped form") {
  const auto written =
      query<R"(SELECT Industry, sum(Amount) AS Total FROM deals d JOIN accounts a ON a.Id = d.AccountId
                                WHERE Amount > 15 AND Industry <> 'x' GROUP BY 1)">();
  CHECK(rows_of(written) == "Energy,20.00");
  const run_report report = report_of(written);
  CHECK(report["join"].rows_in == 2);  // the filter ran first
  const auto piped = input(deals) | join(input(accounts), on("AccountId"_col == "Id"_col));
  CHECK(rows_of(sql<"SELECT Amount FROM t WHERE Industry = 'Energy' AND Amount < 15">("t"_table = piped))
        == "10.50");
}

TEST_CASE("a formula is an expression") {
  using schema = detail::record_schema<Deal>;
  CHECK(std::same_as<detail::bound_t<schema, decltype(formula<"amount * Id / 100">)>,
                     detail::bound_t<schema, decltype("Amount"_col * "Id"_col / 100)>>);
  CHECK(rows_of(input(deals) | filter(formula<"Deal.Id BETWEEN 2 AND 3">)
                | select("N"_col = formula<"ifnull(Amount, 0) + 1">))
        == "21.00; 1.00");
}
