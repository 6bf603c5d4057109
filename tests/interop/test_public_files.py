"""Other projects' test files read as those projects say."""

import json
import tarfile
from collections import Counter
from datetime import timedelta

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from tools import public_files, succeeds, tool


def rows_of(table, like):
    """Columns as `like` types them, in any order of rows. The repr of NaN equals itself."""
    columns = [table[field.name].cast(field.type, safe=False) for field in like]
    plain = [column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column for column in columns]
    return Counter(map(repr, zip(*(column.to_pylist() for column in plain), strict=True)))


def is_flat(field):
    kind = field.type
    return not (pa.types.is_nested(kind) or pa.types.is_float16(kind))


@pytest.mark.parametrize("archive", public_files("delta-golden/*.tar.zst"))
def test_delta_golden(tmp_path, archive):
    with tarfile.open(fileobj=pa.input_stream(archive, compression="zstd"), mode="r|") as files:
        files.extractall(tmp_path, filter="data")
    case = next(tmp_path.glob("*/delta")).parent
    (case / "delta").rename(case / "All__dll")
    result = tool("dump", case, case / "ours.parquet")
    if case.name == "checkpoint":  # a log without data, whose last version adds the file 15
        assert "All__dll/15 is missing" in result.stderr
        return
    expected = pq.read_table(sorted(case.glob("expected/**/[!.]*.parquet")))
    if case.name == "data-reader-partition-values":
        # Its partition values name no zone, so they are UTC; the answers were made in Los Angeles.
        in_utc = pc.subtract(expected["as_timestamp"], pa.scalar(timedelta(hours=7)))
        expected = expected.drop_columns("as_timestamp").append_column("as_timestamp", in_utc)
    assert result.returncode == 0, result.stderr
    ours = pq.read_table(case / "ours.parquet")
    assert set(ours.column_names) == {field.name for field in expected.schema if is_flat(field)}
    assert rows_of(ours, ours.schema) == rows_of(expected, ours.schema)


@pytest.mark.parametrize("path", public_files("parquet-testing/data/*.parquet"))
def test_parquet_testing(tmp_path, path):
    expected = pq.read_table(path, coerce_int96_timestamp_unit="us")
    if path.name == "int96_from_spark.parquet":  # pyarrow overflows on the last value, the year 290000
        times = [*expected["a"].cast(pa.int64()).to_pylist()[:-1], 9089380393200000000]
        expected = pa.table({"a": pa.array(times, pa.timestamp("us"))})
    flat = [field.name for field in expected.schema if is_flat(field)]
    result = tool("convert", path, tmp_path / "ours.parquet")
    if not flat:
        assert "no column can be read" in result.stderr
        return
    assert result.returncode == 0, result.stderr
    ours = pq.read_table(tmp_path / "ours.parquet")
    assert ours.column_names == flat
    assert rows_of(ours, ours.schema) == rows_of(expected, ours.schema)


@pytest.mark.parametrize("answer", public_files("csv-spectrum/json/*.json"))
def test_csv_spectrum(tmp_path, answer):
    folder = answer.parents[1] / ("checkout-crlf" if "crlf" in answer.name else "csvs")
    succeeds("convert", folder / f"{answer.stem}.csv", tmp_path / "ours.parquet")
    assert pq.read_table(tmp_path / "ours.parquet").to_pylist() == json.loads(answer.read_text())
