# The second compiler and the linters. It uses the same standard library as build.yml.
channels: [conda-forge, nodefaults]
dependencies:
  - gxx=16.2.0
  - clangxx=22.1.0
  - clang-tools=22.1.0
  - compiler-rt=22.1.0
  - shellcheck=0.11.0
