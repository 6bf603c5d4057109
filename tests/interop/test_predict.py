"""predict gives scikit-learn's own predictions."""

import subprocess
from decimal import Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from skl2onnx import to_onnx
from skl2onnx.common.data_types import FloatTensorType, StringTensorType
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

TOOL = Path(__file__).parents[2] / "build/release/tests/interop/predict_tool"

random = np.random.default_rng(1)
AGE = random.integers(18, 90, 5000)
CENTS = random.integers(0, 100_000, 5000)
PLAN = random.choice(["basic", "plus", "élite"], 5000)
KNOWN = random.random(5000) > 0.1
X = np.column_stack([AGE, CENTS / 100]).astype(np.float32)
CHURNED = (X[:, 0] * 10 + random.normal(0, 100, 5000) > X[:, 1]).astype(np.int64)


def predict(folder, case, model):
    (folder / "model.onnx").write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
    spend = pa.array([Decimal(int(cents)) / 100 for cents in CENTS], pa.decimal128(9, 2))
    rows = pa.table({"Age": pa.array(AGE, mask=~KNOWN), "Spend": spend, "Plan": PLAN})
    pq.write_table(rows, folder / "in.parquet", row_group_size=1500)
    files = [folder / name for name in ("model.onnx", "in.parquet", "out.parquet")]
    return subprocess.run([TOOL, case, *files], capture_output=True, text=True, check=False).stderr


def column(folder, name):
    values = pq.read_table(folder / "out.parquet")[name]
    assert values.is_valid().to_pylist() == KNOWN.tolist()
    return values.drop_null().to_numpy()


def classifier(features=X):
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(features, CHURNED)
    return model, to_onnx(model, features[:1], options={"zipmap": False})


def test_classifier(tmp_path):
    model, exported = classifier()
    assert predict(tmp_path, "classify", exported) == ""
    assert (column(tmp_path, "Label") == model.predict(X[KNOWN])).all()
    assert np.allclose(column(tmp_path, "P"), model.predict_proba(X[KNOWN])[:, 1], atol=1e-5)


def test_regressor(tmp_path):
    model = RandomForestRegressor(10, max_depth=5, random_state=1).fit(X, X[:, 0] * 3 + X[:, 1])
    assert predict(tmp_path, "regress", to_onnx(model, X[:1])) == ""
    assert np.allclose(column(tmp_path, "Y"), model.predict(X[KNOWN]), rtol=1e-5)


def test_inputs_by_name_and_text(tmp_path):
    rows = np.array([AGE.astype(np.float32), PLAN], dtype=object).T
    labels = np.where((PLAN == "plus") | (AGE > 70), "leaves", "stays")
    prepare = ColumnTransformer([("age", StandardScaler(), [0]), ("plan", OneHotEncoder(), [1])])
    model = make_pipeline(prepare, LogisticRegression()).fit(rows, labels)
    inputs = [("Age", FloatTensorType([None, 1])), ("Plan", StringTensorType([None, 1]))]
    assert predict(tmp_path, "named", to_onnx(model, initial_types=inputs, options={"zipmap": False})) == ""
    assert (column(tmp_path, "Label") == model.predict(rows[KNOWN])).all()


@pytest.mark.parametrize(
    ("case", "model", "message"),
    [
        ("classify", lambda: classifier(np.hstack([X, X]))[1], "the model takes 4 features, but 2 are given"),
        ("regress", lambda: classifier()[1], 'no output "variable"; it has label, probabilities'),
        ("named", lambda: classifier()[1], "input X is float, but feature 1 (Plan) is text"),
        ("classify", lambda: b"not a model", "cannot load the model"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(tmp_path, case, model, message):
    assert message in predict(tmp_path, case, model())
    assert not (tmp_path / "out.parquet").exists()


def test_the_churn_example(tmp_path):
    predict(tmp_path, "classify", classifier()[1])
    example = [TOOL.parents[2] / "examples/churn", tmp_path / "model.onnx", tmp_path / "in.parquet"]
    lines = subprocess.run(example, capture_output=True, text=True, check=True).stdout.splitlines()
    riskiest = X[KNOWN][classifier()[0].predict_proba(X[KNOWN])[:, 1].argmax()]
    assert [np.float32(cell) for cell in lines[2].split()[:2]] == list(riskiest)
