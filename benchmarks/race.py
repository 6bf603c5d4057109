"""Times Millrace and the peers side by side, once their answers are seen to agree."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.answers import difference
from benchmarks.peers import Peers, Query, Run, as_arrow

BUILD = Path(__file__).parent.parent / "build"
PROGRAMS = BUILD / "release" / "benchmarks"
ENGINES = ("DuckDB", "Polars", "DataFusion")


@dataclass(frozen=True)
class Settings:
    threads: int
    rounds: int
    rows: int
    only: str

    def wants(self, *names: str) -> bool:
        """`only` is a comma-separated list of alternatives, each of parts that must all occur."""
        label = " ".join(names)
        return any(all(part in label for part in wanted.split()) for wanted in self.only.split(","))


class Contender:
    """Our process; contender.hpp describes the protocol."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process

    def ask(self, request: str) -> float:
        assert self.process.stdin
        assert self.process.stdout
        print(request, file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())

    def answer(self, case: str) -> pa.Table:
        with tempfile.TemporaryDirectory() as folder:
            self.ask(f"save {case} {folder}/answer.parquet")
            return pq.read_table(f"{folder}/answer.parquet")


@contextmanager
def contender(program: Path, folder: Path, threads: int) -> Iterator[Contender]:
    command = [str(program), str(folder), str(threads)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Contender(process)


def uniform(stream: str) -> str:
    """SQL for a repeatable fraction in [0, 1) for row i."""
    return f"((hash('{stream}' || i) >> 11) / 9007199254740992)"


def generate(name: str, tables: dict[str, str], csv_options: str | None = None) -> Path:
    """Writes each query's rows with DuckDB's default settings, unless the folder has just those already."""
    folder = BUILD / "data" / name
    recipe = folder / "recipe.txt"
    if not recipe.exists() or recipe.read_text() != repr((tables, csv_options)):
        folder.mkdir(parents=True, exist_ok=True)
        with duckdb.connect() as database:
            for table, sql in tables.items():
                database.execute(f"COPY ({sql}) TO ?", [f"{folder / table}.parquet"])
                if csv_options is not None:
                    database.execute(f"COPY ({sql}) TO ? (HEADER {csv_options})", [f"{folder / table}.csv"])
        recipe.write_text(repr((tables, csv_options)))
    return folder


def timed(run: Run) -> float:
    start = time.perf_counter()
    result = run()
    elapsed = time.perf_counter() - start
    del result  # freeing it is not timed, for any engine
    return elapsed


def medians(timers: dict[str, list[Callable[[], float]]], rounds: int) -> dict[str, float]:
    """The engines take turns, so that a slow spell of the machine falls on all. Each keeps its best way."""
    samples: dict[str, list[list[float]]] = {name: [[] for _ in ways] for name, ways in timers.items()}
    for _ in range(rounds):
        for name, ways in timers.items():
            for timer, times in zip(ways, samples[name], strict=True):
                times.append(timer())
    return {name: min(statistics.median(times) for times in ways) for name, ways in samples.items()}


def race(us: Contender, sources: Sequence[str], peers: Peers, query: Query, rounds: int) -> dict[str, float]:
    """Seconds for each of our sources and each peer. Checking the answers is also the warm-up."""
    expected = peers.duckdb.execute(query.sql).to_arrow_table()
    runs = peers.runs(query, large_result=expected.num_rows > 10_000)
    answers: dict[str, Callable[[], pa.Table]] = {s: partial(us.answer, f"{query.name}/{s}") for s in sources}
    answers |= {name: partial(lambda run: as_arrow(run()), ways[0]) for name, ways in runs.items() if name != "DuckDB"}
    for name, answer in answers.items():
        if problem := difference(expected, answer(), query.ordered):
            print(f"{query.name}: {name} disagrees with DuckDB: {problem}", file=sys.stderr)
            if name in sources:  # a peer that is wrong is still timed
                raise SystemExit(1)

    timers: dict[str, list[Callable[[], float]]] = {s: [partial(us.ask, f"time {query.name}/{s}")] for s in sources}
    timers |= {name: [partial(timed, way) for way in ways] for name, ways in runs.items()}
    return medians(timers, rounds if peers.rows > 100_000 else 10 * rounds)


def print_header(subject: str) -> None:
    print(f"\n| {subject} | from | Millrace, ms | {' | '.join(ENGINES)} | ratio |\n|---|---|{'--:|' * 5}", flush=True)


def print_rows(label: str, sources: Sequence[str], seconds: dict[str, float]) -> None:
    """A row for each source. The ratio is the fastest peer's time over ours."""

    def shown(name: str) -> str:
        if name not in seconds:
            return "-"
        return f"{seconds[name] * 1000:.3g}" if seconds[name] < 0.1 else f"{seconds[name] * 1000:.0f}"

    fastest = min(seconds[engine] for engine in ENGINES if engine in seconds)
    for source in sources:
        times = " | ".join(shown(name) for name in (source, *ENGINES))
        print(f"| {label} | {source} | {times} | {fastest / seconds[source]:.1f}x |", flush=True)
