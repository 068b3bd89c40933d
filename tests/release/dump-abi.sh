#!/usr/bin/env bash
# Prints a library's interface as abidw's XML: tests/release/dump-abi.sh LIBRARY HEADER
# The functions of the library's interface must have been compiled with -g.
set -euo pipefail
abidw --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --no-architecture --short-locs \
    --exported-interfaces-only --drop-undefined-syms --drop-private-types --header-file "$2" "$1"
