"""Plain objects in JSON, Google's Timeline, and encoded polylines."""

import gzip
import json

import pytest

CLEAN = """id,time,lat,lon,keywords
a,2023-06-14T08:00:00Z,47.1,9.5,
a,2023-06-14T08:01:00Z,47.11,-9.504,"[""café"", ""bar""]"
7,2023-06-14T08:02:00Z,-47,9,"{""x"": 0.5}"
"""
POINTS = [
    {"id": "a", "time": "2023-06-14T08:00:00Z", "lat": 47.1, "lon": 9.5},
    {"lon": -9.504, "lat": "47.11", "id": "a", "time": 1686729660, "keywords": ["café", None, "bar"], "extra": [{}]},
    {"id": 7, "time": "2023-06-14T10:02:00+02:00", "lat": -47, "lon": 9, "keywords": {"x": 0.5}},
]


def stored(trajdb, content, *options, name="in.json"):
    trajdb.database.unlink(missing_ok=True)
    trajdb.ingest(content if isinstance(content, (str, bytes)) else json.dumps(content), *options, name=name)
    return trajdb.rows("export")


def refusal(trajdb, content, *options):
    text = content if isinstance(content, (str, bytes)) else json.dumps(content)
    return trajdb.error("ingest", trajdb.write("in.json", text), *options)


def without(point, *keys):
    return {key: value for key, value in point.items() if key not in keys}


def trips(id_first):
    lists = {name: [without(point, "id") for point in POINTS if point["id"] == name] for name in ("a", 7)}
    pairs = [[("trip_id", name), ("timestamp", 5), ("points", points)] for name, points in lists.items()]
    return [dict(members if id_first else reversed(members)) for members in pairs]


def lines(objects, ending="\n"):
    return "".join(json.dumps(one) + ending for one in objects)


def wrapped(key):
    return [{**without(one, "lat", "lon"), key: {"id": 1, "lat": one["lat"], "lng": one["lon"]}} for one in POINTS]


FORMS = {
    "a list": POINTS,
    "indented": json.dumps(POINTS, indent=2, ensure_ascii=False),
    "lines": lines(POINTS),
    "lines from Windows": "\ufeff" + lines(POINTS, "\r\n\r\n"),
    "a list on each line": lines([POINTS[:1], POINTS[1:]]),
    "in a reply": {"timestamp": 5, "status": "ok", "data": {"rows": POINTS}, "links": [{"href": "x"}]},
    "in a wrapper": wrapped("location"),
    "trips": trips(True),
    "trips whose id comes last": lines(trips(False)),
    "trips whose holder has two ids": [{"user_id": 1, **trip} for trip in trips(True)],
    "a geometry beside the id": [
        {**without(one, "lat", "lon"), "geometry": {"type": "Point", "coordinates": [one["lon"], float(one["lat"])]}}
        for one in POINTS
    ],
    "no fix first": [{"id": "a"}, {"id": "a", "lat": None, "lon": None}, *POINTS],
    "half a character that is not used": lines(POINTS).replace('"extra"', '"\\ud83d": "\\\\ud83d \\ude00", "b"'),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_stored_as_the_table_is(trajdb, form):
    expected = trajdb.stored(CLEAN)
    assert stored(trajdb, FORMS[form]) == stored(trajdb, FORMS[form], name="in.txt") == expected


def test_options_name_nested_keys(trajdb):
    points = [{"at": {"n": 1, "e": 2}, "who": {"name": "ann", "age": 30, "zip": "007"}}]
    stored(trajdb, points, "--lat=at.n", "--lon=at.e", "--id=who.name", "--keep=who.age AS age,who.zip AS zip")
    assert trajdb.sql("SELECT id, age, zip FROM trajdb_attribute") == [("ann", 30, "007")]
    place = [{"geometry": {"location": {"lat": 3, "lng": 4}}}]
    assert stored(trajdb, place, "--lat=geometry.location.lat", "--lon=geometry.location.lng")[0][2:4] == ["3", "4"]
    rides = [{"name": name, "track": [{"lat": 1, "lon": 2}]} for name in "xy"]
    assert "in.json:1: a second list of points starts here" in refusal(trajdb, rides)
    assert [row[0] for row in stored(trajdb, rides, "--id=parent.name")] == ["x", "y"]
    assert "no column 'absent' for --text" in refusal(trajdb, POINTS, "--text=absent")


def test_several_lists_with_positions_need_a_choice(trajdb):
    reply = {"lat": 1, "lon": 2, "results": [{"lat": 3, "lon": 4}]}
    assert refusal(trajdb, reply).endswith("choose with --layer among 'results', '.'")
    assert [stored(trajdb, reply, "--layer", layer)[0][2] for layer in (".", "results")] == ["1", "3"]


AT = {"lat": 1.5, "lon": 2.5}
AMBIGUOUS = {
    "a list far down": (
        {"a": [{**AT, "x": "x" * 999}] * 5000, "b": [AT]},
        "choose with --layer among 'a', 'b'",
        ("--layer=b", ["in"]),
    ),
    "lists in a list": ([[AT], [AT]], "a second list of points starts here", ("--id=none", ["in", "in"])),
    "the points have ids too": (
        [{"trip_id": trip, "points": [{**AT, "id": 1}]} for trip in "ab"],
        "both 'id' and 'parent.trip_id' could be the id",
        ("--id=parent.trip_id", ["a", "b"]),
    ),
    "the legs have ids too": (
        [{"trip_id": trip, "legs": [{"id": 1, "points": [AT]}]} for trip in "ab"],
        "both 'parent.id' and 'parent.parent.trip_id' could be the id",
        ("--id=parent.parent.trip_id", ["a", "b"]),
    ),
    "two positions": (
        [{**AT, "location": {"lat": 3, "lon": 4}}],
        "'lat' comes twice, the second time as 'location.lat'",
        ("--lat=lat --lon=lon", ["in"]),
    ),
    "other keys": (
        [AT, {"latitude": 3, "longitude": 4}],
        "object 2: its position is under other keys",
        ("--skip-bad", ["in"]),
    ),
}


@pytest.mark.parametrize("case", AMBIGUOUS)
def test_what_is_ambiguous_is_asked_about(trajdb, case):
    content, question, (answer, ids) = AMBIGUOUS[case]
    assert question in refusal(trajdb, content)
    assert [row[0] for row in stored(trajdb, content, *answer.split())] == ids


def test_geojson_stays_geojson_whatever_else_it_holds(trajdb):
    line = {"type": "LineString", "coordinates": [[16, 48], [17, 49]]}
    late = {"stops": [AT] * 5000, "type": "FeatureCollection", "features": [{"geometry": line}]}
    for content in ({"properties": {"stops": [AT]}, **line}, late):
        assert [row[2] for row in stored(trajdb, content)] == ["48", "49"]


def test_a_number_too_large_for_a_double_matters_only_where_it_is_used(trajdb):
    feature = (
        '{"type": "Feature", "properties": {"speed": 1e999}, "geometry": {"type": "Point", "coordinates": [1, 2]}}'
    )
    assert stored(trajdb, feature)[0][2:4] == ["2", "1"]
    assert "its coordinates are not" in refusal(trajdb, feature.replace("[1, 2]", "[1, 1e999]"))


def test_a_late_key_may_add_words_but_not_change_the_id(trajdb):
    start = [{"user": "u", "lat": 1.5, "lon": 2.5}] * 5000
    assert stored(trajdb, [*start, {**start[0], "text": "late"}])[-1][5] == "late"
    message = refusal(trajdb, lines([*start, {**start[0], "trip_id": 1}]))
    assert "in.json:5001: its key 'trip_id' changes which key is the id" in message


def test_a_pair_of_surrogates_is_whole_wherever_the_reading_pauses(trajdb):
    points = [{"lat": 1, "lon": 2, "text": "😀" * 700 + "x" * (number % 13)} for number in range(200)]
    assert [row[5] for row in stored(trajdb, points)] == [point["text"] for point in points]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"lat": "x", "lon": 2}', "in.json:2: object 2: column 'lat': 'x' is not a number"),
        ('{"lat": 1, "lon": 2, "text": "\\ud83d"}', "in.json:2: object 2: 'text' has an escape for a NUL or half"),
        ('{"lat": NaN, "lon": 2}', "in.json:2: malformed JSON: it has NaN"),
        ('{"lat": 1, "lon', "in.json:2: the JSON is cut short"),
    ],
)
def test_a_fault_names_its_place_and_can_be_skipped(trajdb, bad, cause):
    text = '{"rows": [{"lat": 1, "lon": 2},\n' + bad + "]}" * bad.endswith("}")
    assert cause in refusal(trajdb, text)
    assert len(stored(trajdb, text, "--skip-bad")) == 1


@pytest.mark.parametrize(
    ("start", "filler", "limit"),
    [
        ('{"lat": 1, "lon": 2}{"a": [1', f', "{"x" * 9999}"', "the object is past the limit of 256 MiB"),
        ('{"lat": 1, "lon": 2}[null', " " * 9999 + ",null", "no string or number in 256 MiB"),
    ],
    ids=["object", "nulls"],
)
def test_what_never_ends_is_refused(trajdb, start, filler, limit):
    if trajdb.sanitizer():
        pytest.skip("it takes a minute under a sanitizer")
    assert limit in refusal(trajdb, gzip.compress(start.encode()) + gzip.compress(filler.encode() * 100) * 300)


def test_too_many_keys(trajdb):
    for key, limit in [("k", "limit of 10,000 columns"), ("time", "too many different keys")]:
        assert limit in refusal(trajdb, lines({"lat": 1, "lon": 2, "t": 1e9, f"{key}{n}": 1} for n in range(10001)))


def test_a_folder_passes_over_json_that_has_no_points(trajdb):
    (trajdb.folder / "in").mkdir()
    trajdb.write("in/a.jsonl", lines(POINTS))
    trajdb.write("in/settings.json", '{"legend": [{"position": "left"}]}')
    assert "added 2 trajectories" in trajdb.run("ingest", "in")[1]


# ---- Google's Timeline ----

NINE, TEN, ELEVEN = (f"2023-06-14T{hour:02}:00:00.000+02:00" for hour in (9, 10, 11))
DAY = [["07:00", "47.1", "-9.5"], ["08:00", "47.1", "-9.5"], ["08:00", "47.2", "-9.6"], ["08:30", "47.3", "-9.7"]]
DAY += [["09:00", "47.4", "-9.8"]]


def segments(place, point):
    visit = {"hierarchyLevel": 0, "topCandidate": {"placeLocation": place(47.1, -9.5)}}
    mall = {"hierarchyLevel": 1, "topCandidate": {"placeLocation": place(1, 1)}}
    district = {**mall, "hierarchyLevel": "2"}
    return [
        {"startTime": NINE, "endTime": TEN, "visit": district},
        {"endTime": ELEVEN, "timelinePath": [point], "startTime": TEN},
        {"startTime": NINE, "endTime": TEN, "visit": visit},
        {"startTime": NINE, "endTime": TEN, "visit": mall},
        {"startTime": TEN, "endTime": ELEVEN, "activity": {"start": place(47.2, -9.6), "end": place(47.4, -9.8)}},
    ]


def e7(lat, lon, names=("latitudeE7", "longitudeE7")):
    return {names[0]: round(float(lat) * 1e7), names[1]: round(float(lon) * 1e7) % 2**32}


HALF_PAST = "2023-06-14T08:30:00Z"
SHORT = ("latE7", "lngE7")
TIMELINES = {
    "Android": {
        "semanticSegments": segments(
            lambda lat, lon: {"latLng": f"{lat}°, {lon}°"}, {"point": "47.3°, -9.7°", "time": HALF_PAST}
        ),
        "rawSignals": [{"position": {"LatLng": "1°, 1°", "timestamp": TEN}}, {"wifiScan": {}}],
        "userLocationProfile": {"frequentPlaces": [{"placeLocation": "1°, 1°"}]},
    },
    "iOS": segments(
        lambda lat, lon: f"geo:{lat},{lon}", {"point": "geo:47.3,-9.7", "durationMinutesOffsetFromStartTime": "30"}
    ),
    "raw signals": {
        "rawSignals": [{"position": {"LatLng": f"{y}°, {x}°", "timestamp": f"2023-06-14T{t}Z"}} for t, y, x in DAY]
    },
    "Records": {
        "locations": [
            {**e7(y, x), "timestamp": f"2023-06-14T{t}Z", "activity": [{"timestamp": NINE}]} for t, y, x in DAY[:-1]
        ]
        + [{**e7(47.4, -9.8), "timestampMs": "1686733200000"}]
    },
    "Edits": {
        "timelineEdits": [
            {"rawSignal": {"signal": {"position": {"point": e7(y, x, SHORT), "timestamp": f"2023-06-14T{t}Z"}}}}
            for t, y, x in DAY
        ]
    },
    "Semantic": {
        "timelineObjects": [
            {"placeVisit": {"location": e7(47.1, -9.5), "duration": {"startTimestamp": NINE, "endTimestamp": TEN}}},
            {
                "activitySegment": {
                    "startLocation": e7(47.2, -9.6),
                    "endLocation": e7(47.4, -9.8),
                    "duration": {"startTimestamp": TEN, "endTimestampMs": "1686733200000"},
                    "waypointPath": {"waypoints": [e7(1, 1, SHORT)]},
                    "simplifiedRawPath": {"points": [{**e7(47.3, -9.7, SHORT), "timestamp": HALF_PAST}]},
                }
            },
        ]
    },
}


@pytest.mark.parametrize("kind", TIMELINES)
def test_each_export_of_a_timeline_gives_the_same_day(trajdb, kind):
    assert [row[:4] for row in stored(trajdb, TIMELINES[kind])] == [
        ["in", f"2023-06-14T{time}:00Z", lat, lon] for time, lat, lon in DAY
    ]


def test_a_damaged_timeline(trajdb):
    text = json.dumps(TIMELINES["Records"], indent=1)
    assert "the JSON is cut short" in refusal(trajdb, text[:-30])
    assert len(stored(trajdb, text[:-30], "--skip-bad")) == 4
    assert "in.json:3: 'x' is not a number" in refusal(trajdb, text.replace("471000000", '"x"', 1))


# ---- Encoded polylines ----

POLYLINE = "_p~iF~ps|U_ulLnnqC_mqNvxq`@"  # the example of Google's specification
VERTICES = [["38.5", "-120.2"], ["40.7", "-120.95"], ["43.252", "-126.453"]]
SIX_DIGITS = "_izlhA~rlgdF_{geC~ywl@_kwzCn`{nI"


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (f"id,polyline\na,{POLYLINE}\n", []),
        (f"id,route\na,{POLYLINE}\n", ["--geometry=route"]),
        (f"id,polyline6\na,{SIX_DIGITS}\n", []),
        (f"id,shape\na,{SIX_DIGITS}\n", ["--geometry=shape", "--polyline-digits=6"]),
        ([{"id": "a", "map": {"id": "m", "summary_polyline": POLYLINE}}], []),
        ({"routes": [{"id": "a", "overview_polyline": {"points": POLYLINE}}]}, []),
    ],
)
def test_polylines(trajdb, content, options):
    assert stored(trajdb, content, *options, name="in.txt") == [["a", "", *vertex, "", ""] for vertex in VERTICES]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [(POLYLINE[:-1], "is cut short"), (SIX_DIGITS, "give --polyline-digits 6"), ("NONE", "does not fit a geometry")],
)
def test_a_bad_polyline(trajdb, cell, cause):
    message = trajdb.refusal(f"id,polyline\na,{POLYLINE}\nb,{cell}\n")
    assert "in.csv:3: column 'polyline': " in message and cause in message
