"""Each node and family of functions beside the peers, on a small input and a large one."""

import sys

from benchmarks.node_queries import QUERIES, Data
from benchmarks.peers import Peers
from benchmarks.race import PROGRAMS, Settings, contender, race

SOURCES = ("table", "vector")


def main(settings: Settings) -> None:
    queries = [query for query in QUERIES if settings.wants(query.name)]
    rows = {query.name: f"| {query.name} |" for query in queries}
    header = "| case |"
    for size in sorted({1000, settings.rows}):
        folder = Data(size).folder()
        peers = Peers(folder, "memory", settings.threads)
        header += f" {size:,} rows: table, ms | fastest peer, ms | from table | from vector |"
        with contender(PROGRAMS / "bench_nodes", folder, settings.threads) as us:
            for query in queries:
                seconds = race(us, SOURCES, peers, query, settings.rounds)
                print(f"{size:,} rows: {query.name}", file=sys.stderr)
                best, peer = min((time, name) for name, time in seconds.items() if name not in SOURCES)
                ratios = " | ".join(f"{best / seconds[source]:.1f}x" for source in SOURCES)
                rows[query.name] += f" {seconds['table'] * 1000:.3g} | {peer} {best * 1000:.4g} | {ratios} |"
    print("", header, "|---|" + "--:|" * (header.count("|") - 2), *rows.values(), sep="\n")
