"""Garmin's FIT."""

import gzip
import struct

import pytest
from fit_writer import EPOCH, LAP, LAT, LON, NO_FIX, RECORD, TIME, definition, fit_file, records_of, semicircles

POINTS = [(1700000000, 45, -90), (1700000029, -22.5, 11.25), (1700000040, 67.5, 135)]
ROWS = [
    ["run", "2023-11-14T22:13:20Z", "45", "-90"],
    ["run", "2023-11-14T22:13:49Z", "-22.5", "11.25"],
    ["run", "2023-11-14T22:14:00Z", "67.5", "135"],
]
PLAIN = fit_file(records_of(POINTS))


def position(point):
    return struct.pack("<ii", semicircles(point[1]), semicircles(point[2]))


def with_compressed_times():
    """A lap gives the whole time, and its positions are no points."""
    lap = definition(5, LAP, [TIME, LAT, LON]) + struct.pack("<BIii", 5, POINTS[0][0] - EPOCH - 3, 7, 7)
    return (
        lap
        + definition(3, RECORD, [LAT, LON])
        + b"".join(bytes([0xE0 | (one[0] - EPOCH) % 32]) + position(one) for one in POINTS)
    )


def with_developers_fields():
    messages = (struct.pack("<BI", 15, one[0] - EPOCH) + position(one) + b"\1\2\3\4\5" for one in POINTS)
    return definition(15, RECORD, [TIME, LAT, LON], developers=[(0, 4, 0), (1, 1, 0)]) + b"".join(messages)


def stored(trajdb, content, *options, name="run.fit"):
    notes = trajdb.ingest(content, *options, name=name)
    return [row[:4] for row in trajdb.rows("export")], notes


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("run.fit", PLAIN),
        ("run.FIT.gz", gzip.compress(PLAIN)),
        ("run.bin", PLAIN),
        ("run.fit", fit_file(records_of(POINTS, ">"), header_size=12)),
        ("run.fit", fit_file(with_compressed_times())),
        ("run.fit", fit_file(with_developers_fields())),
        ("run.fit", fit_file(records_of(POINTS[:1])) + fit_file(b"") + fit_file(records_of(POINTS[1:], ">"))),
    ],
    ids=["plain", "packed", "by its start", "big-endian", "compressed times", "developer's fields", "chained"],
)
def test_every_way_of_writing_gives_the_same_points(trajdb, name, content):
    assert stored(trajdb, content, "--encoding=latin1", name=name)[0] == ROWS


def test_records_with_no_fix_or_no_date(trajdb):
    messages = [
        (5, NO_FIX, NO_FIX),
        (6, semicircles(45), NO_FIX),
        (7, semicircles(45), 0),
        (2**32 - 1, 0, semicircles(45)),
    ]
    records = definition(0, RECORD, [TIME, LAT, LON]) + b"".join(struct.pack("<BIii", 0, *one) for one in messages)
    rows, notes = stored(trajdb, fit_file(records))
    assert rows == [["run", "", "45", "0"], ["run", "", "0", "45"]] and "skipped 2 rows with no fix" in notes


@pytest.mark.parametrize(
    ("content", "cause", "saved"),
    [
        (PLAIN[:-5], "byte 72: the FIT file is cut short", 2),
        (PLAIN[:-1] + b"\0", "does not match its checksum", 3),
        (fit_file(records_of(POINTS), stated_size=0)[:-2], "cut short", 3),
        (fit_file(records_of(POINTS[:1]) + b"\7"), "a message has no definition", 1),
        (PLAIN + b"more", "other bytes follow", 3),
    ],
    ids=range(5),
)
def test_a_damaged_file_is_refused_unless_its_start_is_wanted(trajdb, content, cause, saved):
    assert cause in trajdb.error("ingest", trajdb.write("run.fit", content))
    assert stored(trajdb, content, "--skip-bad")[0] == ROWS[:saved]


def test_another_kind_of_file_and_an_impossible_latitude(trajdb):
    assert "is not a FIT file" in trajdb.error("ingest", trajdb.write("run.fit", "SIMPLE  = T"))
    assert "latitude 135" in trajdb.error(
        "ingest", trajdb.write("run.fit", fit_file(records_of([(1700000000, 135, 1)])))
    )
