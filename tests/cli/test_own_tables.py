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
    "json": """CREATE TABLE mine (x CHECK (json_valid(x))); CREATE INDEX i ON mine (json_extract(x, '$.a'));
        INSERT INTO mine VALUES ('{"a": 1}'); CREATE INDEX j ON stat_info (json_quote(id))""",
    "large": """CREATE TABLE mine (x, y AS (length(x || 'y')) NOT NULL);
        INSERT INTO mine VALUES (hex(zeroblob(9000000)))""",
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


def define_for_a_later_sqlite(trajdb, definition, name):
    """Gives the object a definition that no SQLite can parse yet."""
    with closing(sqlite3.connect(trajdb.database, isolation_level=None)) as connection:
        connection.executescript(f"{definition}; PRAGMA writable_schema = ON")
        connection.execute("UPDATE sqlite_master SET sql = sql || ' WITH NEWER SYNTAX' WHERE name = ?", [name])


@pytest.mark.parametrize(
    "definition",
    [
        "CREATE VIEW later AS SELECT 1",
        "CREATE TABLE later (x UNIQUE); INSERT INTO later VALUES (randomblob(50000))",
        "CREATE TABLE mine (x); INSERT INTO mine VALUES (1); CREATE INDEX later ON mine (x)",
    ],
)
def test_newer_syntax_is_named_and_stops_nothing(trajdb, checkins, definition):
    trajdb.ingest(checkins(50))
    expected = trajdb.rows("topk", "--all")
    define_for_a_later_sqlite(trajdb, definition, "later")
    trajdb.ingest(checkins(300, prefix="u"))
    trajdb.run("delete", *(f"u{n}" for n in range(300)))
    assert trajdb.rows("topk", "--all") == expected
    out, err = trajdb.run("check")
    assert out == "id,lost,problem\n" and "cannot read the definition (later)" in err and "damage" not in err
    with closing(sqlite3.connect(trajdb.database, isolation_level=None)) as connection:
        connection.executescript(
            "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = replace(sql, ' WITH NEWER SYNTAX', '')"
        )
    assert trajdb.sql("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("key", ["grow(points)", "id COLLATE backwards", "points"])
def test_an_index_on_trajdbs_table_that_it_cannot_keep_stops_only_changes(trajdb, checkins, key):
    trajdb.ingest(checkins(50))
    expected = trajdb.rows("topk", "--all")
    if key == "points":
        define_for_a_later_sqlite(trajdb, "CREATE INDEX own ON stat_info (points)", "own")
    else:
        as_the_user(trajdb, f"CREATE TABLE mine (x); CREATE INDEX own ON stat_info ({key})")
    message = trajdb.error("delete", "t1")
    assert "the index 'own'" in message and "damage" not in message
    assert trajdb.rows("topk", "--all") == expected and trajdb.rows("check") == []


def test_a_spoilt_definition_of_trajdbs_own_is_damage(trajdb, checkins):
    trajdb.ingest(checkins(50))
    define_for_a_later_sqlite(trajdb, "SELECT 1", "trajdb_page")
    assert "is damaged" in trajdb.error("topk", "--all")
    assert "is damaged" in trajdb.run("check", status=1)[1]
