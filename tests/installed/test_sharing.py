"""One file, used both by trajdb and by its host: through APSW, which has a SQLite of its own, or across a fork."""

import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import apsw
import pandas as pd
import pytest
import trajdb

pytestmark = pytest.mark.filterwarnings("ignore:.*fork")

HOSTS = {
    "apsw": lambda: apsw.Connection("trajdb.db"),
    "sqlite3": lambda: sqlite3.connect("trajdb.db", isolation_level=None, check_same_thread=False),
}


@pytest.fixture(params=HOSTS)
def host(request, db):
    assert apsw.using_amalgamation
    with closing(HOSTS[request.param]()) as connection:
        connection.execute("CREATE TABLE mine (x)")
        yield connection


def another_process_can(statement):
    done = subprocess.run(["sqlite3", "trajdb.db", statement], capture_output=True, text=True)
    assert done.returncode == 0 or "locked" in done.stderr, done.stderr
    return done.returncode == 0


def one_point(name):
    return pd.DataFrame({"id": [name], "lat": 1, "lon": 2})


def is_open_here(name):
    links = (Path("/proc/self/fd", number) for number in os.listdir("/proc/self/fd"))
    return any(link.exists() and os.readlink(link).startswith(os.path.abspath(name)) for link in links)


def test_a_read_waits_for_the_hosts_large_transaction(db, host):
    expected = db.topk("music-01")
    host.execute("BEGIN")
    host.executemany("INSERT INTO mine VALUES (randomblob(?))", [[3000]] * 1000)
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(db.topk, "music-01")
        time.sleep(0.5)
        has_waited = not reading.done()
        host.execute("COMMIT")
    assert has_waited and reading.result().equals(expected)
    assert host.execute("SELECT count(*) FROM mine").fetchall() == [(1000,)]
    assert host.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_neither_a_call_nor_a_close_drops_the_hosts_lock(db, host, journal):
    host.execute(f"PRAGMA journal_mode = {journal}").fetchall()
    host.execute("BEGIN")
    host.execute("INSERT INTO mine VALUES (1)")
    db.topk("music-01")
    assert not another_process_can("BEGIN IMMEDIATE")
    db.close()
    assert not another_process_can("BEGIN IMMEDIATE")
    host.execute("COMMIT")
    assert another_process_can("INSERT INTO mine VALUES (2)")
    assert host.execute("SELECT x FROM mine").fetchall() == [(1,), (2,)]


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_the_host_and_trajdb_write_side_by_side(db, host, journal):
    host.execute(f"PRAGMA journal_mode = {journal}").fetchall()
    host.execute("PRAGMA busy_timeout = 60000").fetchall()

    def ingest():
        for number in range(40):
            with trajdb.open("trajdb.db") as own:
                own.ingest(one_point(f"new-{number}"))

    with ThreadPoolExecutor(1) as pool:
        ingesting = pool.submit(ingest)
        rows = 0
        while not ingesting.done():
            host.execute("INSERT INTO mine VALUES (randomblob(20000))")
            rows += 1
            time.sleep(0.002)
    ingesting.result()
    assert host.execute("SELECT count(*) FROM mine").fetchall() == [(rows,)]
    assert host.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert db.check().empty and db.info().trajectories == 340


def test_a_long_log_is_read_through_its_index(db, host):
    """One region of the index covers about 4,000 pages."""
    host.execute("PRAGMA journal_mode = WAL").fetchall()
    host.execute("PRAGMA wal_autocheckpoint = 0").fetchall()
    host.executemany("INSERT INTO mine VALUES (zeroblob(?))", [[10_000_000]] * 4)
    db.ingest(one_point("late"))
    assert host.execute("SELECT points FROM stat_info WHERE id = 'late'").fetchall() == [(1,)]
    assert db.check().empty


def test_a_descriptor_that_had_to_stay_open_is_closed_later(db, host):
    host.execute("BEGIN IMMEDIATE")
    db.close()
    host.close()
    trajdb.open("trajdb.db").close()
    assert not is_open_here("trajdb.db")


def exit_status_of_a_child(call):
    child = os.fork()
    if child == 0:
        signal.alarm(20)
        try:
            os._exit(0 if call() else 1)
        finally:
            os._exit(2)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@pytest.mark.skipif(
    "libasan" in os.environ.get("LD_PRELOAD", ""), reason="a child can inherit a lock of AddressSanitizer's allocator"
)
@pytest.mark.parametrize("other_thread", ["reads", "writes"])
def test_a_child_forked_during_another_threads_call_reads_and_writes(db, other_thread):
    is_over = threading.Event()
    db.ingest(one_point("turning"))  # pyarrow holds a lock during its first use, which a child would inherit

    def keep_busy():
        while not is_over.is_set():
            if other_thread == "reads":
                db.check()
            else:
                db.ingest(one_point("turning").assign(lat=time.time() % 90), replace=True)
            time.sleep(0.002)

    def read_and_write():
        with trajdb.open("trajdb.db") as own:
            return own.check().empty and own.ingest(one_point(f"child-{os.getpid()}")).trajectories_added == 1

    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(keep_busy)
        try:
            for _ in range(25):
                assert exit_status_of_a_child(read_and_write) == 0
        finally:
            is_over.set()
    busy.result()
    assert db.check().empty and db.list()["id"].str.startswith("child").sum() == 25


def test_a_child_does_not_keep_a_killed_parents_lock(db):
    script = """
import os, subprocess, threading, time, trajdb
threading.Thread(target=trajdb.open("trajdb.db").delete, args=["art-01"]).start()
while subprocess.run(["sqlite3", "trajdb.db", "SELECT * FROM stat_info"], capture_output=True).returncode == 0:
    time.sleep(0.01)
if os.fork() == 0:
    os.read(0, 1)
os._exit(0)
"""
    with closing(HOSTS["sqlite3"]()) as reader:
        reader.executescript("BEGIN; SELECT * FROM stat_info")  # so that the parent waits, with its locks, to commit
        parent = subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE)
        parent.wait(30)
    with parent.stdin:
        assert another_process_can("BEGIN EXCLUSIVE")
    assert len(db.list("art-01")) == 1
