"""Jobs on a local Spark cluster, beside Spark SQL. This makes the data, and Spark's own Python does the rest."""

import subprocess
from pathlib import Path

from benchmarks.race import PROGRAMS, Settings
from benchmarks.tutorial import SHAPES, make_data

CASES = [
    ("large_sales", "tutorial"),
    ("large_sales", "4M accounts"),
    ("shuffled large_sales", "4M accounts"),
    ("totals", "tutorial"),
    ("best_deals", "tutorial"),
]


def main(settings: Settings) -> None:
    shapes = {shape.name: shape for shape in SHAPES}
    cases = [
        f"{job}:{shape}:{make_data(shapes[shape], settings.rows)}" for job, shape in CASES if settings.wants(job, shape)
    ]
    here = Path(__file__).parent
    options = [str(PROGRAMS / "bench_spark.so"), str(settings.threads), str(settings.rounds)]
    subprocess.run([str(here.parent / "dev"), "spark", str(here / "spark_race.py"), *options, *cases], check=True)
