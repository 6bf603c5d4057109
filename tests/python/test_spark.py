"""Each node on a cluster of two executor processes gives what it gives on one machine."""

import json
import os
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import millrace
from millrace.spark import Cluster, local_session


@pytest.fixture(scope="module")
def spark():
    with local_session(executors=2, memory_mib=1024, settings={"spark.log.level": "OFF"}) as session:
        yield session


@pytest.fixture
def cluster(spark, library):
    return Cluster(spark, library, tasks=3)


@pytest.fixture
def shuffling(spark, library):
    return Cluster(spark, library, tasks=3, broadcast_bytes=0)


def listed(rows):
    table = rows if isinstance(rows, pa.Table) else rows.toArrow()
    return [tuple(row.items()) for row in table.to_pylist()]


def log_of(table):
    entries = sorted((table / "_delta_log").glob("*.json"))
    return [[json.loads(line) for line in entry.read_text().splitlines()] for entry in entries]


BROADCAST_JOINS = ["join", "left_join", "anti_join", "lookup", "multi_lookup"]


@pytest.mark.parametrize(
    "name", ["rows", "order_by", "top", "limit", "append", "cross_join", "limit_after_join", *BROADCAST_JOINS]
)
def test_rows_and_their_order(cluster, library, data, name):
    expected = listed(library.rows(name, data=data))
    assert expected
    assert listed(cluster.rows(name, data=data)) == expected


@pytest.mark.parametrize(
    "name",
    ["aggregate", "distinct", "window", "full_join", "join_table", "right_join_index", "mixed", *BROADCAST_JOINS],
)
def test_shuffled_rows(shuffling, library, data, name):
    expected = Counter(listed(library.rows(name, data=data)))
    assert expected
    assert Counter(listed(shuffling.rows(name, data=data))) == expected


def test_dataframes(spark, cluster, library, sales, shops):
    frames = {"sales": spark.createDataFrame(sales).repartition(4), "shops": spark.createDataFrame(shops)}
    expected = library.rows("tables", sales=sales, shops=shops)
    assert Counter(listed(cluster.rows("tables", **frames))) == Counter(listed(expected))
    assert listed(cluster.rows("tables", sales=frames["sales"].limit(0), shops=frames["shops"])) == []
    units = pa.table({"Unit": [1, 2, 3, 4], "Parent": [None, 1, 2, 1]})
    sizes = cluster.rows("hierarchy", units=spark.createDataFrame(units).repartition(2)).collect()
    assert {row.Unit: row.Size for row in sizes} == {1: 4, 2: 2, 3: 1, 4: 1}


def test_each_write_is_one_commit(cluster, library, data, tmp_path):
    steps = [("replace", {"keys": 7000}), ("upsert", {"keys": 900, "from": 6500}), ("erase", {"keys": 50})]
    for version, (mode, more) in enumerate([*steps, ("replace", {"keys": 10})]):
        library.run("store", data=data, lake=tmp_path / "one", mode=mode, **more)
        assert f"version {version}" in cluster.run("store", data=data, lake=tmp_path / "many", mode=mode, **more)
        expected = Counter(listed(library.rows("stored", lake=tmp_path / "one")))
        assert Counter(listed(library.rows("stored", lake=tmp_path / "many"))) == expected
    assert len(log_of(tmp_path / "many/Sales__dll")) == 4


@pytest.mark.parametrize("name", ["by_key", "by_part_of_key"])
def test_groups_meet_again_unless_their_key_is_the_objects(cluster, library, data, tmp_path, name):
    library.run(name, data=data, lake=tmp_path / "one")
    cluster.run(name, data=data, lake=tmp_path / "many")
    expected = Counter(listed(library.rows("stored", lake=tmp_path / "one")))
    assert Counter(listed(library.rows("stored", lake=tmp_path / "many"))) == expected


def test_a_file_output_keeps_its_order(cluster, library, data, tmp_path, monkeypatch):
    monkeypatch.chdir(data)
    library.run("to_csv", data=".", csv=tmp_path / "one.csv")
    cluster.run("to_csv", data=".", csv=tmp_path / "many.csv")
    assert (tmp_path / "many.csv").read_bytes() == (tmp_path / "one.csv").read_bytes()


def test_every_task_reads_the_version_that_was_planned(cluster, library, data, tmp_path):
    library.run("store", data=data, lake=tmp_path, mode="replace")
    planned = cluster.rows("stored", lake=tmp_path)
    library.run("store", data=data, lake=tmp_path, mode="replace", keys=10)
    assert planned.count() == 20_000


def ancestors(pid):
    while pid > 1:
        yield pid
        pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


def test_a_killed_executor_loses_and_doubles_nothing(cluster, library, data, sales, tmp_path):
    library.run("store", data=data, lake=tmp_path, mode="replace")
    (tmp_path / "armed").touch()
    waiting = tmp_path / "waiting"
    with ThreadPoolExecutor() as pool:
        copying = pool.submit(cluster.run, "copy", lake=tmp_path, signals=tmp_path)
        while not (waiting.exists() and waiting.read_text()):
            assert not copying.done(), copying.result()
            time.sleep(0.05)
        family = list(ancestors(int(waiting.read_text())))
        assert os.getpid() in family
        executor = next(pid for pid in family if b"ExecutorBackend" in Path(f"/proc/{pid}/cmdline").read_bytes())
        for pid in (executor, family[0]):
            os.kill(pid, signal.SIGKILL)
        assert "version 0" in copying.result()
    assert Counter(listed(library.rows("copied", lake=tmp_path))) == Counter(listed(sales))
    assert len(log_of(tmp_path / "Copy__dll")) == 1


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("scalar", "^Few: it cannot be split: each task would run scalar"),
        ("stateful", "^Numbering: it cannot be split: .*its callable's state"),
        ("limit_after_join", "^limit: it needs its rows in order, which join loses"),
    ],
)
def test_refusals_name_the_node(shuffling, data, name, message):
    with pytest.raises(millrace.Error, match=message):
        shuffling.rows(name, data=data)


def test_refused_jobs(cluster, data):
    with pytest.raises(millrace.Error, match=r"^branch: it cannot be split"):
        cluster.run("branch", data=data)
    with pytest.raises(millrace.Error, match=r'"Notes" is a .*cannot leave its process'):
        cluster.run("objects")


def test_an_executors_error_is_the_usual_one(cluster, library, data, sales, tmp_path):
    library.run("store", data=data, lake=tmp_path, mode="replace")
    (tmp_path / "sales").mkdir()
    pq.write_table(sales.set_column(0, "Id", sales["Shop"]), tmp_path / "sales/nulls.parquet")
    with pytest.raises(millrace.Error, match=r"^input sales: .*Id.*null"):
        cluster.run("store", data=tmp_path, lake=tmp_path, mode="replace")
    assert len(log_of(tmp_path / "Sales__dll")) == 1
