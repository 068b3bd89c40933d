#!/usr/bin/env python3
"""Damage some stored tracks in several ways, and count how often each measure still ranks the original first."""

import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from program import Trajdb, bench_parser
from report import print_head, print_row
from workload import METRES_PER_DEGREE, Floats, make_workload

QUERIES, LEAST_POINTS, LEAST_RADIUS_M = 200, 20, 200
Damage = Callable[[np.random.Generator, Floats], Floats]


def moved(track: Floats, metres: Floats) -> Floats:
    scales: Floats = METRES_PER_DEGREE * np.column_stack([np.ones(len(track)), np.cos(np.radians(track[:, 0]))])
    return track + metres / scales


def spiked(rng: np.random.Generator, track: Floats) -> Floats:
    metres, heading = np.zeros_like(track), rng.uniform(0, 2 * np.pi)
    metres[rng.integers(len(track))] = 2_000 * np.cos(heading), 2_000 * np.sin(heading)
    return moved(track, metres)


DAMAGES: dict[str, Damage] = {
    "noise of 30 m": lambda rng, track: moved(track, rng.normal(0, 30, track.shape)),
    "a spike of 2 km": spiked,
    "thinned to a fifth": lambda _, track: np.vstack([track[:-1:5], track[-1:]]),
    "five times as dense": lambda _, track: np.column_stack(
        [np.interp(np.arange(5 * len(track) - 4) / 5, np.arange(len(track)), axis) for axis in track.T]
    ),
    "reversed": lambda _, track: track[::-1],
    "cut to the middle third": lambda _, track: track[len(track) // 3 : 2 * len(track) // 3],
}
WAYS = [
    *("sts", "hausdorff", "frechet", "dtw", "dtw-mean", "lcss", "edr"),
    *("dtw --direction either", "frechet --part", "dtw --part"),
]


def moving_tracks(trajdb: Trajdb) -> dict[str, Floats]:
    """A track that hardly moves cannot be told from its neighbours by any measure."""
    profiles = pd.read_csv(io.StringIO(trajdb.run("list").stdout), dtype={"id": str})
    ids = profiles["id"][(profiles["points"] >= LEAST_POINTS) & (profiles["radius_m"] >= LEAST_RADIUS_M)]
    chosen = ids.sample(min(QUERIES, len(ids)), random_state=1)
    points = pd.read_csv(io.StringIO(trajdb.run("export", "--", *chosen).stdout), dtype={"trajectory_id": str})
    return {str(name): own[["lat", "lon"]].to_numpy() for name, own in points.groupby("trajectory_id")}


def write_damaged(path: Path, tracks: dict[str, Floats], damage: Damage) -> Path:
    rng = np.random.default_rng(1)
    frames = [
        pd.DataFrame(damage(rng, track), columns=["lat", "lon"]).assign(id=name) for name, track in tracks.items()
    ]
    pd.concat(frames).to_csv(path, index=False)
    return path


def measure_on(program: Path, folder: Path, path: Path) -> None:
    trajdb = Trajdb(program, folder / "robustness.db")
    trajdb.database.unlink(missing_ok=True)
    trajdb.run("ingest", str(path))
    tracks = moving_tracks(trajdb)
    files = [write_damaged(folder / f"damaged-{n}.csv", tracks, damage) for n, damage in enumerate(DAMAGES.values())]
    print_head(f"{path.name}: the share of {len(tracks)} damaged tracks that find their originals", "Measure", *DAMAGES)
    for way in WAYS:
        answers = [
            trajdb.ask("topk", f"--query-file={file}", "-k1", "--measure", *way.split()).output for file in files
        ]
        found = [pd.read_csv(io.StringIO(answer), dtype=str) for answer in answers]
        print_row(f"`{way}`", *(f"{(best['query'] == best['id']).mean():.0%}" for best in found))


def main() -> None:
    parser = bench_parser(__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="real tracks, in place of the gps workload")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for path in args.files or [make_workload(args.folder, "gps", 20_000)]:
        measure_on(args.program, args.folder, path)


if __name__ == "__main__":
    main()
