#!/usr/bin/env bash
# The body of ./dev lint, which provides the tools. With --fix it only reformats.
set -euo pipefail

sources() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

if [[ ${1:-} == --fix ]]; then
  sources '*.[chi]pp' | xargs -0 clang-format -i
  "$PEERS/ruff" check --quiet --fix-only
  exec "$PEERS/ruff" format --quiet
fi

sources '*.[chi]pp' | xargs -0 clang-format --dry-run --Werror
sources dev .ci/run '*.sh' | xargs -0 shellcheck --external-sources
"$PEERS/ruff" format --quiet --check
"$PEERS/ruff" check --quiet
"$PEERS/mypy"

cmake --preset lint >/dev/null
sources '*.cpp' | xargs -0 -n 1 -P "$(nproc)" clang-tidy -p build/lint --quiet 2> >(grep -v ' generated\.$' >&2)
echo "lint: clean"
