#!/usr/bin/env python3
"""Time cluster against the search for its neighbours, and against scikit-learn's HDBSCAN on a matrix."""

import csv
import time
from pathlib import Path

from program import Answer, Trajdb, bench_parser
from report import figure, print_head, print_row
from workload import make_workload

PARTS = ["search", "matrix"]
WORKLOADS = [("gps", 200_000, "frechet"), ("checkins", 100_000, "sts")]
MATRIX_SIZE = 5_000
NEIGHBOURS, MIN_SIZE = 20, 10


def database_of(program: Path, folder: Path, kind: str, size: int) -> Trajdb:
    workload = make_workload(folder, kind, size)
    trajdb = Trajdb(program, workload.with_suffix(".db"))
    if not trajdb.database.exists():
        trajdb.run("ingest", str(workload))
    return trajdb


def clusters_in(found: Answer) -> list[int]:
    return [int(row["cluster"]) for row in csv.DictReader(found.output.splitlines())]


def against_the_search(trajdb: Trajdb, label: str, options: list[str], repeats: int) -> None:
    search = ["topk", "--all", f"-k{NEIGHBOURS}", *options]
    search_ms = trajdb.ask_often(repeats, *search).query_ms
    found = trajdb.ask_often(repeats, "cluster", *options)
    peak_mb = trajdb.watch("cluster", *options)[1] / 1e6
    times = (search_ms / 1e3, found.query_ms / 1e3, found.query_ms / search_ms)
    print_row(label, max(clusters_in(found)) + 1, *map(figure, (*times, peak_mb)))


def against_the_matrix(trajdb: Trajdb, label: str, options: list[str]) -> None:
    """trajdb scores the matrix too, which is far quicker than any way that scikit-learn has."""
    import numpy as np
    from sklearn.cluster import HDBSCAN
    from sklearn.metrics import normalized_mutual_info_score

    found = trajdb.ask("cluster", *options)
    own = clusters_in(found)
    path = trajdb.database.with_suffix(".npy")
    matrix_s = trajdb.ask("matrix", *options, "-o", str(path)).query_ms / 1e3
    scores = np.load(path).astype(np.float64)
    distances = np.maximum(2 - scores, 0) if "--measure=sts" in options else scores
    np.fill_diagonal(distances, 0)
    start = time.perf_counter()
    theirs = HDBSCAN(MIN_SIZE, metric="precomputed", copy=False).fit_predict(distances)
    fit_s = time.perf_counter() - start
    times = (found.query_ms / 1e3, matrix_s, fit_s, (matrix_s + fit_s) / found.query_ms * 1e3)
    counts = f"{max(own) + 1} and {theirs.max() + 1}"
    print_row(label, *map(figure, times), counts, f"{normalized_mutual_info_score(own, theirs):.3f}")


def main() -> None:
    parser = bench_parser(__doc__, repeats=1)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    machine = [f"--device={args.device}", f"--threads={args.threads}"]
    if "search" in args.parts:
        names = ["Clusters", "Search, s", "cluster, s", "Ratio", "cluster, MB"]
        print_head("cluster and the search for its neighbours", "Workload", *names)
        for kind, largest, measure in WORKLOADS:
            for size in (largest // 10, largest):
                trajdb = database_of(args.program, args.folder, kind, size)
                against_the_search(trajdb, f"{kind} {size}", [f"--measure={measure}", *machine], args.repeats)
    if "matrix" in args.parts:
        names = ["cluster, s", "matrix, s", "HDBSCAN, s", "Times as fast", "Clusters", "NMI"]
        print_head("cluster and scikit-learn", "Workload", *names)
        for kind, _, measure in WORKLOADS:
            trajdb = database_of(args.program, args.folder, kind, MATRIX_SIZE)
            against_the_matrix(trajdb, f"{kind} {MATRIX_SIZE}", [f"--measure={measure}", *machine])


if __name__ == "__main__":
    main()
