"""The trajdb command. It stands outside the package, so that it starts without importing pandas."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "trajdb", "bin", "trajdb")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
    os.execv(program, ["trajdb", *sys.argv[1:]])
