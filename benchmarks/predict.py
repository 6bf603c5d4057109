"""predict beside scikit-learn, since no SQL peer runs a model."""

from functools import partial

import numpy as np
import pyarrow.parquet as pq
from skl2onnx import to_onnx
from sklearn.linear_model import LogisticRegression

from benchmarks.race import PROGRAMS, Settings, contender, generate, medians, timed, uniform


def main(settings: Settings) -> None:
    print("\n| rows | Millrace, ms | scikit-learn, ms | ratio |\n|--:|--:|--:|--:|")
    for size in sorted({1000, settings.rows}):
        sql = f"SELECT {uniform('age')} AS Age, {uniform('spend')} AS Spend FROM range({size}) t(i)"
        folder = generate(f"predict/{size}", {"customers": sql})
        rows = np.column_stack(pq.read_table(folder / "customers.parquet").columns).astype(np.float32)
        model = LogisticRegression().fit(rows[:1000], rows[:1000, 0] > rows[:1000, 1])
        (folder / "model.onnx").write_bytes(to_onnx(model, rows[:1], options={"zipmap": False}).SerializeToString())
        with contender(PROGRAMS / "bench_predict", folder, settings.threads) as us:
            if not np.allclose(us.answer("predict")["Churn"], model.predict_proba(rows)[:, 1], atol=1e-5):
                raise SystemExit("predict disagrees with scikit-learn")
            theirs = partial(timed, partial(model.predict_proba, rows))
            seconds = medians({"us": [partial(us.ask, "time predict")], "them": [theirs]}, settings.rounds)
        ours, peer = seconds["us"] * 1000, seconds["them"] * 1000
        print(f"| {size:,} | {ours:.3g} | {peer:.3g} | {peer / ours:.1f}x |")
