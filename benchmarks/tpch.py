"""Ten TPC-H queries at scale 1, with the specification's validation parameters."""

import csv
import os
from datetime import date
from decimal import Decimal
from pathlib import Path

import polars as pl
import pyarrow as pa
from polars import col

from benchmarks.peers import Frames, Peers, Query, Storage
from benchmarks.race import PROGRAMS, Settings, Tally, contender, race
from benchmarks.tpch_data import make_data

PAID = "l_extendedprice * (1 - l_discount)"
# Polars rounds a product of decimals to the larger scale, so one factor is given room for all of the digits.
paid = col("l_extendedprice").cast(pl.Decimal(38, 4)) * (1 - col("l_discount"))
revenue = paid.sum().alias("revenue")
is_high = col("o_orderpriority").is_in(["1-URGENT", "2-HIGH"])
KINDS = (
    ("Brand#12", ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 1, 5),
    ("Brand#23", ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10, 10),
    ("Brand#34", ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 20, 15),
)


def within(name: str, first: str, end: str) -> pl.Expr:
    return col(name).is_between(date.fromisoformat(first), date.fromisoformat(end), closed="left")


def sold(t: Frames) -> pl.LazyFrame:
    placed = t["customer"].join(t["orders"], left_on="c_custkey", right_on="o_custkey")
    return placed.join(t["lineitem"], left_on="o_orderkey", right_on="l_orderkey")


def with_parts(t: Frames) -> pl.LazyFrame:
    return t["lineitem"].join(t["part"], left_on="l_partkey", right_on="p_partkey")


QUERIES = (
    Query(
        "q1",
        f"""SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice), sum({PAID}),
            sum({PAID} * (1 + l_tax)), avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
            FROM lineitem WHERE l_shipdate <= DATE '1998-09-02' GROUP BY 1, 2 ORDER BY 1, 2""",
        lambda t: (
            t["lineitem"]
            .filter(col("l_shipdate") <= date(1998, 9, 2))
            .group_by("l_returnflag", "l_linestatus")
            .agg(
                col("l_quantity", "l_extendedprice").sum(),
                revenue,
                (paid.cast(pl.Decimal(38, 6)) * (1 + col("l_tax"))).sum().alias("charge"),
                col("l_quantity", "l_extendedprice", "l_discount").mean().name.suffix("_mean"),
                pl.len(),
            )
            .sort("l_returnflag", "l_linestatus")
        ),
    ),
    Query(
        "q3",
        f"""SELECT l_orderkey, sum({PAID}) AS revenue, o_orderdate, o_shippriority FROM customer, orders, lineitem
            WHERE c_mktsegment = 'BUILDING' AND c_custkey = o_custkey AND l_orderkey = o_orderkey
            AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
            GROUP BY l_orderkey, o_orderdate, o_shippriority ORDER BY revenue DESC, o_orderdate LIMIT 10""",
        lambda t: (
            sold(t)
            .filter(col("o_orderdate") < date(1995, 3, 15), col("l_shipdate") > date(1995, 3, 15))
            .filter(c_mktsegment="BUILDING")
            .group_by("o_orderkey", "o_orderdate", "o_shippriority")
            .agg(revenue)
            .select("o_orderkey", "revenue", "o_orderdate", "o_shippriority")
            .sort("revenue", "o_orderdate", descending=[True, False])
            .head(10)
        ),
    ),
    Query(
        "q4",
        """SELECT o_orderpriority, count(*) FROM orders
           WHERE o_orderdate >= DATE '1993-07-01' AND o_orderdate < DATE '1993-10-01'
           AND EXISTS (SELECT * FROM lineitem WHERE l_orderkey = o_orderkey AND l_commitdate < l_receiptdate)
           GROUP BY 1 ORDER BY 1""",
        lambda t: (
            t["orders"]
            .filter(within("o_orderdate", "1993-07-01", "1993-10-01"))
            .join(t["lineitem"], left_on="o_orderkey", right_on="l_orderkey")
            .filter(col("l_commitdate") < col("l_receiptdate"))
            .unique(["o_orderpriority", "o_orderkey"])
            .group_by("o_orderpriority")
            .len()
            .sort("o_orderpriority")
        ),
    ),
    Query(
        "q5",
        f"""SELECT n_name, sum({PAID}) AS revenue FROM customer, orders, lineitem, supplier, nation, region
            WHERE c_custkey = o_custkey AND l_orderkey = o_orderkey AND l_suppkey = s_suppkey
            AND c_nationkey = s_nationkey AND s_nationkey = n_nationkey AND n_regionkey = r_regionkey
            AND r_name = 'ASIA' AND o_orderdate >= DATE '1994-01-01' AND o_orderdate < DATE '1995-01-01'
            GROUP BY 1 ORDER BY revenue DESC""",
        lambda t: (
            t["region"]
            .join(t["nation"], left_on="r_regionkey", right_on="n_regionkey")
            .join(t["customer"], left_on="n_nationkey", right_on="c_nationkey")
            .join(t["orders"], left_on="c_custkey", right_on="o_custkey")
            .join(t["lineitem"], left_on="o_orderkey", right_on="l_orderkey")
            .join(t["supplier"], left_on=["l_suppkey", "n_nationkey"], right_on=["s_suppkey", "s_nationkey"])
            .filter(within("o_orderdate", "1994-01-01", "1995-01-01"), r_name="ASIA")
            .group_by("n_name")
            .agg(revenue)
            .sort("revenue", descending=True)
        ),
    ),
    Query(
        "q6",
        """SELECT sum(l_extendedprice * l_discount) FROM lineitem WHERE l_shipdate >= DATE '1994-01-01'
           AND l_shipdate < DATE '1995-01-01' AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24""",
        lambda t: (
            t["lineitem"]
            .filter(
                within("l_shipdate", "1994-01-01", "1995-01-01"),
                col("l_discount").is_between(Decimal("0.05"), Decimal("0.07")),
                col("l_quantity") < 24,
            )
            .select((col("l_extendedprice").cast(pl.Decimal(38, 4)) * col("l_discount")).sum())
        ),
    ),
    Query(
        "q10",
        f"""SELECT c_custkey, c_name, sum({PAID}) AS revenue, c_acctbal, n_name, c_address, c_phone, c_comment
            FROM customer, orders, lineitem, nation WHERE c_custkey = o_custkey AND l_orderkey = o_orderkey
            AND o_orderdate >= DATE '1993-10-01' AND o_orderdate < DATE '1994-01-01' AND l_returnflag = 'R'
            AND c_nationkey = n_nationkey GROUP BY 1, 2, 4, 5, 6, 7, 8 ORDER BY revenue DESC LIMIT 20""",
        lambda t: (
            t["orders"]
            .filter(within("o_orderdate", "1993-10-01", "1994-01-01"))
            .join(t["lineitem"].filter(l_returnflag="R"), left_on="o_orderkey", right_on="l_orderkey")
            .group_by("o_custkey")
            .agg(revenue)
            .join(t["customer"], left_on="o_custkey", right_on="c_custkey")
            .join(t["nation"], left_on="c_nationkey", right_on="n_nationkey")
            .select("o_custkey", "c_name", "revenue", "c_acctbal", "n_name", "c_address", "c_phone", "c_comment")
            .sort("revenue", descending=True)
            .head(20)
        ),
    ),
    Query(
        "q12",
        """SELECT l_shipmode,
           sum(CASE WHEN o_orderpriority = '1-URGENT' OR o_orderpriority = '2-HIGH' THEN 1 ELSE 0 END),
           sum(CASE WHEN o_orderpriority <> '1-URGENT' AND o_orderpriority <> '2-HIGH' THEN 1 ELSE 0 END)
           FROM orders, lineitem WHERE o_orderkey = l_orderkey AND l_shipmode IN ('MAIL', 'SHIP')
           AND l_commitdate < l_receiptdate AND l_shipdate < l_commitdate
           AND l_receiptdate >= DATE '1994-01-01' AND l_receiptdate < DATE '1995-01-01' GROUP BY 1 ORDER BY 1""",
        lambda t: (
            t["orders"]
            .join(t["lineitem"], left_on="o_orderkey", right_on="l_orderkey")
            .filter(
                col("l_shipmode").is_in(["MAIL", "SHIP"]),
                col("l_commitdate") < col("l_receiptdate"),
                col("l_shipdate") < col("l_commitdate"),
                within("l_receiptdate", "1994-01-01", "1995-01-01"),
            )
            .group_by("l_shipmode")
            .agg(high=is_high.sum(), low=(~is_high).sum())
            .sort("l_shipmode")
        ),
    ),
    Query(
        "q14",
        f"""SELECT 100 * sum(CASE WHEN p_type LIKE 'PROMO%' THEN {PAID} ELSE 0 END)::DOUBLE / sum({PAID})::DOUBLE
            FROM lineitem, part WHERE l_partkey = p_partkey
            AND l_shipdate >= DATE '1995-09-01' AND l_shipdate < DATE '1995-10-01'""",
        lambda t: (
            with_parts(t)
            .filter(within("l_shipdate", "1995-09-01", "1995-10-01"))
            .select(100 * paid.filter(col("p_type").str.starts_with("PROMO")).sum().cast(float) / revenue.cast(float))
        ),
    ),
    Query(
        "q18",
        """SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
           FROM customer, orders, lineitem
           WHERE o_orderkey IN (SELECT l_orderkey FROM lineitem GROUP BY 1 HAVING sum(l_quantity) > 300)
           AND c_custkey = o_custkey AND o_orderkey = l_orderkey
           GROUP BY 1, 2, 3, 4, 5 ORDER BY o_totalprice DESC, o_orderdate LIMIT 100""",
        lambda t: (
            t["lineitem"]
            .group_by("l_orderkey")
            .agg(col("l_quantity").sum())
            .filter(col("l_quantity") > 300)
            .join(t["orders"], left_on="l_orderkey", right_on="o_orderkey")
            .join(t["customer"], left_on="o_custkey", right_on="c_custkey")
            .select("c_name", "o_custkey", "l_orderkey", "o_orderdate", "o_totalprice", "l_quantity")
            .sort("o_totalprice", "o_orderdate", descending=[True, False])
            .head(100)
        ),
    ),
    Query(
        "q19",
        f"SELECT sum({PAID}) FROM lineitem, part WHERE p_partkey = l_partkey AND l_shipmode IN ('AIR', 'AIR REG')"
        " AND l_shipinstruct = 'DELIVER IN PERSON' AND ({})".format(
            " OR ".join(
                f"p_brand = '{brand}' AND p_container IN {tuple(boxes)} AND p_size BETWEEN 1 AND {largest}"
                f" AND l_quantity BETWEEN {least} AND {least + 10}"
                for brand, boxes, least, largest in KINDS
            )
        ),
        lambda t: (
            with_parts(t)
            .filter(
                col("l_shipmode").is_in(["AIR", "AIR REG"]),
                pl.any_horizontal(
                    (col("p_brand") == brand)
                    & col("p_container").is_in(boxes)
                    & col("p_size").is_between(1, largest)
                    & col("l_quantity").is_between(least, least + 10)
                    for brand, boxes, least, largest in KINDS
                ),
                l_shipinstruct="DELIVER IN PERSON",
            )
            .select(revenue)
        ),
    ),
)


def is_same_value(official: str, ours: object) -> bool:
    """To the places that the official value shows, and at most eight."""
    if not isinstance(ours, Decimal | float | int):
        return official == str(ours)
    places = min(len(official.partition(".")[2]), 8)
    return round(Decimal(official), places) == round(Decimal(ours), places)


def check_against_official(name: str, ours: pa.Table) -> None:
    """In the columns that the file has, if the public data is at hand."""
    path = Path(os.environ.get("MILLRACE_PUBLIC_DATA", "")) / "tpch-answers" / f"{name}.csv"
    if not path.exists():
        print(f"{name}: not checked against the official answer, as there is no {path}")
        return
    with path.open() as lines:
        for official, row in zip(csv.DictReader(lines, delimiter="|"), ours.to_pylist(), strict=True):
            if not all(is_same_value(value, row[column]) for column, value in official.items()):
                raise SystemExit(f"{name}: {row}, where the official answer has {official}")


def main(settings: Settings) -> None:
    folder = make_data()
    tally = Tally("query")
    storages: dict[Storage, str] = {"memory": "table", "parquet": "parquet"}
    for storage, source in storages.items():
        if wanted := [query for query in QUERIES if settings.wants(query.name + ".", source)]:
            peers = Peers(folder, storage, settings.threads)
            with contender(PROGRAMS / "bench_tpch", folder, settings.threads) as us:
                for query in wanted:
                    check_against_official(query.name, us.answer(f"{query.name}/{source}"))
                    seconds = race(us, [source], peers, query, settings.rounds)
                    tally.add(query.name, source, seconds[source], seconds)
    tally.print_means()
