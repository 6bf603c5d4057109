"""Jobs on about ten times a memory limit of 256 MiB, beside DuckDB under the same limit."""

import tempfile
from functools import partial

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


def main(settings: Settings) -> None:
    rows = 4 * settings.rows
    folder = generate(
        "spilling",
        {
            "facts": f"""SELECT i AS Id, (hash(i) % {rows})::BIGINT AS Key, 'Customer ' || md5((i // 8 * 7 + i % 7)::VARCHAR)
                AS Name, (hash(i + {rows}) % 1000000)::BIGINT AS Value FROM range({rows}) t(i)""",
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
            duckdb.connect(
                config={"threads": settings.threads, "memory_limit": "256MiB", "temp_directory": spare}
            ) as peer,
            contender(PROGRAMS / "bench_spilling", folder, settings.threads) as us,
        ):
            peer.execute("SET enable_progress_bar = false")
            for table in ("facts", "dims"):
                peer.read_parquet(f"{folder / table}.parquet").create_view(table)
            case, sql = f"{name}/parquet", template.format(spare)
            peak = our_growth(us, case)
            expected = peer.execute(sql).fetchall()
            if name == "sort":
                ours, theirs = f"'{folder}/out/sorted.parquet'", f"'{spare}/theirs.parquet'"
                agrees = peer.sql(f"SELECT bool_and(a = b) FROM {ours} a POSITIONAL JOIN {theirs} b").fetchall() == [
                    (True,)
                ]
            else:
                agrees = [tuple(row.values()) for row in us.answer(case).to_pylist()] == expected
            if not agrees:
                raise SystemExit(f"{name}: we disagree with DuckDB")
            seconds = medians(
                {"us": [partial(us.ask, f"time {case}")], "peer": [partial(timed, partial(peer.execute, sql))]},
                settings.rounds,
            )
        print(
            f"| {name} | {seconds['us']:.1f} | {seconds['peer']:.1f} | {seconds['peer'] / seconds['us']:.1f}x | {peak:.0f} |",
            flush=True,
        )
