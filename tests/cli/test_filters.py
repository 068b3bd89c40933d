"""--bbox, --crosses, --since, --until and --keyword."""

import json
import math
import random

import pytest

TRACKS = """id,time,lat,lon,keywords,text
east,2020-01-01,10,179,c++ Wi-Fi,
east,2020-03-01,11,179.5,,
west,2020-02-01T12:00:00Z,10,-179,,Café am Ring
edge,,10,-180,c,東京タワー
pole,2021-01-01,90,0,cafe:0 ring,
over,1960-01-01,5,0,,wi fi
over,1960-01-02,15,20,,
"""


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--bbox", "178,9,179,10"], "east"),
        (["--bbox", "179.2, 0, -179, 20"], "east edge west"),
        (["--bbox", "179.2,0,181,20"], "east edge west"),
        (["--bbox", "179.9,0,180,20"], "edge"),
        (["--bbox", "-179,0,179,20"], "east over west"),
        (["--bbox", "0,0,360,20"], "east edge over west"),
        (["--bbox", "50,80,60,90"], "pole"),
        (["--bbox", "5,8,15,12"], ""),  # only the line between two points crosses it
        (["--crosses", "5,8,15,12"], "over"),
        (["--crosses", "179.2,0,179.2,20"], "east"),
        (["--crosses", "-179.5,10,-178,10"], "west"),
        (["--crosses", "1,12,4,14"], ""),
        (["--since", "2020-03-01"], "east pole"),
        (["--until", "2020-02-01"], "east over"),
        (["--since", "2020-02-01T13:00+01:00", "--until", "13/02/2020"], "east west"),
        (["--until", "1960-01-01"], "over"),
        (["--keyword", "CAFE\u0301"], "west"),
        (["--keyword", "cafe"], ""),
        (["--keyword", "c++"], "east"),
        (["--keyword", "#Ring!"], "pole west"),
        (["--keyword", "wi-fi"], "east over"),
        (["--keyword", "東京タワー"], "edge"),
        (["--keyword", "ring", "--keyword", "am"], "west"),
        (["--keyword", "ring", "--since", "2020-06-01", "--bbox", "-180,-90,180,90"], "pole"),
    ],
)
def test_every_command_keeps_the_same(trajdb, options, expected):
    trajdb.ingest(TRACKS)
    kept = expected.split()
    assert [row[0] for row in trajdb.rows("list", *options)] == kept
    assert trajdb.rows("export", *options) == [row for row in trajdb.rows("export") if row[0] in kept]
    assert [row[0] for row in trajdb.rows("matrix", *options)] == kept
    assert sorted(row[2] for row in trajdb.rows("topk", "--query=over", *options)) == [i for i in kept if i != "over"]
    assert ("no trajectory passes the filter" in trajdb.run("list", *options)[1]) == (not kept)


@pytest.mark.parametrize("measure", ["sts", "dtw"])
def test_a_filter_cuts_the_work_and_changes_no_score(trajdb, checkins, measure):
    trajdb.ingest(checkins(120))
    options = ["--measure", measure, "--keyword=w7", "--since=2023-11-14T22:35:00Z"]
    points = {row[0]: int(row[1]) for row in trajdb.rows("list", *options[2:])}
    assert 10 < len(points) < 60
    everything = [(row[0], *row[2:]) for row in trajdb.rows("topk", "--all", "-k200", *options[:2])]
    among_kept = [row for row in everything if row[0] in points and row[1] in points]
    assert [(row[0], *row[2:]) for row in trajdb.rows("topk", "--all", "-k200", *options)] == among_kept
    assert sorted(map(tuple, trajdb.rows("join", "-k9999", *options))) == sorted(r for r in among_kept if r[0] < r[1])
    assert len(trajdb.rows("join", "-k9999", "--with", trajdb.database, *options)) == len(points) ** 2

    left_out = next(row[0] for row in trajdb.rows("list") if row[0] not in points)
    out, notes = trajdb.run("topk", "--query", left_out, "-k3", "--no-prune", "--stats", *options)
    best = [row[1:] for row in everything if row[0] == left_out and row[1] in points][:3]
    assert [tuple(line.split(",")[2:]) for line in out.splitlines()[1:]] == best
    stats = json.loads(notes.splitlines()[-1])
    own_points = int(trajdb.rows("list", left_out)[0][1])
    assert stats["point_pairs"] == stats["point_pairs_scored"] == own_points * sum(points.values())


def test_without_times_a_note_says_so(trajdb):
    trajdb.ingest("id,lat,lon\na,1,1\n")
    assert "none has a time" in trajdb.run("list", "--since=2020-01-01")[1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *[(["--bbox", box], "four numbers") for box in ["1,2,3", "1,2,3,4,5", "1;2;3;4", "a,2,3,4", "1,nan,2,3", ""]],
        *[(["--bbox", box], "south <= north") for box in ["1,5,2,4", "40,116,41,117"]],
        (["--bbox", "500000,1,600000,2"], "must be longitudes"),
        *[(["--since", time], "not clearly a time") for time in ["2020", "20200301", "03/04/2021", "soon", ""]],
        (["--since=2021-01-01", "--until=2020-01-01"], "later than"),
        *[(["--keyword", word], "not a word") for word in ["", " , ", "a:-1"]],
    ],
)
def test_wrong_usage(trajdb, options, cause):
    trajdb.ingest(TRACKS)
    assert cause in trajdb.error("list", *options, status=2)


def test_a_box_and_a_point_wrap_alike(trajdb):
    trajdb.ingest("id,lat,lon\na,30,350.1\nb,30,200.1\n")
    assert [row[0] for row in trajdb.rows("list", "--bbox=350.1,30,350.1,30")] == ["a"]
    assert [row[0] for row in trajdb.rows("list", "--bbox=200.1,30,200.1,30")] == ["b"]


def test_the_note_names_the_side_that_is_empty(trajdb):
    trajdb.ingest(TRACKS)
    trajdb.ingest("id,lat,lon\na,1,1\n", "--db=other.db")
    notes = trajdb.run("join", "-k1", "--with=other.db", "--since=2000-01-01")[1]
    assert notes == "no trajectory passes the filter in other.db; none has a time\n"


def along(start, end, steps):
    """Places on the great circle between two places."""
    ends = [
        (math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat))
        for lat, lon in (map(math.radians, place) for place in (start, end))
    ]
    for step in range(steps + 1):
        x, y, z = (a + (b - a) * step / steps for a, b in zip(*ends, strict=True))
        yield math.degrees(math.atan2(z, math.hypot(x, y))), math.degrees(math.atan2(y, x))


@pytest.mark.parametrize(("lat", "lon"), [(0, 0), (30, 32), (-60, 180), (78, -90)])
def test_a_line_crosses_a_box_if_points_along_it_are_inside(trajdb, lat, lon):
    """The points are under 0.1 degrees apart, so they decide unless the line only grazes the box."""
    rng = random.Random(lat)
    lines = [[(lat + rng.uniform(-9, 9), (lon + rng.uniform(-30, 30)) % 360) for _ in "ab"] for _ in range(150)]
    rows = "".join(f"{n},{place[0]},{place[1]}\n" for n, line in enumerate(lines) for place in line)
    trajdb.ingest("trajectory_id,lat,lon\n" + rows)
    found = {int(row[0]) for row in trajdb.rows("list", f"--crosses={lon - 3},{lat - 1},{lon + 3},{lat + 1}")}
    gaps = [
        min(max(abs(y - lat) - 1, abs((x - lon + 180) % 360 - 180) - 3) for y, x in along(*line, 1000))
        for line in lines
    ]
    assert {n for n, gap in enumerate(gaps) if gap <= 0} <= found <= {n for n, gap in enumerate(gaps) if gap < 0.1}
    assert len(found) > 15


def test_a_line_takes_the_great_circle(trajdb):
    trajdb.ingest("id,lat,lon\nbow,60,-60\nbow,60,60\npolar,80,10\npolar,80,-170\ndate,0,179\ndate,0,-179\n")
    for box, expected in [
        ("-1,73,1,75", ["bow"]),
        ("-1,59,1,61", []),
        ("90,89,91,90", ["polar"]),
        ("180,-1,180,1", ["date"]),
    ]:
        assert [row[0] for row in trajdb.rows("list", "--crosses", box)] == expected
        assert [row[0] for row in trajdb.rows("matrix", "--crosses", box)] == expected
