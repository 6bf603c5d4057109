"""Jobs on about ten times a memory limit of 256 MiB, beside DuckDB under the same limit."""

import math
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from benchmarks.race import PROGRAMS, Settings, contender, generate, medians, timed
from benchmarks.resources import our_growth

QUERIES = {
    "aggregate": """SELECT count(*), sum(S % 7 + M + length(Name))
        FROM (SELECT Name, sum(Value) S, max(Key) M FROM facts GROUP BY Name)""",
    "distinct": "SELECT count(*), sum(Key + length(Name)) FROM (SELECT DISTINCT Key, Name FROM facts)",
    "join": "SELECT count(*), sum(Value + length(Label) + length(Name)) FROM facts JOIN dims ON Key = Code",
    "window": """SELECT count(*), sum(N * Value + length(Name))
        FROM (SELECT *, row_number() OVER (PARTITION BY Key ORDER BY Id) N FROM facts)""",
    "sort": "COPY (FROM facts ORDER BY Value, Id) TO '{}/theirs.parquet'",
}


def connect(folder: Path, **config: Any) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config=config)
    database.execute("SET enable_progress_bar = false")
    for table in ("facts", "dims"):
        database.read_parquet(f"{folder / table}.parquet").create_view(table)
    return database


def timed_unless_full(database: duckdb.DuckDBPyConnection, sql: str) -> float:
    try:
        return timed(lambda: database.execute(sql).fetchall())
    except (duckdb.OutOfMemoryException, duckdb.TransactionException) as failure:
        if "allocate" not in str(failure) and "pin block" not in str(failure):
            raise
        return math.inf


def print_row(name: str, ours: float, theirs: float, peak: float) -> None:
    verdict = "out of memory |" if math.isinf(theirs) else f"{theirs:.1f} | {theirs / ours:.1f}x"
    print(f"| {name} | {ours:.1f} | {verdict} | {peak:.0f} |", flush=True)


def upsert(folder: Path, threads: int) -> None:
    """Half the rows change a stored one and half are new. DuckDB merges into its own table, without an index."""
    program = partial(contender, PROGRAMS / "bench_spilling", folder, threads)
    with program() as us:
        us.ask("time load/parquet")
    with program() as us:
        start = time.perf_counter()
        peak = our_growth(us, "upsert/parquet")
        ours = time.perf_counter() - start
        stored = [tuple(row.values()) for row in us.answer("stored/parquet").to_pylist()]
    shutil.rmtree(folder / "out/lake")
    with tempfile.TemporaryDirectory() as spare, connect(folder, threads=threads, temp_directory=spare) as peer:
        if stored != peer.sql("SELECT count(*), sum(Value + Key + length(Name)) FROM facts").fetchall():
            raise SystemExit("upsert: we disagree with DuckDB")
        peer.execute(f"""ATTACH '{spare}/stored.db'; SET preserve_insertion_order = false;
            CREATE TABLE stored.t AS SELECT * REPLACE (Value + 1 AS Value) FROM facts WHERE Id % 2 = 0;
            CHECKPOINT stored; SET memory_limit = '256MiB'""")
        merge = "MERGE INTO stored.t USING facts USING (Id) WHEN MATCHED THEN UPDATE WHEN NOT MATCHED THEN INSERT"
        print_row("upsert", ours, timed_unless_full(peer, merge), peak)


def main(settings: Settings) -> None:
    rows = 4 * settings.rows
    folder = generate(
        "spilling",
        {
            "facts": f"""SELECT i AS Id, (hash(i) % {rows})::BIGINT AS Key,
                'Customer ' || md5((i // 8 * 7 + i % 7)::VARCHAR) AS Name,
                (hash(i + {rows}) % 1000000)::BIGINT AS Value FROM range({rows}) t(i)""",
            "dims": f"""SELECT i * 2654435761 % {rows} AS Code, 'The label ' || md5(i::VARCHAR) || i AS Label
                FROM range({rows}) t(i)""",
        },
    )
    (folder / "out").mkdir(exist_ok=True)
    print("\n| job | Millrace, s | DuckDB | ratio | our peak MB |\n|---|--:|--:|--:|--:|")
    for name, template in QUERIES.items():
        if not settings.wants(name):
            continue
        with (
            tempfile.TemporaryDirectory() as spare,
            contender(PROGRAMS / "bench_spilling", folder, settings.threads) as us,
        ):
            case, sql = f"{name}/parquet", template.format(spare)
            peak = our_growth(us, case)
            with connect(folder) as unlimited:
                expected = unlimited.execute(sql).fetchall()
                if name == "sort":
                    files = f"'{folder}/out/sorted.parquet' a POSITIONAL JOIN '{spare}/theirs.parquet' b"
                    agrees = unlimited.sql(f"SELECT bool_and(a = b) FROM {files}").fetchall() == [(True,)]
                else:
                    agrees = [tuple(row.values()) for row in us.answer(case).to_pylist()] == expected
            if not agrees:
                raise SystemExit(f"{name}: we disagree with DuckDB")
            limits = {"threads": settings.threads, "memory_limit": "256MiB", "temp_directory": spare}
            with connect(folder, preserve_insertion_order=name == "sort", **limits) as peer:
                timers = {"us": partial(us.ask, f"time {case}"), "peer": partial(timed_unless_full, peer, sql)}
                ours, theirs = medians({who: [timer] for who, timer in timers.items()}, settings.rounds).values()
        print_row(name, ours, theirs, peak)
    if settings.wants("upsert"):
        upsert(folder, settings.threads)
