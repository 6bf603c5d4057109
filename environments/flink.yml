# Flink and Java, for the comparison in ./dev bench nexmark.
channels: [conda-forge, nodefaults]
dependencies:
  - openjdk=17.0.18
  - apache-flink-libraries=2.1.0
