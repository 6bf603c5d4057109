import subprocess
from pathlib import Path

import millrace

ROOT = Path(__file__).parents[2]


def test_the_demo_leaves_the_same_table_on_spark(tmp_path):
    files = [ROOT / "examples/data/Opportunity.csv", ROOT / "examples/data/Account.csv"]
    subprocess.run([ROOT / "dev", "demo", *files, tmp_path / "one"], check=True)
    subprocess.run([ROOT / "dev", "demo", "--spark", *files, tmp_path / "many"], check=True)
    sales = millrace.Library(ROOT / "build/release/examples/sales.so")
    one, many = (sales.rows("totals", lake=tmp_path / lake).sort_by("Industry") for lake in ("one", "many"))
    assert one.num_rows == 6
    assert many == one
