#!/usr/bin/env python3
"""Check the distances against other libraries on the gps workload, and time them."""

import argparse
import importlib.util
import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations

import dataset
import numpy as np
from dataset import EARTH_RADIUS_M, Dataset, Floats, unit_vectors
from program import Trajdb, bench_parser, first_queries
from report import figure, print_head, print_row, require
from workload import SIZES, make_workload

MEASURES = ["hausdorff", "frechet", "dtw", "lcss", "edr"]
EPS_M = 100.0
QUERIES = 100
UNPRUNED_CPU_QUERIES = 4
CHECKED_TRACKS = 5


def track_of(data: Dataset, number: int) -> tuple[Floats, Floats]:
    points = slice(data.first_point[number], data.first_point[number + 1])
    return data.lat[points], data.lon[points]


def arc_m(chord: float) -> float:
    return float(2 * EARTH_RADIUS_M * np.arcsin(chord / 2))


def scipy_hausdorff(a: Floats, b: Floats) -> float:
    from scipy.spatial.distance import directed_hausdorff

    return arc_m(max(directed_hausdorff(a, b)[0], directed_hausdorff(b, a)[0]))


def check_agreement(trajdb: Trajdb, data: Dataset) -> None:
    """The libraries get unit vectors, whose chords have the order of the arcs."""
    import similaritymeasures

    def dtw(a: Floats, b: Floats) -> float:
        return float(similaritymeasures.dtw(a, b, metric=lambda p, q: arc_m(float(np.linalg.norm(p - q))))[0])

    peers: list[tuple[str, str, Callable[[Floats, Floats], float]]] = [
        ("hausdorff", "SciPy", scipy_hausdorff),
        ("frechet", "similaritymeasures", lambda a, b: arc_m(similaritymeasures.frechet_dist(a, b))),
        ("dtw", "similaritymeasures", dtw),
    ]
    tracks = {data.ids[number]: unit_vectors(*track_of(data, number)) for number in range(CHECKED_TRACKS)}
    print_head("Agreement", "Measure", "With", "Pairs", "Largest difference, m")
    for measure, name, peer in peers:
        ranked = trajdb.ask(*first_queries(CHECKED_TRACKS), f"--measure={measure}", f"-k{len(data.ids)}").matches()
        pairs = [(dict(ranked[a])[b], peer(tracks[a], tracks[b])) for a, b in combinations(tracks, 2)]
        require(all(abs(own - theirs) <= 1e-6 + 1e-12 * theirs for own, theirs in pairs), f"{name} disagrees: {pairs}")
        print_row(measure, name, len(pairs), f"{max(abs(own - theirs) for own, theirs in pairs):.1g}")


# ---- The strongest library for each measure. Each gives the upper triangle of the matrix, row by row. ----

Track = tuple[Floats, Floats]


def scipy_row(first: Floats, others: list[Floats]) -> list[float]:
    return [scipy_hausdorff(first, other) for other in others]


def by_scipy(_measure: str, tracks: list[Track], threads: int) -> Floats:
    units = [unit_vectors(*track) for track in tracks]
    with ProcessPoolExecutor(threads) as pool:
        rows = pool.map(scipy_row, units, (units[number + 1 :] for number in range(len(units))))
        return np.array([distance for row in rows for distance in row])


def by_dtaidistance(_measure: str, tracks: list[Track], threads: int) -> Floats:
    """It sums chords, which are hardly shorter than their arcs."""
    from dtaidistance import dtw_ndim

    points = [EARTH_RADIUS_M * unit_vectors(*track) for track in tracks]
    return np.array(
        dtw_ndim.distance_matrix(points, compact=True, parallel=threads > 1, use_c=True, inner_dist="euclidean")
    )


def by_traj_dist_rs(measure: str, tracks: list[Track], threads: int) -> Floats:
    import traj_dist_rs

    metrics = traj_dist_rs.Metric
    metric = (
        metrics.discret_frechet(type_d="spherical")
        if measure == "frechet"
        else getattr(metrics, measure)(eps=EPS_M, type_d="spherical")
    )
    degrees = [np.degrees(np.column_stack(track[::-1])) for track in tracks]
    return np.array(traj_dist_rs.pdist(degrees, metric=metric, parallel=threads > 1))


MATRIX_PEERS = {
    "hausdorff": ("SciPy", by_scipy),
    "frechet": ("traj-dist-rs", by_traj_dist_rs),
    "dtw": ("dtaidistance", by_dtaidistance),
    "lcss": ("traj-dist-rs", by_traj_dist_rs),
    "edr": ("traj-dist-rs", by_traj_dist_rs),
}


def race_matrix(trajdb: Trajdb, data: Dataset, args: argparse.Namespace) -> None:
    os.environ["RAYON_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = str(args.threads)
    chosen = sorted(range(args.matrix_tracks), key=lambda number: data.ids[number])
    tracks = [track_of(data, number) for number in chosen]
    ids, scores = args.folder / "matrix.txt", args.folder / "matrix.npy"
    ids.write_text("".join(f"{data.ids[number]}\n" for number in chosen))
    head = ["Measure", "trajdb, whole process, s", "Library", "Its time, s", "Times as fast", "Median difference"]
    print_head(f"matrix of {len(tracks)} tracks, {args.threads} threads", *head)
    for measure, (name, peer) in MATRIX_PEERS.items():
        command = ["matrix", f"--measure={measure}", f"--ids={ids}", f"-o{scores}", "--device=cpu"]
        own = statistics.median(trajdb.watch(*command, f"--threads={args.threads}")[0] for _ in range(args.repeats))
        peer(measure, tracks[:2], args.threads)  # so that importing it is not timed
        start = time.perf_counter()
        theirs = peer(measure, tracks, args.threads)
        seconds = time.perf_counter() - start
        difference = np.median(np.abs(theirs / np.load(scores)[np.triu_indices(len(tracks), 1)] - 1))
        print_row(measure, figure(own), name, figure(seconds), figure(seconds / own), f"{difference:.2%}")


def time_searches(trajdb: Trajdb, args: argparse.Namespace) -> None:
    devices = {f"{args.threads} threads": ["--device=cpu", f"--threads={args.threads}"]}
    if not trajdb.why_no_gpu():
        devices["GPU"] = ["--device=gpu"]

    head = ["Measure", "Device", "query_ms", "Scored", "With --no-prune, 10⁹ point pairs/s"]
    print_head(f"Top 10 of {QUERIES} queries", *head)
    for measure in MEASURES:
        outputs = set()
        for device, options in devices.items():
            pruned = trajdb.ask_often(args.repeats, *first_queries(QUERIES), f"--measure={measure}", *options)
            queries = first_queries(QUERIES if device == "GPU" else UNPRUNED_CPU_QUERIES)
            unpruned = trajdb.ask_often(args.repeats, *queries, f"--measure={measure}", "--no-prune", *options)
            outputs.add(pruned.output)
            require(len(outputs) == 1 and pruned.output.startswith(unpruned.output), f"answers by {measure} differ")
            scored = f"{pruned.point_pairs_scored / pruned.point_pairs:.2%}"
            rate = unpruned.point_pairs / unpruned.query_ms / 1e6
            print_row(measure, device, figure(pruned.query_ms), scored, figure(rate))


def main() -> None:
    parser = bench_parser(__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument(
        "--matrix-tracks",
        type=int,
        default=300,
        help="the time of the other libraries grows with its square",
    )
    args = parser.parse_args()

    args.folder.mkdir(parents=True, exist_ok=True)
    path = make_workload(args.folder, "gps", SIZES["gps"])
    trajdb = Trajdb(args.program, args.folder / f"{path.stem}.db")
    trajdb.run("ingest", str(path))
    time_searches(trajdb, args)
    if all(importlib.util.find_spec(name) for name in ("dtaidistance", "scipy", "similaritymeasures", "traj_dist_rs")):
        data = dataset.load(path)
        check_agreement(trajdb, data)
        race_matrix(trajdb, data, args)
    else:
        print("\nThe other libraries are not installed.")


if __name__ == "__main__":
    main()
