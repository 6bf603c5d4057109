"""Where the dialects overlap, statements give DuckDB's answers; and long ones compile."""

import random
import subprocess
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from tools import BUILT

from benchmarks.answers import difference


def test_statements_agree_with_duckdb(tmp_path):
    chance = random.Random(6)

    def column(count, values, kind):
        return pa.array([chance.choice([*values, None]) for _ in range(count)], kind)

    words = ["", "a", "a%c", "bé"]
    a = {
        "Id": pa.array(range(300), pa.int32()),
        "K": column(300, range(5), pa.int32()),
        "S": column(300, words, pa.string()),
        "M": column(300, [Decimal(n) / 4 for n in range(-9, 9)], pa.decimal128(9, 2)),
        "D": column(300, [date(2024, 2, 29) + timedelta(days=30 * n) for n in range(6)], pa.date32()),
    }
    b = {"K": column(9, range(7), pa.int32()), "T": column(9, words[1:3], pa.string())}
    database = duckdb.connect()
    for name, columns in {"a": a, "b": b}.items():
        pq.write_table(pa.table(columns), tmp_path / f"{name}.parquet")
        database.register(name, pa.table(columns))
    statements = subprocess.check_output([BUILT / "sql_tool", tmp_path], text=True).splitlines()
    assert len(statements) > 10
    for number, statement in enumerate(statements):
        expected, ours = database.execute(statement).to_arrow_table(), pq.read_table(tmp_path / f"{number}.parquet")
        assert expected.num_rows > 0, statement
        assert ours.column_names == expected.column_names
        assert difference(expected, ours, "ORDER BY" in statement) is None, statement


def test_a_statement_of_20000_characters(tmp_path):
    items = [
        f"CASE WHEN d.Amount__c > {n} AND d.Id__c IS NOT NULL THEN d.Amount__c * 2 ELSE 0 END AS Band_{n}__c"
        for n in range(210)
    ]
    text = "SELECT " + ",\n".join(items) + " FROM deals__dll d"
    assert len(text) > 20_000
    source = tmp_path / "long.cpp"
    source.write_text(f"""#include <millrace/sql/sql.hpp>
        using namespace millrace;
        struct Deal {{ std::string Id; int Amount; }};
        struct Out {{ int Band_0__c; int Band_209__c; }};
        int main() {{
          const auto rows = sql<R"({text})">("deals__dll"_table = std::vector<Deal>{{{{"a", 21}}}});
          const Out row = collect<Out>(rows).at(0);
          fmt::print("{{}} {{}}", row.Band_0__c, row.Band_209__c);
        }}""")
    assert subprocess.check_output([Path(__file__).parents[2] / "dev", "run", source], text=True) == "42 0"
