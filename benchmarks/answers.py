"""Whether two engines gave the same rows."""

import duckdb
import pyarrow as pa

TOLERANCE = 1e-9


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
        for side, rows in {"e": expected, "a": actual}.items():
            database.register("given", rows.rename_columns(names))
            database.execute(f"CREATE TABLE {side} AS SELECT * FROM given {order}")
        found = database.execute(
            f"SELECT e::VARCHAR, a::VARCHAR FROM e POSITIONAL JOIN a WHERE NOT ({' AND '.join(same)}) LIMIT 1"
        ).fetchone()
    return f"{found[1]}, not {found[0]}" if found else None
