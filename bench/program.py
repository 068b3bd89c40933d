"""Runs trajdb, and reads its results and its --stats."""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dataset import Matches

# A child's peak memory starts from its parent's, so a small process stands between.
WATCH_PROCESS = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss * 1024, os.waitstatus_to_exitcode(status))
"""


def run_program(
    command: Sequence[object], environment: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Ends the benchmark if the program fails."""
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False, env=environment)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return done


@dataclass
class Answer:
    output: str
    device_name: str
    load_ms: float
    query_ms: float
    point_pairs: int
    point_pairs_scored: int
    alpha: float
    max_dist_m: float

    def matches(self) -> dict[str, Matches]:
        """By query, or for a join by `a`."""
        found = defaultdict(list)
        for query, *_, other, score in csv.reader(self.output.splitlines()[1:]):
            found[query].append((other, float(score)))
        return found


@dataclass
class Trajdb:
    program: Path
    database: Path

    def command(self, arguments: Sequence[str]) -> list[str]:
        return [str(self.program), "--db", str(self.database), *arguments]

    def environment(self) -> dict[str, str]:
        """In it, any program loads the library of this build."""
        folders = [str(self.program.resolve().parent), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
        return os.environ | {"LD_LIBRARY_PATH": ":".join(folders)}

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return run_program(self.command(arguments), self.environment())

    def ask(self, *arguments: str) -> Answer:
        done = self.run(*arguments, "--stats")
        stats = json.loads(next(line for line in done.stderr.splitlines() if line.startswith("{")))
        return Answer(done.stdout, *(stats[name] for name in list(Answer.__annotations__)[1:]))

    def ask_often(self, repeats: int, *arguments: str) -> Answer:
        """With the median times."""
        answers = [self.ask(*arguments) for _ in range(repeats)]
        answers[0].load_ms = statistics.median(answer.load_ms for answer in answers)
        answers[0].query_ms = statistics.median(answer.query_ms for answer in answers)
        return answers[0]

    def watch(self, *arguments: str, status: int = 0) -> tuple[float, int]:
        """The seconds and the peak bytes of a whole process."""
        command = [sys.executable, "-S", "-c", WATCH_PROCESS, *self.command(arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=True, env=self.environment())
        seconds, peak, returned = done.stdout.split()
        if int(returned) != status:
            sys.exit(f"status {returned} from {arguments}: {done.stderr}")
        return float(seconds), int(peak)

    def points(self) -> int:
        return int(json.loads(self.run("info", "--format=json").stdout)["points"])

    def why_no_gpu(self) -> str:
        return str(json.loads(self.run("selftest", "pi", "--size=1000", "--format=json").stdout)[0]["note"] or "")


def first_queries(count: int) -> list[str]:
    return ["topk", *(f"--query=t{number}" for number in range(count))]


def bench_parser(description: str | None, repeats: int = 3) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--program", type=Path, default=Path("build/trajdb"))
    parser.add_argument("--folder", type=Path, default=Path("build/bench"), help="keeps the workloads and the results")
    parser.add_argument("--repeats", type=int, default=repeats)
    return parser
