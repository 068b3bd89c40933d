"""meet, held to the plain definition and to answers that can be worked out by hand."""

import itertools
import json
import random
import signal
import time

import plain_questions as plain
import pytest
from scenes import SETTINGS, START, as_csv, on_globe, seconds_of, shaken, wander, with_times


def crowd(rng, setting, count=12):
    """Some wander, two of them in company, two stand still, and one is a single point."""
    tracks = {f"t{n:03}": with_times(rng, setting, wander(rng, 20), rng.randrange(300)) for n in range(count)}
    path = wander(rng, 20)
    for name in "pq":
        tracks[name] = [
            (START + 70 * i + rng.randrange(9), *on_globe(setting, *corner))
            for i, corner in enumerate(shaken(rng, path, 0.8))
        ]
    tracks["still"] = with_times(rng, setting, [(0, 0)] * 20)
    tracks["still too"] = with_times(rng, setting, [(0.5, 0)] * 20)
    tracks["z"] = [(START + 500, *on_globe(setting, 0, 0))]
    return dict(sorted(tracks.items()))


def position_of(track, moment):
    """Both positions, if the track jumps at that moment."""
    return [plain.position(step, moment) for step in plain.steps_of(track, 1e9, 0) if step[0] <= moment <= step[1]]


@pytest.mark.parametrize("setting", SETTINGS)
def test_the_plain_definition(trajdb, setting):
    tracks, size = crowd(random.Random(setting), setting), SETTINGS[setting][2]
    trajdb.ingest(as_csv(tracks))
    for within_m, max_gap, min_speed, least in [(2 * size, 500, 0, 0), (3 * size, 90, size / 200, 45.5)]:
        expected = [
            (a, b, *meeting)
            for a, b in itertools.combinations(tracks, 2)
            for meeting in plain.meetings(tracks[a], tracks[b], within_m, max_gap, min_speed)
            if meeting[1] - meeting[0] >= least
        ]
        rows = trajdb.rows(
            "meet", "--within", within_m, f"--max-gap={max_gap}s", f"--min-speed={min_speed}m/s", f"--for={least}s"
        )
        assert len(rows) > 10 and [tuple(row[:2]) for row in rows] == [meeting[:2] for meeting in expected]
        for row, (a, b, start, end, least_m) in zip(rows, expected, strict=True):
            assert [seconds_of(row[2]), seconds_of(row[3]), float(row[4])] == pytest.approx(
                [start, end, end - start], abs=0.01, rel=0
            )
            assert float(row[5]) == pytest.approx(least_m, abs=0.007)
            # The closest time is a whole millisecond, in which a track moves up to a ten-thousandth of a unit.
            middle = plain.unit((None, float(row[7]), float(row[8])))
            assert any(
                max(abs(plain.metres(own, middle) - least_m / 2) for own in pair) < 0.015 + size / 1e4
                for pair in itertools.product(*(position_of(tracks[name], seconds_of(row[6])) for name in (a, b)))
            )


@pytest.mark.parametrize("setting", ["city", "north_pole", "ocean"])
@pytest.mark.parametrize("lag", [0, 100])
def test_a_lag_pairs_recorded_points(trajdb, setting, lag):
    tracks, within_m = crowd(random.Random(setting), setting, 30), 3 * SETTINGS[setting][2]
    trajdb.ingest(as_csv(tracks))
    rows = trajdb.rows("meet", "--within", within_m, f"--lag={lag}s")
    expected = [
        (a, b, *pair)
        for a, b in itertools.combinations(tracks, 2)
        for pair in plain.coincidences(tracks[a], tracks[b], within_m, lag)
    ]
    found = [(a, b, seconds_of(start), seconds_of(end), float(distance)) for a, b, start, end, _, distance, *_ in rows]
    assert len(found) > 10 and [row[:4] for row in found] == [row[:4] for row in expected]
    assert [row[4] for row in sorted(found)] == pytest.approx([row[4] for row in expected], abs=0.0051)


@pytest.fixture
def crossing(trajdb):
    """`east` and `west` pass each other 111.195 m apart, closing at 22.239 m a second."""
    tracks = {
        "east": [(START + 100 * n, 0, n / 100) for n in range(4)],
        "timeless": [(None, 0, 0), (None, 0, 0.03)],
        "west": [(START + 150 * n, 0.001, 0.03 - 0.015 * n) for n in range(3)],
    }
    trajdb.ingest(as_csv(tracks))
    return tracks


def test_two_that_pass_each_other(trajdb, crossing):
    out, notes = trajdb.run("meet", "--within=185.325m")  # the hypotenuse of 3 and 4, in units of 37.065 m
    assert out.splitlines() == [
        "a,b,start,end,duration_s,min_distance_m,closest_time,lat,lon",
        "east,west,2023-11-14T22:15:43.333Z,2023-11-14T22:15:56.667Z,13.334,111.20,2023-11-14T22:15:50Z,0.0005,0.015",
    ]
    assert notes.splitlines() == [
        "using --max-gap 1000s, which is 10 times the usual step of 100s",
        "trajectories that are left out because a point has no time: 1, such as 'timeless'",
    ]
    for option in ["--for=14s", "--max-gap=149s", "--min-speed=11.2m/s", "--exclude=-"]:
        assert trajdb.run("meet", "--within=185.325m", option, stdin="west")[0].splitlines()[1:] == []


def test_a_file_with_itself_counts_a_track_without_times_once(trajdb, crossing):
    assert "has no time: 1, such as 'timeless'" in trajdb.run("meet", "--within=200m", "--with=trajdb.db")[1]


def test_any_distance_gives_the_closest_approach(trajdb):
    trajdb.ingest(as_csv({"a": [(START, 0, 0), (START + 100, 0, 0)], "b": [(START, 0, 180), (START + 100, 0, 90)]}))
    assert [row[4:6] for row in trajdb.rows("meet", "--within=1e9km")] == [["100", "10007557.22"]]


def test_every_way_of_asking_gives_the_same_rows(trajdb):
    tracks = crowd(random.Random(1), "city", 300)
    trajdb.ingest(as_csv(tracks))
    command = ["meet", "--within=60m"]
    out, notes = trajdb.run(*command, "--stats")
    stats = json.loads(notes.splitlines()[-1])
    rows = trajdb.rows(*command, "--threads=1", "--no-prune")
    assert len(rows) > 1000 and out.splitlines()[1:] == [",".join(row) for row in rows]
    assert stats["point_pairs_scored"] < stats["point_pairs"] / 4
    assert sorted(row for i in range(3) for row in trajdb.rows(*command, f"--shard={i}/3")) == sorted(rows)
    both_ways = sorted(rows + [[b, a, *rest] for a, b, *rest in rows], key=lambda row: (*row[:2], seconds_of(row[2])))
    assert trajdb.rows(*command, "--query=t007", "--query=p") == [row for row in both_ways if row[0] in ("p", "t007")]
    (trajdb.folder / "copy.db").write_bytes(trajdb.database.read_bytes())
    for side in ["--with=copy.db", "--query-file=in.csv"]:
        assert [row for row in trajdb.rows(*command, side) if row[0] != row[1]] == both_ways


def test_attributes_and_geojson(trajdb, crossing):
    trajdb.run("ingest", "--attributes", trajdb.write("kinds.csv", "id,kind\neast,car\nwest,bus\n"))
    assert trajdb.rows("meet", "--within=200m", "--same=kind") == []
    assert trajdb.rows("meet", "--within=200m", "--different=kind", "--show=kind")[0][-2:] == ["car", "bus"]
    drawn = json.loads(trajdb.run("meet", "--within=200m", "--show=kind", "--format=geojson")[0])["features"]
    assert [(one["properties"]["role"], one["properties"].get("id")) for one in drawn] == [
        ("party_a", "east"),
        ("party_b", "west"),
        ("meeting", None),
    ]
    assert drawn[2]["geometry"]["coordinates"] == [0.015, 0.0005] and drawn[2]["properties"]["b_kind"] == "bus"


def test_a_track_that_lacks_one_time_is_left_out(trajdb, crossing):
    trajdb.ingest(as_csv({"west": [(None, 0.001, -0.01)]}), "--append")
    out, notes = trajdb.run("meet", "--within=200m")
    assert out.splitlines()[1:] == [] and "has no time: 2, such as" in notes


def test_no_times(trajdb, crossing):
    trajdb.write("plan.csv", "lat,lon\n0,0\n0,1\n")
    assert "there are none in the queries" in trajdb.error("meet", "--within=1m", "--query-file=plan.csv")
    trajdb.run("delete", "east", "west")
    assert "meet needs times, but there are none in trajdb.db" in trajdb.error("meet", "--within=1m")


def test_ctrl_c_stops_it(trajdb):
    trajdb.ingest(
        "id,time,lat,lon\n"
        + "".join(f"{n % 3000},{START + n // 3000},1,1\n" for n in range(90000))
        + f"0,{START + 99},1,1\n"
    )
    process = trajdb.start("meet", "--within=1m", "--for=1h", "--no-prune")
    assert b"using --max-gap" in process.stderr.readline()
    time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=20) == 130


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "--within 100m"),
        ("--within=0", "at least 1 mm"),
        ("--within=1m --for=10", "not a duration"),
        ("--within=1m --for=0km", "not a duration"),
        ("--within=1m --min-speed=2", "not a speed"),
        ("--within=1m --lag=1h --for=1min", "leave out --for"),
        ("--within=1m --query=east --with=trajdb.db", "only one of"),
    ],
)
def test_wrong_usage(trajdb, crossing, arguments, cause):
    assert cause in trajdb.error("meet", *arguments.split(), status=2)


def test_a_filter_does_not_change_the_usual_step_of_another_database(trajdb):
    def parked(name, step, count):
        return "".join(f"{name},{START + step * n},1,1\n" for n in range(count))

    trajdb.ingest("id,time,lat,lon\n" + parked("own", 10, 50) + parked("sparse", 200, 3))
    trajdb.ingest("id,time,lat,lon\n" + parked("fast", 10, 3) + parked("slow", 1000, 9), "--db=other.db")
    whole = trajdb.rows("meet", "--within=1m", "--with=other.db")
    assert trajdb.rows("meet", "--within=1m", "--with=other.db", "--where=id <> 'slow'") == whole[:2]
    assert [row[:2] for row in whole[:2]] == [["fast", "own"], ["fast", "sparse"]]
