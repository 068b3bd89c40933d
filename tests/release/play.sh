#!/usr/bin/env bash
# Runs one of a release's programs against a build, and prints its output: tests/release/play.sh PROGRAM BUILD_FOLDER
# A Python program runs in the `python3` on the PATH, which must have the trajdb package.
set -euo pipefail
program=$(realpath "$1")
release=$(dirname "$program")
build=$(realpath "$2")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
cp "$release/days.csv" .
unset TRAJDB_DB

case $program in
*.c)
    cc -D_GNU_SOURCE -o client "$program" -L"$build" -Wl,-rpath,"$build" -ltrajdb -lsqlite3
    ./client
    ;;
*.py) python3 "$program" ;;
*.sh) PATH="$build:$PATH" bash "$program" ;;
*.sql)
    "$build/trajdb" ingest days.csv
    sqlite3 -bail -init /dev/null -cmd ".load '$build/trajdb_sqlite'" trajdb.db <"$program"
    ;;
esac
