import random
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import millrace


@pytest.fixture(scope="session")
def library():
    return millrace.Library(Path(__file__).parents[2] / "build/release/tests/python/pipelines.so")


@pytest.fixture(scope="session")
def sales():
    draw = random.Random(9)

    def column(value, kind):
        return pa.array([None if draw.random() < 0.1 else value() for _ in range(20_000)], kind)

    return pa.table(
        {
            "Id": pa.array(range(20_000), pa.int64()),
            "Shop": column(lambda: 7 if draw.random() < 0.3 else draw.randrange(300), pa.int32()),
            "Tag": column(lambda: f"t{draw.randrange(9)}" + draw.choice(["", "\0é" * 20]), pa.string()),
            "Price": column(lambda: Decimal(draw.randrange(10_000)) / 100, pa.decimal128(12, 2)),
        }
    )


@pytest.fixture(scope="session")
def shops():
    codes = [None, *range(5, 250), *range(400, 410), *range(5, 30)]
    return pa.table({"Code": codes, "Town": [f"town {i % 41}" for i in range(len(codes))]})


@pytest.fixture(scope="session")
def data(tmp_path_factory, sales, shops):
    """Files whose sizes and row groups do not line up with any count of tasks."""
    folder = tmp_path_factory.mktemp("data")
    (folder / "sales").mkdir()
    (folder / "shops").mkdir()
    for number, (first, count) in enumerate([(0, 13_000), (13_000, 0), (13_000, 6_999), (19_999, 1)]):
        pq.write_table(sales.slice(first, count), folder / f"sales/{number}.parquet", row_group_size=1900)
    pyarrow.csv.write_csv(shops.slice(0, 100), folder / "shops/a.csv")
    pyarrow.csv.write_csv(shops.slice(100), folder / "shops/b.csv")
    return folder
