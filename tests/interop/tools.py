"""The programs under test, and rows for them."""

import os
import subprocess
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

BUILT = Path(__file__).parents[2] / "build/release/tests/interop"

COLUMNS = {
    "Id": (pa.int64(), [-(2**63), 0, 2**63 - 1]),
    "Flag": (pa.bool_(), [False, None, True]),
    "Tiny": (pa.int8(), [-128, None, 127]),
    "Small": (pa.int16(), [-32768, None, 32767]),
    "Medium": (pa.int32(), [-(2**31), None, 2**31 - 1]),
    "Byte": (pa.int16(), [0, None, 255]),
    "Count": (pa.int64(), [0, None, 2**32 - 1]),
    "Huge": (pa.decimal128(20, 0), [0, None, 2**64 - 1]),
    "Single": (pa.float32(), [-1.5, None, 0.1]),
    "Real": (pa.float64(), [-2.25e-300, None, 0.1]),
    "Rate": (pa.decimal128(5, 2), [Decimal("-999.99"), None, Decimal("0.01")]),
    "Amount": (pa.decimal128(18, 2), [Decimal("-9999999999999999.99"), None, Decimal("9999999999999999.99")]),
    "Wide": (pa.decimal128(38, 10), [Decimal(f"-{'9' * 28}.{'9' * 10}"), None, Decimal("1e-10")]),
    "Text": (pa.string(), ["", None, 'a "b",\nñ€']),
    "Day": (pa.date32(), [date(1, 1, 1), None, date(9999, 12, 31)]),
    "Time": (
        pa.timestamp("us", "UTC"),
        [datetime(1969, 12, 31, 23, 59, 59, 999999, UTC), None, datetime(2025, 3, 4, 5, 6, 7, 123456, UTC)],
    ),
}
EXTREMES = pa.table({name: pa.array(values, kind) for name, (kind, values) in COLUMNS.items()})


def tool(*arguments, **options):
    return subprocess.run([BUILT / "lake_tool", *arguments], capture_output=True, text=True, check=False, **options)


def succeeds(*arguments):
    result = tool(*arguments)
    assert result.returncode == 0, result.stderr


def many(count):
    rows = EXTREMES.take([i * i % 7 % 3 for i in range(count)])
    rows = rows.set_column(0, "Id", pa.array(range(count), pa.int64()))
    return rows.set_column(13, "Text", pa.array([f"k{i}" if i % 5 else None for i in range(count)], pa.string()))


def dumped(lake):
    succeeds("dump", lake, lake / "dump.parquet")
    return pq.read_table(lake / "dump.parquet").sort_by("Id").to_pylist()


def public_files(pattern):
    """Other people's test files, which are not part of this project."""
    root = os.environ.get("MILLRACE_PUBLIC_DATA")
    if root is None:
        return [pytest.param(None, marks=pytest.mark.skip("MILLRACE_PUBLIC_DATA is not set"))]
    paths = sorted(Path(root).glob(pattern))
    assert paths
    return [pytest.param(path, id=path.name) for path in paths]
