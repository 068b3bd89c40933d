"""Units, zones and placeholders of times, and the times of lines."""

import json

import pytest

SEVEN = "2024-05-01T07:00:00Z"  # 1714546800


def times(trajdb, content, *options, name="in.csv"):
    trajdb.database.unlink(missing_ok=True)
    trajdb.ingest(content if isinstance(content, str) else json.dumps(content), *options, name=name)
    return [row[1] for row in trajdb.rows("export")]


def column(*cells, header="time"):
    return f"id,lat,lon,{header}\n" + "".join(f"a,{n},1,{cell}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("header", "cell", "options"),
    [
        ("time", "1714546800000000", []),
        ("time", "1714546800000000999", []),
        ("time", "1.7145468e18", []),
        ("time", "1714546800000", ["--time-format=unix-ms"]),
        ("time", "45413.2916666667", ["--time-format=excel"]),
        ("time", "45413.375", ["--time-format=excel", "--timezone=+02:00"]),
        ("time", "7", ["--time-format=hours since 2024-05-01"]),
        ("time (days since 2024-04-30 07:00)", "1", []),
        ("Time (UTC+2)", "2024-05-01 09:00", []),
        ("time [GMT-03:30]", "2024-05-01 03:30", []),
        ("time_utc+5.5", "2024-05-01 12:30", []),
        ('"Date Time, GMT+02:00"', "5/1/2024 9:00", ["--time-format=%m/%d/%Y %H:%M"]),
        ("time (+0200)", "2024-05-01 09:00", []),
        ("Time (UTC+2)", "2024-05-01T07:00Z", []),
        ("Time (UTC+2)", "1714546800", []),
        ("Time (CET)", "2024-05-01 09:00", ["--timezone=UTC+2"]),
        ("date,Time (UTC+2)", "2024-05-01,09:00", []),
        ("time,utc_offset", "2024-05-01 09:00,+02:00", []),
        ("time,TimeZone", "2024-05-01 02:00,-5", []),
        ("recorded_time,timezone", "2024-05-01 09:00,GMT+2", []),
        ("time,offset", "2024-05-01 09:00,+02:00", []),
        ("time,offset", "2024-05-01 07:00,2", []),
        ("time,zone", "2024-05-01 07:00,B", []),
        ("utc_time,timezone", "2024-05-01 07:00,Europe/Vienna", []),
        ("time,timezoneOffset", "2024-05-01T07:00Z,-240", []),
        ("time,timezone", "2024-05-01 07:00,Europe/Vienna", ["--timezone=UTC"]),
        ("date,hour", "2024-05-01,7", ["--time=date,hour"]),
        ("date,time,half", "2024-05-01,7:00,AM", []),
    ],
)
def test_each_of_these_is_seven_oclock(trajdb, header, cell, options):
    assert times(trajdb, column(cell, header=header), *options) == [SEVEN]


def test_a_row_of_units_for_the_time(trajdb):
    assert times(trajdb, "lat,lon,time\ndeg,deg,minutes since 2024-05-01T06:00:00Z\n1,2,60\n") == [SEVEN]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_column_has_one_unit(trajdb, sign):
    days = {1: ["1973-03-02", "1973-03-05"], -1: ["1966-10-29", "1966-11-01"]}[sign]
    assert [time[:10] for time in times(trajdb, column(sign * 99900000000, sign * 100170000000))] == days


def test_a_unit_from_the_header_or_an_option(trajdb):
    expected = ["1972-03-21T04:26:40Z"]
    assert times(trajdb, column(70000000000, header="timestamp_ms")) == expected
    assert times(trajdb, column(70000000000), "--time-format=unix-ms") == expected
    assert times(trajdb, column(99999999999), "--time-format=unix-s") == ["5138-11-16T09:46:39Z"]


def test_two_sources_with_two_units(trajdb):
    assert "in several units" in trajdb.ingest(column(1714546800, 1714546860000))
    assert [row[1] for row in trajdb.rows("export")] == [SEVEN, "2024-05-01T07:01:00Z"]


def test_a_time_far_from_the_others_is_a_warning(trajdb):
    assert "over 300 years from 1970" in trajdb.ingest(column(1714546800, 99999999999))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (column(45091.3333333333, 45091.5), "a spreadsheet's days; if so, use --time-format excel"),
        (column(45091, 0, 45092), "a spreadsheet's days"),
        (column(2460431.79), "Julian days"),
        (column(70000000000, 70000060000), "unix-ms"),
        (column(638501436000000000), "ticks"),
        (column(1200000000, 1700000000, 1500000000000), "their unit is not clear"),
        (column(5, header="time (s since start)"), "which is not clear"),
        (column("2024-05-01 09:00", header="Time (CEST)"), "in.csv:2: the time has no offset"),
        (column("2024-05-01 09:00,Europe/Wien", header="time,tz"), "the zone 'Europe/Wien'"),
        (column("2024-05-01 09:00,-120", header="time,timezone_offset"), "the zone '-120'"),
        (column("2024-05-01,7", header="date,hour"), "'hour' seems to be a part of the time"),
        (column("2024-05-01,07:30", header="date,heure"), "'heure' seems to be a part of the time"),
        (column("2024-05-01,7:00,PM", header="date,time,half"), "'half' seems to be a part of the time"),
    ],
)
def test_doubtful_times_are_asked_about(trajdb, content, cause):
    assert cause in trajdb.refusal(content, "--skip-bad")


def test_local_times_are_a_warning(trajdb):
    assert "warning: in.csv: the local times" in trajdb.ingest(column("2024-05-01 09:00", header="local_time"))


def test_the_timezone_sets_the_calendar(trajdb):
    trajdb.ingest(column("2024-05-01 23:30", "2024-05-02 00:30"), "--timezone=+02:00", "--split-every=day")
    assert [row[0] for row in trajdb.rows("list")] == ["a#2024-05-01T21:30:00Z", "a#2024-05-01T22:30:00Z"]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--time-format=%Y-%M-%d %H:%M", "has no month"),
        ("--time-format=%Y-%m %H:%M", "has no day"),
        ("--time-format=%F %H:%m:%S", "has no minute"),
        ("--time-format=%F %H:%m", "has the month (%m) twice"),
        ("--time-format=%Y-W%V-%u", "the week would be lost"),
        ("--time-format=yyyy-MM-dd", "takes a strptime pattern"),
    ],
)
def test_options_that_would_give_another_time(trajdb, option, cause):
    assert cause in trajdb.error("ingest", trajdb.write("in.csv", column("2024-05-01 23:50")), option, status=2)


@pytest.mark.parametrize(("pattern", "cell"), [("%Y-%m", "2024-05"), ("%Y %j", "2024 122"), ("%-d.%-m.%Y", "1.5.2024")])
def test_patterns_with_no_gap(trajdb, pattern, cell):
    assert times(trajdb, column(cell), "--time-format", pattern) == ["2024-05-01T00:00:00Z"]


@pytest.mark.parametrize(
    "placeholder",
    [
        "0000-05-01T07:00:00Z",
        "0001-01-01",
        "0",
        "-1",
        "1980-01-06 00:00:12",
        "1899-12-30",
        "9999-12-31",
        "0000-00-00 00:00:00",
    ],
)
def test_a_placeholder_is_no_time_and_moves_no_point(trajdb, placeholder):
    trajdb.ingest(column(SEVEN, placeholder, "2024-05-01T08:00:00Z"))
    assert [row[1:3] for row in trajdb.rows("export")] == [[SEVEN, "0"], ["", "1"], ["2024-05-01T08:00:00Z", "2"]]


@pytest.mark.parametrize("position", [0, 1, 3])
@pytest.mark.parametrize("placeholder", ["1970-01-01T00:00:00Z", "9999-12-31T00:00:00Z"])
def test_a_placeholder_is_no_sign_of_a_second_mover(trajdb, placeholder, position):
    real = [SEVEN, "2024-05-01T08:00:00Z", "2024-05-01T09:00:00Z"]
    stamps = [*real[:position], placeholder, *real[position:]]
    table = "lat,lon,time\n" + "".join(f"{n + 1},1,{stamp}\n" for n, stamp in enumerate(stamps))
    assert times(trajdb, table) == [*real[:position], "", *real[position:]]


def test_a_track_from_such_a_day_keeps_its_times(trajdb):
    assert "" not in times(trajdb, column("1969-12-25", "1970-01-01", "1995-01-01"))
    assert "" not in times(trajdb, column("1901-12-13T20:45:52", "1901-12-13T20:45:53"))


def track(*stamps, kind="trk"):
    tag = {"trk": "trkpt", "rte": "rtept"}[kind]
    points = "".join(f'<{tag} lat="{n}" lon="1"><time>{time}</time></{tag}>' for n, time in enumerate(stamps))
    return f"<gpx><{kind}>{points}</{kind}></gpx>"


def test_a_route_keeps_its_order_and_has_no_times(trajdb):
    trajdb.ingest(track("2021-03-05T10:00:00Z", "2019-07-01T10:00:00Z", kind="rte"), name="a.gpx")
    assert [row[1:3] for row in trajdb.rows("export")] == [["", "0"], ["", "1"]]


def test_changing_a_recorded_order_is_a_warning_and_a_tables_is_counted(trajdb):
    stamps = [SEVEN, "2004-09-15T07:01:00Z"]
    line = {"type": "LineString", "coordinates": [[1, 1], [1, 2]], "datetimes": stamps}
    for name, content in [("a.gpx", track(*stamps)), ("b.json", json.dumps(line))]:
        assert f"changed the recorded order of 1 of the trajectories, such as '{name[0]}'" in trajdb.ingest(
            content, name=name
        )
    notes = trajdb.ingest(column(*stamps), "--replace")
    assert "put the points of 1 trajectory in time order" in notes and "warning" not in notes
    assert "order" not in trajdb.ingest(track(*stamps[::-1]), name="c.gpx")


LATER = "2024-05-01T07:00:15Z"


@pytest.mark.parametrize(
    "cell",
    [
        "[[2, 1, 0, 1714546800], [4, 3, 0, 1714546815]]",
        "[[2, 1, 1714546800000], [4, 3, 1714546815000]]",
        "LINESTRING M (2 1 1714546800, 4 3 1714546815)",
    ],
)
def test_a_last_coordinate_that_is_a_time(trajdb, cell):
    content = f'id,geometry\na,"{cell}"\n'
    assert times(trajdb, content) == [SEVEN, LATER] and times(trajdb, content, "--time=none") == ["", ""]
    if cell[0] == "[":
        assert times(trajdb, {"type": "LineString", "coordinates": json.loads(cell)}, name="a.json") == [SEVEN, LATER]


def test_a_last_coordinate_that_is_text_or_is_no_time(trajdb):
    line = {"type": "LineString", "coordinates": [[2, 1, 0, SEVEN], [4, 3, 0, LATER]]}
    assert times(trajdb, line, name="a.json") == [SEVEN, LATER]
    assert times(trajdb, 'geom\n"LINESTRING ZM (2 1 300 0, 4 3 310 1250.5)"\n') == ["", ""]


@pytest.mark.parametrize("start", ["1714546800", "1714546800000", SEVEN, "01/05/2024 07:00"])
def test_a_lines_time_is_its_first_points_and_the_interval_gives_the_others(trajdb, start):
    settling = "13/05/2024" if "/" in start else start
    content = f'id,timestamp,polyline\na,{start},"[[2,1],[4,3],[nan,nan],[0,0],[6,5]]"\nb,{settling},[]\nc,,"[[2,1]]"\n'
    assert times(trajdb, content, "--skip-zero") == ["", "", "", ""]
    assert times(trajdb, content, "--skip-zero", "--time=timestamp") == [SEVEN, "", "", ""]
    for options in [["--time=timestamp", "--interval=15s"], ["--interval=15s"]]:
        assert times(trajdb, content, "--skip-zero", *options) == [SEVEN, LATER, "2024-05-01T07:01:00Z", ""]


def test_the_same_for_a_feature(trajdb):
    line = {
        "type": "Feature",
        "properties": {"begun": SEVEN},
        "geometry": {"type": "LineString", "coordinates": [[2, 1], [4, 3]]},
    }
    assert times(trajdb, line, "--time=begun", "--interval=15s", name="a.json") == [SEVEN, LATER]
    assert "past the year 9999" in trajdb.error("ingest", "a.json", "--time=begun", "--interval=9000000d")
