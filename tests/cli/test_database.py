"""What is stored, what a repeated ingest does, and files that are not sound databases."""

import resource
import signal
import sqlite3
from contextlib import closing

import pytest

TWO = "id,time,lat,lon,keywords\na,1700000000,0,0.25,x y\na,1700000060,0,0.75,x\nb,,5,6,\n"


def sql(trajdb, script):
    with closing(sqlite3.connect(trajdb.database, isolation_level=None)) as connection:
        return connection.execute(script).fetchall()


def test_info(trajdb):
    trajdb.ingest(TWO)
    assert trajdb.json("info") == {
        "trajectories": 2,
        "points": 3,
        "words": 2,
        "first_time": "2023-11-14T22:13:20Z",
        "last_time": "2023-11-14T22:14:20Z",
        "alpha": 0.5,
        "max_dist_m": 20000,
        "format_version": 1,
    }


def test_the_file_is_marked_and_readable_with_plain_sql(trajdb):
    trajdb.ingest(TWO)
    pragmas = ["application_id", "user_version", "auto_vacuum", "journal_mode", "integrity_check"]
    assert [sql(trajdb, f"PRAGMA {name}")[0][0] for name in pragmas] == [0x74726A64, 1, 2, "delete", "ok"]
    assert sql(trajdb, "SELECT * FROM stat_info") == [
        ("a", 2, 3, 0, 0, 0.25, 0.75, 1700000000000000, 1700000060000000, pytest.approx(27798.68, abs=0.01)),
        ("b", 1, 0, 5, 5, 6, 6, None, None, 0),
    ]


def test_the_same_content_again_changes_nothing(trajdb):
    trajdb.ingest(TWO)
    before = trajdb.database.read_bytes()
    assert "2 trajectories were already stored" in trajdb.ingest(TWO)
    assert trajdb.database.read_bytes() == before
    assert "added 1 trajectory with 1 point" in trajdb.ingest(TWO + "c,,7,8,z\n")
    assert [row[0] for row in trajdb.rows("export")] == ["a", "a", "b", "c"]


@pytest.mark.parametrize(
    ("old", "new"),
    [("0.75", "0.76"), ("1700000060", "1700000061"), ("x y", "y x"), ("b,,", "a,,"), ("0,0.25", "1,0.25")],
)
def test_other_content_under_a_stored_id_is_refused(trajdb, old, new):
    trajdb.ingest(TWO)
    sql(trajdb, "DELETE FROM stat_info")  # which nothing may rely on
    assert "'a' is already stored" in trajdb.refusal(TWO.replace(old, new) + "new,,1,2,\n")


def test_results_do_not_depend_on_the_batches(trajdb, checkins):
    header, *rows = checkins(200).splitlines(keepends=True)
    trajdb.ingest(header + "".join(rows), "--db", "once.db")
    for last_digits in ["97", "0", "1358", "246", "0123456789"]:
        trajdb.ingest(header + "".join(row for row in rows if row.split(",")[0][-1] in last_digits))
    for command in [["export"], ["info"], ["topk", "--query", "t7", "--query", "t120", "-k", 500]]:
        assert trajdb.run(*command) == trajdb.run(*command, "--db", "once.db")


def test_many_chunks_and_a_trajectory_of_many_pages(trajdb, checkins):
    long_track = "".join(f"t50x,{1600000000 + n},{n / 1e4},{n / 3e4},\n" for n in range(1, 140000))
    content = checkins(9000) + long_track
    stored = trajdb.stored(content)
    written = sorted((line.split(",") for line in content.splitlines()[1:]), key=lambda row: row[0])
    assert [(r[0], float(r[2]), float(r[3]), r[4]) for r in stored] == [
        (r[0], float(r[2]), float(r[3]), r[4]) for r in written
    ]
    assert trajdb.rows("export", "t8999", "t1", "t1") == [row for row in stored if row[0] in ("t1", "t8999")]
    assert "added 0 trajectories" in trajdb.ingest(content)
    assert "did you mean 't8999'" in trajdb.error("export", "t1", "T8999")


@pytest.mark.parametrize("command", [["info"], ["export"], ["topk", "--query", "a"]])
def test_only_ingest_creates_a_database(trajdb, command):
    assert "no database at trajdb.db" in trajdb.error(*command)


def test_where_the_database_is(trajdb):
    trajdb.environment["TRAJDB_DB"] = "from-environment.db"
    trajdb.ingest(TWO)
    for name in [":memory:", "file:x?mode=memory"]:
        trajdb.ingest(TWO, "--db", name)
        assert trajdb.json("--db", name, "info")["points"] == 3
    assert {path.name for path in trajdb.folder.iterdir()} == {
        "in.csv",
        "from-environment.db",
        ":memory:",
        "file:x?mode=memory",
    }
    assert "No such file or directory" in trajdb.refusal(TWO, "--db", "absent/x.db")


def expect_refused_by_all(trajdb, cause):
    for command in [["info"], ["export"], ["topk", "--query", "a"], ["ingest", trajdb.write("in.csv", TWO)]]:
        assert cause in trajdb.error(*command)


def test_other_files_are_refused_untouched(trajdb):
    for text in [TWO, "x"]:
        trajdb.write("trajdb.db", text)
        expect_refused_by_all(trajdb, "not a trajdb database")
    trajdb.database.unlink()
    sql(trajdb, "CREATE TABLE mine (x)")
    expect_refused_by_all(trajdb, "not a trajdb database")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ("PRAGMA user_version = 2", "upgrade trajdb"),
        ("DELETE FROM trajdb_manifest", "damaged"),
        ("UPDATE trajdb_manifest SET data = substr(data, 1, 20)", "damaged"),
        ("DROP TABLE trajdb_page", "damaged"),
        ("DELETE FROM trajdb_page WHERE id = 7", "page 7 is missing"),
        ("UPDATE trajdb_page SET data = (SELECT data FROM trajdb_page WHERE id = 8) WHERE id = 7", "checksum"),
    ],
)
def test_an_edited_file_is_refused_untouched(trajdb, edit, cause):
    trajdb.ingest(TWO)
    sql(trajdb, edit)
    expect_refused_by_all(trajdb, cause)


def test_ingest_does_not_write_into_a_damaged_tree(trajdb):
    trajdb.ingest(TWO)
    [(root,)] = sql(trajdb, "SELECT rootpage FROM sqlite_master WHERE name = 'trajdb_page'")
    [(page_size,)] = sql(trajdb, "PRAGMA page_size")
    content = bytearray(trajdb.database.read_bytes())
    content[(root - 1) * page_size + 7] ^= 8  # the count of fragmented bytes, which only writers use
    trajdb.database.write_bytes(content)
    assert "damaged" in trajdb.refusal("id,lat,lon\nz,1,2\n")
    assert len(trajdb.rows("export")) == 3


def test_a_full_disk_leaves_the_old_content(trajdb, checkins):
    def limit_files_to(size):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    large = trajdb.write("large.csv", checkins(3000))
    trajdb.run("ingest", large, status=1, preexec_fn=lambda: limit_files_to(40000))
    assert "no database" in trajdb.error("info")
    trajdb.ingest(TWO)
    before = trajdb.rows("export")
    trajdb.run("ingest", large, status=1, preexec_fn=lambda: limit_files_to(60000))
    assert trajdb.rows("export") == before


def test_writers_that_start_together_lose_nothing(trajdb, checkins):
    files = [trajdb.write(f"{name}.csv", checkins(300, prefix=name)) for name in "abcd"]
    writers = [trajdb.start("ingest", name) for name in files]
    errors = [writer.communicate()[1] for writer in writers]
    assert [writer.returncode for writer in writers] == [0] * 4, errors
    assert trajdb.json("info")["trajectories"] == 1200


def test_ctrl_c_ends_a_wait_for_the_database(trajdb):
    trajdb.ingest(TWO)
    with closing(sqlite3.connect(trajdb.database, isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        waiting = trajdb.start("ingest", trajdb.write("in.csv", TWO + "c,,1,2,\n"))
        waiting.stderr.readline()  # it has parsed the file
        waiting.send_signal(signal.SIGINT)
        assert b"interrupted" in waiting.communicate()[1]
    assert waiting.returncode == 130
    assert trajdb.json("info")["trajectories"] == 2
