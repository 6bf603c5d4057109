"""Rows flow from DuckDB, Polars and Arrow's own library, and back, through Arrow's C streams."""

import subprocess
import sys
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tools import many


def through_millrace(engine, rows, folder):
    if engine == "arrow":
        with pa.ipc.new_stream(folder / "from", rows.schema) as stream:
            stream.write_table(rows)
    else:
        pq.write_table(rows, folder / "from")
    subprocess.run(
        [sys.executable, Path(__file__).with_name("arrow_child.py"), engine, folder / "from", folder / "to"], check=True
    )
    return pq.read_table(folder / "to").to_pylist()


@pytest.mark.parametrize("engine", ["arrow", "polars", "duckdb"])
def test_every_type_in_order(tmp_path, engine):
    rows = many(40_000)
    assert through_millrace(engine, rows, tmp_path) == rows.to_pylist()


def test_other_layouts_of_the_same_values(tmp_path):
    time = datetime(2025, 3, 4, 5, 6, 7, tzinfo=UTC)
    columns = {
        "coded": pa.array(["a", None, "a"]).dictionary_encode(),
        "seconds": pa.array([time, None, time], pa.timestamp("s", "UTC")),
        "nanoseconds": pa.array([time, None, time], pa.timestamp("ns", "UTC")),
        "day": pa.array([date(1969, 1, 2), None, date(2025, 1, 2)], pa.date64()),
        "small": pa.array([Decimal("-1.5"), None, Decimal("2.5")], pa.decimal32(3, 1)),
    }
    assert through_millrace("arrow", pa.table(columns), tmp_path) == pa.table(columns).to_pylist()
