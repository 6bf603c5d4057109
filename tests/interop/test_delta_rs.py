"""delta-rs and pyarrow read what Millrace writes, and the other way round."""

import random
import resource
import signal
from collections import Counter

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from tools import EXTREMES, dumped, many, succeeds, tool

# delta-rs cannot read back its own statistics for the extreme decimals.
FEW_STATISTICS = {"delta.dataSkippingNumIndexedCols": "1"}


def send(verb, lake, rows):
    pq.write_table(rows, lake / "in.parquet")
    succeeds(verb, lake, lake / "in.parquet")


def with_text(rows, text):
    return rows.set_column(13, "Text", pa.array([text] * rows.num_rows))


def changes_in(rows):
    return Counter((row["_commit_version"], row["_change_type"], row["Id"], row["Text"]) for row in rows.to_pylist())


def our_changes(lake, first):
    succeeds("dump", lake, lake / "changes.parquet", str(first))
    return changes_in(pq.read_table(lake / "changes.parquet"))


def their_changes(lake, first):
    return changes_in(pa.table(DeltaTable(lake / "All__dll").load_cdf(starting_version=first).read_all()))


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
    write_deltalake(tmp_path / "All__dll", many(100), configuration=FEW_STATISTICS)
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


def test_each_engine_reads_our_pages_and_their_bounds(tmp_path):
    """Text that starts null, repeats for a while and then outgrows its dictionary, over two row groups."""
    count = 150_000
    text = [None if i < 40_000 else f"k{i % 3 if i < 50_000 else i}" for i in range(count)]
    rows = many(count).set_column(13, "Text", pa.array(text))
    rows = rows.set_column(4, "Medium", pa.array([i * i % 9000 for i in range(count)], pa.int32()))
    pq.write_table(rows, tmp_path / "in.parquet")
    succeeds("copy", tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").cast(rows.schema).equals(rows)
    assert pl.read_parquet(tmp_path / "out.parquet").equals(pl.from_arrow(rows))
    assert duckdb.sql(f"FROM '{tmp_path}/out.parquet' EXCEPT ALL FROM '{tmp_path}/in.parquet'").shape[0] == 0
    bounds = duckdb.sql(f"""SELECT path_in_schema, stats_min_value, stats_max_value, stats_null_count
                            FROM parquet_metadata('{tmp_path}/out.parquet') WHERE row_group_id = 0""")
    first_group = duckdb.from_arrow(rows.slice(0, 131_072))
    for name, least, most, nulls in bounds.fetchall():
        kind = first_group.select(name).types[0]
        found = first_group.aggregate(
            f"min({name}) = $${least}$$::{kind}, max({name}) = $${most}$$::{kind}, count({name})"
        )
        assert found.fetchone() == (True, True, 131_072 - nulls), name


def test_delta_rs_reads_each_upsert_its_changes_and_our_checkpoints(tmp_path):
    chance = random.Random(1)
    pool = many(300)
    expected = {}
    versions = []
    while len(versions) < 105:
        ids = chance.sample(range(300), 6)
        rows = with_text(pool.take(ids), f"v{len(versions)}")
        erases = len(versions) % 4 == 3 and expected.keys() & set(ids)
        send("erase" if erases else "upsert", tmp_path, rows)
        for row in rows.to_pylist():
            expected[row["Id"]] = row
            if erases:
                del expected[row["Id"]]
        if len(versions) == 50:
            succeeds("compact", tmp_path)
        while len(versions) <= DeltaTable(tmp_path / "All__dll").version():
            versions.append([expected[key] for key in sorted(expected)])
    for version, rows in enumerate(versions):
        assert DeltaTable(tmp_path / "All__dll", version=version).to_pyarrow_table().sort_by("Id").to_pylist() == rows

    changes = their_changes(tmp_path, 0)
    assert changes == our_changes(tmp_path, 0)
    net = Counter()
    for (_, change, key, text), count in changes.items():
        net[key, text] += count if change in ("insert", "update_postimage") else -count
    assert +net == Counter((row["Id"], row["Text"]) for row in versions[-1])

    succeeds("vacuum", tmp_path)
    assert not (tmp_path / "All__dll/_delta_log/00000000000000000100.json").exists()
    assert pl.read_delta(str(tmp_path / "All__dll")).sort("Id").to_arrow().to_pylist() == versions[-1]


def test_our_statistics_hide_no_row_from_other_readers(tmp_path):
    for row in range(3):
        send("upsert", tmp_path, EXTREMES.slice(row, 1))
    unbounded = many(1).set_column(9, "Real", pa.array([float("inf")])).set_column(0, "Id", pa.array([7]))
    send("upsert", tmp_path, unbounded)
    rows = pa.concat_tables([EXTREMES, unbounded])
    table = DeltaTable(tmp_path / "All__dll")
    for name in EXTREMES.column_names:
        for value in rows[name].drop_null():
            count = rows[name].to_pylist().count(value.as_py())
            assert table.to_pyarrow_dataset().to_table(filter=pc.field(name) == value).num_rows == count, name
            found = pl.scan_delta(table).filter(pl.col(name) == pl.lit(pl.Series(pa.array([value]))).first())
            assert found.collect().height == count, name


@pytest.mark.parametrize("has_feed", ["true", "false"])
def test_we_follow_delta_rs_through_merges_deletes_and_compaction(tmp_path, has_feed):
    folder = tmp_path / "All__dll"
    write_deltalake(folder, many(50), configuration=FEW_STATISTICS | {"delta.enableChangeDataFeed": has_feed})
    write_deltalake(folder, many(90).slice(50), mode="append")
    table = DeltaTable(folder)
    merger = table.merge(with_text(many(100).slice(80), "m"), 's."Id" = t."Id"', source_alias="s", target_alias="t")
    merger.when_matched_update_all().when_not_matched_insert_all().execute()
    table.delete('"Id" % 7 = 0')
    if has_feed == "true":
        assert our_changes(tmp_path, 0) == their_changes(tmp_path, 0)
    table.optimize.compact()
    table.create_checkpoint()
    for version in range(table.version()):
        (folder / f"_delta_log/{version:020}.json").unlink()
    assert dumped(tmp_path) == DeltaTable(folder).to_pyarrow_table().sort_by("Id").to_pylist()

    send("upsert", tmp_path, with_text(many(10), "ours"))
    table = DeltaTable(folder)
    table.delete('"Id" = 9')
    assert [row["Id"] for row in dumped(tmp_path) if row["Text"] == "ours"] == list(range(9))


def test_partition_values(tmp_path):
    rows = pa.table({"Id": range(5), "Sector": ["Oil & Gas", "a/b/", "50%", "é", None]})
    write_deltalake(tmp_path / "All__dll", rows, partition_by="Sector")
    succeeds("vacuum", tmp_path)
    assert dumped(tmp_path) == rows.to_pylist()
    assert "uses partition columns" in tool("write", tmp_path).stderr


def test_a_feature_that_we_lack_is_refused_by_name(tmp_path):
    write_deltalake(tmp_path / "All__dll", many(3), configuration=FEW_STATISTICS)
    DeltaTable(tmp_path / "All__dll").alter.add_constraint({"small": '"Id" < 5'})
    assert dumped(tmp_path) == many(3).to_pylist()
    assert "uses checkConstraints" in tool("write", tmp_path).stderr
    (tmp_path / "All__dll/_delta_log/00000000000000000002.json").write_text(
        '{"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["x"],"writerFeatures":["x"]}}'
    )
    assert "uses x, which" in tool("dump", tmp_path, tmp_path / "out.parquet").stderr
