"""Loading, upserting and opening an object, and JSON Lines."""

import shutil
import statistics
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable

from benchmarks.answers import difference
from benchmarks.peers import Run
from benchmarks.race import PROGRAMS, Contender, Settings, contender, generate, medians, milliseconds, timed, uniform

STAGES = ["Prospecting", "Qualification", "Needs Analysis", "Proposal", "Negotiation", "Closed Won", "Closed Lost"]
TYPES = {"Id": "VARCHAR", "AccountId": "VARCHAR", "Stage": "VARCHAR", "Amount": "DECIMAL(18, 2)", "Closed": "DATE"}
Timer = Callable[[], float]


def opportunities(numbers: str, draw: str) -> str:
    def key(prefix: str, number: str) -> str:
        return (
            f"'{prefix}Ec00' || left(md5(({number})::VARCHAR), 3) || printf('%08X', {number} * 2654435761 % 4294967296)"
        )

    account = f"floor({uniform('account')} * 500000)::BIGINT"
    return f"""SELECT {key("006", "i")} AS Id, {key("001", account)} AS AccountId,
        {STAGES}[1 + floor({uniform(draw + "stage")} * {len(STAGES)})::INT] AS Stage,
        CASE WHEN {uniform("null")} >= 0.05 THEN ({uniform(draw)} * 60000)::DECIMAL(18, 2) END AS Amount,
        DATE '2020-01-01' + floor({uniform("day")} * 2000)::INT AS Closed FROM ({numbers}) t(i)"""


def require_same(expected: pa.Table, actual: pa.Table) -> None:
    if problem := difference(expected, actual):
        raise SystemExit(f"the answers differ: {problem}")


class LakeRace:
    def __init__(self, us: Contender, folder: Path, settings: Settings) -> None:
        self.us, self.folder, self.settings = us, folder, settings
        self.ours = folder / "lake/Opportunity__dll"
        self.theirs = folder / "lake/theirs"
        self.duckdb = duckdb.connect(config={"threads": settings.threads, "autoinstall_known_extensions": False})
        self.duckdb.execute("SET preserve_insertion_order = false")
        self.has_delta_rs = settings.wants("delta-rs")  # it takes a minute a case, so it is timed once

    def sql(self, query: str) -> Run:
        return partial(self.duckdb.execute, query)

    def from_scratch(self, timer: Timer, folder: Path, original: Path | None = None) -> Timer:
        """Each timed run starts from no table, or from a copy of `original`."""

        def run() -> float:
            shutil.rmtree(folder, ignore_errors=True)
            if original:
                shutil.copytree(original, folder, copy_function=lambda a, b: Path(b).hardlink_to(a))
            return timer()

        return run

    def report(
        self, label: str, ours: Timer, peers: Mapping[str, Timer], timed_once: Mapping[str, Timer] | None = None
    ) -> None:
        seconds = {name: timer() for name, timer in (timed_once or {}).items()}
        seconds |= medians({name: [timer] for name, timer in {"us": ours, **peers}.items()}, self.settings.rounds)
        mine = seconds.pop("us")
        times = ", ".join(f"{name} {milliseconds(time)}" for name, time in seconds.items())
        print(f"| {label} | {milliseconds(mine)} | {times} | {min(seconds.values()) / mine:.1f}x |", flush=True)

    def load(self) -> None:
        csv = self.folder / "opportunity.csv"
        frame = pl.scan_csv(csv, schema=pl.read_parquet_schema(csv.with_suffix(".parquet")))
        copy = f"COPY (FROM read_csv('{csv}', header = true, columns = {TYPES})) TO '{self.theirs}.parquet'"
        peers = {
            "DuckDB to Parquet": partial(timed, self.sql(copy)),
            "Polars to Parquet": partial(
                timed, lambda: frame.sink_parquet(f"{self.theirs}.parquet", compression="snappy")
            ),
        }
        delta = {
            "Polars to Delta": self.from_scratch(partial(timed, lambda: frame.sink_delta(self.theirs)), self.theirs)
        }
        ours = self.from_scratch(partial(self.us.ask, "time load"), self.ours)
        self.report("load CSV", ours, peers, delta if self.has_delta_rs else {})
        require_same(pq.read_table(csv.with_suffix(".parquet")), DeltaTable(self.ours).to_pyarrow_table())

    def upsert(self, share: float) -> None:
        """Nine changes in ten are updates, spread over the whole table."""
        rows = self.settings.rows
        numbers = f"""FROM range({rows}) t(i) WHERE {uniform("changed")} < {0.9 * share}
                      UNION ALL FROM range({rows}, {rows + round(0.1 * share * rows)})"""
        changes = self.folder / "changes/changes.parquet"
        changes.parent.mkdir(exist_ok=True)
        self.duckdb.execute(f"COPY ({opportunities(numbers, 'new')} ORDER BY Amount) TO '{changes}'")
        our_start, their_start = self.folder / "lake/our_start", self.folder / "lake/their_start"
        stored = self.folder / "opportunity.parquet"
        if not our_start.exists():
            self.from_scratch(partial(self.us.ask, "time load"), self.ours)()
            self.ours.rename(our_start)
            if self.has_delta_rs:
                pl.read_parquet(stored).write_delta(their_start)

        def merge() -> object:
            merger = DeltaTable(self.theirs).merge(
                pq.read_table(changes), 's."Id" = t."Id"', source_alias="s", target_alias="t"
            )
            return merger.when_matched_update_all().when_not_matched_insert_all().execute()

        merged = f"FROM '{stored}' ANTI JOIN '{changes}' USING (Id) UNION ALL FROM '{changes}'"
        rewrite = {"DuckDB to Parquet": partial(timed, self.sql(f"COPY ({merged}) TO '{self.theirs}.parquet'"))}
        delta = {"delta-rs": self.from_scratch(partial(timed, merge), self.theirs, their_start)}
        ours = self.from_scratch(partial(self.us.ask, "time upsert"), self.ours, our_start)
        self.report(f"upsert {share:.1%}", ours, rewrite, delta if self.has_delta_rs else {})
        require_same(pq.read_table(f"{self.theirs}.parquet"), DeltaTable(self.ours).to_pyarrow_table())

    def read_json(self, case: str, query: str) -> None:
        path = self.folder / "opportunity.jsonl"
        self.duckdb.execute(f"COPY (FROM '{path.with_suffix('.parquet')}') TO '{path}'")
        query = query.format(f"read_json('{path}', format = 'newline_delimited', columns = {TYPES})")
        require_same(self.duckdb.execute(query).to_arrow_table(), self.us.answer(case))
        theirs = self.sql(f"CREATE OR REPLACE TEMP TABLE result AS {query}")
        self.report(
            case.replace("_json", " JSON Lines"),
            partial(self.us.ask, f"time {case}"),
            {"DuckDB": partial(timed, theirs)},
        )

    def write(self, case: str, extension: str) -> None:
        self.duckdb.execute(f"CREATE TABLE IF NOT EXISTS held AS FROM '{self.folder}/opportunity.parquet'")
        self.us.ask(f"time {case}")
        theirs = partial(timed, self.sql(f"COPY held TO '{self.theirs}.{extension}'"))
        self.report(f"write .{extension}", partial(self.us.ask, f"time {case}"), {"DuckDB": theirs})
        typed = ", ".join(f"{name}::{kind}" for name, kind in TYPES.items())
        written = f"SELECT {typed} FROM '{self.folder}/lake/out.{extension}'"
        require_same(self.duckdb.execute("FROM held").to_arrow_table(), self.duckdb.execute(written).to_arrow_table())

    def open_after_commits(self) -> None:
        """The median over a hundred versions in a row, since the time falls at each checkpoint."""
        shutil.rmtree(self.ours, ignore_errors=True)
        made = 0
        for commits in (100, 1000, 10_000):
            for _ in range(commits - made):
                self.us.ask("time one_row")
            ours, theirs = [], []
            for _ in range(100):
                self.us.ask("time one_row")
                ours.append(self.us.ask("time open"))
                theirs.append(timed(lambda: DeltaTable(self.ours).to_pyarrow_table()))
            made = commits + 100
            a, b = statistics.median(ours), statistics.median(theirs)
            print(f"| open after {commits:,} commits | {milliseconds(a)} | delta-rs {milliseconds(b)} | {b / a:.1f}x |")


def main(settings: Settings) -> None:
    folder = generate("lake", {"opportunity": opportunities(f"FROM range({settings.rows})", "old")}, "")
    shutil.rmtree(folder / "lake", ignore_errors=True)
    (folder / "lake").mkdir()
    print("\n| work | Millrace, ms | peers, ms | ratio |\n|---|--:|---|--:|")
    with contender(PROGRAMS / "bench_lake", folder, settings.threads) as us:
        race = LakeRace(us, folder, settings)
        cases: dict[str, Callable[[], None]] = {
            "load": race.load,
            **{f"upsert {share:.1%}": partial(race.upsert, share) for share in (0.001, 0.01, 0.5)},
            "read json": partial(race.read_json, "read_json", "FROM {}"),
            "total json": partial(race.read_json, "total_json", "SELECT Stage, sum(Amount) FROM {} GROUP BY Stage"),
            "write json": partial(race.write, "write_json", "jsonl"),
            "write parquet": partial(race.write, "write_parquet", "parquet"),
            "open": race.open_after_commits,
        }
        for name, case in cases.items():
            if settings.wants(name):
                case()
    shutil.rmtree(folder / "lake")
