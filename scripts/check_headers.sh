#!/usr/bin/env bash
# Checks that folders include one another one way only, and that each header compiles alone, free of
# warnings, with GCC and Clang. Run it through ./dev exec.
set -euo pipefail
cd "$(dirname "$0")/../include/millrace"

allowed=""
for folder in record exec expr nodes stream text sql io kafka lake ai library app; do
  allowed+="${allowed:+|}$folder"
  if grep -rE '#include <millrace/' "$folder" | grep -vE "<millrace/($allowed)/|^(sql|app)/.*millrace.hpp"; then
    echo "$folder/ may include only $allowed" >&2
    exit 1
  fi
done

for compiler in g++ clang++; do
  # shellcheck disable=SC2016
  find . -name '*.hpp' -printf '%P\0' | xargs -0 -n 1 -P "$(nproc)" sh -c 'echo "#include <millrace/$2>" |
    "$0" -std=c++20 -fsyntax-only -Wall -Wextra -Wconversion -Werror -I.. -isystem "$1" -isystem "$1/onnxruntime/core/session" \
    -xc++ -' \
    "$compiler" "${CMAKE_PREFIX_PATH%%:*}/include"
done
echo "headers: clean"
