"""Values, their order, bad rows and limits."""

import pytest

HEADER = "id,time,lat,lon,keywords\n"
GOOD = "a,1700000000,1,2,\n"


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("2024-02-29", "2024-02-29T00:00:00Z"),
        ("2024-02-29 13:14", "2024-02-29T13:14:00Z"),
        ("2024-02-29t13:14:15.5z", "2024-02-29T13:14:15.500Z"),
        ("2024-02-29T13:14:15.123456789", "2024-02-29T13:14:15.123456Z"),
        ('"2024-02-29T13:14:15,25"', "2024-02-29T13:14:15.250Z"),
        ("2024-03-01T00:30:00+05:45", "2024-02-29T18:45:00Z"),
        ("2024-12-31 23:00:00 -0130", "2025-01-01T00:30:00Z"),
        ("2008-12-11 04:42:14+00", "2008-12-11T04:42:14Z"),
        ("2008-12-11 04:42:14 UTC", "2008-12-11T04:42:14Z"),
        ("20240229T131415Z", "2024-02-29T13:14:15Z"),
        ("2016-12-31T23:59:60Z", "2017-01-01T00:00:00Z"),
        ("2016-12-31T24:00:00", "2017-01-01T00:00:00Z"),
        ("1862-05-15", "1862-05-15T00:00:00Z"),
        ("1900-03-01", "1900-03-01T00:00:00Z"),
        ("0001-01-01", "0001-01-01T00:00:00Z"),
        ("1969-12-31T23:59:59.999999", "1969-12-31T23:59:59.999999Z"),
        ("1700000000", "2023-11-14T22:13:20Z"),
        ("1700000000.000001", "2023-11-14T22:13:20.000001Z"),
        ("1.7e9", "2023-11-14T22:13:20Z"),
        ("9999999999", "2286-11-20T17:46:39Z"),
        ("100000000000", "1973-03-03T09:46:40Z"),
        ("1700000000123.5", "2023-11-14T22:13:20.123500Z"),
        ("-1.5", "1969-12-31T23:59:58.500Z"),
        ("2013/1/13 9:24", "2013-01-13T09:24:00Z"),
        ("2013. 1. 2. 9:24", "2013-01-02T09:24:00Z"),
        ("2013:01:02 09:24:05", "2013-01-02T09:24:05Z"),
        ("13.01.2013", "2013-01-13T00:00:00Z"),
        ("01.02.2013 09:24", "2013-02-01T09:24:00Z"),
        ("13/01/2013 12:05 AM", "2013-01-13T00:05:00Z"),
        ("1-13-2013 12:05:07.5 p.m.", "2013-01-13T12:05:07.500Z"),
        ("1/13/2013 9:24\u202fPM", "2013-01-13T21:24:00Z"),
        ("04/04/2013", "2013-04-04T00:00:00Z"),
        ("2013-01-13 9 PM", "2013-01-13T21:00:00Z"),
        ("2-JAN-2013 09:24", "2013-01-02T09:24:00Z"),
        ("02Jan2013:09:24:00", "2013-01-02T09:24:00Z"),
        ('"Sept. 3rd, 2013 at 9:24 pm"', "2013-09-03T21:24:00Z"),
        ('"Sun, 13 Jan 2013 09:24:00 GMT"', "2013-01-13T09:24:00Z"),
        ("Tue Apr 03 18:00:09 -0400 2012", "2012-04-03T22:00:09Z"),
        ("Tue Apr  3 18:00:09 2012", "2012-04-03T18:00:09Z"),
        ("Sun Jan 13 2013 09:24:00 GMT+0100 (Central European Time)", "2013-01-13T08:24:00Z"),
        ("2013-01-13 09:24:00 +0100 CET", "2013-01-13T08:24:00Z"),
        ("2013-01-13 09:24 UTC-5", "2013-01-13T14:24:00Z"),
        ("", ""),
        ("NA", ""),
    ],
)
def test_times(trajdb, written, stored):
    assert trajdb.stored(f"{HEADER}a,{written},1,2,\n")[0][1] == stored


@pytest.mark.parametrize(
    "written",
    [
        "1/13/13",
        "13-Jan-13",
        "2013-01-13 09:24 EST",
        "2013-01-13 09.24",
        "30.02.2013",
        "13/13/2013",
        "1/13/2013 13:00 AM",
    ],
)
def test_times_that_could_be_misread(trajdb, written):
    message = trajdb.refusal(f"{HEADER}a,{written},1,2,\n")
    assert "in.csv:2: column 'time'" in message and "--time-format" in message


def dates(*written):
    return HEADER + "".join(f"t{number},{date},1,2,\n" for number, date in enumerate(written))


@pytest.mark.parametrize(
    ("settling", "stored"), [("13/04/2021", "2021-04-02T23:30"), ("04/13/2021", "2021-03-03T23:30")]
)
def test_any_row_settles_the_order_of_day_and_month(trajdb, settling, stored):
    either = "03/04/2021 00:30+01:00"
    assert [row[1][:16] for row in trajdb.stored(dates(either, settling, either))] == [
        stored,
        "2021-04-13T00:00",
        stored,
    ]
    assert trajdb.stored(dates(either) + f"no fix,{settling},,,\n")[0][1][:16] == stored


def test_an_order_that_is_not_settled_or_not_kept_to(trajdb):
    message = trajdb.refusal(dates("04/04/2021", "03/04/2021"), "--skip-bad")
    assert "in.csv:3: '03/04/2021' could have the day or the month first" in message and "--time-format" in message
    assert "in.csv:3: the date has its day first, but on line 2" in trajdb.refusal(
        dates("4/13/2021", "13/4/2021"), "--skip-bad"
    )
    # One file says nothing about another.
    assert "b.csv:2" in trajdb.error(
        "ingest", trajdb.write("a.csv", dates("13/04/2021")), trajdb.write("b.csv", dates("03/04/2021"))
    )


@pytest.mark.parametrize(
    ("date", "time"),
    [
        ("2024-05-02", "1899-12-31 09:00:00"),
        ("2024-05-02 00:00:00", "9:00"),
        ("2024-05-02", "0900"),
        ("2024-05-01", "1714640400"),
    ],
)
def test_a_date_beside_a_time(trajdb, date, time):
    assert trajdb.stored(f"date,time,lat,lon\n{date},{time},1,2\n")[0][1] == "2024-05-02T09:00:00Z"


@pytest.mark.parametrize("time", ["10", "1970-01-01 09:00"])
def test_a_time_that_is_not_of_its_date(trajdb, time):
    assert "not a time of day on '2024-05-02'" in trajdb.refusal(f"date,time,lat,lon\n2024-05-02,{time},1,2\n")


def test_a_date_without_its_time_still_settles_the_order(trajdb):
    assert trajdb.stored("date,time,lat,lon\n03/04/2021,9:00,1,2\n13/04/2021,,1,2\n")[0][1] == "2021-04-03T09:00:00Z"


@pytest.mark.parametrize("written", [["20240501.0"], ["20240501090000", "0", "20240501090100"]])
def test_dates_without_dashes_in_disguise(trajdb, written):
    assert "dates without dashes" in trajdb.refusal(dates(*written))


def test_small_numbers_across_files(trajdb):
    assert "minutes of the day" in trajdb.error(
        "ingest", trajdb.write("a.csv", dates(500)), trajdb.write("b.csv", dates(100))
    )


def test_patterns_that_would_give_another_time(trajdb):
    assert "four digits" in trajdb.refusal(dates("01/05/24"), "--time-format", "%d/%m/%Y")
    for pattern in ("%F %H:%M %p", "%F %I:%M"):
        assert "go together" in trajdb.error("ingest", "in.csv", "--time-format", pattern, status=2)


def test_a_pattern_with_a_fraction(trajdb):
    stored = trajdb.stored(dates("03/04/21 01:02:03.25 PM"), "--time-format", "%d/%m/%y %I:%M:%S.%f %p")
    assert stored[0][1] == "2021-04-03T13:02:03.250Z"


def test_time_format(trajdb):
    content = f"{HEADER}a,03/04/2021 05:06 +0100,1,2,\n"
    assert "--time-format" in trajdb.refusal(content)
    assert trajdb.stored(content, "--time-format", "%d/%m/%Y %H:%M %z")[0][1] == "2021-04-03T04:06:00Z"
    assert "does not fit" in trajdb.refusal(content, "--time-format", "%d/%m/%Y")


@pytest.mark.parametrize(
    ("written", "pattern"), [("20210304", "%Y%m%d"), ("2021030400", "%Y%m%d%H"), ("20210304000000", "%Y%m%d%H%M%S")]
)
def test_dates_without_dashes_are_not_taken_for_unix_times(trajdb, written, pattern):
    content = f"{HEADER}a,{written},1,2,\n"
    assert "--time-format unix" in trajdb.refusal(content, "--skip-bad")
    assert trajdb.stored(content, "--time-format", pattern)[0][1] == "2021-03-04T00:00:00Z"
    assert len(trajdb.stored(content + "a,20219999,1,2,\n", "--time-format", "unix")) == 2


def test_one_number_like_a_date_among_others_is_unix_time(trajdb):
    assert trajdb.stored(f"{HEADER}a,2021030400,1,2,\na,2021030450,1,2,\n")[0][1] == "2034-01-16T13:20:00Z"


def test_patterns_that_would_lose_part_of_a_time(trajdb):
    assert "with a year" in trajdb.refusal(f"{HEADER}a,23:50,1,2,\n", "--time-format", "%H:%M")
    assert "ignore the zone" in trajdb.error("ingest", "in.csv", "--time-format", "%F %R %Z", status=2)


def test_only_a_whole_column_of_bare_times_is_ignored(trajdb):
    assert "--time-format" in trajdb.refusal(f"{HEADER}a,10:30 05/04/2021,1,2,\n")
    assert "in.csv:2: the time has no date" in trajdb.refusal(f"{HEADER}a,10:30,1,2,\n{GOOD}", "--skip-bad")


def test_a_date_and_a_time_column_need_both_cells(trajdb):
    header = "id,date,time,lat,lon\n"
    assert [row[1] for row in trajdb.stored(f"{header}a,2020-01-01,,1,2\na,NA,NA,1,2\n")] == ["", ""]
    assert "in.csv:2: column 'date'" in trajdb.refusal(f"{header}b,,10:30,1,2\n")


def latitudes(trajdb, rows, *options):
    content = "id,time,lat,lon\n" + "".join(f"{name},{time},{n},0.5\n" for n, (name, time) in enumerate(rows))
    return [int(row[2]) for row in trajdb.stored(content, *options)]


def test_points_sort_by_time_and_equal_times_keep_their_order(trajdb):
    rows = [("b", "2020-01-02"), ("a", "2020-01-03"), ("b", "2020-01-01"), ("a", "2020-01-01"), ("b", "2020-01-01")]
    assert latitudes(trajdb, rows) == [3, 1, 2, 4, 0]


def test_order_is_by_utc(trajdb):
    assert latitudes(trajdb, [("a", "2023-10-29T02:15+01:00"), ("a", "2023-10-29T02:45+02:00")]) == [1, 0]


def test_one_point_without_a_time_keeps_the_files_order(trajdb):
    assert latitudes(trajdb, [("a", "2020-01-02"), ("a", ""), ("a", "2020-01-01")]) == [0, 1, 2]


def test_bare_times_of_day_are_ignored(trajdb):
    assert latitudes(trajdb, [("a", "23:59:00"), ("a", "0:01:00")]) == [0, 1]
    assert "no dates" in trajdb.run("ingest", "in.csv")[1]


def test_small_numbers_reorder_only_when_asked(trajdb):
    rows = [("a", 1439), ("a", 5)]
    assert latitudes(trajdb, rows, "--time-format", "unix") == [1, 0]
    assert "--time-format unix" in trajdb.error("ingest", "in.csv")


def test_rows_with_one_id_join_across_files(trajdb):
    trajdb.run(
        "ingest",
        trajdb.write("1.csv", f"{HEADER}a,2020-01-02,1,2,\n"),
        trajdb.write("2.csv", "lon,lat,t,id\n4,3,2020-01-01,a\n"),
    )
    assert [row[2] for row in trajdb.rows("export")] == ["3", "1"]


def test_ids_stay_as_typed_and_sort_by_bytes(trajdb):
    ids = ["007", "3946e9", "7", "7.0", "NA", "Z", "a", "é"]
    assert [row[0] for row in trajdb.stored(HEADER + "".join(f'"{name}",,1,2,\n' for name in reversed(ids)))] == ids


def test_coordinates_lose_nothing(trajdb):
    values = ["40.719810375488535", "-0.1", "0.30000000000000004", "90", "1e-300", "0.000001"]
    assert [row[2] for row in trajdb.stored(HEADER + "".join(f"a,,{value},2,\n" for value in values))] == values


def test_longitudes_wrap(trajdb):
    stored = trajdb.stored(HEADER + "".join(f"a,,1,{lon},\n" for lon in ["180", "-180", "200.1", "-359.5", "360"]))
    assert [row[3] for row in stored] == ["180", "-180", "-159.9", "0.5", "0"]


def test_rows_without_a_fix_are_counted(trajdb):
    rows = "a,1,2,true\na,,,true\na,NA,NaN,true\na,91,181,true\na,5,6,false\n"
    assert "skipped 4 rows with no fix" in trajdb.ingest("id,lat,lon,visible\n" + rows)
    assert len(trajdb.rows("export")) == 1


def test_points_at_zero(trajdb):
    content = f"{HEADER}{GOOD}a,1700000001,0,0,\n"
    assert "--skip-zero" in trajdb.ingest(content)
    assert len(trajdb.rows("export")) == 2
    assert len(trajdb.stored(content, "--skip-zero")) == 1


BAD_ROWS = [
    ("b,,4x,2,", "column 'lat': '4x' is not a number"),
    ("b,,1,2.3.4,", "column 'lon': '2.3.4' is not a number"),
    ("b,,1,0x10,", "column 'lon'"),
    ("b,,nan,2,", "column 'lat'"),
    ("b,,inf,inf,", "column 'lat'"),
    ("b,,1e999,2,", "column 'lat'"),
    ("b,,1,,", "column 'lon': the cell is empty"),
    ("b,,1,-2W,", "column 'lon'"),
    ("b,,1E,2N,", "column 'lat'"),
    ("b,,116.3,39.9,", "latitude 116.3 is out of range; are lat and lon swapped? (--lat, --lon)"),
    ("b,,4511234,583960,", "projected metres"),
    ("b,,1,361,", "longitude 361 is out of range"),
    ("b,2023-02-29,1,2,", "column 'time'"),
    ("b,2023-01-01T25:00,1,2,", "column 'time'"),
    ("b,2023-01-01T10:00 CET,1,2,", "column 'time'"),
    ("b,17000000000000000000,1,2,", "outside the years"),
    ("b,10:30,1,2,", "column 'time'"),
    (",,1,2,", "column 'id': the id is empty"),
    ("b,,1", "the row has 3 cells, but the header has 5"),
    ("b,,1,2,x,y", "the row has 6 cells"),
    ('b,,1,2,"x"y', "closing quote"),
    ('b,,1,2,"cafe:0,8"', "decimal point"),
    ("b,,1,2,cafe:-1", "outside 0 to 1e9"),
    ("b" * 1025 + ",,1,2,", "limit of 1 KiB"),
    ("b,,1,2," + "k" * 65537, "limit of 64 KiB"),
]


@pytest.mark.parametrize(("row", "cause"), BAD_ROWS, ids=[row[:30] for row, _ in BAD_ROWS])
def test_a_bad_row_stops_the_ingest_or_is_skipped(trajdb, row, cause):
    trajdb.ingest(HEADER + "old,,5,6,\n")
    content = f"{HEADER}{GOOD}{row}\n{GOOD}"
    message = trajdb.refusal(content)
    assert message.startswith("trajdb: in.csv:3: ") and cause in message
    assert "skipped 1 row with bad values" in trajdb.ingest(content, "--skip-bad")
    assert [stored[0] for stored in trajdb.rows("export")] == ["a", "a", "old"]


def test_the_limits_themselves_are_accepted(trajdb):
    assert trajdb.stored(f"{HEADER}{'i' * 1024},,1,2,{'k' * 65536}\n")[0][4] == "k" * 65536
    assert len(trajdb.stored("lat,lon" + ",c" * 9998 + "\n1,2" + ",0" * 9998)) == 1


BAD_FILES = {
    "empty": (b"", "in.csv has no points"),
    "only a header": (HEADER, "in.csv has no points"),
    "unclosed quote": (f'{HEADER}{GOOD}a,,1,2,"x\n{GOOD}', "in.csv:3: a quote opens here"),
    "stray quote": (f'{HEADER}a,,1,2,"x\n{GOOD}a,,1,2,"y"\n', "in.csv:2: a quote opens here"),
    "Latin-1": (f"{HEADER}{GOOD}a,,1,2,café\n".encode("latin-1"), "in.csv:3: byte 0xE9 is not UTF-8"),
    "UTF-16": ((HEADER + GOOD).encode("utf-16"), "--encoding utf-16"),
    "NUL": (f"{HEADER}a\0b,,1,2,\n", "in.csv:2: this is not UTF-8 text"),
    "a workbook": (b"\xd0\xcf\x11\xe0\x00", "save a spreadsheet as CSV"),
    "wide header": ("lat,lon" + ",c" * 9999, "limit of 10,000 columns"),
    "wide row": (HEADER + "," * 10000, "in.csv:2: the row is past the limit of 10,000 columns"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_creates_no_database_even_with_skip_bad(trajdb, kind):
    content, cause = BAD_FILES[kind]
    assert cause in trajdb.refusal(content, "--skip-bad")


def test_an_unreadable_file_undoes_the_whole_command(trajdb):
    good = trajdb.write("good.csv", HEADER + GOOD)
    assert "cannot read absent.csv: No such file" in trajdb.error("ingest", good, "absent.csv")


@pytest.mark.parametrize("start", ["", '"'])
def test_a_long_row_is_read_and_an_endless_one_refused(trajdb, start):
    begun = f"lat,lon,note\n1,2,{start}{'x' * (9 << 20)}"
    assert len(trajdb.stored(f"{begun}{start}\n3,4,\n")) == 2
    with (trajdb.folder / trajdb.write("in.csv", begun)).open("r+b") as file:
        file.truncate(257 << 20)
    assert "in.csv:2: the row is past the limit of 256 MiB" in trajdb.error("ingest", "in.csv")
