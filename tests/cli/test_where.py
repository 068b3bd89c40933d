"""--where, --among, --exclude, --same and --different, and deleting by a filter."""

import signal
import time

import pytest

DAYS = """trajectory_id,time,lat,lon,owner,kind
a,1960-01-01T00:00:00.25Z,1,1,6,80
a,1960-01-01T01:00:00.25Z,1,2,6,80
b,2020-01-01,1,1.1,6.0,85
c,2021-01-01,1,1.2,"6",70
d,,1,1.3,,
e,2022-01-01,1,1.4,,tug
f,2023-01-01,1,1.5,7,80
"""


@pytest.fixture
def days(trajdb):
    trajdb.ingest(DAYS, "--keep=owner,kind")
    trajdb.write("some.txt", "\ufeffa\r\nc\r\n\r\nf\r\nunknown\r\n")
    trajdb.write("none.txt", "")
    return trajdb


def ids(trajdb, *arguments, column=0):
    return "".join(row[column] for row in trajdb.rows(*arguments))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--where=kind BETWEEN 80 AND 89"], "abf"),
        (["--where=KIND = 'tug' OR owner IS NULL -- either"], "de"),
        (["--where=owner <> 6"], "cf"),
        (['--where="kind" = 80 AND points > 1'], "a"),
        (['--where=kind <> \'a "quote\' /* " */ AND [kind] = 70 AND "owner" = \'6\' -- "'], "c"),
        (["--where=length_m > 100000 AND duration_s = 3600"], "a"),
        (["--where=first_time = '1960-01-01T00:00:00.250Z' OR last_time > '2022-06'"], "af"),
        (["--where=owner IN (SELECT owner FROM friends)"], "f"),
        (["--where=EXISTS (SELECT 1 FROM friend WHERE friend.owner = trajdb_attribute.owner)"], "f"),
        (["--where=kind = ? OR kind = ?", '--params=[70, "tug"]'], "ce"),
        (["--where=kind = :k", """--params={"k": "' OR 1 --"}"""], ""),
        (["--among=some.txt"], "acf"),
        (["--among=none.txt"], ""),
        (["--exclude=some.txt"], "bde"),
        (["--among=some.txt", "--where=kind = 80", "--since=2000-01-01"], "f"),
    ],
)
def test_every_command_keeps_the_same(days, options, expected):
    days.sql("CREATE TABLE friend AS SELECT 7 AS owner")
    days.sql("CREATE VIEW friends AS SELECT * FROM friend")
    assert ids(days, "list", *options) == ids(days, "matrix", *options) == expected
    assert set(ids(days, "export", *options)) == set(expected)
    assert sorted(ids(days, "topk", "--query=b", *options, column=2)) == sorted(set(expected) - {"b"})
    assert len(days.rows("join", "-k99", *options)) == len(expected) * (len(expected) - 1) / 2
    days.write("some.txt", "a\nc\nf\n")
    days.run("delete", *options)
    assert ids(days, "list") == "".join(one for one in "abcdef" if one not in expected) and days.rows("check") == []


def test_where_sees_the_values_that_list_prints(days):
    for row in days.json("list"):
        exact = [name for name in row if name not in ("radius_m", "length_m")]
        params = str([row[name] for name in exact]).replace("'", '"').replace("None", "null")
        assert (
            ids(days, "list", "--where", " AND ".join(f"{name} IS ?" for name in exact), "--params", params)
            == row["id"]
        )


@pytest.mark.parametrize(
    ("query", "options", "expected"),
    [
        ("a", ["--same=owner"], "b"),
        ("a", ["--different=owner"], "cdef"),
        ("d", ["--same=owner"], ""),
        ("d", ["--different=owner"], "abcef"),
        ("a", ["--same=kind", "--different=owner"], "f"),
        ("a", ["--different=kind,owner"], "cde"),
    ],
)
def test_a_missing_value_equals_nothing(days, query, options, expected):
    assert "".join(sorted(ids(days, "topk", "--query", query, *options, column=2))) == expected


def test_queries_from_elsewhere_bring_their_own_values(days):
    days.ingest("trajectory_id,lat,lon,owner\nq,1,1,7\nr,1,1,8\n", "--db=other.db", "--keep=owner")
    assert [row[0:3:2] for row in days.rows("topk", "--query-file=in.csv", "--same=owner")] == [["q", "f"]]
    pairs = days.rows("join", "-k99", "--with=other.db", "--same=owner", "--show=owner")
    assert [row[:2] + row[3:] for row in pairs] == [["q", "f", "7", "7"]]
    assert "needs the queries' own values" in days.error("topk", "--query-file=in.csv", "--same=kind")


@pytest.mark.parametrize("command", ["list", "delete", "topk --all"])
@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("colour = 1", "--where: no such column: colour; the columns of trajdb.db are id, source, owner, kind, points"),
        ('"colour" <> 1', "no such column: colour"),
        (" ", "--where is empty"),
        ('"a""`b" = 1', 'no such column: a"`b'),
        ("kind = = 1", "syntax error"),
        ("kind = ?", "has 1 parameter, but --params has 0"),
        ("1) OR (1", "syntax error"),
        ("1; DELETE FROM stat_info", "syntax error"),
        ("0) UNION SELECT id FROM stat_info WHERE (1", "syntax error"),
        ("json_extract(kind, '$')", "malformed JSON"),
        ("load_extension('x')", "not authorized"),
    ],
)
def test_a_mistake_gets_sqlites_reason_and_changes_nothing(days, command, expression, cause):
    assert cause in days.error(*command.split(), "--where", expression, status=2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("topk --all --same colour", "--same: no such column: colour; the columns of"),
        ("list --show colour", "--show: no such column: colour; the columns of"),
        ("topk --all --same id,source,owner --different kind,points", "at most 4"),
        ("list --where 1 --where 2", "join the two with AND"),
        ("list --params [1]", "there is none"),
        ("list --where kind=? --params 1", "not an array"),
        ('list --where kind=:k --params {"j":1}', "no value for the parameter :k"),
        ("delete --among - --exclude -", "only one list"),
        ("delete", "needs an id, or a filter"),
        ("delete --exclude none.txt", "needs an id, or a filter"),
    ],
)
def test_wrong_usage(days, arguments, cause):
    assert cause in days.error(*arguments.split(), status=2)


def test_delete_takes_the_named_ids_that_pass(days):
    assert "deleted 1 trajectory with 2 points" in days.run("delete", "a", "c", "--where=kind = 80")[1]
    assert "nobody" in days.error("delete", "f", "nobody", "--where=kind = 80")
    days.run("delete", "--until=2021-06-01")
    assert ids(days, "list") == "def"


@pytest.mark.parametrize("option", ["--among", "--exclude"])
def test_a_note_counts_the_ids_that_are_not_stored(days, option):
    assert (
        f"{option} that are not stored in trajdb.db: 1, such as 'unknown'"
        in days.run("topk", "--all", option, "some.txt")[1]
    )


@pytest.mark.parametrize("named", [[], ["a", "b"]])
def test_delete_refuses_a_list_to_spare_that_is_not_of_ids(days, named):
    days.run("list", "a", "-o", "spare.csv")
    assert "are not stored, so nothing was deleted" in days.error("delete", *named, "--exclude=spare.csv")


def test_a_users_column_cannot_stand_in_for_one_of_lists(days):
    days.sql("ALTER TABLE trajdb_attribute ADD Length_m DEFAULT 50")
    assert "both an attribute and a column" in days.error("delete", "--where=length_m < 100", status=2)
    assert ids(days, "list", "--where=kind = 70") == "c"


def test_a_query_file_may_rename_its_columns_and_give_its_source(days):
    days.write("new.csv", "trajectory_id,lat,lon,source,person\nq,1,1,b,7\nf,1,1,,\n")
    assert ids(days, "topk", "--query-file=new.csv", "--same=source", column=2) == "fb"
    assert ids(days, "topk", "--query-file=new.csv", "--same=owner", "--keep=person AS owner", column=2) == "f"
    days.write("e.gpx", "<gpx><trk><trkseg><trkpt lat='1' lon='2'/></trkseg></trk></gpx>")
    assert ids(days, "topk", "--query-file=e.gpx", "--same=source,id", column=2) == "e"


def test_ctrl_c_stops_an_endless_expression(days):
    endless = "(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n)"
    process = days.start("list", "--where", endless)
    time.sleep(1)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=20)
    assert process.returncode == 130
