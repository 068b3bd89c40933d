#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing: scripts/install-deps.sh [--list] [GROUP...]
# With none missing it needs neither root nor a network. CUDA is optional and is not installed.
# With --list it only prints the groups' packages, one a line.
set -euo pipefail

declare -A packages=(
    [build]="build-essential cmake libsqlite3-dev libzstd-dev libxxhash-dev libutf8proc-dev libpopt-dev
             libfast-float-dev zlib1g-dev libexpat1-dev nlohmann-json3-dev libminizip-dev
             libcctz-dev tzdata libjs-leaflet"
    [gdal]="libgdal-dev"
    [test]="ccache gdal-bin libgdal-dev libcmocka-dev python3-pytest sqlite3 zstd"
    [installed]="abigail-tools chromium curl dpkg-dev file git groff-base pkg-config"
    [lint]="clang-format clang-tidy git"
    [lint-cuda]="clang-tidy-22"
    [fuzz]="clang libclang-rt-dev"
    [bench]="sqlite3 zstd"
    [python]="python3-dev python3-venv"
    [bare-root]="mmdebstrap"
    [aarch64]="g++-aarch64-linux-gnu mmdebstrap qemu-user"
)

only_list=false
if [ "${1:-}" = --list ]; then
    only_list=true
    shift
fi
[ $# -gt 0 ] || set -- build test
wanted=()
for group; do
    [ -v "packages[$group]" ] || { echo "$0: no group is named '$group'" >&2; exit 2; }
    read -r -d '' -a names <<<"${packages[$group]}" || true
    wanted+=("${names[@]}")
done

if $only_list; then
    printf '%s\n' "${wanted[@]}"
    exit 0
fi

if ! command -v apt-get >/dev/null; then
    echo "$0: no apt-get here; install this system's equivalents of: ${wanted[*]}" >&2
    exit 0
fi

missing=()
for name in "${wanted[@]}"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status} ' "$name" 2>/dev/null) =~ (^| )installed ]] || missing+=("$name")
done
[ ${#missing[@]} -gt 0 ] || exit 0

echo "Installing ${missing[*]}" >&2
as_root=()
[ "$(id -u)" -eq 0 ] || as_root=(sudo)
# One unreachable source should not stop the others from serving.
"${as_root[@]}" apt-get update -qq || true
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
