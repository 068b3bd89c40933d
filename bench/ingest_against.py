#!/usr/bin/env python3
"""Time ingest against another commit and DuckDB, from a CSV file and from a DataFrame, on two threads and on all."""

import os
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from against import FIRST_RELEASE, build_commit
from program import Trajdb, bench_parser, run_program
from report import figure, print_head, print_row, require
from workload import SIZES, make_workload

# Each takes a CSV file, a database and a number of threads, and prints its seconds.
FROM_A_FRAME = """
import sys, time, pandas, trajdb
frame = pandas.read_csv(sys.argv[1], engine="pyarrow")
frame["time"] = pandas.to_datetime(frame["time"], unit="s")
start = time.perf_counter()
trajdb.open(sys.argv[2]).ingest(frame, threads=int(sys.argv[3]))
print(time.perf_counter() - start)
"""
INTO_DUCKDB = """
import sys, time, duckdb
start = time.perf_counter()
with duckdb.connect(sys.argv[2], config={"threads": int(sys.argv[3])}) as connection:
    connection.execute("SET enable_progress_bar = false")
    connection.execute("CREATE TABLE points AS FROM read_csv(?)", [sys.argv[1]])
print(time.perf_counter() - start)
"""


def install_package(source: Path, site: Path) -> Path:
    environment = os.environ | {
        "CMAKE_ARGS": "-DTRAJDB_CUDA=OFF -DTRAJDB_CCACHE=ON",
        "SKBUILD_BUILD_DIR": f"{site}-build",
    }
    run_program(
        [sys.executable, "-m", "pip", "install", "--no-deps", "--upgrade", "--target", site, source], environment
    )
    return site


def run_script(script: str, site: Path, path: Path, database: Path, threads: int) -> float:
    database.unlink(missing_ok=True)
    command = [sys.executable, "-c", script, path, database, threads]
    return float(run_program(command, os.environ | {"PYTHONPATH": str(site)}).stdout)


def run_command(side: Trajdb, path: Path, threads: int) -> float:
    side.database.unlink(missing_ok=True)
    return side.watch("ingest", str(path), f"--threads={threads}")[0]


def medians(jobs: list[Callable[[], float]], repeats: int) -> list[float]:
    """The jobs take turns."""
    return [statistics.median(runs) for runs in zip(*([job() for job in jobs] for _ in range(repeats)), strict=True)]


def main() -> None:
    parser = bench_parser(__doc__, repeats=5)
    parser.add_argument("--commit", default=FIRST_RELEASE)
    parser.add_argument("--other-program", type=Path, help="in place of building the commit")
    parser.add_argument("--sites", type=Path, nargs=2, help="the installed packages of the commit and of this build")
    parser.add_argument("files", type=Path, nargs="*", help="CSV files to time besides the workloads")
    args = parser.parse_args()
    folder = args.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    programs = [args.other_program or build_commit(args.commit, folder), args.program]
    sides = [Trajdb(program, folder / f"ingest-{number}.db") for number, program in enumerate(programs)]
    sources = [folder / f"commit-{args.commit}", Path(__file__).resolve().parents[1]]
    sites = args.sites or [install_package(source, folder / f"site-{n}") for n, source in enumerate(sources)]
    workloads = [make_workload(folder, kind, SIZES[kind]) for kind in ("checkins", "gps")]

    print_head("Ingest", "Input", "Threads", "Other, s", "This, s", "Times as fast", "DuckDB, s", "Times as fast")
    for threads in sorted({2, len(os.sched_getaffinity(0))}):
        for path in [*workloads, *args.files]:
            jobs: list[Callable[[], float]] = [partial(run_command, side, path, threads) for side in sides]
            jobs.append(partial(run_script, INTO_DUCKDB, folder, path, folder / "ingest.duckdb", threads))
            other, own, duckdb = medians(jobs, args.repeats)
            print_row(path.name, str(threads), *map(figure, (other, own, other / own, duckdb, duckdb / own)))
            exports = [hash(side.run("export").stdout) for side in sides]
            require(exports[0] == exports[1], "the two builds have stored different points")
            if path in workloads:
                pairs = zip(sites, sides, strict=True)
                jobs = [partial(run_script, FROM_A_FRAME, site, path, side.database, threads) for site, side in pairs]
                other, own = medians(jobs, args.repeats)
                print_row("as a DataFrame", str(threads), *map(figure, (other, own, other / own)), "", "")
                require(hash(sides[1].run("export").stdout) == exports[1], "the DataFrame has given other points")


if __name__ == "__main__":
    main()
