#!/usr/bin/env bash
# Installs a wheel in a temporary Debian root that has only Python, and runs use_the_wheel.py there.
#
#     tests/wheel/in-bare-root.sh WHEEL
#
# It needs root, or a system that allows user namespaces, and pip on the PATH.
set -euo pipefail
wheel=$(realpath "$1")
cd "$(dirname "$0")/../.."

luggage=$(mktemp -d)
trap 'rm -rf "$luggage"' EXIT
chmod a+rx "$luggage"
cp tests/wheel/use_the_wheel.py datasets/vienna_days.csv "$luggage"
# The root is of this system's release, and so has the version of this system's Python.
version=$(/usr/bin/python3 -c 'import platform; print(platform.python_version())')
pip download --quiet --disable-pip-version-check --only-binary=:all: --python-version="$version" --dest "$luggage" "$wheel"

# Every manylinux wheel, NumPy's too, expects libstdc++ of the system.
# shellcheck disable=SC2016 # mmdebstrap gives its hooks the root as $1.
in_root='env -i PATH=/venv/bin:/usr/sbin:/usr/bin:/sbin:/bin chroot "$1" env --chdir=/work'
scripts/debian-root.sh /dev/null --variant=essential --include=python3-venv,libstdc++6 \
    --customize-hook='mkdir "$1/work"' \
    --customize-hook="sync-in $luggage /work" \
    --customize-hook="$in_root python3 -m venv /venv" \
    --customize-hook="$in_root pip install --quiet --no-index --find-links . trajdb" \
    --customize-hook="$in_root python use_the_wheel.py --verbose"
