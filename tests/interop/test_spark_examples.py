"""Each of Spark's own examples for a function that we have gives Spark's value, or is a documented difference."""

import json
import os
import re
import subprocess
from decimal import Decimal
from pathlib import Path

import pytest
from spark_sql import NotOurs, Translator

ROOT = Path(__file__).parents[2]

# A pattern of queries, and the words in docs/functions.md that own up to the difference.
DIFFERENCES = {
    r"INTERVAL|TIME'|\bx'|unhex|encode\(|collate": "no interval, time-of-day, binary or collated types",
    r"[\d.] *[<>=]+ *'[\d.]+'|true =+ NULL": "Text is never compared with a number",
    r"'#+": "takes a number of places, not a pattern",
    r"'%SystemDrive%\\U": "String literals are C++'s",
    r"concat_ws\('s'\)|concat\(array": "`concat` and `concat_ws` take one or more plain values",
}


def same(ours, spark):
    """The recorded results were trimmed, and spell times, lists and null in Spark's way."""
    if re.fullmatch(r"-?[\d.]+", spark) and re.fullmatch(r"-?[\d.]+", ours):
        return abs(Decimal(ours) - Decimal(spark)) <= Decimal("1e-15")
    if spark.startswith("[") and ours != spark:
        spark = f"[{', '.join(json.loads(spark))}]"
    return re.sub(r"^([\d-]+)T(.*)Z$", r"\1 \2", ours) == spark.replace("NULL", "null")


def test_spark_examples(tmp_path):
    if "MILLRACE_PUBLIC_DATA" not in os.environ:
        pytest.skip("MILLRACE_PUBLIC_DATA is not set")
    manual = " ".join((ROOT / "docs/functions.md").read_text().split())
    assert [words for words in DIFFERENCES.values() if words not in manual] == []

    examples = []
    for path in sorted(Path(os.environ["MILLRACE_PUBLIC_DATA"], "spark-function-examples").glob("*.json")):
        for example in json.loads(path.read_text())["tests"]:
            query, result = example["input"]["query"].strip(), example["input"]["result"]
            if any(re.search(pattern, query) for pattern in DIFFERENCES):
                continue
            try:
                examples.append((query, Translator(query).query(), result[0]))
            except NotOurs:
                continue
    assert len(examples) > 180

    source = tmp_path / "spark_examples.cpp"
    source.write_text(
        "#define DOCTEST_CONFIG_DISABLE\n#pragma GCC optimize 0\n"
        + "".join(f'#include "{ROOT}/tests/support/{name}"\n' for name in ("values.hpp", "rows.cpp"))
        + "struct Row { opt<int> col; };\nint main() {\n"
        + "".join(f'  fmt::print("{{}}\\n", {code});\n' for _, code, _ in examples)
        + "}\n"
    )
    run = subprocess.run([ROOT / "dev", "run", source], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    lines = run.stdout.split("\n")
    assert [
        (q, ours, spark) for (q, _, spark), ours in zip(examples, lines, strict=False) if not same(ours.strip(), spark)
    ] == []
