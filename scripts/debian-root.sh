#!/usr/bin/env bash
# Makes a root of this system's Debian release, from the mirrors that apt is set up with. The system is not changed.
#
#     scripts/debian-root.sh TARGET [OPTION OF MMDEBSTRAP...]
set -euo pipefail
target=$1
shift

# shellcheck disable=SC2016 # These fields are apt's.
mapfile -t sources < <(apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' \
    'Origin: Debian' 'Identifier: Packages' 'Component: main' | sort -u)
if [ ${#sources[@]} -eq 0 ]; then
    echo "$0: apt knows no mirror of Debian. This needs a Debian system on which 'apt-get update' has run." >&2
    exit 1
fi
release=$(. /etc/os-release && echo "$VERSION_CODENAME")
exec mmdebstrap "$@" "$release" "$target" "${sources[@]}"
