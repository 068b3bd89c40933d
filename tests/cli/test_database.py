"""What is stored and where, and what a repeated ingest does."""

import pytest

TWO = "id,time,lat,lon,keywords\na,1700000000,0,0.25,x y\na,1700000060,0,0.75,x\nb,,5,6,\n"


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
        "format_version": 2,
        "attributes": "source",
    }


def test_the_file_is_marked_and_readable_with_plain_sql(trajdb):
    trajdb.ingest(TWO)
    pragmas = ["application_id", "user_version", "auto_vacuum", "journal_mode", "integrity_check"]
    assert [trajdb.sql(f"PRAGMA {name}")[0][0] for name in pragmas] == [0x74726A64, 2, 2, "delete", "ok"]
    radius, length = pytest.approx(27798.68, abs=0.01), pytest.approx(55597.54, abs=0.01)
    assert trajdb.sql("SELECT * FROM stat_info") == [
        ("a", 2, 3, 0, 0, 0.25, 0.75, 1700000000000000, 1700000060000000, radius, length),
        ("b", 1, 0, 5, 5, 6, 6, None, None, 0, 0),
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
    trajdb.sql("DELETE FROM stat_info")  # which nothing may rely on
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


@pytest.mark.parametrize("command", [["info"], ["export"], ["topk", "--query", "a"], ["delete", "a"], ["check"]])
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
