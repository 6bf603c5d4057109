"""Whether two engines gave the same rows."""

import math

import duckdb
import pyarrow as pa

TOLERANCE = 1e-9


def same_checksums(database: duckdb.DuckDBPyConnection, exact: list[str], floating: list[str]) -> bool:
    """Spares large results the sort. Floating values count with a weight that ties them to their rows."""
    types = dict(zip(database.table("expected").columns, database.table("expected").types, strict=True))
    row = f"hash(0{''.join(f', {name}::{types[name]}' for name in exact)})"
    sums = [f"sum({row})"] + [f"count({name}), fsum({name} * (1 + {row} % 97))" for name in floating]
    a, b = (database.execute(f"SELECT {', '.join(sums)} FROM {side}").fetchall()[0] for side in ("expected", "actual"))
    return all(
        x == y or (isinstance(x, float) and math.isclose(x, y, rel_tol=1e-12)) for x, y in zip(a, b, strict=True)
    )


def difference(expected: pa.Table, actual: pa.Table, ordered: bool = False) -> str | None:
    """Describes the first difference, pairing columns by position. Floating values may differ by rounding."""
    if expected.shape != actual.shape:
        return f"{actual.shape} rows and columns, not {expected.shape}"
    names = [f"c{i}" for i in range(expected.num_columns)]
    floating = [
        name
        for name, a, b in zip(names, expected.schema.types, actual.schema.types, strict=True)
        if pa.types.is_floating(a) or pa.types.is_floating(b)
    ]
    exact = [name for name in names if name not in floating]
    same = [f"e.{name} IS NOT DISTINCT FROM a.{name}" for name in exact] + [
        f"(e.{name} IS NOT DISTINCT FROM a.{name} OR"
        f" coalesce(abs(e.{name} - a.{name}) <= {TOLERANCE} * greatest(1, abs(e.{name})), false))"
        for name in floating
    ]
    order = "" if ordered else "ORDER BY " + ", ".join(exact + [f"{name}::FLOAT" for name in floating] + floating)
    with duckdb.connect() as database:
        database.execute("SET TimeZone = 'UTC'")
        database.register("expected", expected.rename_columns(names))
        database.register("actual", actual.rename_columns(names))
        if expected.num_rows > 100_000 and not ordered and same_checksums(database, exact, floating):
            return None
        database.execute(f"CREATE TABLE e AS FROM expected {order}; CREATE TABLE a AS FROM actual {order}")
        found = database.execute(
            f"SELECT e::VARCHAR, a::VARCHAR FROM e POSITIONAL JOIN a WHERE NOT ({' AND '.join(same)}) LIMIT 1"
        ).fetchone()
    return f"{found[1]}, not {found[0]}" if found else None
