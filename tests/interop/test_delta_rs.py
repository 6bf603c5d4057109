"""delta-rs and pyarrow read what Millrace writes, and the other way round."""

import resource
import signal
import subprocess
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

TOOL = Path(__file__).parents[2] / "build/release/tests/interop/lake_tool"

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
    return subprocess.run([TOOL, *arguments], capture_output=True, text=True, check=False, **options)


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


def test_delta_rs_reads_every_type_and_version(tmp_path):
    succeeds("write", tmp_path)
    for rows in (many(5000), EXTREMES.slice(0, 0)):
        pq.write_table(rows, tmp_path / "in.parquet")
        succeeds("load", tmp_path, tmp_path / "in.parquet")
    for version, expected in enumerate([EXTREMES, many(5000), EXTREMES.slice(0, 0)]):
        table = DeltaTable(tmp_path / "All__dll", version=version)
        assert table.to_pyarrow_table().sort_by("Id").equals(expected)
        assert table.metadata().configuration["millrace.primaryKey"] == '["Id"]'
        assert pl.read_delta(str(tmp_path / "All__dll"), version=version).height == expected.num_rows


def test_we_read_and_replace_what_delta_rs_writes(tmp_path):
    # delta-rs cannot read back its own statistics for the extreme decimals.
    write_deltalake(tmp_path / "All__dll", many(100), configuration={"delta.dataSkippingNumIndexedCols": "1"})
    DeltaTable(tmp_path / "All__dll").delete('"Id" >= 40')
    assert dumped(tmp_path) == many(40).to_pylist()
    succeeds("write", tmp_path)
    assert DeltaTable(tmp_path / "All__dll").to_pyarrow_table().sort_by("Id").equals(EXTREMES)


def test_a_full_disk_leaves_the_table_unchanged(tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    succeeds("write", tmp_path)
    pq.write_table(many(50_000), tmp_path / "in.parquet")
    before = sorted((tmp_path / "All__dll").rglob("*"))
    result = tool("load", tmp_path, tmp_path / "in.parquet", preexec_fn=limit_file_size)
    assert (result.returncode, "File too large" in result.stderr) == (1, True)
    assert sorted((tmp_path / "All__dll").rglob("*")) == before


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"dictionary_pagesize_limit": 1024, "data_page_size": 512, "row_group_size": 3000},
        {"data_page_version": "2.0", "write_page_checksum": True},
        {"compression": "zstd", "use_deprecated_int96_timestamps": True, "store_decimal_as_integer": True},
        {"use_dictionary": False, "column_encoding": {"Text": "DELTA_BYTE_ARRAY", "Id": "DELTA_BINARY_PACKED"}},
    ],
)
def test_parquet_as_pyarrow_writes_it(tmp_path, options):
    pq.write_table(many(10_000), tmp_path / "in.parquet", **options)
    succeeds("copy", tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == many(10_000).to_pylist()
