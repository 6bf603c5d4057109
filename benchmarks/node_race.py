"""Each node and family of functions beside the peers, at one size and shape."""

import statistics
from dataclasses import replace

from benchmarks.node_queries import QUERIES, Data
from benchmarks.peers import Peers, Query
from benchmarks.race import PROGRAMS, Settings, contender, milliseconds, race

SOURCES = ("table", "vector")
# Each shape, and how many of its rows fit in 8 GB.
SHAPES = {
    "plain": (Data(0), 100_000_000),
    "skew": (Data(0, skew=8), 100_000_000),
    "nulls": (Data(0, nulls=0.5), 100_000_000),
    "long_text": (Data(0, padding=200), 10_000_000),
    "wide": (Data(0, spare_columns=190), 8_000_000),
}
READ_NOTES = ("roll_up", "order_by_text", "text_edit", "like", "regexp", "split", "json", "flatten_json")


def for_size(query: Query, size: int) -> Query:
    return query.without_datafusion() if size > 100_000 and "Key = Code" in query.sql else query


def listed(ratios: list[float]) -> str:
    return ", ".join(f"{ratio:.1f}x" for ratio in ratios)


def main(settings: Settings) -> None:
    shape, most_rows = SHAPES[settings.shape]
    size = min(settings.rows, most_rows)
    is_huge = size > 30_000_000
    folder = replace(shape, rows=size, has_notes=not is_huge).folder()
    peers = None if is_huge else Peers(folder, "memory", settings.threads)  # three whole copies would not fit
    sources = SOURCES[:1] if is_huge else SOURCES
    print(f"\n| {size:,} rows, {settings.shape} | ms from {', '.join(sources)} | fastest peer, ms | ratios |")
    print("|---|--:|--:|--:|")
    ratios: list[list[float]] = []
    with contender(PROGRAMS / "bench_nodes", folder, settings.threads) as us:
        for query in QUERIES:
            if not settings.wants(query.name + ".") or (is_huge and query.name in READ_NOTES):
                continue
            rivals = peers or Peers(folder, "memory", settings.threads, only_for=query)
            seconds = race(us, sources, rivals, for_size(query, size), settings.rounds, cutoff=3)
            del rivals
            best, peer = min((time, name) for name, time in seconds.items() if name not in sources)
            ratios.append([best / seconds[source] for source in sources])
            ours = ", ".join(milliseconds(seconds[source]) for source in sources)
            print(f"| {query.name} | {ours} | {peer} {milliseconds(best)} | {listed(ratios[-1])} |", flush=True)
    print(f"| geometric mean | | | {listed([statistics.geometric_mean(each) for each in zip(*ratios, strict=True)])} |")
