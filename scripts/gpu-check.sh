#!/usr/bin/env bash
# Everything that needs a GPU, on a finished build: scripts/gpu-check.sh [BUILD_FOLDER]
# Unlike `make test`, it fails where there is no GPU.
set -euo pipefail
build=$(realpath "${1:-build}")
cd "$(dirname "$0")/.."

# Prints one line, or the whole output of a failure.
check() {
    local output
    if output=$("$@" 2>&1); then
        echo "ok after ${SECONDS}s: ${*##*/}: ${output##*$'\n'}"
    else
        printf 'FAILED: %s\n%s\n' "$*" "$output"
        return 1
    fi
}

sanitize() {
    check compute-sanitizer --error-exitcode 1 --tool "$@"
}

"$build/trajdb" selftest --device gpu

# The sanitizers are slow, and mostly on the host, so all of these run at once.
check "$build/test_backends" gpu &
check env TRAJDB_PROGRAM="$build/trajdb" pytest -q -p no:cacheprovider tests/cli/test_gpu.py &
sanitize memcheck "$build/test_backends" gpu &
for tool in memcheck racecheck; do
    sanitize "$tool" "$build/trajdb" selftest matmul sort pi --device gpu --size 300 &
    sanitize "$tool" "$build/trajdb" selftest similarity --device gpu --size 12 &
done

status=0
for job in $(jobs -p); do
    wait "$job" || status=1
done
exit $status
