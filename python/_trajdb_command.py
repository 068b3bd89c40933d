"""The trajdb command. It stands outside the package, so that it starts without importing pandas."""

import os
import signal
import sys

import _trajdb_program


def main() -> int:
    # Python has set its own handling of these, which a program in C does not expect.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _trajdb_program.run(b"trajdb", *map(os.fsencode, sys.argv[1:]))
