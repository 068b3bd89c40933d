"""passes, held to the plain definition and to answers that can be worked out by hand."""

import itertools
import json
import math
import random

import plain_questions as plain
import pytest
from scenes import SETTINGS, START, as_csv, on_globe, seconds_of, shaken, spelled, wander, with_times

ROUTES = {
    "point": [(0, 0)],
    "shorter_than_within": [(0, 0), (0.5, 0.2)],
    "straight": [(-4, 0), (4, 1)],
    "u_turn": [(-4, 0), (4, 0), (-4, 0.5)],
    "lap": [(0, 0), (4, 0), (4, 4), (0, 4), (0, 0)],
    "crossing_itself": [(-4, 0), (4, 0), (4, 3), (0, 3), (0, -4)],
}


def tracks_near(rng, setting, route):
    """Some follow the route, once or in laps or there and back, some give up or waver, and some only wander."""
    dense = [
        (x + (u - x) * n / 3, y + (v - y) * n / 3) for (x, y), (u, v) in itertools.pairwise(route) for n in range(3)
    ]
    dense.append(route[-1])
    wavering = [dense[min(max(i + rng.randint(-1, 1), 0), len(dense) - 1)] for i in range(len(dense)) for _ in range(2)]
    lingering = route[:1] * 5 + dense + route[-1:] * 6
    shapes = [
        route,
        dense,
        dense[::-1],
        dense * 3,
        route + route[::-1] + route,
        dense[:-2] + dense,
        wavering,
        lingering,
        route[:1],
    ]
    corners = [wander(rng, rng.randrange(3)) + shaken(rng, shape, by) for shape in shapes for by in (0.2, 0.6)]
    corners += [wander(rng, 25, 6) for _ in range(4)]
    return {f"t{number:02}": with_times(rng, setting, own) for number, own in enumerate(corners)}


def time_at(track, at):
    before = min(int(at), len(track) - 1)
    return track[before][0] + (at - before) * (track[min(before + 1, len(track) - 1)][0] - track[before][0])


@pytest.mark.parametrize("setting", SETTINGS)
def test_the_plain_definition(trajdb, setting):
    within_m, found_any = SETTINGS[setting][2], 0
    for number, corners in enumerate(ROUTES.values()):
        rng = random.Random(f"{setting} {number}")
        tracks, route = tracks_near(rng, setting, corners), [(None, *on_globe(setting, *corner)) for corner in corners]
        trajdb.database.unlink(missing_ok=True)
        trajdb.ingest(as_csv(tracks))
        max_gap = 100 if number % 3 == 2 or (number, setting) == (0, "city") else math.inf
        same, opposite = (
            [
                (name, round(enter, 5), round(leave, 5))
                for name, track in tracks.items()
                for enter, leave in plain.passes(track, own, within_m, max_gap)
            ]
            for own in (route, route[::-1])
        )
        expected = sorted(
            [(*one, "same") for one in same] + [(*one, "opposite") for one in opposite if one not in same]
        )
        command = ["passes", "--route", spelled(route), "--within", within_m, "--direction=either"]
        rows = trajdb.rows(*command, *[f"--max-gap={max_gap}s"] * (max_gap < math.inf))
        assert [(row[1], int(row[5]), int(row[6]), row[7]) for row in rows] == [
            (name, math.floor(enter), math.ceil(leave), direction) for name, enter, leave, direction in expected
        ]
        for row, (name, enter, leave, _) in zip(rows, expected, strict=True):
            times = time_at(tracks[name], enter), time_at(tracks[name], leave)
            assert [seconds_of(row[2]), seconds_of(row[3]), float(row[4])] == pytest.approx(
                [*times, times[1] - times[0]], abs=0.01, rel=0
            )
        found_any += len(rows)
    assert found_any > 100


@pytest.fixture
def road(trajdb):
    """Along the equator, where a thousandth of a degree is 111.195 m. `north` drives 111.195 m north of it."""
    tracks = {
        "east": [(START + 100 * n, 0, n / 100) for n in range(4)],
        "north": [(START + 1000 * n, 0.001, 0.03 * n) for n in range(2)],
        "timeless": [(None, 0, n / 100) for n in range(4)],
        "west": [(START + 100 * n, 0, (3 - n) / 100) for n in range(4)],
    }
    trajdb.ingest(as_csv(tracks))
    return tracks


def test_times_and_indexes(trajdb, road):
    out = trajdb.run("passes", "--route", "0,0.005 0,0.02", "--within=50m", "--direction=either")[0]
    assert out.splitlines() == [
        "query,id,enter_time,exit_time,duration_s,from_index,to_index,direction",
        "route,east,2023-11-14T22:14:10Z,2023-11-14T22:16:40Z,150,0,2,same",
        "route,timeless,,,,0,2,same",
        "route,west,2023-11-14T22:15:00Z,2023-11-14T22:17:30Z,150,1,3,opposite",
    ]


def test_distances_are_right_to_a_thousandth(trajdb, road):
    for within, passes in [("111.1m", False), ("111.3m", True)]:
        assert (
            "north" in [row[1] for row in trajdb.rows("passes", "--route", "0,0.005 0,0.02", "--within", within)]
        ) == passes


def test_the_sampling_of_the_route_does_not_matter(trajdb):
    rng = random.Random(1)
    trajdb.ingest(as_csv(tracks_near(rng, "ocean", ROUTES["straight"])))
    ends = [plain.unit((None, *on_globe("ocean", *corner))) for corner in ROUTES["straight"]]
    answers = [
        trajdb.rows(
            "passes",
            "--within=120km",
            "--route",
            spelled([(None, *plain.degrees(plain.between(*ends, n / steps))) for n in range(steps + 1)]),
        )
        for steps in (1, 7, 299)
    ]
    assert len(answers[0]) > 10 and answers[0] == answers[1] == answers[2]


def test_the_index_misses_no_step_between_two_boxes(trajdb):
    """Each track lingers in two places, which have boxes of their own. Its one long step bulges far to the north."""
    tracks = {f"t{n:03}": [(None, 60, n - 40 + 80 * (i >= 16)) for i in range(32)] for n in range(0, 300, 10)}
    trajdb.ingest(as_csv(tracks))
    top = math.degrees(math.atan(math.tan(math.radians(60)) / math.cos(math.radians(40))))
    out, notes = trajdb.run("passes", "--route", f"{top},100", "--within=1m", "--stats")
    assert out.splitlines()[1:] == ["route,t100,,,,15,16,same"]
    stats = json.loads(notes)
    assert stats["point_pairs_scored"] < stats["point_pairs"]


@pytest.mark.parametrize("setting", ["city", "north_pole", "ocean"])
def test_the_index_changes_nothing(trajdb, setting):
    """The tracks are long enough for several boxes, and now and then jump."""
    rng = random.Random(setting)
    corners = [[corner for _ in range(n % 5 + 1) for corner in wander(rng, 16 + n % 9, 0.7)] for n in range(300)]
    trajdb.ingest(as_csv({f"t{n}": with_times(rng, setting, own) for n, own in enumerate(corners)}))
    routes = {f"r{n}": [(None, *on_globe(setting, *corner)) for corner in wander(rng, 1 + n % 4, 1)] for n in range(40)}
    command = [
        "passes",
        "--query-file",
        trajdb.write("routes.csv", as_csv(routes)),
        "--within",
        SETTINGS[setting][2] / 4,
    ]
    rows = trajdb.rows(*command)
    assert len(rows) > 500 and rows == trajdb.rows(*command, "--no-prune")


def test_a_step_to_the_antipode_goes_over_the_north_pole(trajdb):
    trajdb.ingest(as_csv({"a": [(START, 0, 10), (START + 180, 0, -170)]}))
    assert trajdb.rows("passes", "--route", "45,10 45,-170", "--within=1m")[0][4] == "90"


def test_many_routes_in_any_way(trajdb):
    rng = random.Random(2)
    tracks = {
        f"t{n:03}": with_times(rng, "city", [(x + 40 * (n % 5), y) for x, y in wander(rng, 2 + n % 70, 1)])
        for n in range(150)
    }
    trajdb.ingest(as_csv(tracks))
    ids = trajdb.write("ids.txt", "\n".join([*reversed(tracks), "t000"]))
    rows = trajdb.rows("passes", "--queries", ids, "--within=300m")
    assert len(rows) > 200 and [row[:2] for row in rows] == sorted(row[:2] for row in rows)
    assert rows == trajdb.rows("passes", "--queries", ids, "--within=300m", "--no-prune", "--threads=1")
    outside = trajdb.rows("passes", "--query-file", "in.csv", "--within=300m")
    assert [row for row in outside if row[0] != row[1]] == rows and {
        row[0] for row in outside if row[0] == row[1]
    } == set(tracks)


def test_filters_and_attributes(trajdb, road):
    trajdb.run("ingest", "--attributes", trajdb.write("kinds.csv", "id,kind\neast,car\nnorth,car\ntimeless,bus\n"))
    command = ["passes", "--query=east", "--within=200m", "--show=kind"]
    assert [row[1::7] for row in trajdb.rows(*command)] == [["north", "car"], ["timeless", "bus"]]
    assert [row[1] for row in trajdb.rows(*command, "--same=kind")] == ["north"]
    assert [row[1] for row in trajdb.rows(*command, "--where", "kind = 'bus'")] == ["timeless"]


def test_geojson(trajdb, road):
    drawn = json.loads(
        trajdb.run("passes", "--route", "0,0.005; 0, 0.025", "--within=50m", "--since=2020-01-01", "--format=geojson")[
            0
        ]
    )
    assert [
        (one["properties"]["role"], [lon for lon, _ in one["geometry"]["coordinates"]]) for one in drawn["features"]
    ] == [
        ("route", [0.005, 0.025]),
        ("passer", [0, 0.01, 0.02, 0.03]),
        ("pass", [0.005, 0.01, 0.02, 0.025]),
    ]
    assert drawn["features"][2]["properties"]["duration_s"] == 200


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--within=1m"], "passes needs --route"),
        (["--within=1m", "--route=1,2", "--query=east"], "passes needs --route"),
        (["--route=1,2"], "--within 100m"),
        (["--route=1,2", "--within=5000km"], "at most 4000 km"),
        (["--within=1m", "--route", " "], "--route has no points"),
        (["--within=1m", "--route", "1,2 3"], "--route: '3' is not a position"),
        (["--within=1m", "--route", "1,2,3,4"], "'1,2,3,4' is not a position"),
        (["--within=1m", "--route", "48,2, 16,3"], "is not a position"),
        (["--within=1m", "--route", "151.2,-33.8"], "the latitude comes first"),
        (["--within=1m", "--route", "1e999,0"], "out of range"),
        (["--within=1m", "--route=1,2", "--same=source"], "--route has none"),
        (["--within=1m", "--route=1,2", "--max-gap=5"], "not a duration"),
    ],
)
def test_wrong_usage(trajdb, road, arguments, cause):
    assert cause in trajdb.error("passes", *arguments, status=2)


def test_times_that_run_backwards_are_left_empty(trajdb):
    trajdb.ingest("id,time,lat,lon\na,2020-01-01T00:10Z,1,0\na,2020-01-01T00:00Z,1,0.01\na,,1,0.02\n")
    assert trajdb.rows("passes", "--route=1,0 1,0.01", "--within=10m") == [["route", "a", "", "", "", "0", "1", "same"]]
