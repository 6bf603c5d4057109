"""Every case of the node benchmarks gives DuckDB's answer on seeded, awkward data."""

import duckdb
import pytest

from benchmarks.answers import difference
from benchmarks.node_queries import QUERIES, Data
from benchmarks.race import PROGRAMS, contender

DATA = [
    Data(0),
    Data(1, rows_per_dimension=1, nulls=0),
    Data(300, nulls=1),
    Data(1023, nulls=0.3, repeats=3, seed=1),
    Data(1024, nulls=0, rows_per_dimension=1, seed=2),
    Data(1025, rows_per_dimension=2000, seed=3),
    Data(32_769, nulls=0.5, skew=8, repeats=5, seed=4),
    Data(90_000, nulls=0.01, rows_per_dimension=1, repeats=2, seed=5),
]


@pytest.mark.parametrize("data", DATA, ids=lambda data: f"{data.rows} rows")
def test_pipelines_agree_with_duckdb(data):
    folder = data.folder()
    database = duckdb.connect()
    database.execute("SET TimeZone = 'UTC'")
    for name in ("facts", "dims"):
        database.read_parquet(f"{folder}/{name}.parquet").create(name)
    with (
        contender(PROGRAMS / "bench_nodes", folder, 1) as alone,
        contender(PROGRAMS / "bench_nodes", folder, 4) as together,
    ):
        for query in QUERIES:
            expected = database.execute(query.sql).to_arrow_table()
            for us, source in ((alone, "vector"), (together, "table")):
                assert difference(expected, us.answer(f"{query.name}/{source}"), query.ordered) is None, query.name


def test_the_comparison_sees_differences():
    rows = duckdb.sql("SELECT i, i / 7 AS x FROM range(200000) t(i)")
    assert difference(rows.to_arrow_table(), rows.order("i DESC").to_arrow_table()) is None
    assert difference(rows.to_arrow_table(), rows.order("i DESC").to_arrow_table(), ordered=True)
    for changed in ("i + (i = 5)::INT, x", "i, x + (i = 5)::INT", "i, nullif(x, 0)"):
        assert difference(rows.to_arrow_table(), rows.project(changed).to_arrow_table())
