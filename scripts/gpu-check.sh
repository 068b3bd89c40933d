#!/usr/bin/env bash
# Everything that needs a GPU, on a finished build: scripts/gpu-check.sh [BUILD_FOLDER [PART...]]
# The parts are tests, memcheck and racecheck. Unlike `make test`, it fails where there is no GPU.
set -euo pipefail
build=$(realpath "${1:-build}")
parts=("${@:2}")
[ ${#parts[@]} -gt 0 ] || parts=(tests memcheck racecheck)
cd "$(dirname "$0")/.."

# Between them these run every kernel.
small_cases=('small_giants*' a_few_short_tracks_with_words hausdorff_giants dtw_giants dtw_part_giants)

# cuSPARSE's own kernels are left out, since they take minutes under a sanitizer.
sanitize() {
    compute-sanitizer --tool "$1" --kernel-name-exclude kns=cusparse --error-exitcode 1 "${@:2}"
}

sanitize_small_cases() {
    sanitize "$1" "$build/trajdb" selftest matmul sort pi --device gpu --size 300
    for cases in "${small_cases[@]}"; do
        sanitize "$1" "$build/test_backends" gpu "$cases"
    done
}

check_tests() {
    "$build/trajdb" selftest --device gpu
    "$build/test_backends" gpu
    "$build/test_handle" gpu
    "$build/test_attributes" gpu
    TRAJDB_PROGRAM="$build/trajdb" pytest -q -p no:cacheprovider tests/cli/test_gpu.py
}

# A sanitizer slows every launch, and the tests' watchdog cuts each job into a great many launches. So only the
# small cases keep that watchdog.
check_memcheck() {
    sanitize_small_cases memcheck
    TRAJDB_TEST_SEEDS=1 sanitize memcheck "$build/test_handle" gpu
    TRAJDB_TEST_SEEDS=1 sanitize memcheck "$build/test_attributes" gpu
    TRAJDB_TEST_SEEDS=3 sanitize memcheck "$build/test_backends" gpu-unhurried
}

check_racecheck() {
    sanitize_small_cases racecheck
}

for part in "${parts[@]}"; do
    "check_$part"
    echo "==== $part passed after $SECONDS s"
done
