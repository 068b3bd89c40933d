"""Positions in one cell, and rows that are whole trajectories."""

import pytest


def places(rows):
    return [(row[0], float(row[2]), float(row[3])) for row in rows]


@pytest.mark.parametrize(
    "cell",
    ["40.7,-73.9", "40.7, -73.9", "40.7  -73.9", "(40.7, -73.9)", "40,7 -73,9", "40,7; -73,9", "40.7° N, 73.9° W"],
)
def test_a_position(trajdb, cell):
    assert places(trajdb.stored(f'id,Position\na,"{cell}"\na,\n')) == [("a", 40.7, -73.9)]


def test_the_separator_beside_a_position_with_a_unit(trajdb):
    assert places(trajdb.stored("position (lat, lon);id\n1,2;a\n")) == [("a", 1, 2)]
    assert places(trajdb.stored("position [lat, lon];id;note\ndeg\n1,2;a;\n")) == [("a", 1, 2)]


@pytest.mark.parametrize(("cell", "cause"), [("40.7", "not a latitude and then"), ("40,7,73", "in several ways")])
def test_a_doubtful_position(trajdb, cell, cause):
    assert cause in trajdb.refusal(f'id,where\na,"{cell}"\n', "--position", "where")


@pytest.mark.parametrize(
    "cell",
    [
        "LINESTRING (2 1, 4 3)",
        "linestring(2 1,4 3)",
        "LINESTRING ZM (2 1 9 9, 4e0 3 9 9)",
        "SRID=4326;MULTILINESTRING ((2 1), (4 3))",
        "[[2,1],[4,3]]",
        "[(2, 1, 9), (4, 3, 9)]",
    ],
)
def test_a_line_is_a_trajectory_without_times(trajdb, cell):
    stored = trajdb.stored(f'user_id,id,timestamp,geom,tags\nu,trip,1700000000,"{cell}",taxi\n')
    assert stored == [["trip", "", "1", "2", "taxi", ""], ["trip", "", "3", "4", "taxi", ""]]


def test_points_belong_to_their_owner(trajdb):
    stored = trajdb.stored('id,user_id,time,WKT\n1,u,2020-01-02,POINT (2 1)\n2,u,2020-01-01,"[4,3]"\n')
    assert [row[:4] for row in stored] == [
        ["u", "2020-01-01T00:00:00Z", "3", "4"],
        ["u", "2020-01-02T00:00:00Z", "1", "2"],
    ]


def test_lines_without_ids_are_numbered(trajdb):
    assert places(trajdb.stored('geometry\n"[[2,1]]"\n')) == [("in", 1, 2)]
    assert places(trajdb.stored('geometry\n"[[2,1]]"\n[]\n"[[4,3]]"\n')) == [("in#1", 1, 2), ("in#2", 3, 4)]


@pytest.mark.parametrize(
    "cell", ["[]", "", "LINESTRING EMPTY", "POINT EMPTY", "GEOMETRYCOLLECTION EMPTY", "POINT (nan nan)"]
)
def test_an_empty_geometry_is_no_fix(trajdb, cell):
    assert "skipped 1 row with no fix" in trajdb.ingest(f'TRIP_ID,POLYLINE\na,{cell}\nb,"[[2,1]]"\n')
    assert places(trajdb.rows("export")) == [("b", 1, 2)]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("[[2,1],[4,3", "cut short"),
        ("POLYGON ((1 2, 3 4))", "'POLYGON"),
        ("LINESTRING (2 1, 4)", "does not fit a geometry"),
        ("LINESTRING (2,5 1,5)", "does not fit a geometry"),
        ("POINT (1 2) x", "'x' does not fit"),
        ("SRID=3857;POINT (1 2)", "in SRID 3857, not in WGS 84 degrees"),
        ("LINESTRING (2 1, 39.9 116.3)", "swapped? A geometry has the longitude first"),
        ("LINESTRING (2 1, 583000 4507000)", "projected metres"),
    ],
)
def test_a_bad_line_is_left_out_whole(trajdb, cell, cause):
    content = f'id,shape\ngood,POINT (2 1)\nbad,"{cell}"\n'
    message = trajdb.refusal(content, "--geometry", "shape")
    assert "in.csv:3: " in message and cause in message
    assert places(trajdb.stored(content, "--geometry", "shape", "--skip-bad")) == [("good", 1, 2)]


def test_an_option_chooses_among_positions(trajdb):
    content = "id,lat,lon,geometry\na,1,2,POINT (4 3)\n"
    assert places(trajdb.stored(content)) == [("a", 1, 2)]
    assert places(trajdb.stored(content, "--geometry", "geometry")) == [("a", 3, 4)]
    assert "only one" in trajdb.error("ingest", "in.csv", "--lat", "lat", "--position", "geometry", status=2)
