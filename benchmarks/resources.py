"""What a second thread gains, and how much memory a query takes beside DuckDB's, on TPC-H."""

import statistics
import subprocess
import sys
from pathlib import Path

import duckdb

from benchmarks.race import PROGRAMS, Contender, Settings, contender, medians
from benchmarks.tpch import QUERIES
from benchmarks.tpch_data import make_data


def peak_megabytes(process: int | str) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def our_growth(us: Contender, case: str) -> float:
    """From a process that has started and is idle."""
    us.ask("time nothing")
    before = peak_megabytes(us.process.pid)
    us.ask(f"time {case}")
    return peak_megabytes(us.process.pid) - before


def duckdb_growth(folder: Path, sql: str, threads: int) -> float:
    return float(subprocess.check_output([sys.executable, "-m", __name__, folder, sql, str(threads)], text=True))


def gain(one: Contender, two: Contender, case: str, rounds: int) -> float:
    seconds = medians({"one": [lambda: one.ask(f"time {case}")], "two": [lambda: two.ask(f"time {case}")]}, rounds + 2)
    return seconds["one"] / seconds["two"]


def main(settings: Settings) -> None:
    folder = make_data()
    program = PROGRAMS / "bench_tpch"
    print("\n| query | 2 threads against 1 | from Parquet | peak MB from Parquet | DuckDB's |\n|---|--:|--:|--:|--:|")
    gains: list[list[float]] = []
    with contender(program, folder, 1) as one, contender(program, folder, 2) as two:
        for query in (query for query in QUERIES if settings.wants(query.name + ".")):
            gains.append([gain(one, two, f"{query.name}/{source}", settings.rounds) for source in ("table", "parquet")])
            with contender(program, folder, settings.threads) as fresh:
                ours = our_growth(fresh, f"{query.name}/parquet")
            theirs = duckdb_growth(folder, query.sql, settings.threads)
            print(
                f"| {query.name} | {gains[-1][0]:.1f}x | {gains[-1][1]:.1f}x | {ours:.0f} | {theirs:.0f} |", flush=True
            )
    means = " | ".join(f"{statistics.geometric_mean(column):.2f}x" for column in zip(*gains, strict=True))
    print(f"| geometric mean | {means} | | |")


if __name__ == "__main__":
    with duckdb.connect(config={"threads": sys.argv[3]}) as database:
        for path in Path(sys.argv[1]).glob("*.parquet"):
            database.read_parquet(str(path)).create_view(path.stem)
        Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
        idle = peak_megabytes("self")
        database.execute(sys.argv[2]).fetchall()
        print(peak_megabytes("self") - idle)
