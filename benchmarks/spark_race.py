"""Usage: spark_race.py LIBRARY EXECUTORS ROUNDS JOB:SHAPE:FOLDER...; see spark.py."""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pyspark.sql import SparkSession

import millrace
from millrace.spark import Cluster, local_session

JOIN = """Industry, sum(Amount) AS Total FROM opportunity JOIN account ON AccountId = account.Id
          WHERE Amount > 30000 GROUP BY Industry"""

# Spark SQL keeps its best way.
WAYS = {
    "large_sales": [f"SELECT /*+ {hint}(account) */ {JOIN}" for hint in ("BROADCAST", "SHUFFLE_HASH")],
    "shuffled large_sales": [f"SELECT /*+ {hint}(account) */ {JOIN}" for hint in ("MERGE", "SHUFFLE_HASH")],
    "totals": ["SELECT AccountId, sum(Amount) AS Total, count(*) AS Deals FROM opportunity GROUP BY AccountId"],
    "best_deals": [
        """SELECT * FROM (SELECT *, rank() OVER (PARTITION BY AccountId ORDER BY Amount DESC) AS Place
           FROM opportunity) WHERE Place <= 2"""
    ],
}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def require_same_rows(spark: SparkSession, ours: Path, theirs: Path) -> None:
    latest = max((ours / "_delta_log").glob("*.json"))
    actions = [json.loads(line) for line in latest.read_text().splitlines()]
    expected = spark.read.parquet(str(theirs))
    files = [str(ours / action["add"]["path"]) for action in actions if "add" in action]
    found = spark.read.parquet(*files).select(expected.columns)
    if found.count() != expected.count() or not expected.exceptAll(found).isEmpty():
        raise SystemExit(f"{ours.name} disagrees with Spark SQL")


def race(spark: SparkSession, library: millrace.Library, case: str, data: str, rounds: int) -> tuple[float, float]:
    job = case.removeprefix("shuffled ")
    cluster = Cluster(spark, library) if job == case else Cluster(spark, library, broadcast_bytes=0)
    for table in ("opportunity", "account"):
        spark.read.parquet(f"{data}/{table}.parquet").createOrReplaceTempView(table)
    with tempfile.TemporaryDirectory() as folder:

        def in_sql(statement: str) -> None:
            spark.sql(statement).write.parquet(f"{folder}/sql", mode="overwrite")

        ways: list[Callable[[], object]] = [partial(cluster.run, job, data=data, lake=folder)]
        ways += [partial(in_sql, way) for way in WAYS[case]]
        times = [[seconds(way) for way in ways] for _ in range(2 + rounds)][2:]  # the JVM needs two to warm up
        require_same_rows(spark, Path(folder, f"{job}__dll"), Path(folder, "sql"))
    ours, *theirs = (statistics.median(each) for each in zip(*times, strict=True))
    return ours, min(theirs)


def main(library: str, executors: str, rounds: str, *cases: str) -> None:
    tuned = {"spark.sql.shuffle.partitions": executors, "spark.driver.memory": "4g"}
    with local_session(int(executors), memory_mib=6144, settings=tuned) as spark:
        print("\n| job | data | Millrace, s | Spark SQL | ratio |\n|---|---|--:|--:|--:|")
        for job, shape, data in (case.split(":", 2) for case in cases):
            ours, theirs = race(spark, millrace.Library(library), job, data, int(rounds))
            print(f"| {job} | {shape} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f}x |", flush=True)


main(*sys.argv[1:])
