"""Times Millrace and the peers side by side, once their answers are seen to agree."""

import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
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
    shape: str

    def wants(self, *names: str) -> bool:
        """`only` is a comma-separated list of alternatives, each of parts that must all occur."""
        label = " ".join(names)
        return any(all(part in label for part in wanted.split()) for wanted in self.only.split(","))


class Contender:
    """Our process; contender.hpp describes the protocol."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process

    def reply(self, request: str) -> str:
        assert self.process.stdin
        assert self.process.stdout
        print(request, file=self.process.stdin, flush=True)
        return self.process.stdout.readline()

    def ask(self, request: str) -> float:
        return float(self.reply(request))

    def answer(self, case: str) -> pa.Table:
        with tempfile.TemporaryDirectory() as folder:
            self.ask(f"save {case} {folder}/answer.parquet")
            return pq.read_table(f"{folder}/answer.parquet")


@contextmanager
def serving(command: list[str]) -> Iterator[Contender]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Contender(process)


def contender(program: Path, folder: Path, threads: int) -> AbstractContextManager[Contender]:
    return serving([str(program), str(folder), str(threads)])


def uniform(stream: str) -> str:
    """SQL for a repeatable fraction in [0, 1) for row i."""
    return f"((hash('{stream}' || i) >> 11) / 9007199254740992)"


def generate(name: str, tables: dict[str, str], csv_options: str | None = None, setup: str = "") -> Path:
    """Writes each query's rows with DuckDB's default settings, unless the folder has just those already."""
    folder = BUILD / "data" / name
    recipe = folder / "recipe.txt"
    if not recipe.exists() or recipe.read_text() != repr((tables, csv_options)):
        folder.mkdir(parents=True, exist_ok=True)
        with duckdb.connect() as database:
            database.execute(f"SET enable_progress_bar = false; {setup}")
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


def race(
    us: Contender, sources: Sequence[str], peers: Peers, query: Query, rounds: int, cutoff: float = math.inf
) -> dict[str, float]:
    """Seconds for each of our sources and each peer.

    A first run of each warms it up and gives the answer to check. A peer's way that takes more than `cutoff`
    times the best of those runs is not run again.
    """
    first_runs: list[tuple[float, str, Run]] = []
    expected = None

    def check(name: str, answer: pa.Table) -> bool:
        if problem := difference(expected, answer, query.ordered):
            print(f"{query.name}: {name} disagrees with DuckDB: {problem}", file=sys.stderr)
        return not problem

    for name, ways in peers.runs(query).items():
        for way in ways:
            start = time.perf_counter()
            result = way()
            first_runs.append((time.perf_counter() - start, name, way))
            if expected is None:
                expected = result
            elif way is ways[0]:
                check(name, as_arrow(result))  # a peer that is wrong is still timed
    if not all(check(source, us.answer(f"{query.name}/{source}")) for source in sources):
        raise SystemExit(1)

    timers: dict[str, list[Callable[[], float]]] = {s: [partial(us.ask, f"time {query.name}/{s}")] for s in sources}
    for seconds, name, way in first_runs:
        if seconds <= max(cutoff * min(run[0] for run in first_runs), 0.1):
            timers.setdefault(name, []).append(partial(timed, way))
    return medians(timers, rounds if peers.rows > 100_000 else 10 * rounds)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.3g}" if seconds < 0.1 else f"{seconds * 1000:.0f}"


class Tally:
    """Prints a Markdown row for each result. A ratio is the fastest peer's time over ours."""

    def __init__(self, subject: str) -> None:
        self.ratios: dict[str, list[float]] = {}
        print(f"\n| {subject} | from | Millrace, ms | {' | '.join(ENGINES)} | ratio |\n|---|---|{'--:|' * 5}")

    def add(self, label: str, source: str, ours: float, seconds: dict[str, float]) -> None:
        ratio = min(seconds[engine] for engine in ENGINES if engine in seconds) / ours
        self.ratios.setdefault(source, []).append(ratio)
        times = " | ".join(milliseconds(seconds[name]) if name in seconds else "-" for name in ENGINES)
        print(f"| {label} | {source} | {milliseconds(ours)} | {times} | {ratio:.1f}x |", flush=True)

    def print_means(self) -> None:
        for source, ratios in self.ratios.items():
            print(f"| geometric mean | {source} | | | | | {statistics.geometric_mean(ratios):.1f}x |")
