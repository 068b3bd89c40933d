"""GPX, GeoJSON and GeoLife."""

import json

import pytest

FIRST, SECOND = "2020-01-01T00:00:00Z", "2020-01-01T00:00:05Z"


def stored(trajdb, name, content, *options):
    trajdb.database.unlink(missing_ok=True)
    trajdb.ingest(content if isinstance(content, (str, bytes)) else json.dumps(content), *options, name=name)
    return [row[:4] + [cell for cell in row[4:] if cell] for row in trajdb.rows("export")]


def refusal(trajdb, name, content, *options):
    return trajdb.error(
        "ingest", trajdb.write(name, content if isinstance(content, (str, bytes)) else json.dumps(content)), *options
    )


GPX = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
<gpx xmlns="http://www.topografix.com/GPX/1/1" xmlns:x="urn:x">
 <metadata><time>1999-01-01T00:00:00Z</time></metadata>
 <wpt lat="9" lon="9"><name>Café</name></wpt>
 <trk><name>empty</name><trkseg/></trk>
 <trk><name>ride</name>
  <trkseg><trkpt lon="4" lat="3"><time>
   {SECOND} </time><extensions><x:time>nonsense</x:time></extensions></trkpt></trkseg>
  <trkseg><trkpt lat="1" lon="2"><time>2020-01-01T01:00:00+01:00</time></trkpt></trkseg>
 </trk>
 <rte><rtept lat="5" lon="6"/></rte>
</gpx>"""


@pytest.mark.parametrize("name", ["a.gpx", "a.GPX", "a.xml"])
def test_gpx(trajdb, name):
    expected = [["a#1", FIRST, "1", "2"], ["a#1", SECOND, "3", "4"], ["a#2", "", "5", "6"]]
    assert stored(trajdb, name, GPX.encode("latin-1")) == expected
    assert "waypoints are ignored" in trajdb.run("ingest", name)[1]


def test_one_track_has_no_number(trajdb):
    track = '<g:trk><g:trkseg><g:trkpt lat="1" lon="2"/></g:trkseg></g:trk>'
    content = f'\n <?xml version="1.0"?><g:gpx xmlns:g="urn:g">{track}</g:gpx>'
    assert stored(trajdb, "run.gpx", content) == [["run", "", "1", "2"]]


def test_a_bad_gpx_point(trajdb):
    content = GPX.replace('lat="3"', 'lat="x"').encode("latin-1")
    assert "a.gpx:7: 'x' is not a number" in refusal(trajdb, "a.gpx", content)
    assert [row[2] for row in stored(trajdb, "a.gpx", content, "--skip-bad")] == ["1", "5"]


def feature(kind, coordinates, own_id=None, **properties):
    return {
        "geometry": {"coordinates": coordinates, "type": kind},
        "id": own_id,
        "properties": properties,
        "type": "Feature",
    }


def collection(*features):
    return {"type": "FeatureCollection", "features": features, "id": "not a line's"}


TWO = [[2, 1, 100], [4, 3]]
TIMED_LINES = {
    "coordTimes": collection(feature("LineString", TWO, coordTimes=[FIRST, SECOND], time="ignored")),
    "parts": feature("MultiLineString", [TWO[:1], TWO[1:]], coordinateProperties={"times": [[FIRST], [SECOND]]}),
    "both names": feature(
        "LineString", TWO, coordTimes=[FIRST, SECOND], coordinateProperties={"times": [FIRST, SECOND]}
    ),
    "a trajectory": [feature("LineString", TWO, datetimes=[1577836800000, 1577836805000])],
    "a moving point": {
        "type": "Feature",
        "geometry": {"type": "Polygon", "coordinates": [TWO]},
        "temporalGeometry": {"datetimes": [FIRST, SECOND], "type": "MovingPoint", "coordinates": TWO},
    },
}


@pytest.mark.parametrize("kind", TIMED_LINES)
def test_a_line_with_times(trajdb, kind):
    assert stored(trajdb, "a.json", TIMED_LINES[kind]) == [["a", FIRST, "1", "2"], ["a", SECOND, "3", "4"]]


def test_the_ids_of_lines(trajdb):
    lines = collection(
        feature("LineString", [[1, 1]], 1372636858620000589, id="x", name="first"),
        feature("LineString", [[2, 2]], user_id="u", id="'=y", name="second"),
        feature("LineString", [[3, 3]], name="third"),
    )
    assert [row[0] for row in stored(trajdb, "a.geojson", lines)] == ["''=y", "1372636858620000589", "a"]
    assert [row[0] for row in stored(trajdb, "a.geojson", lines, "--id", "name")] == ["first", "second", "third"]
    assert [row[0] for row in stored(trajdb, "a.geojson", lines, "--id", "none")] == ["a#1", "a#2", "a#3"]


def test_points_are_rows_of_their_properties(trajdb):
    points = collection(
        feature("Point", [4, 3], 1, user="u", time=SECOND),
        feature("Point", [2, 1], 2, time=FIRST, user="u", tags={"coffee shop": 0.8}, note="late"),
        feature("Point", [6, 5], 3, user="v", time=None, tags=["a", "b"]),
        {"type": "Feature", "geometry": None, "properties": None},
        feature("Polygon", [TWO], user="w"),
    )
    assert stored(trajdb, "a.geojson", points, "--text", "note") == [
        ["u", FIRST, "1", "2", '{"coffee shop": 0.8}', "late"],
        ["u", SECOND, "3", "4"],
        ["v", "", "5", "6", '["a", "b"]'],
    ]
    notes = trajdb.run("ingest", "a.geojson", "--text", "note")[1]
    assert "'Polygon' are ignored" in notes and "skipped 1 row with no fix" in notes
    assert "no column 'absent' for --text" in trajdb.error("ingest", "a.geojson", "--text", "absent")


def test_a_sequence_and_a_bare_geometry(trajdb):
    content = json.dumps(feature("LineString", [[2, 1]])) + '\n{"type": "LineString", "coordinates": [[4, 3]]}\n'
    assert stored(trajdb, "a.geojsonl", content) == [["a#1", "", "1", "2"], ["a#2", "", "3", "4"]]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (feature("LineString", TWO, coordTimes=[FIRST]), "2 positions but 1 times"),
        (feature("LineString", [[2, 1], [4]]), "not of the form [lon, lat]"),
        (feature("Point", [2, None]), "not of the form [lon, lat]"),
        (feature("LineString", [[39.9, 116.3]]), "GeoJSON has the longitude first"),
        (feature("LineString", TWO, text="a\0b"), "an escape for a NUL"),
    ],
)
def test_a_bad_feature(trajdb, bad, cause):
    content = f'{{"features": [\n{json.dumps(feature("LineString", [[2, 1]], "good"))},\n{json.dumps(bad)}]}}'
    message = refusal(trajdb, "a.json", content)
    assert "a.json:3: feature 2: " in message and cause in message
    assert stored(trajdb, "a.json", content, "--skip-bad") == [["good", "", "1", "2"]]


def test_each_feature_has_its_own_roles(trajdb):
    features = [
        feature("LineString", [[2, 1]], id="line", timestamp=FIRST, category="road"),
        feature("LineString", [[2, 1]], id="no", trip_id="trip"),
        feature("Point", [4, 3], time=SECOND, text="hello"),
        feature("Point", [6, 5], times=[FIRST], category="bar"),
    ]
    content = {"properties": {"timestamp": FIRST, "id": "x"}, **collection(*features)}
    assert stored(trajdb, "a.json", content) == [
        ["a", FIRST, "5", "6", "bar"],
        ["a", SECOND, "3", "4", "hello"],
        ["line", "", "1", "2", "road"],
        ["trip", "", "1", "2"],
    ]


def test_points_that_disagree_on_their_id(trajdb):
    points = collection(
        feature("Point", [2, 1], user="u"), feature("Point", [2, 1], user="u", trip=1), feature("Point", [2, 1])
    )
    assert "feature 2: its id is not in the same property" in refusal(trajdb, "a.json", points)
    assert "feature 3: it has no property 'user'" in refusal(trajdb, "a.json", points, "--id", "user")


def test_a_list_of_times_by_any_name(trajdb):
    line = feature("LineString", TWO, when=[FIRST, SECOND], times=[])
    assert [row[1] for row in stored(trajdb, "a.json", line, "--time", "when")] == [FIRST, SECOND]


def test_bad_features_on_one_line_are_each_counted(trajdb):
    bad = feature("LineString", TWO, "bad", tags="x:-1")
    assert "skipped 2 rows" in trajdb.ingest(
        json.dumps(collection(bad, bad, feature("Point", [2, 1]))), "--skip-bad", name="a.json"
    )


PREAMBLE = "Geolife trajectory\r\nWGS 84\r\nAltitude is in Feet\r\nReserved 3\r\n0,2,255,A,0,0,2,1\r\n0\r\n"


def test_geolife(trajdb):
    content = PREAMBLE + "1,2,0,492,43831.0,2020-01-01,00:00:00\r\n"
    assert stored(trajdb, "trip.plt", content) == [["trip", FIRST, "1", "2"]]
    assert "trip.plt:8: " in refusal(trajdb, "trip.plt", content + "1,2\r\n")


BAD_FILES = {
    "cut.gpx": (GPX[:200].encode("latin-1"), "cut short"),
    "mismatched.gpx": ("<gpx>\n<trk></rte></gpx>", ":2: malformed XML"),
    "latin.gpx": (b"<gpx>\n<name>\xe9 </name></gpx>", "--encoding"),
    "map.osm": ("<osm></osm>", "<osm>, not GPX"),
    "deep.gpx": ("<gpx>" + "<a>" * 100, "limit of 100 levels"),
    "cut.geojson": (json.dumps(TIMED_LINES["coordTimes"])[:-60], "cut short"),
    "malformed.json": ('{\n"type": Feature}', ":2: malformed JSON"),
    "latin.json": (b'{\n"type": "\xe9"}', ":2: byte 0xE9"),
    "records.json": ([{"north": 1, "east": 2}], "not GeoJSON"),
    "deep.json": ("[" * 101, "limit of 100 levels"),
    "wide.json": (feature("Point", [2, 1], **{f"p{n}": n for n in range(10001)}), "limit of 10,000 columns"),
    "bare.plt": ("1,2,0,492,43831.0,2020-01-01,00:00:00\n" * 9, "not GeoLife"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused_even_with_skip_bad(trajdb, name):
    content, cause = BAD_FILES[name]
    message = refusal(trajdb, name, content, "--skip-bad")
    assert name in message and cause in message


@pytest.mark.parametrize(("name", "start"), [("a.json", '{"type": "'), ("a.gpx", '<gpx creator="')])
def test_a_value_past_the_limit(trajdb, name, start):
    assert "limit of 32 MiB" in refusal(trajdb, name, start + "x" * (33 << 20))


def test_files_longer_than_the_reading_window(trajdb):
    count = 9000
    line = feature("LineString", [[n / 100, 1] for n in range(count)], text="é€" * 9, pad="€" * 70000)
    assert len(stored(trajdb, "a.json", json.dumps(line, ensure_ascii=False))) == count
    points = "".join(f'<trkpt lat="1" lon="{n / 100}"><time>{FIRST}</time></trkpt>' for n in range(count))
    assert {row[1] for row in stored(trajdb, "a.gpx", f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>")} == {FIRST}
