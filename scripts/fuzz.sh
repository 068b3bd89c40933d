#!/usr/bin/env bash
# Runs each fuzz target for a while: scripts/fuzz.sh BUILD_FOLDER SECONDS [TARGET...]
# What it finds stays in the build folder, and so does each target's corpus, for the next run.
set -euo pipefail
build=$(realpath "$1")
seconds=$2
seeds=$(realpath "$(dirname "$0")/../tests/fuzz/seeds")
shift 2
[ $# -gt 0 ] || set -- $(ls "$seeds")

for target; do
    mkdir -p "$build/corpus/$target"
    log="$build/$target.log"
    TRAJDB_FUZZ=$target "$build/tests/fuzz" -max_total_time="$seconds" -timeout=10 -max_len=2048 \
        -artifact_prefix="$build/$target-" "$build/corpus/$target" "$seeds/$target" 2>"$log" || { tail -n 40 "$log"; exit 1; }
    echo "$target: $(tail -n 1 "$log")"
done
