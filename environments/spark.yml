# Spark and Java, for ./dev demo --spark and the tests and benchmark of python/.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - openjdk=17.0.18
  - pyspark=4.1.2
  - pyarrow=25.0.0
  - polars=1.44.2
  - pytest=9.1.1
  - mypy=1.20.0
  - pip=26.2.1
  - setuptools=84.0.0
