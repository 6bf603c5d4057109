"""Runs a library's pipelines on Spark, which schedules, shuffles and retries. Every node runs in the library."""

import contextlib
import functools
import itertools
import math
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyspark
from pyspark import Broadcast, TaskContext
from pyspark.errors import PythonException
from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

from millrace.library import Error, Library, spelled

# Rows travel in blocks that only the library reads. `bin` is the task that a block is for, and `place` its order.
_BLOCKS = pa.schema([*((name, pa.int64()) for name in ("bin", "exchange", "place", "count")), ("rows", pa.binary())])
_BYTES_FOR_A_TASK = 256 << 20


class Cluster:
    """A library on a Spark session. Tables among the arguments are DataFrames.

    `tasks` is how many tasks each stage has: by default one for each core, and more for large inputs.
    A join's right side is broadcast if it has at most `broadcast_bytes`.
    """

    def __init__(
        self, spark: SparkSession, library: Library, tasks: int | None = None, broadcast_bytes: int = 64 << 20
    ) -> None:
        if tasks is not None and tasks < 1:
            raise ValueError("tasks must be at least 1")
        self.spark = spark
        self.library = library
        self.tasks = tasks
        self.broadcast_bytes = broadcast_bytes

    def run(self, name: str, /, **arguments: object) -> str:
        """Runs a job, and gives what its output has to say. If it fails, the output is as it was."""
        with _Run(self, name, arguments, wants_rows=False).running() as run:
            return run.write()

    def rows(self, name: str, /, **arguments: object) -> DataFrame:
        """The rows of a pipeline that has no output. The right sides of its joins run now, and the rest on use."""
        with _Run(self, name, arguments, wants_rows=True).running() as run:
            return run.frame_of(run.stage(0), {"role": "write"}, run.schema)


def local_session(
    executors: int = 2, memory_mib: int = 2048, settings: Mapping[str, str] | None = None
) -> SparkSession:
    """A cluster of executor processes on this machine, with one core each, that listens only on loopback."""
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    os.environ.setdefault("SPARK_HOME", str(Path(pyspark.__file__).parent))
    chosen = {
        "spark.master": f"local-cluster[{executors},1,{memory_mib}]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
        "spark.executor.memory": f"{memory_mib}m",
        "spark.default.parallelism": str(executors),
        "spark.executorEnv.PYTHONPATH": str(Path(__file__).parents[1]),
    }
    return SparkSession.builder.config(map={**chosen, **(settings or {})}).getOrCreate()


@dataclass(frozen=True)
class _Inlet:
    """See include/millrace/library/task.hpp."""

    id: int
    into: int
    kind: str
    label: str
    obstacle: str
    may_pass: bool
    bytes: int


@dataclass
class _Feed:
    """A partition for each task that opens these inlets."""

    inlets: list[int]
    frame: DataFrame
    count: int = 1
    table: str | None = None  # without one, the frame has blocks, and the first of each partition names its task


@dataclass
class _Stage:
    """The nodes between some exchanges and the next. It runs on each feed: an append has several."""

    feeds: list[_Feed] = field(default_factory=list)
    states: list[tuple[int, str]] = field(default_factory=list)
    broadcasts: dict[int, Broadcast[pa.Table]] = field(default_factory=dict)


@dataclass(frozen=True)
class _Task:
    """What executors are sent."""

    path: Path
    digest: str
    folder: str
    request: dict[str, Any]
    broadcasts: dict[int, Broadcast[pa.Table]]
    feed_number: int = 0
    table: tuple[str, pa.Schema] | None = None

    def __call__(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        batches = iter(batches)
        streams: dict[str, Callable[[], object]] = {
            f"broadcast {inlet}": functools.partial(getattr, held, "value") for inlet, held in self.broadcasts.items()
        }
        if self.table is None:
            first = next(batches)
            index = first["bin"][0].as_py()
            streams["blocks"] = lambda: _reader(_BLOCKS, itertools.chain([first], batches))
        else:
            name, schema = self.table
            context = TaskContext.get()
            index = context.partitionId() if context else 0
            streams[f"table {name}"] = lambda: _reader(schema, batches)
        library = _loaded(self.path, self.digest)
        request = {**self.request, "index": index, "first_place": self.feed_number << 52 | index << 28}
        # Relative paths mean what they do for the driver.
        with contextlib.chdir(self.folder if os.path.isdir(self.folder) else "."):
            rows = library.ask(request, streams)[1]
        for _ in batches:  # a limit leaves some unread, and Spark would then start a new Python process
            pass
        yield from rows


@functools.cache
def _loaded(path: Path, digest: str) -> Library:
    library = Library(path)
    if library.digest != digest:
        raise Error(f"an executor's {path} differs from the driver's")
    return library


def _reader(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> pa.RecordBatchReader:
    return pa.RecordBatchReader.from_batches(schema, (batch.cast(schema) for batch in batches))


def _in_order(blocks: DataFrame) -> pa.Table:
    """Blocks on the driver."""
    return blocks.toArrow().cast(_BLOCKS).sort_by("place")


class _Run:
    def __init__(self, cluster: Cluster, name: str, arguments: Mapping[str, object], wants_rows: bool) -> None:
        self.cluster = cluster
        self.spark = cluster.spark
        self.tables = {key: value for key, value in arguments.items() if isinstance(value, DataFrame)}
        for key, value in arguments.items():
            if key not in self.tables and hasattr(value, "__arrow_c_stream__"):
                raise TypeError(f"on Spark, the table {key} is to be a DataFrame; use spark.createDataFrame")
        self.schemas = {key: to_arrow_schema(frame.schema) for key, frame in self.tables.items()}
        self.request: dict[str, Any] = {
            "name": name,
            "values": {key: spelled(key, value) for key, value in arguments.items() if key not in self.tables},
            "tables": list(self.tables),
            "wants_rows": wants_rows,
            "now": time.time_ns() // 1000,
            **{"facts": [], "states": [], "index": 0, "count": 1, "bins": 1, "first_place": 0},
        }
        empty = {f"table {key}": schema.empty_table for key, schema in self.schemas.items()}
        plan, rows = cluster.library.ask({**self.request, "role": "plan"}, empty)
        self.request["facts"] = plan["facts"]
        self.output = plan["output"]
        self.schema = None if rows is None else rows.schema
        self.inlets = [_Inlet(**each) for each in plan["inlets"]]
        cores = self.spark.sparkContext.defaultParallelism
        waves = math.ceil(sum(inlet.bytes for inlet in self.inlets) / _BYTES_FOR_A_TASK / cores)
        self.tasks = cluster.tasks or cores * max(waves, 1)
        self.cached: list[DataFrame] = []

    @contextlib.contextmanager
    def running(self) -> Iterator["_Run"]:
        try:
            yield self
        except PythonException as failure:
            cause = re.search(r"^millrace\.library\.Error: (.*)", str(failure), re.MULTILINE)
            if cause is None:
                raise
            raise Error(cause[1]) from failure
        finally:
            for frame in self.cached:
                frame.unpersist()

    def write(self) -> str:
        if self.output == "object":
            request = {**self.request, "role": "commit"}
            blocks = self.frame_of(self.stage(0), {"role": "write"}, _BLOCKS)
        else:
            request = {**self.request, "role": "write", "states": [(1, "open")]}
            blocks = self.sent(self.inlets[0])
        # Spark starts only once the driver has opened the target.
        return str(self.cluster.library.ask(request, {"blocks": lambda: _in_order(blocks)})[0]["report"])

    def stage(self, into: int, stage: _Stage | None = None) -> _Stage:
        stage = stage or _Stage()
        for inlet in self.before(into):
            if inlet.kind in ("source", "whole_source"):
                count = self.tasks if inlet.kind == "source" else 1
                stage.feeds.append(_Feed([inlet.id], self.markers(count, count), count))
            elif inlet.kind == "table":
                stage.feeds.append(_Feed([inlet.id], self.tables[inlet.label], table=inlet.label))
            elif inlet.kind == "shuffle" and inlet.may_pass:
                self.pass_through(inlet, stage)
            elif inlet.kind in ("shuffle", "gather"):
                stage.feeds.append(self.shuffled({inlet: self.sent(inlet)}))
            elif inlet.kind != "left":
                self.add_join(stage, inlet, self.inlets[inlet.id])
        return stage

    def before(self, exchange: int) -> list[_Inlet]:
        return [each for each in self.inlets if each.into == exchange]

    def pass_through(self, exchange: _Inlet, stage: _Stage) -> None:
        stage.states.append((exchange.id, "passing"))
        self.stage(exchange.id, stage)

    def add_join(self, stage: _Stage, right: _Inlet, left: _Inlet) -> None:
        most = self.cluster.broadcast_bytes
        sources = self.before(right.id)
        if left.may_pass and {each.kind for each in sources} == {"source"} and sum(s.bytes for s in sources) <= most:
            # Each task reads small files for itself, sooner than the driver could send them.
            stage.states += [(right.id, "passing"), *((each.id, "whole") for each in sources)]
            return self.pass_through(left, stage)
        blocks = self.sent(right)
        if left.may_pass and (right.kind == "broadcast" or self.bytes_in(blocks) <= most):
            stage.broadcasts[right.id] = self.spark.sparkContext.broadcast(_in_order(blocks))
            stage.states.append((right.id, "open"))
            return self.pass_through(left, stage)
        return stage.feeds.append(self.shuffled({right: blocks, left: self.sent(left)}))

    def bytes_in(self, blocks: DataFrame) -> int:
        self.cached.append(blocks.persist())
        return sum(row[0] for row in blocks.select(functions.length("rows")).collect())

    def bins_of(self, inlet: _Inlet) -> int:
        return 1 if inlet.kind in ("gather", "broadcast") else self.tasks

    def sent(self, exchange: _Inlet) -> DataFrame:
        if exchange.obstacle:
            raise Error(exchange.obstacle)
        stage = self.stage(exchange.id)
        stage.states.append((exchange.id, "sending"))
        return self.frame_of(stage, {"role": "send", "bins": self.bins_of(exchange)}, _BLOCKS)

    def markers(self, count: int, partitions: int) -> DataFrame:
        """An empty block for each task, so that one without rows still knows which it is."""
        zeros = (f"0L AS {name}" for name in ("exchange", "place", "count"))
        return self.spark.range(0, count, 1, partitions).selectExpr("id AS bin", *zeros, "X'' AS rows")

    def shuffled(self, sides: Mapping[_Inlet, DataFrame]) -> _Feed:
        count = self.bins_of(next(iter(sides)))
        blocks = functools.reduce(DataFrame.union, [*sides.values(), self.markers(count, 1)])
        frame = blocks.repartitionById(count, functions.col("bin").cast("int"))
        return _Feed([inlet.id for inlet in sides], frame.sortWithinPartitions("exchange", "place"), count)

    def frame_of(self, stage: _Stage, orders: Mapping[str, object], schema: pa.Schema) -> DataFrame:
        library = self.cluster.library
        task = _Task(library.path, library.digest, os.getcwd(), {}, stage.broadcasts)
        frames = []
        for number, feed in enumerate(stage.feeds):
            states = [*stage.states, *((inlet, "open") for inlet in feed.inlets)]
            request = {**self.request, **orders, "states": states, "count": feed.count}
            table = None if feed.table is None else (feed.table, self.schemas[feed.table])
            work = replace(task, request=request, feed_number=number, table=table)
            frames.append(feed.frame.mapInArrow(work, from_arrow_schema(schema)))
        return functools.reduce(DataFrame.union, frames)
