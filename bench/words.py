#!/usr/bin/env python3
"""Time searches by place and keywords against another commit: one query, batches, all pairs and long tracks."""

import statistics
from collections.abc import Callable
from functools import cache
from operator import methodcaller
from pathlib import Path

from against import FIRST_RELEASE, Sides, build_commit, in_turns, ratio_cells
from program import Trajdb, bench_parser, first_queries
from report import print_head, print_row, require
from workload import make_workload

TWO_THREADS = ["--device=cpu", "--threads=2"]
SINGLE_QUERIES = 8
PARTS = ["cpu", "long", "gpu", "gpu-million"]

Databases = Callable[[str, int], Sides]


def race(label: str, sides: Sides, jobs: list[list[str]], repeats: int) -> None:
    """Prints the mean over the jobs of each job's median query_ms."""
    means = [0.0, 0.0]
    for job in jobs:
        runs = in_turns(sides, repeats, methodcaller("ask", *job))
        require(len({answer.output for side in runs for answer in side}) == 1, f"{label}: the answers differ")
        for number, side in enumerate(runs):
            means[number] += statistics.median(answer.query_ms for answer in side) / len(jobs)
    print_row(label, *ratio_cells(*means))


def time_the_cpu(databases: Databases, repeats: int) -> None:
    singly = [["topk", f"--query=t{number}", *TWO_THREADS] for number in range(SINGLE_QUERIES)]
    for kind in ("checkins", "cities"):
        race(f"{kind}, one query", databases(kind, 100_000), singly, repeats)
        race(f"{kind}, 100 queries", databases(kind, 100_000), [first_queries(100) + TWO_THREADS], repeats)
    race("distinct, 100 queries", databases("distinct", 20_000), [first_queries(100) + TWO_THREADS], repeats)
    race("checkins 1000000, one query", databases("checkins", 1_000_000), singly, 1)
    runs = in_turns(databases("checkins", 100_000), 3 * repeats, methodcaller("watch", *singly[0]))
    times = (1e3 * statistics.median(seconds for seconds, _ in side) for side in runs)
    print_row("checkins, one query as a whole process", *ratio_cells(*times))


def time_long_tracks(databases: Databases, repeats: int) -> None:
    race("voyages, one query", databases("voyages", 40), [first_queries(1) + TWO_THREADS], repeats)
    race("walk as the query", databases("walk", 10_000), [["topk", "--query=giant", *TWO_THREADS]], 1)


def time_the_gpu(databases: Databases, repeats: int) -> None:
    jobs = {
        "one query": first_queries(1),
        "1,000 queries": first_queries(1000),
        "topk --all": ["topk", "--all"],
        "join --threshold 1.1": ["join", "--threshold=1.1"],
    }
    for kind in ("checkins", "cities"):
        for label, job in jobs.items():
            race(f"{kind}, GPU, {label}", databases(kind, 100_000), [[*job, "--device=gpu"]], repeats)


def time_a_million(databases: Databases, _repeats: int) -> None:
    race("checkins 1000000, GPU, topk --all", databases("checkins", 1_000_000), [["topk", "--all", "--device=gpu"]], 1)


def main() -> None:
    parser = bench_parser(__doc__)
    parser.add_argument("--commit", default=FIRST_RELEASE, help="the commit to build and compare with")
    parser.add_argument("--other-program", type=Path, help="a finished build to compare with instead")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    programs = [args.other_program or build_commit(args.commit, args.folder), args.program]

    @cache
    def databases(kind: str, size: int) -> Sides:
        path = make_workload(args.folder, kind, size)
        other, own = (Trajdb(program, args.folder / f"{path.name}.{n}.db") for n, program in enumerate(programs))
        for side in other, own:
            side.database.unlink(missing_ok=True)
            side.run("ingest", str(path))
        return other, own

    has_gpu = not Trajdb(args.program, args.folder).why_no_gpu()
    print_head("By place and keywords, ms", "Job", "Other", "This", "Times as fast")
    for part, time_part in zip(PARTS, [time_the_cpu, time_long_tracks, time_the_gpu, time_a_million], strict=True):
        if part in args.parts and (has_gpu or not part.startswith("gpu")):
            time_part(databases, args.repeats)


if __name__ == "__main__":
    main()
