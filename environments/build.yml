# The compiler and every library: all that ./dev demo, test and run need.
channels: [conda-forge, nodefaults]
dependencies:
  - gxx=16.2.0
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - range-v3=0.12.0
  - libboost-headers=1.91.0
  - fmt=12.2.0
  - libarrow=25.0.0
  - libparquet=25.0.0
  - simdjson=4.6.11
  - nlohmann_json=3.12.0
  - croaring=4.7.0
  - librdkafka=2.14.1
  - cli11=2.6.2
  - indicators=2.3
  - re2=2025.11.05
  - libutf8proc=2.11.3
  - onnxruntime-cpp=1.24.2=*cpu
  - doctest=2.5.2
  - benchmark=1.9.5
