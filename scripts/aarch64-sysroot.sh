#!/usr/bin/env bash
# Unpacks Debian's aarch64 builds of the libraries that trajdb and its C tests need: scripts/aarch64-sysroot.sh FOLDER
# The folder appears only once it is whole.
set -euo pipefail
scripts=$(dirname "$0")
partial=$1.partial

libraries=$("$scripts/install-deps.sh" --list build test | grep -x '.*-dev' | grep -vx libgdal-dev | paste -sd,)
rm -rf "$partial"
mkdir -p "$partial"
# The packages are only extracted, so none of their scripts runs, and no root is needed.
"$scripts/debian-root.sh" "$partial" --mode=chrootless --variant=extract --architectures=arm64 \
    --include="libc6-dev,libstdc++6,$libraries"

# A link such as libz.so -> /lib/... would lead out of the folder.
find "$partial" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
    ln --symbolic --relative --force --no-dereference "$partial$(readlink "$link")" "$link"
done
rm -rf "$1"
mv "$partial" "$1"
