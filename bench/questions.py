#!/usr/bin/env python3
"""Time passes, search and meet on an open handle with two threads, against Shapely and PyMEOS."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import apsw
import numpy as np
import pandas as pd
import pymeos
import shapely
from program import Trajdb, bench_parser
from report import figure, print_head, print_row, require
from shapely.ops import substring
from workload import CENTRE_LAT, CENTRE_LON, METRES_PER_DEGREE, Floats, Ints, make_workload

PARTS = ["passes", "search", "meet", "days"]
ROUTES, ROUTE_M, PASS_WITHIN_M = 9, 2_000, 200
MEET_WITHIN_M, MEET_FOR_S, SAMPLED_PAIRS, CHECKED_PAIRS = 300, 600, 200, 50
MEET = f"SELECT a, b FROM trajdb_meet({MEET_WITHIN_M}, '{MEET_FOR_S}s') WHERE max_gap = '10min'"


class Handle:
    """A workload's database, which stays open through the SQL extension. A time includes fetching every row."""

    def __init__(self, program: Path, folder: Path, kind: str, size: int) -> None:
        self.csv = make_workload(folder, kind, size)
        self.trajdb = Trajdb(program, self.csv.with_suffix(".db"))
        self.trajdb.run("ingest", str(self.csv))
        self.connection = apsw.Connection(str(self.trajdb.database))
        self.connection.enable_load_extension(True)
        self.connection.load_extension(str(program.with_name("trajdb_sqlite")))

    def rows(self, statement: str, *values: str) -> list[Any]:
        return list(self.connection.execute(f"{statement} AND threads = 2", values))

    def points(self) -> tuple[Ints, Ints, Floats]:
        """The trajectory's number, the time, and the latitude and longitude of each point."""
        table = pd.read_csv(self.csv, engine="pyarrow")
        return pd.factorize(table["trajectory_id"])[0], table["time"].to_numpy(), table[["lat", "lon"]].to_numpy()


def warm_ms(job: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    """The median after a first run, and the result."""
    result, times = job(), []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times), result


def in_metres(lat_lon: Floats) -> Floats:
    """Each parallel keeps its own scale, so that short distances stay right far from the centre."""
    east = (lat_lon[:, 1] - CENTRE_LON) * np.cos(np.radians(lat_lon[:, 0]))
    return METRES_PER_DEGREE * np.column_stack([east, lat_lon[:, 0] - CENTRE_LAT])


def passes_by_shapely(tree: shapely.STRtree, route: shapely.LineString) -> list[int]:
    """It looks only between each line's closest approaches to the two ends, and so misses laps."""
    ends = shapely.get_point(route, [0, -1])
    near = np.intersect1d(*(tree.query(end.buffer(PASS_WITHIN_M).envelope) for end in ends))
    for end in ends:
        near = near[shapely.dwithin(tree.geometries[near], end, PASS_WITHIN_M)]
    lines = tree.geometries[near]
    enter, leave = (shapely.line_locate_point(lines, end) for end in ends)
    forwards = enter < leave
    stretches = [substring(*found) for found in zip(lines[forwards], enter[forwards], leave[forwards], strict=True)]
    # GEOS has only the discrete distance, which nears the continuous distance on dense lines.
    dense = partial(shapely.segmentize, max_segment_length=PASS_WITHIN_M / 5)
    return list(near[forwards][shapely.frechet_distance(dense(stretches), dense(route)) <= PASS_WITHIN_M])


def time_passes(handle: Handle, repeats: int) -> None:
    numbers, _, lat_lon = handle.points()
    xy = in_metres(lat_lon)
    tree = shapely.STRtree(shapely.linestrings(xy, indices=numbers))
    print_head("passes, ms", "Route", "Passes", "trajdb", "Shapely's passes", "Shapely", "Times as fast")
    totals = np.zeros(4)
    for number in range(ROUTES):
        # A straight route from the middle of a track towards its end.
        own = np.flatnonzero(numbers == number)
        first, last = own[len(own) // 2], own[-1]
        share = ROUTE_M / float(np.linalg.norm(xy[last] - xy[first]))
        route = lat_lon[first] + np.outer([0, share], lat_lon[last] - lat_lon[first])
        text = " ".join(f"{lat},{lon}" for lat, lon in route)
        statement = f"SELECT * FROM trajdb_passes(?) WHERE within = {PASS_WITHIN_M}"
        own_ms, rows = warm_ms(partial(handle.rows, statement, text), 5 * repeats)
        other_ms, found = warm_ms(partial(passes_by_shapely, tree, shapely.LineString(in_metres(route))), repeats)
        print_row(number, len(rows), figure(own_ms), len(found), figure(other_ms), figure(other_ms / own_ms))
        totals += len(rows), own_ms, len(found), other_ms
    print_row("mean", *map(figure, totals / ROUTES), figure(totals[3] / totals[1]))


def time_search(handle: Handle, repeats: int) -> None:
    places = [f"@{CENTRE_LAT + north},{CENTRE_LON + east}" for north, east in [(0, 0), (0.01, 0.02), (-0.02, 0.01)]]
    searches = {
        "the three commonest words, with places": [f"w{n} {place}" for n, place in enumerate(places)],
        "two middling words each, with places": [f"w{20 + n} w{300 + n} {place}" for n, place in enumerate(places)],
        "rare words, with places": [f"w{2000 + n} {place}" for n, place in enumerate(places)],
        "the three commonest words alone": ["w0", "w1", "w2"],
        "places alone": places,
    }
    print_head("search of three stops, ms", "Stops", "In any order", "Ordered")
    for label, stops in searches.items():
        statements = (f"SELECT * FROM trajdb_search(json_array(?, ?, ?)) WHERE ordered = {flag}" for flag in (0, 1))
        print_row(label, *(figure(warm_ms(partial(handle.rows, one, *stops), 5 * repeats)[0]) for one in statements))


def meet_by_pymeos(handle: Handle, met: set[tuple[str, str]]) -> None:
    """Times a sample of the pairs whose boxes overlap, on one thread."""
    numbers, seconds, lat_lon = handle.points()
    xy = in_metres(lat_lon)
    boxes = shapely.envelope(shapely.linestrings(xy, indices=numbers))
    pairs = shapely.STRtree(boxes).query(shapely.buffer(boxes, MEET_WITHIN_M, join_style="mitre")).T
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    sample = pairs[np.random.default_rng(1).choice(len(pairs), SAMPLED_PAIRS, replace=False)]
    pymeos.pymeos_initialize("UTC")

    def moving_point(number: int) -> Any:
        own = slice(*np.searchsorted(numbers, [number, number + 1]))
        times = pd.to_datetime(seconds[own], unit="s", utc=True)
        instants = (f"Point({x} {y})@{moment}" for (x, y), moment in zip(xy[own], times, strict=True))
        return pymeos.TGeomPointSeq(f"[{', '.join(instants)}]")

    def meets(a: Any, b: Any) -> bool:
        spans = a.within_distance(b, MEET_WITHIN_M).when_true()
        return spans is not None and any(span.duration().total_seconds() >= MEET_FOR_S for span in spans.spans())

    moving = [(moving_point(a), moving_point(b)) for a, b in sample]
    sample_ms, found = warm_ms(lambda: [meets(a, b) for a, b in moving], 1)
    require(found == [tuple(sorted([f"t{a}", f"t{b}"])) in met for a, b in sample], "PyMEOS differs on its sample")
    some = sorted(met)[:: len(met) // CHECKED_PAIRS]
    confirmed = sum(meets(*(moving_point(int(name[1:])) for name in pair)) for pair in some)
    print_row(
        f"PyMEOS, scaled from {SAMPLED_PAIRS} of {len(pairs):,} pairs",
        f"it confirms {confirmed} of {len(some)} of those pairs that meet",
        figure(sample_ms / 1e3 * len(pairs) / SAMPLED_PAIRS),
    )


def time_meet(label: str, handle: Handle, repeats: int) -> set[tuple[str, str]]:
    """Returns the pairs that meet at any speed."""
    for name, condition in [("under way", " AND min_speed = '2kn'"), ("moored too", "")]:
        own_ms, rows = warm_ms(partial(handle.rows, MEET + condition), repeats)
        print_row(f"{label}, {name}", f"{len(rows):,}", figure(own_ms / 1e3))
    return set(rows)


def main() -> None:
    parser = bench_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    handle_of = partial(Handle, args.program, args.folder)
    if "passes" in args.parts:
        time_passes(handle_of("gps", 200_000), args.repeats)
    if "search" in args.parts:
        time_search(handle_of("checkins", 100_000), args.repeats)
    if {"meet", "days"} & set(args.parts):
        print_head("meet among 10,000 ships", "Job", "Meetings", "Seconds")
        day = handle_of("ships", 10_000)
        meet_by_pymeos(day, time_meet("one day", day, args.repeats))
    if "days" in args.parts:
        time_meet("ten days", handle_of("ships10", 10_000), 1)


if __name__ == "__main__":
    main()
