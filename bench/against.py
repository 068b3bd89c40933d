#!/usr/bin/env python3
"""Time this build against another commit and a plain scan: in batches and one query at a time, cold and warm."""

import argparse
import csv
import io
import random
import shutil
import statistics
from collections import defaultdict
from collections.abc import Callable
from operator import methodcaller
from pathlib import Path
from typing import TypeVar

import numpy as np
from dataset import unit_vectors
from program import Trajdb, bench_parser, first_queries, run_program
from report import figure, print_head, print_row, require
from workload import SIZES, make_workload

FIRST_RELEASE = "3f21ee1"
ONE_THREAD = ["--device=cpu", "--threads=1"]
FRECHET = "--measure=frechet"
FEED_TRACKS, FEED_TURNS = 1000, 100

Result = TypeVar("Result")
Sides = tuple[Trajdb, Trajdb]  # the other build, and this build


def build_commit(commit: str, folder: Path) -> Path:
    source = folder / f"commit-{commit}"
    if not source.exists():
        run_program(["git", "archive", f"--output={source}.tar", commit])
        shutil.unpack_archive(f"{source}.tar", source)
    run_program(["cmake", "-S", source, "-B", source / "build", "-DTRAJDB_TESTS=OFF"])
    run_program(["cmake", "--build", source / "build", "--parallel", "2"])
    return source / "build" / "trajdb"


def in_turns(sides: Sides, repeats: int, measure: Callable[[Trajdb], Result]) -> list[tuple[Result, ...]]:
    """For each side, its results."""
    return list(zip(*([measure(side) for side in sides] for _ in range(repeats)), strict=True))


def ratio_cells(other: float, own: float) -> list[str]:
    return [figure(other), figure(own), figure(other / own)]


def ingest(programs: list[Path], path: Path, folder: Path, repeats: int) -> Sides:
    def seconds(side: Trajdb) -> float:
        side.database.unlink(missing_ok=True)
        return side.watch("ingest", str(path), "--threads=2")[0]

    other, own = (Trajdb(program, folder / f"{path.name}.{n}.db") for n, program in enumerate(programs))
    times = [statistics.median(runs) for runs in in_turns((other, own), repeats, seconds)]
    print_row(path.name, *map(figure, times), *(figure(side.database.stat().st_size / 1e6) for side in (other, own)))
    return other, own


def write_unit_vectors(trajdb: Trajdb) -> Path:
    """The input of ends_and_box, with t0, t1 and so on first."""
    tracks = defaultdict(list)
    for row in csv.DictReader(io.StringIO(trajdb.run("export").stdout)):
        tracks[row["trajectory_id"]].append((float(row["lat"]), float(row["lon"])))
    path = trajdb.database.with_suffix(".vectors")
    with path.open("wb") as file:
        for name in sorted(tracks, key=lambda name: (len(name), name)):
            file.write(np.append(len(tracks[name]), unit_vectors(*np.radians(tracks[name]).T)).tobytes())
    return path


def race(label: str, sides: Sides, job: list[str], repeats: int, scan: list[object] | None = None) -> None:
    """`scan` is the same job for ends_and_box."""
    answers = [side.ask_often(1 if side is sides[0] and job[0] == "join" else repeats, *job) for side in sides]
    require(answers[0].output == answers[1].output, f"{label}: the two builds give different answers")
    scan_cell = ""
    if scan:
        milliseconds, matches = run_program(scan).stdout.split()
        require(int(matches) == answers[1].output.count("\n") - 1, f"{label}: the plain scan finds {matches} matches")
        scan_cell = figure(float(milliseconds))
    print_row(label, *ratio_cells(answers[0].query_ms, answers[1].query_ms), scan_cell)


def time_batches(gps: Sides, real: dict[str, Sides], args: argparse.Namespace) -> None:
    scanner, vectors = args.program.parent / "ends_and_box", write_unit_vectors(gps[1])
    ids = args.folder / "matrix-200.txt"
    ids.write_text("".join(f"t{number}\n" for number in range(200)))
    print_head("Batches on one thread, query_ms", "Job", "Other", "This", "Times as fast", "Plain scan")
    near = [FRECHET, "--threshold=1km", *ONE_THREAD]
    race("300 queries within 1 km", gps, first_queries(300) + near, args.repeats, [scanner, vectors, 300, 0, 1000])
    race("join within 1 km", gps, ["join", *near], args.repeats, [scanner, vectors, 0, 0, 1000])
    for measure in ["frechet", "hausdorff", "dtw", "sts", "lcss", "edr"]:
        job = [*first_queries(100), f"--measure={measure}", *ONE_THREAD]
        scan: list[object] | None = [scanner, vectors, 100, 10, "inf"] if measure == "frechet" else None
        race(f"top 10 of 100 by {measure}", gps, job, args.repeats, scan)
    race("matrix of 200", gps, ["matrix", f"--ids={ids}", FRECHET, *ONE_THREAD], args.repeats)
    for name, sides in real.items():
        job = ["join", FRECHET, "--threshold=500m", *ONE_THREAD]
        race(f"{name}, join within 500 m", sides, job, args.repeats, [scanner, write_unit_vectors(sides[1]), 0, 0, 500])


def time_the_gpu(gps: Sides, large: Sides, repeats: int) -> None:
    print_head("Batches on the GPU, query_ms", "Job", "Other", "This", "Times as fast", "Plain scan")
    race("1,000 queries by sts", gps, [*first_queries(1000), "--device=gpu"], repeats)
    race("topk --all by frechet", gps, ["topk", "--all", FRECHET, "--device=gpu"], repeats)
    race("the same, ten times the size", large, ["topk", "--all", FRECHET, "--device=gpu"], 1)


def time_processes(large: Sides, repeats: int) -> None:
    print_head("A whole process on two threads, ms", "Job", "Other", "This", "Times as fast", "Other, MB", "This, MB")
    query = [*first_queries(1), "--device=cpu", "--threads=2"]
    for label, job in {"frechet": [*query, FRECHET], "sts": query, "info": ["info"], "check": ["check"]}.items():
        runs = in_turns(large, 1 if label == "check" else repeats, methodcaller("watch", *job))
        times = (1e3 * statistics.median(seconds for seconds, _ in side) for side in runs)
        print_row(label, *ratio_cells(*times), *(figure(side[0][1] / 1e6) for side in runs))


def time_growth(gps: Trajdb, large: Trajdb, repeats: int) -> None:
    print_head("300 queries within 1 km by this build", "Database", "query_ms", "Matches", "µs a match")
    for side in gps, large:
        answer = side.ask_often(repeats, *first_queries(300), FRECHET, "--threshold=1km", *ONE_THREAD)
        matches = answer.output.count("\n") - 1
        print_row(side.database.name, figure(answer.query_ms), matches, figure(1e3 * answer.query_ms / matches))


def time_open_handles(jobs: list[tuple[str, Sides, str, str]], args: argparse.Namespace) -> None:
    track = args.folder / "new.csv"
    track.write_text("id,lat,lon,keywords\nnew,48,16,\nnew,48.001,16,\n")
    columns = [f"{case}, {side}" for case in ("Warm", "New filter", "After a write") for side in ("other", "this")]
    print_head("One query on an open handle, two threads, ms", "Workload", "Measure", "Device", *columns)
    for label, sides, measure, device in jobs:
        command = [args.program.parent / "warm_handle", measure, device, track]
        other, own = (
            run_program([command[0], side.database, *command[1:]], side.environment()).stdout.split() for side in sides
        )
        require(other.pop() == own.pop(), f"{label} by {measure}: the two builds give different answers")
        print_row(label, measure, device, *(figure(float(ms)) for pair in zip(other, own, strict=True) for ms in pair))


def bytes_written() -> int:
    """By this process and the children that it has waited for."""
    return int(dict(line.split(": ") for line in Path("/proc/self/io").read_text().splitlines())["wchar"])


def weigh_a_feed(gps: Sides, folder: Path) -> None:
    print_head(f"One new fix on each of {FEED_TRACKS:,} tracks, MB written", "Build", "Turns", "Mean", "Most")
    for name, side, turns in zip(("other", "this"), gps, (FEED_TURNS // 20, FEED_TURNS), strict=True):
        rng, path, written = random.Random(1), folder / "fixes.csv", []
        numbers = rng.sample(range(SIZES["gps"]), FEED_TRACKS)
        for turn in range(turns):
            rows = (f"t{n},{1800000000 + turn},{48 + rng.random():.6f},{16 + rng.random():.6f}\n" for n in numbers)
            path.write_text("id,time,lat,lon\n" + "".join(rows))
            before = bytes_written()
            side.run("ingest", "--append", str(path))
            written.append((bytes_written() - before) / 1e6)
        print_row(name, turns, figure(statistics.mean(written)), figure(max(written)))


def main() -> None:
    parser = bench_parser(__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="real tracks, for a join")
    parser.add_argument("--commit", default=FIRST_RELEASE, help="the commit to build and compare with")
    parser.add_argument("--other-program", type=Path, help="a finished build to compare with instead")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    programs = [args.other_program or build_commit(args.commit, args.folder), args.program]

    print_head("Ingest on two threads", "File", "Other, s", "This, s", "Other, MB", "This, MB")
    gps, checkins, large = (
        ingest(programs, make_workload(args.folder, kind, times * SIZES[kind]), args.folder, repeats)
        for kind, times, repeats in [("gps", 1, args.repeats), ("checkins", 1, args.repeats), ("gps", 10, 1)]
    )
    real = {path.name: ingest(programs, path, args.folder, args.repeats) for path in args.files}
    devices = ["cpu"] if gps[1].why_no_gpu() else ["cpu", "gpu"]
    time_batches(gps, real, args)
    if "gpu" in devices:
        time_the_gpu(gps, large, args.repeats)
    time_processes(large, args.repeats)
    time_growth(gps[1], large[1], args.repeats)
    standard = [("gps", gps, "frechet"), ("gps", gps, "sts"), ("checkins", checkins, "sts")]
    jobs = [(*job, device) for device in devices for job in standard]
    time_open_handles(jobs + [("gps 200000", large, measure, "cpu") for measure in ("frechet", "sts", "dtw")], args)
    weigh_a_feed(gps, args.folder)


if __name__ == "__main__":
    main()
