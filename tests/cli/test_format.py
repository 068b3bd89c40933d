"""The file's format: version 1 stays readable, and docs/format.md is enough to read it."""

import csv
import io
import shutil
from datetime import datetime, timedelta

import pytest
from second_reader import NO_TIME, Database

# Each answer is in a file of that name in each folder of tests/format.
QUESTIONS = {
    "info.csv": "info",
    "list.csv": "list",
    "export.csv": "export --ids short.ids",
    "topk.csv": "topk --queries short.ids -k 3",
}


def use_kept(trajdb, name):
    """Makes the database in that folder of tests/format the one in use, and returns the folder."""
    folder = trajdb.root / "tests/format" / name
    shutil.copy(folder / "trajdb.db", trajdb.folder)
    shutil.copy(folder / "short.ids", trajdb.folder)
    return folder


@pytest.fixture
def kept(trajdb):
    return use_kept(trajdb, "v1")


def cells_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def expect_answers(trajdb, kept):
    assert trajdb.rows("check") == []
    for name, question in QUESTIONS.items():
        expected = cells_of((kept / name).read_bytes().decode())
        found = cells_of(trajdb.run(*question.split())[0])
        # Later releases may add columns at the end.
        assert [row[: len(expected[0])] for row in found] == expected and len(expected) > 1


def test_version_1_gives_its_answers_and_takes_changes(trajdb, kept):
    file = Database(kept / "trajdb.db")
    assert len({part.kind for part in file.parts}) == 5 and max(part.counts["points"] for part in file.parts) > 2**17
    expect_answers(trajdb, kept)
    some = trajdb.run("export", "t1", "t20", "odd")[0]
    trajdb.run("delete", "t1", "t20", "odd")
    trajdb.ingest(some)
    expect_answers(trajdb, kept)


def test_version_1_after_use_keeps_its_changes_and_the_users_table(trajdb):
    used = use_kept(trajdb, "v1-used")
    assert {"chunk", "loose"} <= {part.kind for part in Database(used / "trajdb.db").parts}

    def expect_everything():
        expect_answers(trajdb, used)
        assert "art-02" in trajdb.error("export", "art-02")
        assert trajdb.sql("SELECT * FROM visitor INDEXED BY visitor_country ORDER BY country") == [
            ("art-02", "Chile", None),
            ("music-01", "Japan", b"\x00\xff"),
            ("new-01", "Österreich", None),
        ]
        assert trajdb.sql("SELECT * FROM visit ORDER BY day") == [("music-01", "Japan", 6), ("new-01", "Österreich", 2)]

    expect_everything()
    assert trajdb.database.read_bytes() == (used / "trajdb.db").read_bytes()
    some = trajdb.run("export", "new-01", "music-30")[0]
    trajdb.run("delete", "new-01", "music-30")
    trajdb.ingest(some)
    expect_everything()


def as_exported(name, time_us, lat, lon, keywords, text, _):
    time = None if time_us == NO_TIME else datetime(1970, 1, 1) + timedelta(microseconds=time_us)
    return name, time, lat, lon, keywords, text


def test_a_second_reader_finds_what_export_does(trajdb, kept):
    trajdb.run("delete", "moored")
    trajdb.ingest("id,lat,lon,keywords\nt1,1,2,b a:0.5 b a\n", "--append")
    stored = Database(trajdb.database).trajectories()
    exported = [
        (name, time and datetime.strptime(time, "%Y-%m-%dT%H:%M:%S" + (".%fZ" if "." in time else "Z")), *rest)
        for name, time, *rest in (row.values() for row in trajdb.json("export"))
    ]
    assert [as_exported(name, *point) for name in sorted(stored) for point in stored[name]] == exported
    assert list(stored["t1"][-1][-1].items()) == [("a", (1, 0.5)), ("b", (2, 0))]
