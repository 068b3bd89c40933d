"""--split-gap, --split-every and --min-points."""

import pytest


def trips(trajdb, times, *options):
    rows = trajdb.stored("id,time,lat,lon\n" + "".join(f"a,{time},1,2\n" for time in times), *options)
    names = [row[0] for row in rows]
    return {name.removeprefix("a#"): names.count(name) for name in names}


def test_only_a_longer_pause_cuts(trajdb):
    times = ["2020-01-01 11:00:01", "2020-01-01 10:00", "2020-01-01 10:30"]
    assert trips(trajdb, times, "--split-gap", "30min") == {"2020-01-01T10:00:00Z": 2, "2020-01-01T11:00:01Z": 1}
    assert trips(trajdb, times, "--split-gap", "0.5h", "--min-points", 2) == {"2020-01-01T10:00:00Z": 2}
    assert "dropped 1 trajectory" in trajdb.run("ingest", "in.csv", "--split-gap", "1800s", "--min-points", 2)[1]


# A Sunday's end, the Monday after, the Wednesday before the epoch, the epoch, and a month on.
TIMES = ["1969-12-29 00:30+01:00", "1969-12-29", "1969-12-31 23:59:59.5", "1970-01-01", "1970-02-01"]


@pytest.mark.parametrize(
    ("period", "sizes"), [("day", [1, 1, 1, 1, 1]), ("week", [1, 3, 1]), ("month", [3, 1, 1]), ("year", [3, 2])]
)
def test_the_utc_calendar(trajdb, period, sizes):
    assert list(trips(trajdb, TIMES, "--split-every", period).values()) == sizes


def test_tomorrows_file_adds_new_trips(trajdb):
    for day in (1, 2):
        trajdb.ingest(f"id,time,lat,lon\na,2020-01-0{day},1,2\n", "--split-every", "week")
    assert [row[0] for row in trajdb.rows("export")] == ["a#2020-01-01T00:00:00Z", "a#2020-01-02T00:00:00Z"]


def test_min_points_alone(trajdb):
    content = "id,lat,lon,text\nshort,9,9,gone\nlong,1,2,x\nlong,3,4,x\n"
    assert [row[:3] for row in trajdb.stored(content, "--min-points", 2)] == [["long", "", "1"], ["long", "", "3"]]
    assert trajdb.json("info")["words"] == 1
    assert "lower --min-points" in trajdb.refusal(content, "--min-points", 3)


def test_what_cannot_be_cut(trajdb):
    assert "'a' has a point with no time" in trajdb.refusal(
        "id,time,lat,lon\na,2020-01-01,1,2\na,,1,2\n", "--split-gap", "1h"
    )
    assert "30min" in trajdb.error("ingest", "in.csv", "--split-gap", "30", status=2)
    assert "day, week, month or year" in trajdb.error("ingest", "in.csv", "--split-every", "hour", status=2)
