"""Each node and family of functions beside the peers, on a small input and a large one."""

from benchmarks.node_queries import QUERIES, Data
from benchmarks.peers import Peers, Query
from benchmarks.race import PROGRAMS, Settings, contender, milliseconds, race

SOURCES = ("table", "vector")


def for_size(query: Query, size: int) -> Query:
    return query.without_datafusion() if size > 100_000 and "Key = Code" in query.sql else query


def main(settings: Settings) -> None:
    for size in sorted({1000, settings.rows}):
        folder = Data(size).folder()
        peers = Peers(folder, "memory", settings.threads)
        print(f"\n| {size:,} rows | table, ms | vector, ms | fastest peer, ms | from table | from vector |")
        print("|---|" + "--:|" * 5)
        with contender(PROGRAMS / "bench_nodes", folder, settings.threads) as us:
            for query in (for_size(query, size) for query in QUERIES if settings.wants(query.name)):
                seconds = race(us, SOURCES, peers, query, settings.rounds, cutoff=3)
                best, peer = min((time, name) for name, time in seconds.items() if name not in SOURCES)
                ours = " | ".join(milliseconds(seconds[source]) for source in SOURCES)
                ratios = " | ".join(f"{best / seconds[source]:.1f}x" for source in SOURCES)
                print(f"| {query.name} | {ours} | {peer} {milliseconds(best)} | {ratios} |", flush=True)
