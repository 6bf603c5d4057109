"""./dev bench [NAME]: prints each benchmark's results, most as Markdown tables."""

import argparse
import importlib
import os
import subprocess

SUITES = {
    "tutorial": "tutorial",
    "nodes": "node_race",
    "db_benchmark": "db_benchmark",
    "tpch": "tpch",
    "resources": "resources",
    "spilling": "spilling",
    "forms": None,
    "scans": None,
    "lake": "lake",
    "predict": "predict",
    "streams": None,
    "nexmark": "nexmark",
    "spark": "spark",
    "micro": None,
    "compile_time": "compile_time",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench")
    parser.add_argument("name", nargs="?", choices=SUITES, help="default: all")
    parser.add_argument("--only", default="", help='rows whose labels hold these words, as in "skewed csv,nulls"')
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5, help="timed runs, of which the median counts")
    parser.add_argument("--shape", default="plain", help="for nodes: plain, skew, nulls, long_text or wide")
    arguments = parser.parse_args()

    # The peers size their thread pools as they are imported.
    os.environ["POLARS_MAX_THREADS"] = os.environ["TOKIO_WORKER_THREADS"] = str(arguments.threads)
    race = importlib.import_module("benchmarks.race")
    settings = race.Settings(arguments.threads, arguments.rounds, arguments.rows, arguments.only, arguments.shape)
    for name in [arguments.name] if arguments.name else SUITES:
        if name == "micro":
            subprocess.run([race.PROGRAMS / "bench_micro", f"--benchmark_filter={arguments.only or '.'}"], check=True)
        elif SUITES[name] is None:
            size = arguments.threads if name == "scans" else arguments.rows
            subprocess.run([race.PROGRAMS / f"bench_{name}", str(size)], check=True)
        else:
            importlib.import_module(f"benchmarks.{SUITES[name]}").main(settings)


main()
