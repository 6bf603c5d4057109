"""Streams of events beside Flink: Nexmark's queries 2 and 20, and query 17 without its price bands."""

import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from benchmarks.race import PROGRAMS, Contender, Settings, serving

# Each query's events, for every ten of --rows, and how many in 49 of them it reads.
QUERIES = {"filter": (50, 46), "join": (5, 49), "aggregate": (20, 46)}


def timed(engine: Contender, query: str, events: int) -> tuple[float, str]:
    seconds, checksum = engine.reply(f"{query} {events}").split()
    return float(seconds), checksum


def main(settings: Settings) -> None:
    home = Path(os.environ["MILLRACE_FLINK"])
    jars = f"{next(home.glob('lib/python*/site-packages/pyflink/lib'))}/*"
    print("\n| query | Millrace, million events a second | Flink | ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as classes:
        source = Path(__file__).with_name("Nexmark.java")
        subprocess.run([home / "bin/javac", "-cp", jars, "-d", classes, source], check=True, capture_output=True)
        java = [str(home / "bin/java"), "-Xms8g", "-Xmx8g", "-XX:+UseParallelGC", "-cp", f"{classes}:{jars}"]
        with (
            serving([str(PROGRAMS / "bench_nexmark")]) as us,
            serving([*java, "Nexmark", str(settings.threads)]) as flink,
        ):
            for query, (scale, share) in QUERIES.items():
                if not settings.wants(query):
                    continue
                events = settings.rows // 10 * scale
                rounds = [[timed(engine, query, events) for engine in (us, flink)] for _ in range(settings.rounds + 1)]
                if any(ours[1] != theirs[1] for ours, theirs in rounds):
                    raise SystemExit(f"{query}: the checksums differ: {rounds}")
                ours, theirs = (
                    events * share / 49e6 / statistics.median(pair[side][0] for pair in rounds[1:]) for side in (0, 1)
                )
                print(f"| {query} | {ours:.3g} | {theirs:.3g} | {ours / theirs:.1f}x |", flush=True)
