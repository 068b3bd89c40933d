#!/usr/bin/env bash
# Everything that needs a GPU, on a finished build: scripts/gpu-check.sh [BUILD_FOLDER]
# Unlike `make test`, it fails where there is no GPU.
set -euo pipefail
build=$(realpath "${1:-build}")
cd "$(dirname "$0")/.."

"$build/trajdb" selftest --device gpu
"$build/test_backends" gpu
"$build/test_handle" gpu
"$build/test_attributes" gpu
TRAJDB_PROGRAM="$build/trajdb" pytest -q -p no:cacheprovider tests/cli/test_gpu.py

# cuSPARSE's own kernels are left out, since they take minutes under a sanitizer.
sanitize() {
    compute-sanitizer --tool "$1" --kernel-name-exclude kns=cusparse --error-exitcode 1 "${@:2}"
}
for tool in memcheck racecheck; do
    sanitize "$tool" "$build/trajdb" selftest matmul sort pi --device gpu --size 300
done
TRAJDB_TEST_SEEDS=3 sanitize memcheck "$build/test_backends" gpu
TRAJDB_TEST_SEEDS=1 sanitize memcheck "$build/test_handle" gpu
# Between them these run every kernel. All the cases would take racecheck far longer.
for cases in 'small_giants*' a_few_short_tracks_with_words hausdorff_giants dtw_giants; do
    sanitize racecheck "$build/test_backends" gpu "$cases"
done
