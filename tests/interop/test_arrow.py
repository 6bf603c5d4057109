"""Rows flow from DuckDB, Polars and pyarrow, and back, through Arrow's C streams."""

import ctypes
from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pytest
from tools import BUILT, many

ROWS = many(40_000)


def through_millrace(source):
    library = ctypes.CDLL(str(BUILT / "libarrow_tool.so"))
    library.copy_stream.restype = ctypes.c_char_p
    pointer_in = ctypes.pythonapi.PyCapsule_GetPointer
    pointer_in.restype = ctypes.c_void_p
    capsule = source.__arrow_c_stream__()
    result = (ctypes.c_void_p * 5)()
    problem = library.copy_stream(ctypes.c_void_p(pointer_in(ctypes.py_object(capsule), b"arrow_array_stream")), result)
    assert problem is None
    return pa.RecordBatchReader._import_from_c(ctypes.addressof(result)).read_all()


@pytest.mark.parametrize("engine", [lambda rows: rows, pl.from_arrow, duckdb.from_arrow])
def test_every_type_in_order(engine):
    rows = ROWS.slice(3)
    assert through_millrace(engine(rows)).to_pylist() == rows.to_pylist()


def test_other_layouts_of_the_same_values():
    time = datetime(2025, 3, 4, 5, 6, 7, tzinfo=UTC)
    columns = {
        "coded": pa.array(["a", None, "a"]).dictionary_encode(),
        "seconds": pa.array([time, None, time], pa.timestamp("s", "UTC")),
        "nanoseconds": pa.array([time, None, time], pa.timestamp("ns", "UTC")),
        "day": pa.array([date(1969, 1, 2), None, date(2025, 1, 2)], pa.date64()),
        "small": pa.array([Decimal("-1.5"), None, Decimal("2.5")], pa.decimal32(3, 1)),
    }
    assert through_millrace(pa.table(columns)).to_pylist() == pa.table(columns).to_pylist()
