"""--max-speed, --split-stop, --min-length and --resample."""

import math
import random
from datetime import datetime
from itertools import groupby, pairwise, product

import pytest

DEGREE_M = 6371008.8 * math.pi / 180
START = 1700000000


def table(points, name="a"):
    """Each point is (seconds, metres east, metres north), near 0,0."""
    return "".join(
        f"{name},{START + t},{y / DEGREE_M:.9f},{x / DEGREE_M:.9f},n{n}\n" for n, (t, x, y) in enumerate(points)
    )


def kept(trajdb, points, *options):
    """For each trip, the numbers of its points."""
    rows = trajdb.stored("id,time,lat,lon,keywords\n" + table(points), *options)
    return [[int(row[4][1:]) for row in trip] for _, trip in groupby(rows, lambda row: row[0])]


def drive(count, strays=(), step_s=10, speed=15):
    return [(n * step_s, n * step_s * speed, 2000 if n in strays else 0) for n in range(count)]


# ---- Stray fixes ----


FEW = [[], [0], [1], [2], [20], [38], [39], [5, 6, 7], [9, 11], [0, 39]]


@pytest.mark.parametrize(
    ("strays", "step_s"), [*product(FEW, [1, 60]), *product([[0, 1, 2], [37, 38, 39], range(10, 20)], [1, 10])], ids=str
)
def test_exactly_the_strays_go(trajdb, strays, step_s):
    """At 60 s, a stray is within reach of every fix but its neighbours."""
    found = kept(trajdb, drive(40, strays, step_s, speed=10), "--max-speed=108km/h")
    assert found == [[n for n in range(40) if n not in strays]]


def test_one_step_just_over_the_limit_costs_one_fix_even_near_an_end(trajdb):
    points = [(t, x + 200 * (n >= 6), y) for n, (t, x, y) in enumerate(drive(40))]
    assert len(kept(trajdb, points, "--max-speed=30m/s")[0]) == 39


def test_a_real_move_stays_with_a_warning(trajdb):
    points = drive(60, range(30, 60))
    assert kept(trajdb, points, "--max-speed=30m/s") == [list(range(60))]
    assert "1 of the steps, as in 'a', are still faster" in trajdb.run("ingest", "in.csv", "--max-speed=30m/s")[1]


def test_the_first_fix_after_a_gap_may_be_stray(trajdb):
    points = drive(10) + [(t + 4000, x + 20000, y) for t, x, y in drive(10, [0])]
    assert kept(trajdb, points, "--max-speed=30m/s") == [[n for n in range(20) if n != 10]]


def test_equal_times_may_lie_as_far_apart_as_the_feed_can_tell(trajdb):
    by_the_minute = [(40 + t // 60 * 60, x, y) for t, x, y in drive(30, [14], step_s=20, speed=5)]
    assert kept(trajdb, by_the_minute, "--max-speed=20kn") == [[n for n in range(30) if n != 14]]


def test_random_winding_tracks_lose_their_spikes_and_nothing_else(trajdb):
    rng, rows, expected = random.Random(1), [], []
    for track in range(200):
        points, t, x, y, heading = [], 0, 0, 0, 0
        spikes = set(rng.sample(range(0, 60, 3), 3))
        for n in range(60):
            step_s, heading = rng.randint(5, 25), heading + rng.gauss(0, 0.7)
            metres = rng.uniform(0, 20) * step_s
            t, x, y = t + step_s, x + metres * math.cos(heading), y + metres * math.sin(heading)
            points.append((t, x + 2000 * math.cos(n) * (n in spikes), y + 2000 * math.sin(n) * (n in spikes)))
        rows.append(table(points, f"t{track:03}"))
        expected += [(f"t{track:03}", f"n{n}") for n in range(60) if n not in spikes]
    notes = trajdb.ingest("id,time,lat,lon,keywords\n" + "".join(rows), "--max-speed=40m/s")
    assert [(row[0], row[4]) for row in trajdb.rows("export")] == expected and "dropped 600 stray fixes" in notes


# ---- Stops ----


def plain_trips(points, radius_m, least_s):
    trips, start, first = [], 0, 0
    while first < len(points):
        last = first
        while last + 1 < len(points) and math.dist(points[first][1:], points[last + 1][1:]) <= radius_m:
            last += 1
        if points[last][0] - points[first][0] >= least_s:
            trips.append(range(start, first + 1))
            start = first = last
        else:
            first += 1
    return [list(trip) for trip in [*trips, range(start, len(points))] if len(trip) > 1]


def test_a_trip_ends_at_a_stops_first_point_and_the_next_starts_at_its_last(trajdb):
    points = [(60 * n, x, 0) for n, x in enumerate([0, 500, 1000, 1010, 990, 1100, 1500, 2000])]
    assert kept(trajdb, points, "--split-stop=200m,3min") == [[0, 1, 2], [5, 6, 7]]
    assert [row[0] for row in trajdb.rows("list")] == ["a#2023-11-14T22:13:20Z", "a#2023-11-14T22:18:20Z"]
    assert "dropped 2 points in stops" in trajdb.run("ingest", "in.csv", "--split-stop=200m,3min")[1]
    assert kept(trajdb, points, "--split-stop=200m,181s") == [list(range(8))]


@pytest.mark.parametrize("seed", range(8))
def test_stops_are_those_of_the_plain_definition(trajdb, seed):
    rng, points, t, x, y, speed = random.Random(seed), [], 0, 0, 0, 0
    for _ in range(600):
        speed = rng.choice([3, 30, 90]) if rng.random() < 0.05 else speed
        t, x, y = t + rng.choice([0, 20, 60]), x + rng.gauss(speed, speed), y + rng.gauss(0, speed)
        points.append((t, x, y + 400 * (rng.random() < 0.02)))
    expected = plain_trips(points, 200, 400)
    assert kept(trajdb, points, "--split-stop=200m,400s") == expected and len(expected) > 3


def test_a_stop_may_span_a_gap_and_a_gap_still_cuts(trajdb):
    points = [(0, 0, 0), (60, 500, 0), (9000, 510, 0), (9060, 1000, 0), (20000, 5000, 0), (20060, 6000, 0)]
    assert kept(trajdb, points, "--split-stop=200m,1h", "--split-gap=1h") == [[0, 1], [2, 3], [4, 5]]


def test_short_trips_go_and_attributes_follow_the_points_that_stay(trajdb):
    rows = table(drive(5, [0]), "far") + table(drive(3), "near") + table([(0, 5, 5), (900, 6, 5)], "parked")
    options = ["--max-speed=30m/s", "--split-stop=50m,10min", "--min-length=400m", "--resample=100m", "--keep=tag"]
    assert "dropped 1 trajectory with too short a line" in trajdb.ingest("id,time,lat,lon,tag\n" + rows, *options)
    [found] = trajdb.json("list", "--show=source,tag")
    assert (found["source"], found["tag"], found["points"], found["length_m"]) == ("far", "n1", 6, 450)


# ---- Resampling ----


def resampled(trajdb, points, step):
    rows = trajdb.stored("id,time,lat,lon,keywords\n" + table(points), "--resample", step)
    seconds = [datetime.fromisoformat(row[1].replace("Z", "+00:00")).timestamp() - START for row in rows]
    return [
        (round(t, 2), round(float(row[3]) * DEGREE_M, 1), round(float(row[2]) * DEGREE_M, 1), row[4])
        for t, row in zip(seconds, rows, strict=True)
    ]


def test_a_step_of_length_goes_along_the_line_and_keeps_both_ends(trajdb):
    corner = [(0, 0, 0), (10, 100, 0), (20, 100, 0), (80, 100, 150)]
    assert resampled(trajdb, corner, "70m") == [
        (0, 0, 0, "n0"),
        (7, 70, 0, "n1"),
        (36, 100, 40, "n2"),
        (64, 100, 110, "n3"),
        (80, 100, 150, "n3"),
    ]
    assert [point[0] for point in resampled(trajdb, corner, "125m")] == [0, 30, 80]
    assert [point[0] for point in resampled(trajdb, corner, "1km")] == [0, 80]
    assert resampled(trajdb, corner[:1], "1m") == [(0, 0, 0, "n0")]


def test_a_step_of_time_stands_still_where_the_track_does(trajdb):
    points = [(0, 0, 0), (10, 100, 0), (40, 100, 0), (40, 100, 50), (60, 100, 250)]
    assert [point[:3] for point in resampled(trajdb, points, "15s")] == [
        (0, 0, 0),
        (15, 100, 0),
        (30, 100, 0),
        (45, 100, 100),
        (60, 100, 250),
    ]


def test_new_points_lie_on_the_great_circle_across_180_degrees_and_the_pole(trajdb):
    lines = "id,lat,lon\ndate,0,179\ndate,0,-179\npole,89,10\npole,89,-170\n"
    rows = trajdb.stored(lines, f"--resample={DEGREE_M * 0.8}")
    found = [float(cell) for row in rows for cell in row[2:4]]
    assert found == pytest.approx(
        [0, 179, 0, 179.8, 0, -179.4, 0, -179, 89, 10, 89.8, 10, 89.4, -170, 89, -170], abs=1e-7
    )
    assert {row[1] for row in rows} == {""} and all(a != b for a, b in pairwise(rows))


def test_a_query_file_is_prepared_like_the_stored_tracks(trajdb):
    options = ["--max-speed=30m/s", "--resample=25m"]
    trajdb.ingest("id,time,lat,lon,keywords\n" + table(drive(20)), *options)
    trajdb.write("q.csv", "id,time,lat,lon,keywords\n" + table(drive(20, [7]), "q"))
    assert trajdb.json("topk", "--query-file=q.csv", "--measure=frechet", *options)[0]["score"] < 0.01


@pytest.mark.parametrize(
    ("option", "cause", "status"),
    [
        *[(f"--max-speed={speed}", "with its unit", 2) for speed in ["30", "0kn", "-1mph", "fast"]],
        ("--split-stop=200m", "as in 200m,15min", 2),
        ("--split-stop=15min,200m", "'15min' is not a length", 2),
        ("--resample=0", "a length such as 50m, or a duration", 2),
        ("--resample=1mm", "past the limit of 50 million points", 1),
        ("--min-length=999km", "lower --min-length", 1),
        ("--split-stop=999km,1s", "every trajectory is one long stop", 1),
    ],
)
def test_refusals(trajdb, option, cause, status):
    trajdb.write("in.csv", "id,time,lat,lon\na,1700000000,1,1\na,1700090000,1,2\n")
    assert cause in trajdb.error("ingest", "in.csv", option, status=status)


@pytest.mark.parametrize("option", ["--max-speed=9kn", "--split-stop=1m,1s", "--resample=1s"])
def test_these_need_times(trajdb, option):
    assert f"no time, which {option.split('=')[0]} needs" in trajdb.refusal("id,lat,lon\na,1,1\na,1,2\n", option)
