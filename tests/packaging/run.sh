#!/usr/bin/env bash
# Uses Millrace from outside the checkout, in each way that the docs promise. Run it through ./dev exec.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cp -r "$root/tests/packaging/consumer" "$work/consumer"
cp -r "$root"/examples/{large_sales.cpp,sales.hpp,spark} "$work/consumer"

consume() {
  local build=$work/$1
  cmake -S "$work/consumer" -B "$build" -G Ninja "${@:2}" >/dev/null
  cmake --build "$build" >"$build.log" || { cat "$build.log" && false; }
  "$build/header_only"
}

# The total is from Python's decimal module.
runs_tutorial() {
  "$work/$1/tutorial" "$root"/examples/data/{Opportunity,Account}.csv "$work/$1/lake" >"$work/output"
  grep -qE '^Banking +242460.16$' "$work/output"
}

echo "find_package, compiled once"
cmake -S "$root" -B "$work/library" -G Ninja >/dev/null
cmake --install "$work/library" --prefix "$work/installed" >/dev/null
mv "$work/installed" "$work/moved"
consume found -Dmillrace_ROOT="$work/moved" -DCOMPILED=ON
runs_tutorial found
nm -D "$work/found/sales.so" | grep " T millrace_call_1$" >/dev/null

echo "FetchContent, header-only"
git init -q -b main "$work/repository"
cp -r "$root"/{CMakeLists.txt,cmake,include,src} "$work/repository"
git -C "$work/repository" add -A
git -C "$work/repository" -c user.name=test -c user.email=test@example.invalid commit -qm "Snapshot"
consume fetched -DMILLRACE_GIT="file://$work/repository"
runs_tutorial fetched

echo "The core without Arrow"
consume core -DMILLRACE_GIT="file://$work/repository" -DCMAKE_DISABLE_FIND_PACKAGE_{Arrow,Parquet,simdjson,nlohmann_json}=ON
[[ ! -e $work/core/tutorial ]]
