"""The tutorial's job on several shapes of data, from each kind of source."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from benchmarks.peers import Peers, Query, Storage
from benchmarks.race import PROGRAMS, Settings, Tally, contender, generate, race, uniform

INDUSTRIES = """Agriculture Apparel Banking Biotechnology Chemicals Communications Construction Consulting Education
Energy Finance Government Healthcare Hospitality Insurance Manufacturing Media Retail Technology Telecommunications"""

LARGE_SALES = Query(
    "large_sales",
    """SELECT Industry, sum(Amount) FROM opportunity JOIN account ON AccountId = account.Id
       WHERE Amount > 30000 GROUP BY Industry""",
    lambda t: (
        t["opportunity"]
        .filter(pl.col("Amount") > 30_000)
        .join(t["account"], left_on="AccountId", right_on="Id")
        .group_by("Industry")
        .agg(Total=pl.col("Amount").cast(pl.Decimal(38, 2)).sum())
    ),
)


@dataclass(frozen=True)
class Shape:
    name: str
    accounts_per_row: float = 0.05
    key_length: int = 18
    passing: float = 0.5
    nulls: float = 0
    skew: int = 1  # an account is drawn as a uniform fraction to this power
    quoted: bool = False


SHAPES = (
    Shape("tutorial"),
    Shape("8-byte keys", key_length=8),
    Shape("36-byte keys", key_length=36),
    Shape("skewed keys", skew=8),
    Shape("20% nulls", nulls=0.2),
    Shape("5% pass", passing=0.05),
    Shape("95% pass", passing=0.95),
    Shape("1k accounts", accounts_per_row=0.0001),
    Shape("4M accounts", accounts_per_row=0.4),
    Shape("all cells quoted", quoted=True),
)


def make_data(shape: Shape, rows: int) -> Path:
    accounts = max(1, round(rows * shape.accounts_per_row))

    def key(prefix: str, number: str) -> str:
        """Like a Salesforce id, it starts with a prefix that all share; the rest is unique and scrambled."""
        unique = f"lpad(hex(({number})::BIGINT * 2654435761 % 4294967296), 8, '0')"
        filler = f"left(md5(({number})::VARCHAR), {max(shape.key_length - 15, 0)})"
        return f"right('{prefix}Ec00' || {filler} || {unique}, {shape.key_length})"

    def nullable(stream: str, value: str) -> str:
        return f"CASE WHEN {uniform(stream)} >= {shape.nulls} THEN {value} END"

    account = f"floor(pow({uniform('account')}, {shape.skew}) * {accounts})::BIGINT"
    amount = f"({uniform('amount')} * {30_000 / (1 - shape.passing)})::DECIMAL(18, 2)"
    industry = f"{INDUSTRIES.split()}[1 + floor({uniform('industry')} * {len(INDUSTRIES.split())})::INT]"
    tables = {
        "opportunity": f"SELECT {key('006', 'i')} AS Id, {nullable('no account', key('001', account))} AS AccountId,"
        f" {nullable('no amount', amount)} AS Amount FROM range({rows}) t(i)",
        "account": f"SELECT {key('001', 'i')} AS Id, {nullable('no industry', industry)} AS Industry"
        f" FROM range({accounts}) t(i)",
    }
    name = "".join(letter if letter.isalnum() else "_" for letter in shape.name)
    return generate(f"tutorial/{name}", tables, ", FORCE_QUOTE *" if shape.quoted else "")


def main(settings: Settings) -> None:
    storages: dict[Storage, list[str]] = {"memory": ["table", "sql", "vector"], "parquet": ["parquet"], "csv": ["csv"]}
    tally = Tally("shape")
    for shape in SHAPES:
        for storage, ours in storages.items():
            sources = [source for source in ours if settings.wants(shape.name, source)]
            if not sources or (shape.quoted and storage != "csv"):
                continue
            folder = make_data(shape, settings.rows)
            peers = Peers(folder, storage, settings.threads)
            with contender(PROGRAMS / "bench_tutorial", folder, settings.threads) as us:
                seconds = race(us, sources, peers, LARGE_SALES, settings.rounds)
            for source in sources:
                tally.add(shape.name, source, seconds[source], seconds)
