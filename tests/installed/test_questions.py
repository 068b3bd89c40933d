"""passes, meet, search and topk's part, from Python."""

import io
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
import trajdb
from shapely import LineString

ROUTE = [(48.2037, 16.3617), (48.2085, 16.3731)]
ROUTE_TEXT = "48.2037,16.3617 48.2085,16.3731"


def assert_as_the_command(frame, run, *command):
    expected = pd.read_csv(io.StringIO(run("trajdb", *command)), dtype={"stops": str})
    for name in frame.select_dtypes("datetimetz"):
        expected[name] = pd.to_datetime(expected[name], format="ISO8601")
    pd.testing.assert_frame_equal(frame, expected, check_dtype=False, check_exact=True)
    assert len(frame) > 0 and frame.attrs["stats"]["device"] == "cpu"


def test_a_route_in_any_form(db, run):
    expected = db.passes(ROUTE_TEXT, "100m", direction="either")
    assert_as_the_command(expected, run, "passes", "--route", ROUTE_TEXT, "--within=100m", "--direction=either")
    line = LineString([position[::-1] for position in ROUTE])
    for route in [ROUTE, np.array(ROUTE), iter(ROUTE), line, pd.DataFrame(ROUTE, columns=["lat", "lon"])]:
        found = db.passes(route, within=100, direction="either")
        pd.testing.assert_frame_equal(found.drop(columns="query"), expected.drop(columns="query"))
    assert_as_the_command(db.passes(ROUTE[0], 10), run, "passes", "--route=48.2037,16.3617", "--within=10")
    assert_as_the_command(db.passes(query="music-01", within="2km"), run, "passes", "--query=music-01", "--within=2km")


def test_meetings_of_each_side(db, run):
    found = db.meet("50m", for_=timedelta(minutes=10), show="source")
    assert_as_the_command(found, run, "meet", "--within=50m", "--for=10min", "--show=source")
    assert found.equals(db.meet(50, **{"for": "10min"}, show="source"))
    own = db.meet(50, query="food-13", lag="1h")
    assert_as_the_command(own, run, "meet", "--within=50m", "--lag=1h", "--query=food-13")
    with trajdb.open("other.db") as other:
        other.ingest(db.export("food-13"))
        for side in [{"query": db.export("food-13")}, {"with_": other}, {"with_": "other.db"}]:
            assert db.meet(50, lag="1h", **side).query("a != b").reset_index(drop=True).equals(own)


def test_stops_as_a_list_or_as_arguments(db, run):
    stops = ["museum @48.2037,16.3617", 'a "café"']
    assert_as_the_command(db.search(stops, k=4, ordered=True), run, "search", *stops, "-k4", "--ordered")
    assert db.search(*stops).equals(db.search(stops))
    assert_as_the_command(db.search("cafe", near=ROUTE[0]), run, "search", "cafe", "--near=48.2037,16.3617")


def test_a_part(db, run):
    found = db.topk("music-01", measure="dtw", part=True)
    assert_as_the_command(found, run, "topk", "--query=music-01", "--measure=dtw", "--part")


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda db: db.passes(ROUTE), 'give it as in `within="100m"`'),
        (lambda db: db.passes([], 5), "`route` has no points"),
        (lambda db: db.passes([(1, 2, 3)], 5), "a position is a pair"),
        (lambda db: db.passes(within=5), "passes needs a route"),
        (lambda db: db.meet(5, lag="1h", for_="1h"), "leave out `for_`"),
        (lambda db: db.meet(5, query="art-01", with_=db), "only one of"),
        (lambda db: db.search([]), "needs from 1 to 64 stops"),
        (lambda db: db.search("?"), "neither words nor a place"),
    ],
)
def test_wrong_usage(db, ask, cause):
    with pytest.raises(trajdb.ArgumentError, match=cause):
        ask(db)
