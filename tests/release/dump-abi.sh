#!/usr/bin/env bash
# Prints a library's interface as abidw's XML: tests/release/dump-abi.sh LIBRARY HEADER_FOLDER
# The functions of the library's interface must have been compiled with -g. The header is named by its folder,
# because --header-file does not know it under the relative path that a build with ccache records.
set -euo pipefail
abidw --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --no-architecture --short-locs \
    --exported-interfaces-only --drop-undefined-syms --drop-private-types --headers-dir "$2" "$1"
