"""Files that break off, were joined, are binary or are empty, and options that a file has no use for."""

import gzip
import json

import pytest

POINTS = "".join(f'<trkpt lat="{n}" lon="1"><time>2024-05-01T07:00:0{n}Z</time></trkpt>\n' for n in range(1, 4))
GPX = f"<gpx>\n<trk><name>Walk</name><trkseg>\n{POINTS}</trkseg></trk></gpx>"
FEATURES = [{"type": "Feature", "geometry": {"type": "Point", "coordinates": [1, n]}} for n in range(1, 4)]
GEOJSON = json.dumps({"type": "FeatureCollection", "features": FEATURES})

BROKEN = {
    "cut.gpx": (GPX[: GPX.index('lat="3') + 5], "cut short", 2),
    "in_a_point.gpx": (GPX[: GPX.index("07:00:03")], "cut short", 2),
    "zeros.gpx": (GPX[: GPX.index('<trkpt lat="3')] + "\0" * 99, "NUL byte", 2),
    "mismatched.gpx": (GPX.replace("</trkseg>", ""), "mismatched tag", 3),
    "ampersand.gpx": (GPX.replace("Walk", "Tea & hills &amp; &#38;"), "bare ampersand", 3),
    "link.gpx": (GPX.replace("<name>", '<link href="a?b=1&c=2"/><name>&nbsp;'), "bare ampersand", 3),
    "packed.gpx.gz": (gzip.compress(GPX.encode())[:-4], "compressed data is cut short", 3),
    "cut.geojson": (GEOJSON[:-9], "cut short", 2),
    "malformed.geojson": (GEOJSON.replace("[1, 3]", "[1 3]"), "malformed JSON", 2),
    "latin.geojson": (GEOJSON.encode().replace(b"[1, 3]", b'"\xe9"'), "byte 0xE9", 2),
}


@pytest.mark.parametrize("name", BROKEN)
def test_one_broken_file_need_not_stop_a_folder(trajdb, name):
    content, cause, points = BROKEN[name]
    (trajdb.folder / "days").mkdir()
    trajdb.write(f"days/{name}", content)
    trajdb.write("days/whole.gpx", GPX)
    message = trajdb.error("ingest", "days")
    assert name in message and cause in message and "--skip-bad" in message
    assert "--encoding" not in message or name == "latin.geojson"
    notes = trajdb.run("ingest", "days", "--skip-bad")[1]
    assert any(line.startswith("warning") and name in line for line in notes.splitlines())
    stem = name.split(".")[0]
    assert [row[2] for row in trajdb.rows("export", stem)] == ["1", "2", "3"][:points]
    assert len(trajdb.rows("export", "whole")) == 3


@pytest.mark.parametrize(
    "extra",
    [
        "<v:time>1714561200</v:time>",
        '<time xmlns="urn:vendor">1714561200</time>',
        "<undeclared:time>1714561200</undeclared:time>",
        '</trkpt><extensions><trkpt lat="9" lon="9"/></extensions><trkpt>',
    ],
)
def test_other_namespaces_in_gpx(trajdb, extra):
    own = "http://www.topografix.com/GPX/1/0"
    root = f'<gpx xmlns="{own}" xmlns:g="{own}" xmlns:v="urn:vendor">'
    point = f'<trkpt lat="1" lon="2"><g:time>2024-05-01T09:00:00Z</g:time>{extra}</trkpt>'
    trajdb.ingest(f'{root}<trk xmlns=""><trkseg>{point}</trkseg></trk></gpx>', name="a.gpx")
    assert [row[1:3] for row in trajdb.rows("export")] == [["2024-05-01T09:00:00Z", "1"]]


STAMPS = ["2024-05-01T09:00:00Z", "2024-05-01T10:00:00Z"]
PIECES = [{"coordinates": [[1, n + 1]], "datetimes": [stamp]} for n, stamp in enumerate(STAMPS)]


@pytest.mark.parametrize(
    "content",
    [
        {"type": "Feature", "temporalGeometry": {"type": "MovingPoint", "sequences": PIECES}},
        {"type": "MovingGeomPoint", "crs": {"properties": {"name": "EPSG:4326"}}, "sequences": PIECES},
        {
            "temporalGeometry": {
                "type": "MovingGeometryCollection",
                "prisms": [{"type": "MovingPoint", **p} for p in PIECES],
            }
        },
        {"properties": {"times": STAMPS}, "geometry": {"type": "MultiPoint", "coordinates": [[1, 1], [1, 2]]}},
    ],
)
def test_tracks_in_pieces(trajdb, content):
    trajdb.ingest(json.dumps(content), name="a.json")
    assert [row[:3] for row in trajdb.rows("export")] == [["a", STAMPS[0], "1"], ["a", STAMPS[1], "2"]]


def test_a_sequence_with_record_separators(trajdb):
    content = "".join(f"\x1e{json.dumps(FEATURES[n % 3])}\n" for n in range(3000))
    (trajdb.folder / "days").mkdir()
    trajdb.write("days/a.geojsons", content)
    trajdb.run("ingest", "days")
    trajdb.run("ingest", "-", stdin=content)
    assert [row[:2] for row in trajdb.rows("list")] == [["a", "3000"], ["stdin", "3000"]]


@pytest.mark.parametrize("value", ['["{}"', '{{"a": "{}"'])
def test_the_limit_on_properties_holds_for_those_that_are_ignored(trajdb, value):
    """The second feature's unknown property is not even kept."""
    item = "x" * (1 << 20)
    start = f'[{json.dumps(FEATURES[0])}, {{"properties": {{"unused": {value.format(item)}'
    more = gzip.compress((f', "{item}"' + (": 1" if "a" in value else "")).encode())
    name = trajdb.write("a.json.gz", gzip.compress(start.encode()) + more * 260)
    assert "the properties are past the limit of 256 MiB" in trajdb.error("ingest", name, "--skip-bad")


@pytest.mark.parametrize("start", ["", "\ufeff", "A title\n"])
def test_tables_that_were_joined(trajdb, start):
    one = start + '"lat",lon\ndeg,deg\n{},2\n'
    assert [row[2] for row in trajdb.stored(one.format(1) + one.format(3))] == ["1", "3"]


def test_a_second_table_with_other_columns(trajdb):
    assert "in.csv:3: another header starts here" in trajdb.refusal("lat,lon\n1,2\nlon,lat\n2,1\n", "--skip-bad")


@pytest.mark.parametrize("gap", ["NA", "NULL", "null", "\\N", "NaN", "#N/A", "None"])
def test_a_spelled_gap_is_empty_unless_it_is_quoted(trajdb, gap):
    header = "id,time,lat,lon,keywords,text\n"
    assert trajdb.stored(f"{header}a,{gap},1,2,{gap},{gap}\nb,,{gap},{gap},,\n") == [["a", "", "1", "2", "", ""]]
    assert f"in.csv:3: column 'id': the id is empty, since {gap}" in trajdb.refusal(f"{header}a,,1,2,,\n{gap},,1,2,,\n")
    quoted = f'"{gap}",,1,2,"{gap}","{gap}"\n'
    trajdb.stored(header + quoted)
    assert trajdb.run("export")[0].endswith("\n" + quoted)


@pytest.mark.parametrize("separator", ["\t", ",", "|"])
def test_stray_quotes_swallow_no_rows(trajdb, separator):
    rows = ["id lat lon text", 'a 1 1 "Best', "a 2 2 opera", 'b 3 3 12"', "c 4 4 zoo"]
    content = "\n".join(rows).replace(" ", separator)
    assert "in.csv:2: a quote opens here and takes in later lines" in trajdb.refusal(content, "--skip-bad")
    assert len(trajdb.stored(content.replace("\na", '\n"a"', 1))) == 2


def test_text_that_looks_like_rows_survives_an_export(trajdb):
    first = trajdb.stored('id,lat,lon,text\n"a",1,2,"x\nb,,3,4,,y"\n')
    assert first[0][5] == "x\nb,,3,4,,y" and trajdb.stored(trajdb.run("export")[0]) == first


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (b"PAR1\x15\x04", "a Parquet file"),
        (b"ARROW1", "an Arrow or Feather file, which trajdb does not read; read it in Python"),
        (b"\0\0\x27\x0a", "a Shapefile"),
        (b"\xfd7zXZ", "xz -dc"),
        (b"\x01\x02\x03\x04", "convert it to CSV, GPX or GeoJSON"),
    ],
)
def test_a_binary_file_is_named(trajdb, start, cause):
    for content in [start + bytes(200), gzip.compress(start + bytes(200))]:
        message = trajdb.refusal(content)
        assert cause in message and "utf-16" not in message.lower()


def test_a_header_that_starts_like_a_signature(trajdb):
    assert len(trajdb.stored("PAR1,lat,lon\nx,1,2\n")) == 1


@pytest.mark.parametrize("row", ["a,x,2,", "a,1,2,cafe:-1"])
def test_a_bad_row_mentions_the_option_that_skips_it(trajdb, row):
    assert "--skip-bad" in trajdb.refusal(f"id,lat,lon,keywords\n{row}\n")


EMPTY = {
    "nothing.csv": "",
    "header.csv": "id,lat,lon\n",
    "no_fix.csv": "id,lat,lon\na,,\n",
    "nothing.gpx": "\n",
    "root.gpx": "<gpx/>",
    "collection.json": '{"type": "FeatureCollection", "features": []}',
    "list.json": "[]",
}


@pytest.mark.parametrize("name", EMPTY)
def test_an_empty_batch_to_append_is_no_error(trajdb, name):
    trajdb.error("ingest", trajdb.write(name, EMPTY[name]))
    assert "added 0 trajectories" in trajdb.run("ingest", name, "--append")[1]
    assert trajdb.rows("list") == []
    trajdb.ingest("id,lat,lon\na,1,2\n", "--append")
    before = trajdb.database.read_bytes()
    trajdb.run("ingest", name, "--append")
    assert trajdb.database.read_bytes() == before


def test_what_else_an_append_takes_for_empty(trajdb):
    assert "dropped 1 trajectory" in trajdb.ingest("id,lat,lon\na,1,2\n", "--append", "--min-points=2")
    assert "warning: the first bad row" in trajdb.ingest("id,lat,lon\na,x,2\n", "--append", "--skip-bad")
    assert "no header" in trajdb.refusal("a,b\n1,2\n", "--append")


@pytest.mark.parametrize(
    ("name", "content", "option"),
    [
        ("a.gpx", GPX, "--id=name"),
        ("a.gpx", GPX, "--text=name"),
        ("a.gpx", GPX, "--time=ele"),
        ("a.gpx", GPX, "--interval=1s"),
        ("a.json", GEOJSON, "--lat=y"),
        ("a.json", GEOJSON, "--columns=lat,lon"),
        ("a.json", GEOJSON, "--hemisphere=ns"),
        ("a.csv", "lat,lon,when\n1,2,01/05/24\n", "--time-format=%d/%m/%y"),
        ("a.csv", "lat,lon\n1,2\n", "--timezone=+02:00"),
        ("a.csv", "lat,lon,time\n1,2,2024-05-01\n", "--interval=1s"),
        ("a.csv", 'wkt\n"LINESTRING(1 2,3 4)"\n', "--interval=1s"),
    ],
)
def test_an_option_that_has_no_effect_is_refused(trajdb, name, content, option):
    message = trajdb.error("ingest", trajdb.write(name, content), option, status=2)
    assert f"{option.split('=')[0]} has no effect" in message


def test_an_option_need_suit_only_one_of_the_files(trajdb):
    trajdb.run("ingest", trajdb.write("a.gpx", GPX), trajdb.write("b.csv", "who,lat,lon\nx,1,2\n"), "--id=who")
    assert [row[0] for row in trajdb.rows("list")] == ["a", "x"]
    assert "the time has no date" in trajdb.refusal("lat,lon,at\n1,2,09:00\n", "--time=at")


@pytest.mark.parametrize("label", ["Total", "TOTAL", "Grand Total", "Average"])
def test_a_spreadsheets_total_is_no_point(trajdb, label):
    points = "id,lat,lon\nA,1,2\nA,3,4\n"
    assert "in.csv:4: the last row seems to be a spreadsheet's total" in trajdb.refusal(f"{points}{label},4,6\n,,\n")
    assert len(trajdb.stored(f"{points}{label},4,6\n{label},5,6\n")) == 4
    stored = trajdb.stored(f'{points}"{label}",4,6\n')
    assert stored[-1][:4] == [label, "", "4", "6"]
    assert trajdb.stored(trajdb.run("export")[0]) == stored
