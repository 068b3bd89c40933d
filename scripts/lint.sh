#!/usr/bin/env bash
# Runs linters, with warnings as errors.
#
#     scripts/lint.sh style               clang-format and ruff, which take seconds and need no build
#     scripts/lint.sh code BUILD_FOLDER   mypy and clang-tidy, given a build with the tests and the Python module
set -euo pipefail
build=$(realpath "${2:-.}")
cd "$(dirname "$0")/.."

# A released header is kept as it was.
files() {
    git ls-files -z --cached --others --exclude-standard "$@" ':!tests/release/*/trajdb.h'
}

case $1 in
style)
    files '*.c' '*.cpp' '*.h' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror
    ruff check --no-cache
    ruff format --no-cache --check
    ;;
code)
    cp "$build/_option_types.pyi" python/trajdb/
    mypy --cache-dir "$build/mypy"
    # The analyzer gets the steps of its shallow mode for each function, which halves its time.
    budget=(--extra-arg=-Xclang --extra-arg=-analyzer-config --extra-arg=-Xclang --extra-arg=max-nodes=75000)
    files '*.c' '*.cpp' | xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet "${budget[@]}" -p "$build" 2>&1 |
        sed '/ warnings\? generated\.$/d'
    ;;
*)
    echo "usage: $0 style | code BUILD_FOLDER" >&2
    exit 2
    ;;
esac
