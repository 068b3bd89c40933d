"""Several processes on one database, and a user who may only read it."""

import os
import shutil
import signal
import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

ONE = "id,lat,lon\na,1,2\n"
ROUNDS = 15
NOBODY = 65534


def test_first_ingests_that_start_together_lose_nothing(trajdb, checkins):
    files = [trajdb.write(f"{name}.csv", checkins(300, prefix=name)) for name in "abcd"]
    writers = [trajdb.start("ingest", name) for name in files]
    errors = [writer.communicate()[1] for writer in writers]
    assert [writer.returncode for writer in writers] == [0] * 4, errors
    assert trajdb.json("info")["trajectories"] == 1200


def test_two_writers_and_three_readers(trajdb, checkins):
    """Each change gives one point to both twins, which lie far apart in id order, so they always score 2."""
    trajdb.ingest(checkins(400) + "a,,0,0.5,\nz,,0,0.5,\n")

    def write(writer):
        for turn in range(1, ROUNDS + 1):
            rows = "".join(f"{name},{writer},{turn},\n" for name in ("a", "z", f"own-{writer}-{turn}"))
            trajdb.ingest("id,lat,lon,keywords\n" + rows, "--append", name=f"{writer}.csv")
            trajdb.run("delete", *(f"t{n}" for n in range(writer * 200 - turn * 10, writer * 200 - turn * 10 + 10)))

    def read(question, holds):
        while True:
            were_done = all(writer.done() for writer in writers)
            assert holds(trajdb.rows(*question))
            if were_done:
                return

    with ThreadPoolExecutor(5) as pool:
        writers = [pool.submit(write, writer) for writer in (1, 2)]
        readers = [
            pool.submit(read, ["check"], lambda rows: rows == []),
            pool.submit(read, ["topk", "--query=a", "-k1", "--alpha=1"], lambda rows: rows[0][2:] == ["z", "2.000000"]),
            pool.submit(
                read,
                ["export"],
                lambda rows: [row[1:] for row in rows if row[0] == "a"] == [row[1:] for row in rows if row[0] == "z"],
            ),
        ]
    for task in writers + readers:
        task.result()
    points = {row[0]: int(row[1]) for row in trajdb.rows("list")}
    assert points["a"] == points["z"] == 1 + 2 * ROUNDS
    assert {name for name in points if name[0] == "t"} == {f"t{n}" for n in [*range(50), *range(200, 250)]}
    assert sum(name.startswith("own") for name in points) == 2 * ROUNDS


@pytest.mark.parametrize("command", ["topk --all -k 100", "export", "matrix"])
def test_a_long_query_does_not_hold_off_a_writer(trajdb, checkins, command):
    trajdb.ingest(checkins(300))
    expected = trajdb.run(*command.split())[0].encode()
    with trajdb.start(*command.split()) as query:
        start = query.stdout.read(1)  # it soon fills the pipe, and waits
        trajdb.run("delete", "t99")
        assert query.poll() is None
        assert start + query.stdout.read() == expected


@pytest.mark.parametrize(
    ("lock", "command"), [("BEGIN EXCLUSIVE", "info"), ("BEGIN IMMEDIATE", "delete a"), ("BEGIN", "delete a")]
)
def test_a_busy_file_is_waited_for(trajdb, lock, command):
    trajdb.ingest(ONE)
    with closing(sqlite3.connect(trajdb.database, isolation_level=None)) as holder:
        holder.executescript(f"{lock}; SELECT * FROM stat_info")
        waiting = trajdb.start(*command.split())
        time.sleep(0.3)
        assert waiting.poll() is None
    assert waiting.communicate() and waiting.returncode == 0


def test_ctrl_c_ends_a_wait_for_the_database(trajdb):
    trajdb.ingest(ONE)
    with closing(sqlite3.connect(trajdb.database, isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        waiting = trajdb.start("ingest", trajdb.write("in.csv", ONE + "c,1,2\n"))
        waiting.stderr.readline()  # it has parsed the file
        waiting.send_signal(signal.SIGINT)
        assert b"interrupted" in waiting.communicate()[1]
    assert waiting.returncode == 130
    assert trajdb.json("info")["trajectories"] == 1


@pytest.mark.parametrize("file_mode", [0o444, 0o666])
def test_a_user_who_cannot_write_to_the_folder_can_query(trajdb, checkins, file_mode):
    trajdb.ingest(checkins(50))
    questions = [["topk", "--query", "t1"], ["export"], ["list"], ["info"], ["check"]]
    expected = [trajdb.run(*question) for question in questions]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(trajdb.program.with_name("libtrajdb.so.0"), folder)
        trajdb.program = shutil.copy(trajdb.program, folder)
        trajdb.database = Path(shutil.copy(trajdb.database, folder))
        trajdb.folder = Path(folder)
        trajdb.database.chmod(file_mode)
        trajdb.folder.chmod(0o555)
        user = {"user": NOBODY} if os.geteuid() == 0 else {}
        assert [trajdb.run(*question, **user) for question in questions] == expected
        assert "read-only" in trajdb.error("delete", "t1", **user)
        trajdb.folder.chmod(0o700)
