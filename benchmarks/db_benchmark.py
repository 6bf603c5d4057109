"""The questions of db-benchmark (duckdblabs), on data drawn from its distributions."""

from pathlib import Path

import polars as pl
from polars import col

from benchmarks.peers import Peers, Query
from benchmarks.race import PROGRAMS, Settings, Tally, contender, generate, race, uniform

GROUPS = 100
SHAPES = ("plain", "nulls", "sorted")


def draw(stream: str, count: int) -> str:
    return f"floor({uniform(stream)} * {count})::BIGINT"


def amount(stream: str) -> str:
    return f"round({uniform(stream)} * 100, 6)"


def hollowed(sql: str, shape: str, keys: list[str], values: list[str]) -> str:
    """With nulls, a twentieth of each key's distinct values are lost, and a twentieth of each value's rows."""
    if shape == "sorted":
        return f"{sql} ORDER BY {', '.join(keys)}"
    lost = [f"if(hash({key}) % 20 = 0, NULL, {key}) AS {key}" for key in keys]
    lost += [f"if(hash('{value}' || x::VARCHAR) % 20 = 0, NULL, {value}) AS {value}" for value in values]
    return f"SELECT * REPLACE ({', '.join(lost)}) FROM ({sql}) x" if shape == "nulls" else sql


def group_data(shape: str, rows: int) -> Path:
    many = max(1, rows // GROUPS)
    sql = f"""SELECT printf('id%03d', 1 + {draw("a", GROUPS)}) id1, printf('id%03d', 1 + {draw("b", GROUPS)}) id2,
        printf('id%010d', 1 + {draw("c", many)}) id3, (1 + {draw("d", GROUPS)})::INT id4,
        (1 + {draw("e", GROUPS)})::INT id5, (1 + {draw("f", many)})::INT id6, (1 + {draw("g", 5)})::INT v1,
        (1 + {draw("h", 15)})::INT v2, {amount("j")} v3 FROM range({rows}) t(i)"""
    keys = [f"id{i}" for i in range(1, 7)]
    return generate(f"db_benchmark/groupby_{shape}", {"x": hollowed(sql, shape, keys, ["v1", "v2", "v3"])})


def join_data(shape: str, rows: int) -> Path:
    """Nine tenths of each side's keys are on the other side too. The right side's are called r1 to r6."""
    counts = [max(10, rows // divisor) for divisor in (1_000_000, 1_000, 1)]

    def table(prefix: str, keys: int, size: int, value: str, shape: str) -> str:
        def key(number: int) -> str:
            count = counts[number]
            place = "i" if count == size else draw(f"{prefix}{number}", count)
            own = f"if({place} < {count * 9 // 10}, 0, {0 if prefix == 'id' else count // 10})"
            return f"(1 + ({place} + {own}) * 2654435761 % {count * 11 // 10})::INT {prefix}{number + 1}"

        names = [f"{prefix}{number + 1}" for number in range(keys)]
        numbers = f"""SELECT {", ".join(map(key, range(keys)))}, {amount(value)} {value}
            FROM (FROM range({size}) t(i) ORDER BY hash('{prefix}' || i))"""
        texts = [f"'id' || {name} AS {prefix}{number + 4}" for number, name in enumerate(names)]
        return f"SELECT {', '.join(names + texts)}, {value} FROM ({hollowed(numbers, shape, names, [value])})"

    tables = {"x": table("id", 3, counts[2], "v1", shape)}
    for keys, name in enumerate(("small", "medium", "big"), 1):
        tables[name] = table("r", keys, counts[keys - 1], "v2", "plain" if shape == "nulls" else shape)
    return generate(f"db_benchmark/join_{shape}", tables)


def grouped(number: int, keys: str, sql: str, *values: pl.Expr) -> Query:
    return Query(
        f"groupby_q{number}",
        f"SELECT {keys}, {sql} FROM x GROUP BY {keys}",
        lambda t: t["x"].group_by(keys.split(", ")).agg(*values),
    )


def joined(number: int, right: str, key: int, kind: pl._typing.JoinStrategy = "inner") -> Query:
    return Query(
        f"join_q{number}",
        f"SELECT x.*, y.* EXCLUDE (r{key}) FROM x {kind} JOIN {right} y ON id{key} = r{key}",
        lambda t: t["x"].join(t[right], left_on=f"id{key}", right_on=f"r{key}", how=kind),
    )


v1, v2, v3 = col("v1"), col("v2"), col("v3")
GROUP_QUESTIONS = (
    grouped(1, "id1", "sum(v1)", v1.sum()),
    grouped(2, "id1, id2", "sum(v1)", v1.sum()),
    grouped(3, "id3", "sum(v1), avg(v3)", v1.sum(), v3.mean()),
    grouped(4, "id4", "avg(v1), avg(v2), avg(v3)", v1.mean(), v2.mean(), v3.mean()),
    grouped(5, "id6", "sum(v1), sum(v2), sum(v3)", v1.sum(), v2.sum(), v3.sum()),
    grouped(6, "id4, id5", "median(v3), stddev(v3)", v3.median(), v3.std().alias("sd")),
    grouped(7, "id3", "max(v1) - min(v2)", v1.max() - v2.min()),
    Query(
        "groupby_q8",
        """SELECT id6, v3 FROM (SELECT id6, v3, row_number() OVER (PARTITION BY id6 ORDER BY v3 DESC) AS place
           FROM x WHERE v3 IS NOT NULL) ranked WHERE place <= 2""",
        lambda t: t["x"].drop_nulls("v3").group_by("id6").agg(v3.top_k(2)).explode("v3"),
    ),
    grouped(9, "id2, id4", "pow(corr(v1, v2), 2)", pl.corr("v1", "v2") ** 2),
    grouped(10, "id1, id2, id3, id4, id5, id6", "sum(v3), count(*)", v3.sum(), pl.len()),
)
JOIN_QUESTIONS = (
    joined(1, "small", 1),
    joined(2, "medium", 2),
    joined(3, "medium", 2, "left"),
    joined(4, "medium", 5),
    joined(5, "big", 3),
)


def main(settings: Settings) -> None:
    tally = Tally("question")
    for shape in SHAPES:
        source = "optional" if shape == "nulls" else "table"
        for make_data, questions, categories in (
            (group_data, GROUP_QUESTIONS, [["id1"], ["id2"], ["id3"]]),
            (join_data, JOIN_QUESTIONS, [["id4", "r4"], ["id5", "r5"]]),
        ):
            if wanted := [query for query in questions if settings.wants(query.name + ".", shape)]:
                folder = make_data(shape, settings.rows)
                peers = Peers(folder, "memory", settings.threads)
                peers.make_categories(categories)
                with contender(PROGRAMS / "bench_db_benchmark", folder, settings.threads) as us:
                    for query in wanted:
                        if shape == "nulls" and make_data is join_data:
                            query = query.without_datafusion()
                        seconds = race(us, [source], peers, query, settings.rounds, cutoff=3)
                        tally.add(query.name, shape, seconds[source], seconds)
    tally.print_means()
