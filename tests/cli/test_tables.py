"""Dialects of CSV, and which column is taken for what."""

import pytest

CLEAN = "id,time,lat,lon,text\na,2024-01-02T03:04:05Z,48.25,-16.5,Café one\nb,2024-01-03T00:00:00Z,-1.5,2,two\n"
EXPECTED = [
    ["a", "2024-01-02T03:04:05Z", "48.25", "-16.5", "", "Café one"],
    ["b", "2024-01-03T00:00:00Z", "-1.5", "2", "", "two"],
]
HEADER, BODY = CLEAN.split("\n", 1)

DIALECTS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line ending": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("48.25", '"48,25"'),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "padding": CLEAN.replace(",", " , ").replace("two", ' "two" '),
    "titles": 'sep=,\nMy "trips\n\n# lat and lon, in degrees\n' + CLEAN,
    "commented header": "# " + CLEAN,
    "units row": f"{HEADER}\n,UTC,degrees_north,degrees_east,\n{BODY}",
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n \n"),
    "empty trailing columns": CLEAN.replace("\n", ",,\n"),
    "trailing columns in the header only": f"{HEADER},,\n{BODY}",
    "exponents and signs": CLEAN.replace("48.25", "+4.825E+1").replace("-16.5", "\u221216.5"),
    "hemispheres": CLEAN.replace("48.25", "48.25N").replace("-16.5", "16.5° W").replace("-1.5", "1.5s"),
    "longitudes from 0 to 360": CLEAN.replace("-16.5", "343.5"),
    "header spellings": f'Trajectory ID,Time_Stamp,"Latitude\n(deg)",LONG [°E],TEXT\n{BODY}',
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_dialect_gives_the_same_database(trajdb, dialect):
    assert trajdb.stored(DIALECTS[dialect]) == EXPECTED


def test_standard_input(trajdb):
    trajdb.run("ingest", "-", stdin=CLEAN)
    assert trajdb.rows("export") == EXPECTED


def test_rows_across_the_reading_window(trajdb):
    texts = [f'line one\r\n"{n}", ' + "x" * (n * 7919 % 9000) for n in range(1200)]
    body = "".join('a,1,2,"' + text.replace('"', '""') + '"\r\n' for text in texts)
    assert len(body) > 5 << 20
    assert [row[5] for row in trajdb.stored("id,lat,lon,text\r\n" + body)] == texts
    assert "in.csv:2402:" in trajdb.refusal("id,lat,lon,text\r\n" + body + "b,x,2,\r\n")


ID_NAMES = [
    *["trajectory_id", "traj_id", "tid", "trip_id", "track_id", "seq_id", "session_id", "trajectory", "trip"],
    *["my_trajectory_id", "MMSI", "icao24", "individual-local-identifier", "SID", "vehicle_id", "device_id"],
    *["user_id", "user", "id"],
]
TIME_NAMES = ["timestamp", "datetime", "time", "BaseDateTime", "ISO_TIME", "utc_time", "tracked_at", "date", "t"]


@pytest.mark.parametrize("first", range(len(ID_NAMES)))
def test_the_first_id_name_wins(trajdb, first):
    names = ",".join(reversed(ID_NAMES[first:]))
    assert trajdb.stored(f"{names},lat,lon\n{names},1,2\n")[0][0] == ID_NAMES[first]


@pytest.mark.parametrize("name", [*TIME_NAMES, "Recorded Date", "gps_time (UTC)"])
def test_time_names(trajdb, name):
    assert trajdb.stored(f"id,lat,lon,{name}\na,1,2,2020-01-01\n")[0][1] == "2020-01-01T00:00:00Z"


@pytest.mark.parametrize("names", ["lng,latitude", "location-long,location-lat", "X,Y", "Longitude,LAT"])
def test_position_names(trajdb, names):
    assert trajdb.stored(f"id,{names}\na,2,1\n")[0][2:4] == ["1", "2"]


def test_lat_and_lon_win_over_x_and_y(trajdb):
    assert trajdb.stored("id,x,y,lon,lat,tags\na,5e5,4e6,2,1,k\n") == [["a", "", "1", "2", "k", ""]]


@pytest.mark.parametrize("time", ["9:24:00", "2020-05-06 09:24"])
def test_date_and_time_together(trajdb, time):
    assert trajdb.stored(f"id,lat,lon,Date,Time\na,1,2,2020-05-06,{time}\n")[0][1] == "2020-05-06T09:24:00Z"


def test_several_possible_times_are_not_guessed(trajdb):
    notes = trajdb.ingest("id,lat,lon,start_time,end_time\na,1,2,2020-01-01,2020-01-02\n")
    assert "--time" in notes
    assert trajdb.rows("export")[0][1] == ""


def test_category_is_text_unless_it_is_all_numbers(trajdb):
    assert [row[5] for row in trajdb.stored("id,lat,lon,category\na,1,2,7\na,1,2,bar\n")] == ["7", "bar"]
    assert trajdb.stored("id,lat,lon,tags,category\na,1,2,k,7\na,1,2,,\n")[0][4:] == ["k", ""]
    assert trajdb.json("info")["words"] == 1
    assert trajdb.stored("id,lat,lon,category\na,1,2,7\n", "--text", "category")[0][5] == "7"


def test_keywords_outlive_a_category_of_numbers(trajdb):
    stored = trajdb.stored("id,lat,lon,tags,category\n" + "".join(f"a,1,2,word{n},{n}\n" for n in range(300)))
    assert [row[4:] for row in stored] == [[f"word{n}", ""] for n in range(300)]


def test_options_name_and_combine_columns(trajdb):
    content = "who,day,n,e,name,kind,time\nann,3,1,2,Sacher,cafe,junk\nann,3,1,2,,park,junk\n"
    options = ["--id", "who,day", "--lat", "N", "--lon", "e", "--text", "name,kind", "--time", "none"]
    assert trajdb.stored(content, *options) == [
        ["ann/3", "", "1", "2", "", "Sacher; cafe"],
        ["ann/3", "", "1", "2", "", "park"],
    ]


def test_columns_names_those_of_a_file_without_a_header(trajdb):
    stored = trajdb.stored("7\tx\tBar, Pub\t2\t1\n", "--columns", "id,-,text,lon,lat")
    assert stored == [["7", "", "1", "2", "", "Bar, Pub"]]


@pytest.mark.parametrize("row", ["7\t1.5\t2.5\ta, b, c, d", "7;1,5;2,5;a, b", '7,1.5,2.5,"a"', "7,1.5,2.5,a;b;c;d;e"])
def test_without_a_header_the_position_decides_the_separator(trajdb, row):
    assert trajdb.stored(row, "--columns", "id,lat,lon,text")[0][:4] == ["7", "", "1.5", "2.5"]


def test_without_ids_a_file_is_one_trajectory(trajdb):
    assert "one trajectory" in trajdb.ingest("lat,lon\n1,2\n3,4\n", name="walk.2.csv")
    assert [row[0] for row in trajdb.rows("export")] == ["walk.2", "walk.2"]
    (trajdb.folder / "other").mkdir()
    assert "rename" in trajdb.error("ingest", "walk.2.csv", trajdb.write("other/walk.2.csv", "lat,lon\n5,6\n"))


def test_an_id_column_with_an_unknown_name_is_asked_for(trajdb):
    content = "bird,time,lat,lon\na,2020-01-01,1,2\na,2020-01-03,1,2\nb,2020-01-02,3,4\n"
    assert "--id COLUMN" in trajdb.refusal(content)
    assert [row[0] for row in trajdb.stored(content, "--id", "bird")] == ["a", "a", "b"]
    assert [row[2] for row in trajdb.stored(content, "--id", "none")] == ["1", "3", "1"]


def test_the_summary_names_used_ignored_and_possible_text_columns(trajdb):
    notes = trajdb.ingest("MMSI,LAT,LON,SOG,Name\n7,1,2,0.5,Alba\n7,,,0,Alba\n")
    assert notes.splitlines() == [
        "in.csv: id=MMSI, lat=LAT, lon=LON; ignored: SOG, Name",
        "no words were read, so matching is by place alone; --text could take: Name",
        "skipped 1 row with no fix",
        "added 1 trajectory with 1 point to trajdb.db",
    ]


def test_a_missing_column_is_named(trajdb):
    trajdb.ingest(CLEAN)
    message = trajdb.refusal("id,breite,lon\nc,1,2\n")
    assert "id,breite,lon" in message and "--lat" in message
    assert "no column 'name' for --text; the columns are id, time, lat, lon, text" in trajdb.refusal(
        CLEAN, "--text", "name"
    )
