"""Users' text stays text, and -o is all or nothing."""

import csv
import io
import json
import os
import pty
import re
import signal
from contextlib import suppress
from itertools import product

import pytest

HOSTILE = [
    *["=cmd|' /C calc'!A0", "+1+1", "-x", "@home", "\tx", "\rx", "'=already", "''-twice", "'plain", "-5", "+1.5"],
    *['say "hi"', "a,b", "a;=1+1", " padded ", "two\nlines", "\x1b[31mred", "\u202eback", "\x9b0m", "back\\slash"],
    "'); DROP TABLE stat_info; --",
]


@pytest.fixture
def hostile(trajdb):
    file = io.StringIO()
    guarded = [("'" + text if re.match(r"'+[=+\-@\t\r]", text) else text) for text in HOSTILE]
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows([["id", "lat", "lon", "text"], *([t, 1, 2, t] for t in guarded)])
    trajdb.ingest(file.getvalue())
    return trajdb


def test_json_is_verbatim(hostile):
    assert [(row["trajectory_id"], row["text"]) for row in hostile.json("export")] == [(t, t) for t in sorted(HOSTILE)]
    assert hostile.json("export")[0]["time"] is None


def test_csv_guards_formulas_but_not_numbers(hostile):
    cells = [row[0] for row in hostile.rows("export")] + [row[2] for row in hostile.rows("topk", "--query=-5", "-k99")]
    assert {cell for cell in cells if cell[0] in "=+-@\t\r"} == {"-5", "+1.5"}
    assert {"'-x", "''=already", "'plain"} <= set(cells)


def test_an_export_ingests_to_the_same_database(hostile):
    hostile.ingest("id,time,lat,lon,keywords\nk,1969-01-01T00:00:00.000001,0.1,200.1,\"{'a b': 0.5}\"\nk,,1e-9,2,-x\n")
    hostile.run("export", "-o", "all.csv")
    hostile.run("ingest", "all.csv", "--db", "copy.db")
    assert hostile.json("export", "--db", "copy.db") == hostile.json("export")
    assert "added 0 trajectories" in hostile.run("ingest", "all.csv")[1]


def test_tables_and_messages_escape_control_characters(hostile):
    table = hostile.run("export", "--format", "table")[0]
    message = hostile.error("topk", "--query", "\x1b[31mred!\n")
    assert len(table.splitlines()) == len(HOSTILE) + 1
    assert not re.search("[\x00-\x09\x0b-\x1f\x9b\u202e]", table + message)
    assert r"two\nlines" in table and r"\x1b[31mred" in message


@pytest.mark.parametrize(
    ("command", "form"),
    [
        *product(["export", "list", "topk --all -k1", "join -k999", "check"], ["table", "csv", "json"]),
        ("matrix", "csv"),
    ],
)
def test_nothing_acts_on_a_terminal_or_in_a_spreadsheet(hostile, command, form):
    hostile.sql("DELETE FROM stat_info")  # so that check has every id to list
    arguments, status = [*command.split(), "--format", form], int(command == "check")
    ours, theirs = pty.openpty()
    process = hostile.start(*arguments, stdout=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # which is how a terminal ends
        while piece := os.read(ours, 4096):
            shown += piece
    os.close(ours)
    assert process.communicate() and process.returncode == status
    assert b"31mred" in shown and not re.search("[\x00-\x1f\x9b\u202e]", shown.decode().replace("\r\n", ""))
    if form == "csv":
        cells = {
            cell
            for row in csv.reader(io.StringIO(hostile.run(*arguments, status=status)[0], newline=""))
            for cell in row
        }
        assert {cell for cell in cells if cell.startswith(tuple("=+-@\t\r"))} == {"-5", "+1.5"}


def test_hostile_ids_can_be_named(hostile):
    for text in HOSTILE:
        assert [row["id"] for row in json.loads(hostile.run("list", "--format=json", "--", text)[0])] == [text]
    hostile.run("delete", "--", *HOSTILE[1:])
    assert hostile.sql("SELECT id FROM stat_info") == [(HOSTILE[0],)]


def test_a_terminal_gets_a_table(hostile):
    ours, theirs = pty.openpty()
    hostile.run("info", stdout=theirs)
    assert os.read(ours, 4096).startswith(b"trajectories    21\r\n")
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("count", [999, 1000, 1001])
def test_a_long_table_has_every_row_once(trajdb, count):
    trajdb.ingest("id,lat,lon\n" + "".join(f"{n:04},1,2\n" for n in range(count)))
    lines = trajdb.run("export", "--format", "table")[0].splitlines()
    assert [line.split()[0] for line in lines] == ["trajectory_id", *(f"{n:04}" for n in range(count))]


@pytest.mark.parametrize(("name", "form"), [("x.JSON", "json"), ("x.csv", "csv"), ("x.txt", "table"), ("x", "csv")])
def test_the_extension_chooses_the_format(hostile, name, form):
    assert hostile.run("info", "-o", name)[0] == ""
    assert (hostile.folder / name).read_text() == hostile.run("info", "--format", form)[0]


def test_a_file_is_replaced_only_on_success(hostile):
    hostile.write("old.csv", "precious")
    hostile.error("topk", "--query", "unknown", "-o", "old.csv")
    assert (hostile.folder / "old.csv").read_text() == "precious"
    assert {path.name for path in hostile.folder.iterdir()} == {"in.csv", "old.csv", "trajdb.db"}


def test_a_link_is_followed_and_the_mode_kept(hostile):
    target = hostile.folder / hostile.write("private.csv", "")
    target.chmod(0o600)
    (hostile.folder / "link.csv").symlink_to("private.csv")
    hostile.run("info", "-o", "link.csv")
    assert target.read_text().startswith("trajectories,") and target.stat().st_mode & 0o777 == 0o600


def test_standard_streams_that_are_redirected_or_closed(hostile):
    log = hostile.folder / hostile.write("log", "earlier\n")
    with log.open("a") as appending:
        hostile.run("info", "-o", "/dev/stdout", stdout=appending)
    assert log.read_text().startswith("earlier\ntrajectories,")
    hostile.run("topk", "--query=-5", "--stats", "-o", "x.csv", preexec_fn=lambda: os.close(2))
    assert (hostile.folder / "x.csv").read_bytes().decode() == hostile.run("topk", "--query=-5")[0]


def test_ctrl_c_ends_a_wait_for_the_reader(trajdb, checkins):
    trajdb.ingest(checkins(1000))
    with trajdb.start("export") as process:
        process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130


@pytest.mark.parametrize("output", ["days/one.csv", "days/deep/../one.csv", "link.csv", "elsewhere.csv"])
def test_the_output_never_replaces_a_query_in_a_folder(trajdb, output):
    content = "id,lat,lon\nq,1,2\n"
    trajdb.ingest(content)
    (trajdb.folder / "days/deep").mkdir(parents=True)
    (trajdb.folder / "link.csv").symlink_to(trajdb.write("days/one.csv", content))
    (trajdb.folder / "days/deep/two.csv").symlink_to(trajdb.folder / trajdb.write("elsewhere.csv", content))
    assert "reads as days/" in trajdb.error("topk", "--query-file", "days", "-o", output, status=2)
    assert (trajdb.folder / output).read_text() == content
    # An earlier result in the folder is no query.
    for _ in range(2):
        trajdb.run("topk", "--query-file", "days", "-o", "days/result.csv")
    assert (trajdb.folder / "days/result.csv").read_text().startswith("query,rank")


@pytest.mark.parametrize(
    ("command", "content"), [("topk --query-file", "lat,lon\n1,2\n"), ("topk --queries", "q\n"), ("list --ids", "q\n")]
)
def test_the_output_never_replaces_standard_input(trajdb, command, content):
    trajdb.ingest("id,lat,lon\nq,1,2\n")
    given = trajdb.folder / trajdb.write("given.csv", content)
    with given.open() as file, trajdb.start(*command.split(), "-", "-o", given, stdin=file) as process:
        assert b"reads as standard input" in process.communicate()[1]
    assert process.returncode == 2 and given.read_text() == content


@pytest.mark.parametrize("suffix", ["-journal", "-wal", "-shm"])
def test_the_output_never_takes_a_name_that_sqlite_uses(trajdb, suffix):
    trajdb.ingest("id,lat,lon\nq,1,2\n")
    trajdb.run("ingest", "in.csv", "--db", "other.db")
    (trajdb.folder / "link.db").symlink_to("trajdb.db")
    for command, name in [
        ("list", "./trajdb.db"),
        ("list --db link.db", "trajdb.db"),
        ("join -k1 --with other.db", "other.db"),
    ]:
        assert "SQLite keeps" in trajdb.error(*command.split(), "--format=csv", "-o", name + suffix, status=2)
    assert list(trajdb.folder.glob("*db-*")) == []


def test_output_that_cannot_be_written(hostile):
    assert "overwrite ./trajdb.db" in hostile.error("export", "-o", "./trajdb.db", "--format", "csv", status=2)
    assert "overwrite in.csv" in hostile.error("topk", "--query-file", "in.csv", "-o", "in.csv", status=2)
    assert "overwrite ids" in hostile.error("matrix", "--ids", hostile.write("ids", "-5"), "-o", "ids", status=2)
    (hostile.folder / "link.csv").symlink_to("gone.csv")
    assert "leads nowhere" in hostile.error("export", "-o", "link.csv")
    assert "no format goes by '.xlsx'" in hostile.error("export", "-o", "x.xlsx", status=2)
    assert "cannot write absent/x.csv" in hostile.error("export", "-o", "absent/x.csv")
