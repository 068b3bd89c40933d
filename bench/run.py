#!/usr/bin/env python3
"""Check trajdb's answers on a seeded workload, then time it beside a plain Numba scan."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numba
import numba_scan

K = 10
STANDARD_SIZES = {"checkins": 100_000, "gps": 20_000}


@dataclass
class Answer:
    matches: list[tuple[str, float]]
    device_name: str
    load_ms: float
    query_ms: float
    point_pairs: int
    alpha: float
    max_dist_m: float


@dataclass
class Trajdb:
    program: Path
    database: Path
    threads: int

    def run(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = [str(self.program), "--db", str(self.database), "--threads", str(self.threads), *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True)

    def topk(self, device: str, queries: int) -> Answer:
        ids = "".join(f"t{number}\n" for number in range(queries))
        done = self.run("topk", "--queries=-", f"-k{K}", f"--device={device}", "--stats", "--format=json", stdin=ids)
        stats = json.loads(next(line for line in done.stderr.splitlines() if line.startswith("{")))
        fields = ("device_name", "load_ms", "query_ms", "point_pairs", "alpha", "max_dist_m")
        return Answer([(row["id"], row["score"]) for row in json.loads(done.stdout)], *(stats[name] for name in fields))

    def why_no_gpu(self) -> str:
        return str(json.loads(self.run("selftest", "pi", "--size=1000", "--format=json").stdout)[0]["note"] or "")


def make_workload(folder: Path, kind: str, size: int) -> Path:
    path = folder / f"{kind}-{size}.csv"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part")
        with unfinished.open("w") as file:
            generator = Path(__file__).with_name("workload.py")
            subprocess.run([sys.executable, generator, kind, str(size)], stdout=file, check=True)
        unfinished.rename(path)
    return path


def time_numba(path: Path, expected: Answer, threads: int) -> float:
    """Seconds for the queries of `expected`, whose answers must agree."""
    numba.set_num_threads(threads)
    data = numba_scan.load(path)
    numba_scan.top_k(data, "t0", K, expected.alpha, expected.max_dist_m)  # compiles
    start = time.perf_counter()
    queries = [f"t{number}" for number in range(len(expected.matches) // K)]
    matches = [
        match for query in queries for match in numba_scan.top_k(data, query, K, expected.alpha, expected.max_dist_m)
    ]
    seconds = time.perf_counter() - start
    if matches != expected.matches:
        sys.exit(f"trajdb and Numba disagree:\n{expected.matches}\n{matches}")
    return seconds


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def time_trajdb(trajdb: Trajdb, device: str, queries: int, repeats: int, expected: Answer, numba_rate: float) -> Answer:
    """Print one row of medians. The answers must begin as `expected` does."""
    answers = [trajdb.topk(device, queries) for _ in range(repeats)]
    shared = min(len(expected.matches), len(answers[0].matches))
    if any(answer.matches[:shared] != expected.matches[:shared] for answer in answers):
        sys.exit(f"the answers for {queries} queries on the {device} differ from those checked before")
    times = [answer.query_ms for answer in answers]
    rate = answers[0].point_pairs / statistics.median(times) * 1e3
    load_ms = statistics.median(answer.load_ms for answer in answers)
    spread = f"{statistics.median(times):.1f} ({min(times):.1f} to {max(times):.1f})"
    print_row(
        answers[0].device_name, queries, f"{load_ms:.0f}", spread, f"{rate / 1e9:.1f}", f"{rate / numba_rate:.0f}"
    )
    return answers[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=STANDARD_SIZES)
    parser.add_argument("--size", type=int, help="trajectories, at least 1000")
    parser.add_argument("--program", type=Path, default=Path("build/trajdb"))
    parser.add_argument("--folder", type=Path, default=Path("build/bench"), help="keeps the workloads")
    parser.add_argument("--threads", type=int, default=numba.get_num_threads())
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--numba-queries", type=int, default=2)
    parser.add_argument("--cpu-queries", type=int, default=100)
    args = parser.parse_args()

    path = make_workload(args.folder, args.kind, args.size or STANDARD_SIZES[args.kind])
    trajdb = Trajdb(args.program, path.with_suffix(".db"), args.threads)
    trajdb.database.unlink(missing_ok=True)
    start = time.perf_counter()
    trajdb.run("ingest", str(path))
    print(
        f"{path.stem}, {args.threads} threads: ingest {time.perf_counter() - start:.1f} s, "
        f"{path.stat().st_size / 1e6:.0f} MB of CSV to {trajdb.database.stat().st_size / 1e6:.0f} MB\n"
    )

    checked = trajdb.topk("cpu", args.numba_queries)
    numba_seconds = time_numba(path, checked, args.threads)
    numba_rate = checked.point_pairs / numba_seconds
    print_row("Scan", "Queries", "load_ms", "query_ms", "10⁹ point pairs/s", "Times Numba")
    print_row(*["---"] * 6)
    print_row("Numba", args.numba_queries, "", f"{numba_seconds * 1e3:.0f}", f"{numba_rate / 1e9:.3f}", 1)
    time_trajdb(trajdb, "cpu", 1, args.repeats, checked, numba_rate)
    on_cpu = time_trajdb(trajdb, "cpu", args.cpu_queries, args.repeats, checked, numba_rate)
    if reason := trajdb.why_no_gpu():
        print(f"\n{reason}")
        return
    for queries in (1, 1000):
        time_trajdb(trajdb, "gpu", queries, args.repeats, on_cpu, numba_rate)


if __name__ == "__main__":
    main()
