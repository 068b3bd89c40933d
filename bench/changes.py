#!/usr/bin/env python3
"""Time small changes to a small and a large database, and queries after a thousand small ingests."""

import itertools
import shutil
import statistics
import time
from pathlib import Path

from program import Trajdb, bench_parser, first_queries
from report import figure, print_head, print_row, require
from workload import SIZES, make_workload

INGESTS = 1000
CHANGES = 15
QUERIES = 100


def read_trajectories(path: Path) -> tuple[str, list[str]]:
    """The header, and each trajectory's rows."""
    with path.open() as file:
        header = next(file)
        return header, ["".join(rows) for _, rows in itertools.groupby(file, lambda row: row.partition(",")[0])]


def timed_ms(trajdb: Trajdb, *arguments: str) -> float:
    start = time.perf_counter()
    trajdb.run(*arguments)
    return (time.perf_counter() - start) * 1e3


def ingest_ms(trajdb: Trajdb, content: str, *options: str) -> float:
    path = trajdb.database.with_name("change.csv")
    path.write_text(content)
    return timed_ms(trajdb, "ingest", str(path), *options)


def fresh(program: Path, path: Path) -> Trajdb:
    path.unlink(missing_ok=True)
    return Trajdb(program, path)


def small_changes(trajdb: Trajdb, header: str, stored: list[str]) -> list[float]:
    """The median times of five commands, each on one trajectory."""
    runs = []
    for first in range(0, len(stored) - 4, len(stored) // CHANGES):
        names = [rows.partition(",")[0] for rows in stored[first : first + 4]]
        runs.append(
            [
                timed_ms(trajdb, "export", names[0]),
                ingest_ms(trajdb, header + stored[first].replace(f"{names[0]},", f"{names[0]}-copy,")),
                ingest_ms(trajdb, header + stored[first].replace(f"{names[0]},", f"{names[1]},"), "--append"),
                ingest_ms(trajdb, header + stored[first].replace(f"{names[0]},", f"{names[2]},"), "--replace"),
                timed_ms(trajdb, "delete", names[3]),
            ]
        )
    return [statistics.median(column) for column in zip(*runs, strict=True)]


def compare_queries(label: str, changed: Trajdb, once: Trajdb, repeats: int) -> None:
    cells = []
    for count in (1, QUERIES):
        runs = [[db.ask(*first_queries(count), "--device=cpu") for db in (changed, once)] for _ in range(repeats)]
        require(runs[0][0].output == runs[0][1].output, f"{label} gives other answers")
        for field in ("load_ms", "query_ms") if count == 1 else ("query_ms",):
            own, other = (statistics.median(getattr(run[side], field) for run in runs) for side in (0, 1))
            cells.append(f"{own / other:.2f}")
    print_row(label, *cells, f"{changed.database.stat().st_size / once.database.stat().st_size:.2f}")


def main() -> None:
    parser = bench_parser(__doc__, repeats=9)
    args = parser.parse_args()
    folder = args.folder / "changes"
    folder.mkdir(parents=True, exist_ok=True)
    workloads = {kind: read_trajectories(make_workload(args.folder, kind, SIZES[kind])) for kind in ("checkins", "gps")}

    print_head("One trajectory, ms", "Database", "export", "ingest", "--append", "--replace", "delete")
    for (kind, (header, trajectories)), share in itertools.product(workloads.items(), (10, 1)):
        stored = trajectories[: len(trajectories) // share]
        trajdb = fresh(args.program, folder / "small.db")
        ingest_ms(trajdb, header + "".join(stored))
        print_row(f"{kind} {len(stored):,}", *map(figure, small_changes(trajdb, header, stored)))

    print_head(f"{INGESTS:,} ingests, ms", "Workload", "Median", "Mean", "Longest")
    for kind, (header, trajectories) in workloads.items():
        trajdb = fresh(args.program, folder / f"{kind}.db")
        step = len(trajectories) // INGESTS
        times = [ingest_ms(trajdb, header + "".join(trajectories[n * step : (n + 1) * step])) for n in range(INGESTS)]
        print_row(kind, *map(figure, (statistics.median(times), statistics.mean(times), max(times))))

    print_head("After them, against one ingest", "Workload", "load_ms", "1 query", f"{QUERIES} queries", "File")
    for kind, (header, trajectories) in workloads.items():
        once = fresh(args.program, folder / "once.db")
        ingest_ms(once, header + "".join(trajectories))
        compare_queries(kind, Trajdb(args.program, folder / f"{kind}.db"), once, args.repeats)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
