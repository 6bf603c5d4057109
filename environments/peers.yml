# The engines that check our answers and that benchmarks run beside, and Python's linters.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - python-duckdb=1.5.1
  - polars=1.44.2
  - datafusion=44.0.0
  - deltalake=1.5.0
  - pyarrow=20.0.0
  - pytest=9.1.1
  - ruff=0.16.9
  - mypy=1.20.0
  - scikit-learn=1.9.1
  - skl2onnx=1.20.0
