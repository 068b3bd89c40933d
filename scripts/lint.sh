#!/usr/bin/env bash
# Runs every linter, with warnings as errors, given a configured build: scripts/lint.sh BUILD_FOLDER
set -euo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")/.."

files() {
    git ls-files -z --cached --others --exclude-standard "$@"
}

files '*.c' '*.cpp' '*.h' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror
ruff check --no-cache
ruff format --no-cache --check
mypy --cache-dir "$build/mypy"
# The analyzer gets the steps of its shallow mode for each function, which halves its time.
budget=(--extra-arg=-Xclang --extra-arg=-analyzer-config --extra-arg=-Xclang --extra-arg=max-nodes=75000)
files '*.c' '*.cpp' | xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet "${budget[@]}" -p "$build" 2>&1 | sed '/ warnings\? generated\.$/d'
