"""Zones of the system's database, and the hours in which their clocks change."""

from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

VIENNA = "--timezone=Europe/Vienna"


def utc_by_row(trajdb, clocks, *options, header="time"):
    """Each clock is a row's id and time. The longitude numbers the rows."""
    rows = "".join(f"{clock},1,{n / 100}\n" for n, clock in enumerate(clocks))
    return [
        row[1] for row in sorted(trajdb.stored(f"id,{header},lat,lon\n{rows}", *options), key=lambda row: float(row[3]))
    ]


def spelled(instants):
    return [instant.strftime("%Y-%m-%dT%H:%M:%SZ") for instant in instants]


@pytest.mark.parametrize(
    "zone", ["Europe/Vienna", "America/St_Johns", "Australia/Lord_Howe", "Asia/Kolkata", "Etc/GMT+5"]
)
def test_a_zone_has_the_offset_of_each_date(trajdb, zone):
    clocks = [datetime(year, month, 9, 12, 30) for year in (1930, 1975, 2024, 2090) for month in (1, 7)]
    expected = spelled(clock.replace(tzinfo=ZoneInfo(zone)).astimezone(timezone.utc) for clock in clocks)
    assert utc_by_row(trajdb, [f"a,{clock}" for clock in clocks], f"--timezone={zone}") == expected


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("minutes", [7, 30, 60])
@pytest.mark.parametrize("pattern", ["%Y-%m-%d %H:%M", "%d/%m/%Y %H:%M"])
def test_the_order_of_each_trajectory_settles_the_repeated_hour(trajdb, pattern, minutes, newest_first):
    start = datetime(2024, 10, 26, 22, tzinfo=timezone.utc)
    instants = sorted(
        (start + timedelta(minutes=n) for n in range(0, 300, minutes) for _ in "ab"), reverse=newest_first
    )
    clocks = [
        f"{'ab'[n % 2]},{instant.astimezone(ZoneInfo('Europe/Vienna')):{pattern}}" for n, instant in enumerate(instants)
    ]
    assert utc_by_row(trajdb, clocks, VIENNA) == spelled(instants)
    assert "comes twice" not in trajdb.run("ingest", "in.csv", VIENNA)[1]


def test_a_time_that_no_order_settles_is_the_first_with_a_warning(trajdb):
    assert utc_by_row(trajdb, ["a,2024-10-27 02:30", "b,2024-10-27T02:30+01:00"], VIENNA) == [
        "2024-10-27T00:30:00Z",
        "2024-10-27T01:30:00Z",
    ]
    assert "comes twice when clocks go back" in trajdb.run("ingest", "in.csv", VIENNA)[1]


def test_a_clock_that_was_not_put_forward_keeps_its_offset(trajdb):
    assert utc_by_row(trajdb, ["a,2024-03-31 02:30"], VIENNA) == ["2024-03-31T01:30:00Z"]


def test_a_column_or_a_header_may_name_the_zone(trajdb):
    clocks = ["a,2024-05-01 09:00,Europe/Vienna", "b,2024-05-01 09:00,America/New_York"]
    assert utc_by_row(trajdb, clocks, header="time,tz") == ["2024-05-01T07:00:00Z", "2024-05-01T13:00:00Z"]
    assert utc_by_row(trajdb, ["a,2024-01-01 09:00"], header="time (Europe/Vienna)") == ["2024-01-01T08:00:00Z"]


def test_a_day_of_25_hours_is_one_trip(trajdb):
    hours = [datetime(2024, 10, 26, 21, tzinfo=timezone.utc) + timedelta(hours=n) for n in range(27)]
    utc_by_row(trajdb, [f"a,{hour}" for hour in spelled(hours)], VIENNA, "--split-every=day")
    assert [row[1] for row in trajdb.rows("list")] == ["1", "25", "1"]


@pytest.mark.parametrize(
    "zone", ["Mars", "Europe", "europe/vienna", "/usr/share/zoneinfo/UTC", "Europe/../UTC", "localtime"]
)
def test_only_the_name_of_a_zone_is_taken(trajdb, zone):
    trajdb.write("in.csv", "time,lat,lon\n2024-05-01 09:00,1,2\n")
    assert "or a zone of this system's tzdata" in trajdb.error("ingest", "in.csv", f"--timezone={zone}", status=2)


def test_a_system_without_zones_is_told_to_install_them(trajdb):
    trajdb.environment["TZDIR"] = str(trajdb.folder)
    trajdb.write("in.csv", "time,lat,lon\n2024-05-01 09:00,1,2\n")
    assert "install the system's package tzdata" in trajdb.error("ingest", "in.csv", VIENNA, status=2)
    trajdb.run("ingest", "in.csv", "--timezone=+02:00")
