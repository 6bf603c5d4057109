#include <millrace/sql/sql.hpp>

#include <fmt/ranges.h>

#include "support/entries.hpp"

namespace {

struct Visit {
  std::string Id;
  opt<std::string> Key;
  datetime At;
};

struct checked_lake {
  checked_lake() {
    upsert(home, {{"a", 1}});
    (input(std::vector<Visit>())
     | output(home.dlo("Visits"), primary_key("Id"_col), write_mode::upsert, object_category::engagement,
              event_time("At"_col)))
        .run();
  }

  template <class... Rest>
  std::string problems(std::string_view text, const Rest&... rest) const {
    return fmt::to_string(fmt::join(check_syntax(text, home, rest...), "\n"));
  }

  lake home = lake::temporary();
};

}  // namespace

TEST_CASE_FIXTURE(checked_lake, "a sound statement has no problems") {
  CHECK(
      problems(
          R"(SELECT v.id__c, CASE Value WHEN 1 THEN 'a' WHEN 2 THEN NULL WHEN 3 THEN t.Key ELSE upper(Id) END AS k, count(*) AS n
                    FROM visits__dll v LEFT JOIN t ON t.Key = v.Key AND At > '2025-01-01' WHERE Value IN (1, 2, 3, 4, 5, :x) GROUP BY 1, k HAVING n > 0
                    UNION SELECT Key, Key, Value FROM T ORDER BY n DESC LIMIT 3)")
      == "");
}

TEST_CASE_FIXTURE(checked_lake, "every problem is reported, with its place") {
  CHECK(problems("SELECT Valeu + 1, uper(Key),\n  Key * 2, date_trunc('moon', now())\nFROM T WHERE Value")
        == "line 1, column 8: no column Valeu; did you mean Value? Columns: Key, Value\n"
           "line 1, column 19: no function uper; did you mean upper?\n"
           "line 2, column 7: * needs two numbers (decimals keep at most 38 places), but got text and int32_t\n"
               + problems("SELECT Key,\n           date_trunc('moon', now()) FROM T")
               + "\nline 3, column 14: the condition must be true or false, but it is int32_t");
  CHECK(problems("SELECT date_trunc('moon', now()) FROM T").find("moon") != std::string::npos);
  CHECK(problems("SELECT x FROM Vists__dll")
            .starts_with("line 1, column 15: no one table is called Vists__dll; did you mean Visits__dll?"));
  CHECK(problems("SELECT Key FROM T, Visits")
        == "line 1, column 8: Key is ambiguous; write T.Key or Visits.Key");
  CHECK(problems("SELECT Key, sum(Value) FROM T").find("Key must be in GROUP BY") != std::string::npos);
  CHECK(problems("SELECT Key FROM T UNION SELECT Value FROM T")
            .ends_with("is text in the first SELECT and int32_t here; cast one"));
}

TEST_CASE_FIXTURE(checked_lake, "a syntax error says what was expected") {
  CHECK(problems("SELECT Key FORM T") == "line 1, column 12: unexpected FORM; did you mean FROM?");
  CHECK(problems("SELECT 'é', FROM T") == "line 1, column 13: expected an expression, but found FROM");
  CHECK(problems("SELECT 'a FROM T") == "line 1, column 8: this quote is never closed");
  CHECK(problems("") == "line 1, column 1: expected SELECT, but the text ends");
  CHECK(problems("SELECT " + std::string(50'000, '(')).ends_with("nested more than 100 deep"));
  CHECK(problems(std::string(100'001, ' ')).ends_with("longer than 100,000 bytes"));
}

TEST_CASE_FIXTURE(checked_lake, "a target needs its key, its event time and its types") {
  CHECK(problems("SELECT Value AS Key, Key AS Kye FROM T", home.dlo("Visits"))
        == "line 1, column 1: Id must be selected, as it is in the primary key of Visits__dll\n"
           "line 1, column 1: At must be selected, as it is the event time of Visits__dll\n"
           "line 1, column 8: Key is int32_t, but the field of Visits__dll is text; cast it\n"
           "line 1, column 22: Visits__dll has no field Kye");
  CHECK(problems("SELECT Value AS Anything FROM T", home.dlo("New")).empty());
}

TEST_CASE_FIXTURE(checked_lake, "what Data 360 would refuse is reported on request") {
  CHECK(problems("SELECT Id FROM Visits v JOIN T ON T.Key = v.Key", dialect::data_360).empty());
  CHECK(problems("SELECT v.Id FROM Visits v JOIN Visits w ON w.Key = v.Key", dialect::data_360)
            .ends_with("without a primary key or an event time field on one side"));
  CHECK(problems("SELECT DISTINCT Id FROM Visits v FULL JOIN T ON T.Key = v.Key", dialect::data_360)
        == "line 1, column 1: Data 360 would refuse DISTINCT\nline 1, column 44: Data 360 would refuse any join but INNER and LEFT");
}
