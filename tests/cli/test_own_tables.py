"""What users add to the file with their own SQL."""

import sqlite3
from contextlib import closing

import pytest

ADDITIONS = {
    "references": """CREATE TABLE mine (id REFERENCES stat_info ON DELETE CASCADE, photo CHECK (length(photo) > 0));
        INSERT INTO mine VALUES ('t1', randomblob(20000000));
        CREATE TRIGGER spoil AFTER DELETE ON stat_info BEGIN DELETE FROM mine; END""",
    "collation": "CREATE TABLE mine (x COLLATE backwards PRIMARY KEY); INSERT INTO mine VALUES ('a'), ('b')",
    "function": "CREATE TABLE mine (x, y AS (grow(x))); CREATE INDEX i ON mine (grow(x)); INSERT INTO mine VALUES (1)",
    "virtual": """CREATE VIRTUAL TABLE mine USING fts5(x); INSERT INTO mine VALUES ('a');
        CREATE VIEW near AS SELECT * FROM trajdb_topk('t1')""",
    "wal": "PRAGMA journal_mode = WAL; CREATE TABLE mine (x); INSERT INTO mine VALUES (1); ANALYZE; VACUUM",
}


def as_the_user(trajdb, script=""):
    with closing(sqlite3.connect(trajdb.database)) as connection:
        connection.create_collation("backwards", lambda a, b: (a < b) - (a > b))
        connection.create_function("grow", 1, lambda x: 2 * x, deterministic=True)
        connection.executescript(script)
        questions = ["SELECT name, sql FROM sqlite_master", "SELECT * FROM mine", "PRAGMA integrity_check"]
        return [connection.execute(question).fetchall() for question in questions]


@pytest.mark.parametrize("addition", ADDITIONS)
def test_they_survive_every_command(trajdb, checkins, addition):
    trajdb.ingest(checkins(300))
    before = as_the_user(trajdb, ADDITIONS[addition])
    trajdb.ingest(checkins(400, prefix="u"))
    trajdb.ingest(checkins(200, seed=2), "--replace")
    trajdb.ingest(checkins(20, seed=3), "--append")
    trajdb.run("delete", *(f"t{n}" for n in range(298)), *(f"u{n}" for n in range(400)))  # so much that it rebuilds
    for command in ["topk --all", "join -k 1", "matrix", "compare t298 t299", "info", "list", "export", "check"]:
        trajdb.run(*command.split())
    trajdb.run("delete", "t298", "t299")
    assert as_the_user(trajdb) == before and before[1] and before[2] == [("ok",)]
