#!/usr/bin/env bash
# Everything that needs a GPU, on a finished build: scripts/gpu-check.sh [BUILD_FOLDER]
# Unlike `make test`, it fails where there is no GPU.
set -euo pipefail
build=$(realpath "${1:-build}")
cd "$(dirname "$0")/.."

"$build/trajdb" selftest --device gpu
"$build/test_backends" gpu
TRAJDB_PROGRAM="$build/trajdb" pytest -q -p no:cacheprovider tests/cli/test_gpu.py

for tool in memcheck racecheck; do
    check=(compute-sanitizer --tool "$tool" --error-exitcode 1)
    "${check[@]}" "$build/trajdb" selftest matmul sort pi --device gpu --size 300
    TRAJDB_TEST_SEEDS=4 "${check[@]}" "$build/test_backends" gpu
done
