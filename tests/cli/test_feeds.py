"""--append with --split-gap or --split-every."""

import random
import shutil

import pytest

HEADER = "id,time,lat,lon,keywords,flag\n"


def feed(seed):
    """The sources' names are such that the ids of their trips interleave."""
    rng, rows = random.Random(seed), []
    for source in ["a", "a#1", "a#2023-11-15T00:00:00Z", "b"]:
        time = 1700000000
        for _ in range(70):
            time += rng.choice([0.25, 600, 1500, 1800, 3000, 30000])
            rows.append(f"{source},{time},{rng.random():.4f},{rng.random():.4f},w{rng.randrange(9)},{source.upper()}\n")
    return rows


def content(trajdb, *options):
    assert trajdb.rows("check", *options) == []
    questions = [["export", "--show=source,flag"], ["list"], ["info"], ["topk", "--all", "-k2"]]
    return [trajdb.rows(*question, *options) for question in questions]


def trips(trajdb):
    return [(row["id"][13:18], row["points"]) for row in trajdb.json("list")]


def append(trajdb, clocks, *options):
    rows = "".join(f"a,2024-05-01T{clock}Z,1,{n},,\n" for n, clock in enumerate(clocks.split()))
    return trajdb.ingest(HEADER + rows, "--append", "--split-gap=30min", *options)


@pytest.mark.parametrize("division", ["in order", "in reverse", "by chance"])
@pytest.mark.parametrize(
    "rule", ["--split-gap=30min", "--split-every=day --timezone=Asia/Tokyo", "--split-gap=2h --split-every=day"]
)
def test_any_division_gives_the_database_of_one_ingest(trajdb, rule, division):
    options, rows = [*rule.split(), "--keep=flag"], feed(len(rule))
    trajdb.ingest(HEADER + "".join(rows), *options, "--db=once.db")
    rows.sort(key=lambda row: float(row.split(",")[1]), reverse=division == "in reverse")
    if division == "by chance":
        random.Random(1).shuffle(rows)
    for first in range(0, len(rows), 23):
        trajdb.ingest(HEADER + "".join(rows[max(first - 4, 0) : first + 23]), "--append", *options)
    assert content(trajdb) == content(trajdb, "--db=once.db")


def test_a_late_row_joins_two_trips_or_renames_one(trajdb):
    append(trajdb, "10:00 10:10 11:00 13:00")
    assert "joined or renamed 1 stored trip" in append(trajdb, "10:35")
    assert trips(trajdb) == [("10:00", 4), ("13:00", 1)]
    append(trajdb, "12:40")
    assert trips(trajdb) == [("10:00", 4), ("12:40", 2)]
    before = trajdb.database.read_bytes()
    append(trajdb, "12:40")
    assert trajdb.database.read_bytes() == before


def test_a_joined_trip_keeps_the_first_value_of_each_attribute(trajdb):
    append(trajdb, "10:00 11:00 12:00")
    table = "id,x,y\na#2024-05-01T10:00:00Z,1,\na#2024-05-01T11:00:00Z,2,\na#2024-05-01T12:00:00Z,3,3\n"
    trajdb.run("ingest", "--attributes=-", stdin=table)
    append(trajdb, "09:45 10:30 11:30")
    assert trajdb.sql("SELECT * FROM trajdb_attribute") == [("a#2024-05-01T09:45:00Z", "a", 1, 3)]


def test_a_short_batch_counts_if_it_goes_on_with_a_stored_trip(trajdb):
    append(trajdb, "10:00 10:10 10:20", "--min-points=3")
    assert "dropped 1 trajectory with too few points" in append(trajdb, "10:30 15:00", "--min-points=3")
    append(trajdb, "18:00", "--min-points=3", "--keep=flag")
    assert trips(trajdb) == [("10:00", 4)]


@pytest.mark.parametrize("time", ["", "2030-01-01"])
def test_a_trajectory_that_only_has_a_trips_name_is_not_joined(trajdb, time):
    trajdb.ingest(HEADER + f"a#2024-05-01T10:00:00Z,{time},5,5,,\n")
    append(trajdb, "10:20")
    append(trajdb, "10:00")
    assert trips(trajdb) == [("10:00", 2), ("10:20", 1)] and trajdb.rows("check") == []


def test_trips_that_were_cut_at_stops_are_not_joined(trajdb):
    append(trajdb, "10:00 10:10", "--split-stop=1m,1h")
    append(trajdb, "10:20 10:30", "--split-stop=1m,1h")
    assert trips(trajdb) == [("10:00", 2), ("10:20", 2)]


def test_a_feed_goes_on_in_a_file_of_version_1(trajdb):
    shutil.copy(trajdb.root / "tests/format/v1-tiny/trajdb.db", trajdb.folder)
    others = trajdb.rows("export")
    append(trajdb, "10:00")
    append(trajdb, "09:50")
    assert trajdb.rows("export")[2:] == others and trips(trajdb)[0] == ("09:50", 2) and trajdb.rows("check") == []
