"""Compiled pipelines in Python's own process."""

import subprocess
import sys
from pathlib import Path
from shutil import copytree

import polars as pl
import pyarrow as pa
import pytest

import millrace


@pytest.mark.parametrize("given", [pa.table, pl.DataFrame, pa.Table.to_reader])
def test_tables_give_what_polars_computes(library, sales, shops, given):
    joined = pl.DataFrame(sales).cast({"Shop": pl.Int64}).join(pl.DataFrame(shops), left_on="Shop", right_on="Code")
    expected = joined.group_by("Town").agg(Total=pl.sum("Price")).sort("Town")
    found = library.rows("tables", sales=given(sales), shops=given(shops))
    assert found.sort_by("Town").to_pylist() == expected.to_dicts()


def test_an_argument_changes_a_parameter(library, data, sales):
    for arguments, above in [({}, 50), ({"above": 90}, 90)]:
        expected = pl.DataFrame(sales).filter(pl.col("Price") > above)["Id"].to_list()
        assert library.rows("rows", data=data, **arguments)["Id"].to_pylist() == expected


def test_a_job_reports(library, data, tmp_path):
    assert "20,000" in library.run("to_csv", data=data, csv=tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv").height == 20_000


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("row", {}, r"no pipeline row; the library has \[aggregate, anti_join"),
        ("rows", {}, "the argument data is missing"),
        ("rows", {"data": ".", "abve": 1}, r"no argument abve; it takes \[above, data\]"),
        ("rows", {"data": ".", "above": "much"}, 'parameter above is int32_t, which cannot hold the value "much"'),
        ("to_csv", {}, "to_csv has an output; call run"),
        ("hierarchy", {"units": "units.csv"}, "units is to be a table"),
        ("hierarchy", {"units": pa.table({"Unit": [1]})}, "input units: .*Parent"),
    ],
)
def test_mistakes_are_named(library, name, arguments, message):
    with pytest.raises(millrace.Error, match=message):
        library.rows(name, **arguments)


def test_a_reader_is_not_read_twice(library, sales):
    reader = sales.append_column("Code", sales["Id"]).append_column("Town", sales["Id"].cast(pa.string())).to_reader()
    with pytest.raises(millrace.Error, match="is read twice"):
        library.rows("tables", sales=reader, shops=reader)


def test_a_failing_reader_fails_the_run(library, sales, shops):
    def batches():
        yield sales.to_batches()[0]
        raise OSError("the network is down")

    with pytest.raises(millrace.Error, match="the network is down"):
        library.rows("tables", sales=pa.RecordBatchReader.from_batches(sales.schema, batches()), shops=shops)


def test_the_module_installs(tmp_path):
    source = copytree(Path(millrace.__file__).parents[1], tmp_path / "source")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path / "site", source], check=True
    )
    assert {"py.typed", "spark.py"} <= {each.name for each in (tmp_path / "site/millrace").iterdir()}
