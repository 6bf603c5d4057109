"""The peers' side of each case in nodes/, and the data that they all read."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import polars as pl
from polars import col

from benchmarks.peers import Frames, Query
from benchmarks.race import generate, uniform

REGIONS = ["North", "South", "East", "West", "Islands", "Central", "Highlands", "Overseas Territories"]
WORDS = ["Acme", "Works", "Mill", "Grain", "Müller", "Northern", "Trading", "Blue"]


@dataclass(frozen=True)
class Data:
    rows: int
    nulls: float = 0.05
    skew: int = 1  # a key is drawn as a uniform fraction to this power
    repeats: int = 1  # dimension rows for each code
    rows_per_dimension: int = 20
    seed: int = 0
    padding: int = 0  # more letters in most regions and words
    spare_columns: int = 0  # which no case reads
    has_notes: bool = True  # or else names and JSON are all alike, to save room

    def folder(self) -> Path:
        dimensions = self.rows // self.rows_per_dimension

        def draw(stream: str, count: float, power: int = 1) -> str:
            return f"floor(pow({uniform(f'{stream}{self.seed}')}, {power}) * {count})::BIGINT"

        def pick(stream: str, words: list[str]) -> str:
            padded = [word if word in ("North", "South", "Islands") else word + "." * self.padding for word in words]
            return f"{padded}[1 + {draw(stream, len(words))}]"

        def nullable(stream: str, value: str) -> str:
            return f"CASE WHEN {uniform(f'no {stream}{self.seed}')} >= {self.nulls} THEN {value} END AS {stream}"

        name = f"{pick('a', WORDS)} || ' ' || {draw('b', 100_000)} || ' ' || {pick('c', WORDS)} || ' Inc'"
        item = f"""'{{"id":' || i || ',"item":{{"sku":"S' || {draw("d", 5000)} || '","qty":' || i % 9 || '}}}}'"""
        if not self.has_notes:
            name, item = "'Acme'", "'{}'"
        facts = [
            "i AS Id",
            nullable("Key", draw("key", dimensions / self.repeats * 1.1, self.skew)),
            f"{draw('small', 100)}::INT AS Small",
            nullable("Region", pick("region", REGIONS)),
            nullable("Amount", f"({draw('amount', 6_000_000)} / 100)::DECIMAL(18, 2)"),
            nullable("Score", f"{uniform(f'score{self.seed}')} * 120 - 20"),
            f"to_timestamp(1_600_000_000 + {draw('time', 150_000_000)}) AS Time",
            "CASE WHEN i > 0 THEN (i - 1) // 10 END AS Parent",
            nullable("Name", name),
            f"{item} AS Json",
            *(f"(i % {97 + column})::INT AS Spare{column}" for column in range(self.spare_columns)),
        ]
        dims = [
            nullable("Code", f"i // {self.repeats}"),
            f"{draw('level', 100)}::INT AS Level",
            nullable("Label", pick("label", REGIONS)),
        ]
        tables = {
            "facts": f"SELECT {', '.join(facts)} FROM range({self.rows}) t(i)",
            "dims": f"SELECT {', '.join(dims)} FROM range({dimensions}) t(i) ORDER BY hash(i)",
        }
        return generate("nodes/" + "_".join(str(value) for value in vars(self).values()), tables)


def on_facts(name: str, sql: str, plan: Callable[[pl.LazyFrame], pl.LazyFrame] | None, **options: bool) -> Query:
    return Query(name, sql, (lambda t: plan(t["facts"])) if plan else None, **options)


def formula(name: str, sql: str, *values: pl.Expr, **options: bool) -> Query:
    return on_facts(name, f"SELECT {sql} FROM facts", lambda facts: facts.select(*values), **options)


def windowed(name: str, sql: str, value: pl.Expr) -> Query:
    return formula(name, f"Id, {sql}", col("Id"), value.alias("V"))


def joined(t: Frames, how: pl._typing.JoinStrategy, right: pl.LazyFrame | None = None) -> pl.LazyFrame:
    return t["facts"].join(t["dims"] if right is None else right, left_on="Key", right_on="Code", how=how)


def plain_join(name: str, kind: str, how: pl._typing.JoinStrategy) -> Query:
    sql = f"SELECT Id, Level FROM facts {kind} JOIN dims ON Key = Code"
    return Query(name, sql, lambda t: joined(t, how).select("Id", "Level"))


def looked_up(name: str, per_code: str, sql: str, reduced: pl.Expr, value: pl.Expr) -> Query:
    right = f"(SELECT Code, {per_code} AS V FROM dims GROUP BY Code) d"
    return Query(
        name,
        f"SELECT Id, {sql} FROM facts LEFT JOIN {right} ON Key = Code",
        lambda t: joined(t, "left", t["dims"].group_by("Code").agg(V=reduced)).select("Id", value),
    )


def total(amounts: pl.Expr) -> pl.Expr:
    """Polars sums no values to zero, where SQL gives null."""
    return pl.when(amounts.count() > 0).then(amounts.cast(pl.Decimal(38, 2)).sum())


def grouped(name: str, key: str, sql: str, *values: pl.Expr) -> Query:
    named = [value.alias(f"V{i}") for i, value in enumerate(values)]
    return on_facts(name, f"SELECT {key}, {sql} FROM facts GROUP BY {key}", lambda f: f.group_by(key).agg(*named))


QUERIES = (
    on_facts(
        "filter",
        "SELECT Id, Amount FROM facts WHERE Amount > 30000 AND Region IN ('North', 'South', 'Islands')",
        lambda f: f.filter(col("Amount") > 30_000, col("Region").is_in(["North", "South", "Islands"])).select(
            "Id", "Amount"
        ),
    ),
    plain_join("join", "", "inner"),
    plain_join("left_join", "LEFT", "left"),
    plain_join("right_join", "RIGHT", "right"),
    plain_join("full_join", "FULL", "full"),
    Query(
        "semi_join",
        "SELECT Id FROM facts WHERE EXISTS (SELECT 1 FROM dims WHERE Key = Code)",
        lambda t: joined(t, "semi").select("Id"),
    ),
    Query(
        "anti_join",
        "SELECT Id FROM facts WHERE NOT EXISTS (SELECT 1 FROM dims WHERE Key = Code)",
        lambda t: joined(t, "anti").select("Id"),
    ),
    Query("join_where", "SELECT Id, Level FROM facts LEFT JOIN dims ON Key = Code AND Level > Small", None),
    Query(
        "join_composite",
        "SELECT Id, Level FROM facts JOIN dims ON Key = Code AND Region = Label",
        lambda t: (
            t["facts"].join(t["dims"], left_on=["Key", "Region"], right_on=["Code", "Label"]).select("Id", "Level")
        ),
    ),
    Query(
        "join_then_filter",
        "SELECT Id, Level FROM facts JOIN dims ON Key = Code WHERE Small < 50 AND Level < 20",
        lambda t: joined(t, "inner").filter(col("Small") < 50, col("Level") < 20).select("Id", "Level"),
    ),
    Query(
        "cross_join",
        "SELECT Id, Level FROM facts CROSS JOIN dims WHERE Small < 25 AND Code < 4",
        lambda t: (
            t["facts"]
            .filter(col("Small") < 25)
            .join(t["dims"].filter(col("Code") < 4), how="cross")
            .select("Id", "Level")
        ),
    ),
    looked_up("lookup", "min(Level)", "V", col("Level").min(), col("V")),
    looked_up("multi_lookup", "count(*)", "coalesce(V, 0)", pl.len(), col("V").fill_null(0)),
    looked_up("update", "min(Level)", "coalesce(V, Small)", col("Level").min(), col("V").fill_null(col("Small"))),
    Query(
        "append",
        "SELECT Key, Small FROM facts UNION ALL SELECT Code, Level FROM dims",
        lambda t: pl.concat([t["facts"].select("Key", "Small"), t["dims"].select(Key="Code", Small="Level")]),
    ),
    on_facts(
        "scalar",
        "SELECT Id FROM facts WHERE Small = (SELECT max(Small) FROM facts)",
        lambda f: f.filter(col("Small") == col("Small").max()).select("Id"),
    ),
    formula(
        "aggregate_all",
        "sum(Amount), max(Score), count(CASE WHEN Small > 50 THEN 1 END)",
        total(col("Amount")),
        col("Score").max(),
        (col("Small") > 50).sum(),
    ),
    grouped("aggregate_few", "Region", "sum(Amount), avg(Score)", total(col("Amount")), col("Score").mean()),
    grouped("aggregate_many", "Key", "min(Amount), count(*)", col("Amount").min(), pl.len()),
    grouped("variance", "Small", "var_samp(Score), stddev_pop(Score)", col("Score").var(), col("Score").std(0)),
    grouped("median", "Small", "median(Score)", col("Score").median()),
    grouped("unique", "Region", "count(DISTINCT Key)", col("Key").drop_nulls().n_unique()),
    on_facts(
        "date_grain",
        "SELECT date_trunc('month', Time), sum(Amount) FROM facts GROUP BY 1",
        lambda f: f.group_by(col("Time").dt.truncate("1mo")).agg(total(col("Amount"))),
    ),
    grouped(
        "pivot",
        "Small",
        "sum(CASE WHEN Region = 'North' THEN Amount END), sum(CASE WHEN Region = 'South' THEN Amount END)",
        *(total(pl.when(col("Region") == region).then("Amount")) for region in ("North", "South")),
    ),
    on_facts("distinct", "SELECT DISTINCT Region, Small FROM facts", lambda f: f.select("Region", "Small").unique()),
    on_facts(
        "roll_up",
        """WITH RECURSIVE up(Id, N) AS (SELECT Id, 1::BIGINT FROM facts UNION ALL SELECT Parent, sum(N)::BIGINT
           FROM up JOIN facts USING (Id) WHERE Parent IS NOT NULL GROUP BY Parent)
           SELECT Id, sum(N)::BIGINT FROM up GROUP BY Id""",
        None,
        datafusion=False,
    ),
    on_facts(
        "order_by",
        "SELECT Id FROM facts ORDER BY Amount DESC NULLS LAST, Id",
        lambda f: f.sort("Amount", "Id", descending=[True, False], nulls_last=True).select("Id"),
        ordered=True,
    ),
    on_facts(
        "order_by_text",
        "SELECT Id FROM facts ORDER BY Name NULLS FIRST, Id",
        lambda f: f.sort("Name", "Id").select("Id"),
        ordered=True,
    ),
    on_facts(
        "top_n",
        "SELECT Id FROM facts ORDER BY Score DESC NULLS LAST, Id LIMIT 100",
        lambda f: f.sort("Score", "Id", descending=[True, False], nulls_last=True).head(100).select("Id"),
        ordered=True,
    ),
    # DataFusion's limit does not keep the input's order.
    on_facts(
        "limit",
        "SELECT Id FROM facts WHERE Small = 7 LIMIT 100",
        lambda f: f.filter(col("Small") == 7).head(100).select("Id"),
        ordered=True,
        datafusion=False,
    ),
    windowed(
        "rank",
        "rank() OVER (PARTITION BY Small ORDER BY Amount DESC NULLS LAST)",
        col("Amount").fill_null(-1).rank("min", descending=True).over("Small"),
    ),
    windowed("lag", "lag(Score) OVER (PARTITION BY Key ORDER BY Id)", col("Score").shift().over("Key", order_by="Id")),
    windowed(
        "running_sum",
        "sum(Small) OVER (PARTITION BY Region ORDER BY Id)",
        col("Small").cast(pl.Int64).cum_sum().over("Region", order_by="Id"),
    ),
    windowed("partition_max", "max(Score) OVER (PARTITION BY Region)", col("Score").max().over("Region")),
    on_facts(
        "explode",
        "SELECT Id, unnest(generate_series(0, Small % 3)) FROM facts",
        lambda f: f.select("Id", V=pl.int_ranges(0, col("Small") % 3 + 1, dtype=pl.Int32)).explode("V"),
    ),
    formula(
        "decimal",
        "Amount::DECIMAL(30, 2) * 1.07::DECIMAL(3, 2) + Small",
        col("Amount").cast(pl.Decimal(30, 4)) * Decimal("1.07") + col("Small"),
    ),
    formula(
        "math",
        "round(sqrt(abs(Score)) + ln((1 + Small)::DOUBLE), 2)",
        (col("Score").abs().sqrt() + (1 + col("Small")).log()).round(2),
    ),
    formula(
        "case_when",
        "CASE WHEN Score > 50 THEN 'high' WHEN Small BETWEEN 10 AND 60 THEN 'middle' ELSE 'low' END",
        pl.when(col("Score") > 50)
        .then(pl.lit("high"))
        .when(col("Small").is_between(10, 60))
        .then(pl.lit("middle"))
        .otherwise(pl.lit("low")),
    ),
    formula(
        "map_values",
        "CASE WHEN Region IN ('North', 'South') THEN 'Mainland' WHEN Region = 'Islands' THEN 'Sea' ELSE Region END",
        col("Region").replace({"North": "Mainland", "South": "Mainland", "Islands": "Sea"}),
    ),
    formula("cast_to_text", "Amount::VARCHAR", col("Amount").cast(pl.String)),
    formula(
        "dates",
        "date_part('year', Time), date_part('week', Time), (Time::DATE + INTERVAL '3 months')::DATE",
        col("Time").dt.year().alias("K"),
        col("Time").dt.week().alias("V"),
        col("Time").dt.date().dt.offset_by("3mo"),
    ),
    formula(
        "date_format",
        "strftime(Time::TIMESTAMP, '%d/%m/%Y %H:%M')",
        col("Time").dt.strftime("%d/%m/%Y %H:%M"),
        datafusion=False,
    ),
    formula(
        "time_zone",
        "date_part('hour', Time AT TIME ZONE 'America/New_York')",
        col("Time").dt.convert_time_zone("America/New_York").dt.hour(),
    ),
    formula(
        "text_edit",
        "upper(substr(Name, 1, 9)) || '-' || replace(trim(Name), 'Inc', 'Ltd')",
        col("Name").str.head(9).str.to_uppercase()
        + "-"
        + col("Name").str.strip_chars(" ").str.replace_all("Inc", "Ltd", literal=True),
    ),
    on_facts(
        "like",
        "SELECT Id FROM facts WHERE Name LIKE '%Works%Inc%'",
        lambda f: f.filter(col("Name").str.contains("Works.*Inc")).select("Id"),
    ),
    formula("regexp", "regexp_extract(Name, '([0-9]+) ', 1)", col("Name").str.extract("([0-9]+) "), datafusion=False),
    on_facts(
        "split",
        "SELECT unnest(string_to_array(Name, ' ')) FROM facts",
        lambda f: f.select(col("Name").drop_nulls().str.split(" ")).explode("Name"),
    ),
    formula("json", "Json->>'$.item.sku'", col("Json").str.json_path_match("$.item.sku"), datafusion=False),
    on_facts(
        "flatten_json",
        """SELECT unnest(from_json(Json, '{"item": {"sku": "VARCHAR", "qty": "INT"}}').item) FROM facts""",
        lambda f: f.select(
            col("Json")
            .str.json_decode(pl.Struct({"item": pl.Struct({"sku": pl.String, "qty": pl.Int32})}))
            .struct["item"]
            .struct.unnest()
        ),
        datafusion=False,
    ),
)
