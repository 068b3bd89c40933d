"""Large tables are read in pieces, and folders by file. One thread reads neither way, and so is the reference."""

import gzip
import os
import random
import time

import pytest

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is only one CPU")

ROWS = 16000  # the first 4,000 are read by one thread, and the rest make two waves


def outcome(trajdb, *arguments, threads, stdin=b"", show=()):
    trajdb.database.unlink(missing_ok=True)
    process = trajdb.start("ingest", *arguments, "--threads", threads)
    said = process.communicate(stdin, timeout=300)[1].decode()
    assert process.returncode in (0, 1) and "Sanitizer" not in said, said
    return said, trajdb.run("export", *show)[0] if process.returncode == 0 else None


def agreed(trajdb, *arguments, **options):
    alone = outcome(trajdb, *arguments, threads=1, **options)
    assert outcome(trajdb, *arguments, threads=2, **options) == alone
    return alone


def table(header, row, changes=None, ending="\n"):
    rng = random.Random(1)
    lines = [header, *(row(number, rng) for number in range(ROWS))]
    for line, text in (changes or {}).items():
        lines[line - 1] = text
    return ending.join(lines) + ending


def clock(seconds, pattern="%FT%TZ"):
    return time.strftime(pattern, time.gmtime(seconds))


def checkin(number, rng):
    venue = int(3000 * rng.random() ** 2)
    return f"user{rng.randrange(300)},{1700000000 + number},{48 + venue / 1e4:.6f},16.{venue:06},w{venue % 97} x{venue}"


def fix(number, rng):
    return f"{48 + rng.random():.6f},{16 + rng.random():.6f}"


CHECKINS = "id,time,lat,lon,keywords"
TABLES = {
    "check-ins": (CHECKINS, checkin),
    "weights": (CHECKINS, lambda n, rng: checkin(n, rng) + (f" hour:{n % 20 + 2}" if n > 5000 else "")),
    "long labels": (CHECKINS, lambda n, rng: checkin(n, rng) + " long" * 30),
    "no id": ("time,lat,lon", lambda n, rng: f"{clock(1700000000 + n)},{fix(n, rng)}"),
    "lines in cells": (
        "id,lat,lon,text",
        lambda n, rng: f'"t{n // 50}",{fix(n, rng)},"a ""b""' + "\n0,1,2,c" * rng.choice([0] * 300 + [9, 2500]) + '"',
    ),
    "dates that the last row decides": (
        "id,time,lat,lon",
        lambda n, rng: f"t{n // 99},{13 if n == ROWS - 500 else n % 12 + 1}/03/2021 9:{n % 60:02},{fix(n, rng)}",
    ),
    "repeated hours": (
        "id,time,lat,lon",
        lambda n, rng: f"t{n // 4},2024-10-27 02:{(40, 55, 10, 20)[n % 4]}:{n // 4 % 60:02},{fix(n, rng)}",
        "--timezone=Europe/Vienna",
    ),
    "sequence numbers": ("id,lat,lon,seq", lambda n, rng: f"t{n // 700},{fix(n, rng)},{-n}"),
    "lines": (
        "trip,time,geometry",
        lambda n, rng: f't{n},{1700000000 + n},"LINESTRING({n / 1000} 1, 2 {rng.random():.3f})"',
        "--time=time",
        "--interval=15s",
    ),
    "lines with no id": ("geometry", lambda n, rng: f'"LINESTRING({n / 1000} 1, 2 {rng.random()})"'),
    "categories that are numbers": ("id,lat,lon,category", lambda n, rng: f"a,48.{n % 900:06},16.000001,{n % 7}"),
    "no fix": ("mmsi,lat,lon", lambda n, rng: f"{n % 9}," + rng.choice([fix(n, rng)] * 5 + ["91,181", ",", "0,0"])),
    "late times": ("id,time,lat,lon", lambda n, rng: f"t{n // 99},{clock(n) if n > 9000 else ''},{fix(n, rng)}"),
    "a late mover": ("lat,lon,bird", lambda n, rng: f"{fix(n, rng)},{n // 7000}"),
    "mixed units": ("id,time,lat,lon", lambda n, rng: f"a,{(1700000000 + n) * (1000 if n > 9000 else 1)},1.5,2.5"),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_means_the_same_in_pieces(trajdb, name):
    header, row, *options = TABLES[name]
    said, points = agreed(trajdb, trajdb.write("in.csv", table(header, row)), *options)
    assert ("has 3 repeated values" in said) if name == "a late mover" else points.count("\n") > ROWS // 2


@pytest.mark.parametrize("way", ["CRLF", "CR", "no last ending", "gzip", "pipe", "windows-1252"])
def test_however_it_is_saved(trajdb, way):
    text = table(CHECKINS, checkin, ending={"CRLF": "\r\n", "CR": "\r"}.get(way, "\n")).encode()
    trajdb.write("in.csv", {"gzip": gzip.compress(text), "no last ending": text[:-1]}.get(way, text))
    arguments = {"pipe": ["-"], "windows-1252": ["in.csv", "--encoding", way]}.get(way, ["in.csv"])
    points = outcome(trajdb, *arguments, threads=2, stdin=text if way == "pipe" else b"")[1]
    assert points == outcome(trajdb, trajdb.write("clean.csv", table(CHECKINS, checkin)), threads=1)[1]


def test_places_that_never_repeat_and_then_do(trajdb):
    rng = random.Random(1)
    tracks = "".join(f"t{n // 900},{fix(n, rng)},w{n // 5000}\n" * (1 + n % 50 // 49) for n in range(150000))
    visits = "".join(f"v{n // 9},48.{n % 40:06},16.000001,w{n % 40}\n" for n in range(70000))
    assert agreed(trajdb, trajdb.write("in.csv", f"id,lat,lon,keywords\n{tracks}{visits}"))[1].count("\n") == 223001


def test_kept_columns(trajdb):
    text = table("id,lat,lon,kind,size", lambda n, rng: f"t{n // 77},{fix(n, rng)},k{n // 154},{n // 100 / 2}")
    said, points = agreed(trajdb, trajdb.write("in.csv", text), "--keep=kind,size", show=["--show=kind,size"])
    assert "disagree" in said and "k103,79.5" in points


FAULTS = {
    "number": "a,1,x,1,w",
    "weight": "a,1700000000,1,1,w:-1",
    "cells": "a,1",
    "open quote": 'a,1700000000,1,1,"w',
    "another header": "lon,lat,id,time,keywords",
    "NUL": "a,1700000000,1,1,\0",
}


@pytest.mark.parametrize("options", [[], ["--skip-bad"]])
@pytest.mark.parametrize("fault", FAULTS)
def test_the_first_fault_is_the_one_named(trajdb, fault, options):
    changes = {7001: FAULTS[fault], 7900: FAULTS["weight"], 9000: FAULTS["number"], 15000: FAULTS[fault]}
    said, _ = agreed(trajdb, trajdb.write("in.csv", table(CHECKINS, checkin, changes)), *options)
    assert "in.csv:7001: " in said


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({6000: CHECKINS, 12000: CHECKINS}, "the header comes again"),
        ({ROWS + 1: "Total,1700000000,1,1,w"}, f"in.csv:{ROWS + 1}: the last row seems"),
        ({7000: "a,13/01/2021,1,1,w", 14000: "a,01/13/2021,1,1,w"}, "in.csv:7000: the date has its day first, but on"),
        ({7000: "a,02/01/2021,1,1,w"}, "in.csv:7000: '02/01/2021' could have"),
    ],
)
def test_what_only_the_whole_file_shows(trajdb, changes, expected):
    assert expected in agreed(trajdb, trajdb.write("in.csv", table(CHECKINS, checkin, changes)))[0]


def test_usual_rows_mean_what_any_row_does(trajdb):
    """Only from the 4,001st row on can a row be taken as usual."""
    cells = [
        ["a", "NA", "'=b", "None", '"NA"'],
        ["1714554000", "1714554060", "2024-05-01T09:00:00Z", "2024-02-29 23:59:59.250", ""]
        + ["2023-02-29T09:00:00", "2024-05-01T24:00:00Z", "2024-05-01T09:00:60Z", "2024-05-01T09:00:00+02:00"]
        + [
            "1714554000123",
            "2024-05-01T09:0a:00Z",
            "2024-05-01T09;00:00Z",
            "2024-5-01T09:00:00.5Z",
            "171455400x",
            "2024-05-01",
        ],
        ["-48.123456", "48.12345678", "0.000000", "91.000000", "48.1234x6", "4.8123456e1", "-.1234567", "48.123456789"],
        ["-116.123456", "0.000000", "200.100000", "16.5W"],
        ["cafe", "", "NULL", "'+1"],
    ]
    rng = random.Random(1)
    odd = "".join(f"{','.join(map(rng.choice, cells))}\n".replace("a,", f"a{n},", n % 2) for n in range(3000))
    filler = "filler,1714554000,1.5,2.5,w\n" * 4200
    early, late = (trajdb.stored(f"{CHECKINS}\n{rows}", "--skip-bad") for rows in (odd + filler, filler + odd))
    assert early == late and 4200 + 500 < len(early) < 4200 + 2500


def write_folder(trajdb):
    rng = random.Random(1)
    (trajdb.folder / "in").mkdir()
    for number in range(150):
        points = "".join(f'<trkpt lat="{rng.random()}" lon="{rng.random()}"/>' for _ in range(number % 9))
        rows = "".join(f"{checkin(40 * number + row, rng)},{number % 3}\n" for row in range(40))
        kinds = {"gpx": f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>", "csv": f"{CHECKINS},category\n{rows}"}
        kind = rng.choice(["gpx", "gpx", "csv"]) if number % 70 != 69 else "png"
        trajdb.write(f"in/{number:03}.{kind}", kinds.get(kind, ""))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "it has no points"),
        ({"100a.gpx": "<gpx><trk>", "101a.csv": "lat,lon\n1,x\n"}, "100a.gpx"),
        (
            {"100a.csv": "lat,lon\n1,2\n", "100a.tsv": "lat\tlon\n1\t2\n", "000a.csv": "lat,lon\n1,2\n"},
            "100a.tsv has no ids",
        ),
    ],
)
@pytest.mark.parametrize("options", [[], ["--skip-bad"]])
def test_a_folder_means_the_same_by_file(trajdb, files, expected, options):
    write_folder(trajdb)
    for name, content in files.items():
        trajdb.write(f"in/{name}", content)
    assert expected in agreed(trajdb, "in", *options)[0]
