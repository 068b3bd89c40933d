"""What else in a file changes the meaning of its coordinates: hemispheres, units and reference systems."""

import json
import math
import struct

import pytest

SANTIAGO = [(-33.4, -70.6)]


def positions(trajdb, content, *options):
    return [(float(row[2]), float(row[3])) for row in trajdb.stored(content, *options)]


SOUTH_AND_WEST = {
    "columns of their own": "LATITUDE,N/S,LONGITUDE,E/W\n33.4,S,70.6,W",
    "at the end": "lat,lon,lat_dir,lon_dir\n33.4,70.6,south,West",
    "as EXIF has them": "lat,GPSLatitudeRef,GPSLongitudeRef,lon\n33.4,S,W,70.6",
    "in one column": "lat,lon,hemisphere\n33.4,70.6,SW",
    "under any name, beside their coordinates": "lat,d,lon,d\n33.4,S,70.6,W",
    "as well as signs": "lat,NS,lon,EW\n-33.4,S,-70.6,W",
    "beside a position": 'position,ns,ew\n"33.4,70.6",S,W',
    "in the header": "Latitude (°S),Longitude [deg W]\n33.4,70.6",
    "in the header, as well as signs": "Latitude (°S),Longitude (°W)\n-33.4,-70.6",
    "in a row of units": "lat,lon\ndegrees_south,degrees_west\n33.4,70.6",
    "ordinary signs that the header explains": "lat (N/S),lon (west is negative)\n-33.4,-70.6",
    "signs beside directions of travel": "lat,lon,north_or_south,east_or_west\n-33.4,-70.6,S,W",
    "signs beside another ns": "lat,lon,ns\n-33.4,-70.6,125000",
}


@pytest.mark.parametrize("form", SOUTH_AND_WEST)
def test_south_and_west(trajdb, form):
    assert positions(trajdb, SOUTH_AND_WEST[form]) == SANTIAGO


def test_hemispheres_without_a_header_or_as_suffixes(trajdb):
    assert positions(trajdb, "33.4,S,70.6,W\n1,N,2,E\n", "--columns=lat,-,lon,-") == [*SANTIAGO, (1, 2)]
    assert positions(trajdb, "Lat_S,Lon_W\n33.4,70.6\n", "--lat=Lat_S", "--lon=Lon_W") == SANTIAGO
    assert positions(trajdb, "lat_s,lon_s\n33.4,70.6\n", "--lat=lat_s", "--lon=lon_s") == [(33.4, 70.6)]


def test_columns_that_may_be_hemispheres_are_asked_about(trajdb):
    content = "a,b,lat,lon\n" + "N,E,1,2\n" * 150 + "S,W,33.4,70.6\n"
    assert "'a' may hold the hemisphere" in trajdb.refusal(content, "--skip-bad")
    assert positions(trajdb, content, "--hemisphere=a,b")[-1:] == SANTIAGO
    assert positions(trajdb, content, "--hemisphere=none")[-1] == (33.4, 70.6)
    assert positions(trajdb, "lat,lon,bound\n40.7,2,N\n40.8,2,S\n") == [(40.7, 2), (40.8, 2)]


def test_radians_and_semicircles(trajdb):
    content = f"lat (rad),lon (semicircles)\n{math.radians(-33.4)},{round(-70.6 / 180 * 2**31)}\n"
    assert positions(trajdb, content) == [pytest.approx(SANTIAGO[0], abs=1e-7)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("lat,ns,lon,ew\n-33.4,N,70.6,W", "in.csv:2: '-33.4' contradicts the row's hemisphere"),
        ("lat,ns,lon,ew\n33.4,S,70.6,W\n33.4,?,70.6,W", "in.csv:3: column 'ns': '?' is not N, S, E or W"),
        ("lat,lon (°W)\n1,2\n1,-2", "says west, but its values have both signs"),
        ("x (m),y (m)\n12.5,30", "'y (m)' is a length"),
        ("lat (ddmm.mmmm),lon (dddmm.mmmm)\n0030.0,0130.0", "degrees and minutes"),
        ("lat,lon\n4706.0000,930.0000", "degrees and minutes"),
        ("lat,lon\n0115.0,10350.2", "degrees and minutes"),
        ("Lat (deg),Lat (min),Lon (deg),Lon (min)\n47,6,9,30", "'Lat (min)' may hold their minutes"),
        ("lat (NAD27),lon (NAD27)\n40,-74", "NAD27"),
        ("lat,lon,geodeticDatum\n35.6,139.7,Tokyo", "in.csv:2: column 'geodeticDatum': the coordinates are in Tokyo"),
        ("x,y,epsg\n139.7,35.6,4301", "the coordinates are in 4301"),
        ("geom\nSRID=4301;POINT(139.7 35.6)", "SRID 4301"),
        ("geom\nSRID=4805;POINT(34 48)", "SRID 4805"),
    ],
)
def test_coordinates_that_are_not_plain_degrees(trajdb, content, cause):
    assert cause in trajdb.refusal(content)


@pytest.mark.parametrize(
    "content",
    [
        "geom\nSRID=7844;POINT(-70.6 -33.4)",
        "geom\nSRID=4258;POINT(-70.6 -33.4)",
        "lat (WGS84),lon (WGS84),crs\n-33.4,-70.6,271",
        "lat,lon,x,y,epsg\n-33.4,-70.6,351000,6303000,32719",
        "lat,lon,Datum\n-33.4,-70.6,4301",
    ],
)
def test_systems_that_are_as_good_as_wgs_84(trajdb, content):
    assert positions(trajdb, content) == SANTIAGO


def with_system(name, where):
    system = {"crs": {"type": "name", "properties": {"name": name}}}
    geometry = {"type": "Point", "coordinates": [-70.6, -33.4], **(system if where == "geometry" else {})}
    feature = {"type": "Feature", "geometry": geometry, **(system if where == "feature" else {})}
    return json.dumps(
        {**(system if where == "start" else {}), "features": [feature], **(system if where == "end" else {})}
    )


@pytest.mark.parametrize("where", ["start", "end", "feature", "geometry"])
def test_the_crs_of_geojson(trajdb, where):
    for name in ["urn:ogc:def:crs:EPSG::4301", "EPSG:3857", "a local grid"]:
        assert name in trajdb.error("ingest", trajdb.write("a.json", with_system(name, where)), "--skip-bad")
    for name in ["urn:ogc:def:crs:OGC:1.3:CRS84", "http://www.opengis.net/def/crs/EPSG/0/4326", "EPSG:7844"]:
        trajdb.ingest(with_system(name, where), name="a.json")
    assert [row[2:4] for row in trajdb.rows("export")] == [["-33.4", "-70.6"]]


def test_a_longitude_of_181(trajdb):
    assert positions(trajdb, "MMSI,LAT,LON\n1,55.1,181\n1,,181\n1,55.1,10.2\n") == [(55.1, 10.2)]
    assert positions(trajdb, "mmsi,geom\n1,POINT(181 55)\n1,POINT(181 91)\n1,POINT(2 1)\n") == [(1, 2)]
    assert "warning" not in trajdb.ingest("id,lat,lon\nstorm,9,181\nstorm,9,182\n")
    assert [row[3] for row in trajdb.rows("export", "storm")] == ["-179", "-178"]
    assert "warning: in.csv: a longitude of 181" in trajdb.ingest("id,lat,lon\nship,55,181\nship,55,10\n")


def wkb(order, kind, *values, srid=None, count=None):
    extras = [number for number in (srid, count) if number is not None]
    flag = 0x20000000 if srid else 0
    return struct.pack(f"{order}BI{len(extras)}I{len(values)}d", order == "<", kind | flag, *extras, *values).hex()


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (wkb("<", 1, 2, 1, srid=4326).upper(), [(1, 2)]),
        ("\\x" + wkb(">", 1, 2, 1), [(1, 2)]),
        (wkb("<", 1001, 2, 1, 99), [(1, 2)]),
        (wkb("<", 0xC0000002, 2, 1, 9, 9, 4, 3, 9, 9, srid=4258, count=2), [(1, 2), (3, 4)]),
        (wkb(">", 5, count=2) + wkb("<", 2, 2, 1, count=1) + wkb(">", 2, 4, 3, count=1), [(1, 2), (3, 4)]),
        ('"MULTIPOINT ((2 1), (4 3))"', [(1, 2), (3, 4)]),
        ('"MULTIPOINT (2 1, 4 3)"', [(1, 2), (3, 4)]),
    ],
)
def test_binary_geometries_and_several_points(trajdb, cell, expected):
    assert positions(trajdb, f"id,the_geom\na,{cell}\n") == expected


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (wkb("<", 1, 2, 1, srid=3857), "SRID 3857"),
        (wkb("<", 2, 2, 1, count=2**31), "is cut short"),
        (wkb("<", 3, count=0), "is not a point or a line"),
        (wkb("<", 1, 2, 1) + "00", "goes on after its end"),
        (wkb("<", 1, 2, 1)[:-1] + "g", "is not hexadecimal"),
        (wkb("<", 1, math.inf, 1), "infinite"),
    ],
)
def test_a_bad_binary_geometry(trajdb, cell, cause):
    assert cause in trajdb.refusal(f"id,geom\na,{cell}\n")


def test_a_row_that_lacks_its_hemisphere_is_reported(trajdb):
    notes = trajdb.ingest("lat,N/S,lon\n33.4,S,70.6\n33.5,,70.6\n")
    assert "warning" in notes and "were taken to be north" in notes and "east" not in notes
    assert "were taken to be east" in trajdb.ingest("lat,N/S,lon,E/W\n33.4,S,70.6,\n", "--replace")
