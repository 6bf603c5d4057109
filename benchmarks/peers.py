"""The engines that we measure against, each set up the fastest way that we know."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import datafusion
import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

Storage = Literal["memory", "parquet", "csv"]
Frames = Mapping[str, pl.LazyFrame]

# One run: it returns once every row of the result is in the engine's own memory.
Run = Callable[[], object]


@dataclass(frozen=True)
class Query:
    """One question, as SQL for DuckDB and DataFusion and as Polars expressions."""

    name: str
    sql: str
    polars: Callable[[Frames], pl.LazyFrame] | None
    datafusion: bool = True
    ordered: bool = False

    def without_datafusion(self) -> "Query":
        """DataFusion 44 takes quadratic time to join on keys with nulls: minutes, on a large input."""
        return replace(self, datafusion=False)


class Peers:
    """The Parquet files of a folder, or their CSV twins, as tables in each engine."""

    def __init__(self, folder: Path, storage: Storage, threads: int, only_for: Query | None = None) -> None:
        """With `only_for`, tables in memory have only the columns which that query names."""
        self.only_for = only_for
        if pl.thread_pool_size() != threads:
            raise RuntimeError("POLARS_MAX_THREADS must be set before Polars is imported")
        self.duckdb = duckdb.connect(config={"threads": threads, "autoinstall_known_extensions": False})
        self.datafusion = datafusion.SessionContext(
            datafusion.SessionConfig(
                {"datafusion.sql_parser.enable_ident_normalization": "false"}
            ).with_target_partitions(threads)
        )
        self.frames: dict[str, pl.LazyFrame] = {}
        self.threads = threads
        self.rows = sum(pq.read_metadata(path).num_rows for path in folder.glob("*.parquet"))
        self.duckdb.execute("SET TimeZone = 'UTC'")
        register = {"memory": self._load, "parquet": self._open_parquet, "csv": self._open_csv}[storage]
        for path in sorted(folder.glob("*.parquet")):
            register(path.stem, path)

    def _load(self, name: str, path: Path) -> None:
        columns = pq.read_schema(path).names
        if self.only_for:
            columns = [each for each in columns if each in self.only_for.sql] or columns[:1]
        self.duckdb.read_parquet(str(path)).select(*columns).create(name)
        self.frames[name] = pl.read_parquet(path, columns=columns).rechunk().lazy()
        batches = pq.read_table(path, columns=columns).to_batches(max_chunksize=8192)
        shares = [batches[i :: self.threads] for i in range(min(self.threads, len(batches)))]
        if shares:
            self.datafusion.register_record_batches(name, shares)

    def make_categories(self, groups: list[list[str]]) -> None:
        """Codes each group of text columns with one dictionary, as db-benchmark's own scripts do."""
        for number, names in enumerate(groups):
            places = [(t, name) for t, frame in self.frames.items() for name in names if name in frame.collect_schema()]
            values = " UNION ".join(f"SELECT DISTINCT {name} FROM {t} WHERE {name} NOT NULL" for t, name in places)
            self.duckdb.execute(f"CREATE TYPE category{number} AS ENUM ({values})")
            for table, name in places:
                self.duckdb.execute(f"ALTER TABLE {table} ALTER {name} TYPE category{number}")
                self.frames[table] = self.frames[table].cast({name: pl.Categorical}).collect().rechunk().lazy()

    def _open_parquet(self, name: str, path: Path) -> None:
        self.duckdb.read_parquet(str(path)).create_view(name)
        self.frames[name] = pl.scan_parquet(path)
        self.datafusion.register_parquet(name, str(path))

    def _open_csv(self, name: str, twin: Path) -> None:
        """Every engine is told the types, as we are, so that none spends time guessing."""
        path = twin.with_suffix(".csv")
        typed = self.duckdb.read_parquet(str(twin))
        types = {column: str(kind) for column, kind in zip(typed.columns, typed.types, strict=True)}
        self.duckdb.read_csv(str(path), header=True, auto_detect=False, columns=types).create_view(name)
        self.frames[name] = pl.scan_csv(path, schema=pl.read_parquet_schema(twin))
        self.datafusion.register_csv(name, str(path), schema=pq.read_schema(twin))

    def runs(self, query: Query) -> dict[str, list[Run]]:
        """Each engine's ways to run the query, DuckDB's first; the fastest way counts."""
        ways: dict[str, list[Run]] = {
            "DuckDB": [
                lambda: self.duckdb.execute(query.sql).to_arrow_table(),
                lambda: self.duckdb.execute(f"CREATE OR REPLACE TEMP TABLE result AS {query.sql}"),
            ]
        }
        if plan := query.polars:
            ways["Polars"] = [
                lambda: plan(self.frames).collect(engine="in-memory"),
                lambda: plan(self.frames).collect(engine="streaming"),
            ]
        if query.datafusion:
            ways["DataFusion"] = [lambda: self.datafusion.sql(query.sql).collect()]
        return ways


def as_arrow(result: object) -> pa.Table:
    """What an engine's first way of running returned."""
    if isinstance(result, pl.DataFrame):
        return result.to_arrow()
    return pa.Table.from_batches(result) if isinstance(result, list) else result
