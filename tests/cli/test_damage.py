"""Files that are not sound databases. tests/test_damage.c flips bytes and cuts files."""

import csv
import io
import math
import os
import subprocess

import pytest
from second_reader import Database

TWO = "id,time,lat,lon,keywords\na,1700000000,0,0.25,x y\na,1700000060,0,0.75,x\nb,,5,6,\n"
COMMANDS = [["info"], ["export"], ["topk", "--query", "t1"], ["delete", "t1"], ["ingest", "in.csv"]]


@pytest.fixture
def sound(trajdb, checkins):
    """The export of the database that it makes."""
    trajdb.ingest(checkins(80))
    return trajdb.rows("export")


def problems(trajdb):
    out, err = trajdb.run("check", status=1)
    assert "is damaged" in err
    return list(csv.reader(io.StringIO(out)))[1:]


def expect_loss(trajdb, sound, lost):
    """check names just those, and all the others can be exported."""
    assert {name for name, is_lost, _ in problems(trajdb) if is_lost == "true"} == lost
    rest = [row for row in sound if row[0] not in lost]
    assert trajdb.rows("export", "--skip-damaged") == rest
    assert "warning" in trajdb.run("export", "--skip-damaged")[1]
    if rest:
        assert trajdb.rows("export", *{row[0] for row in rest}) == rest
    for name in sorted(lost)[:1]:
        assert "is damaged" in trajdb.error("export", name)


def ids_in(file, part):
    return set(bytes(file.columns(part)["ids"]).decode().split("\0")[:-1])


def test_other_files_are_refused_untouched(trajdb):
    def expect_refused(cause):
        for command in [*COMMANDS, ["check"], ["list"]]:
            assert cause in trajdb.error(*command)

    trajdb.ingest(TWO)
    trajdb.sql("PRAGMA user_version = 3")
    expect_refused("upgrade trajdb")
    for text in [TWO, "x"]:
        trajdb.write("trajdb.db", text)
        expect_refused("not a trajdb database")
    trajdb.database.unlink()
    trajdb.sql("CREATE TABLE mine (x)")
    expect_refused("not a trajdb database")
    os.mkfifo(trajdb.folder / "pipe")
    for name in ["pipe", "."]:
        assert "not a trajdb database" in trajdb.error("ingest", "in.csv", "--db", name)


@pytest.mark.parametrize(
    "edit",
    [
        "DELETE FROM trajdb_page WHERE id = {page}",
        "UPDATE trajdb_page SET data = substr(data, 1, length(data) - 1) WHERE id = {page}",
        "UPDATE trajdb_page SET data = (SELECT data FROM trajdb_page WHERE id = {page} + 1) WHERE id = {page}",
        "UPDATE trajdb_page SET data = 7 WHERE id = {page}",
        "UPDATE trajdb_page SET id = -id WHERE id = {page}",
        "DELETE FROM trajdb_page WHERE id = {ids_page}",
        "DELETE FROM trajdb_part WHERE id = {part}",
        "UPDATE trajdb_part SET id = id + 1 WHERE id = {part}",
        "UPDATE trajdb_part SET data = x'' WHERE id = {part}",
    ],
)
def test_an_edit_of_one_chunk_loses_only_its_trajectories(trajdb, sound, edit):
    file = Database(trajdb.database)
    chunk, info = file.of_kind("chunk")[1], trajdb.run("info")
    trajdb.sql(edit.format(part=chunk.id, page=chunk.page_of("point places"), ids_page=chunk.page_of("ids")))
    for command in COMMANDS:
        if command == ["info"] and "trajdb_page" in edit:  # it reads no page of a chunk
            assert trajdb.run("info") == info
        else:
            assert "is damaged" in trajdb.error(*command)
    expect_loss(trajdb, sound, ids_in(file, chunk))


@pytest.mark.parametrize("column", ["summaries", "first times", "last times", "stamps"])
def test_damage_to_the_index_stops_queries_and_loses_nothing(trajdb, sound, column):
    chunk = Database(trajdb.database).of_kind("chunk")[1]
    trajdb.sql(f"UPDATE trajdb_page SET data = data || x'00' WHERE id = {chunk.page_of(column)}")
    assert "is damaged" in trajdb.error("topk", "--query", "t1", "--measure", "frechet")
    assert {is_lost for _, is_lost, _ in problems(trajdb)} == {"false"}
    assert trajdb.rows("export") == sound


def test_a_large_file_takes_changes_only_away_from_its_damage(trajdb, sound):
    file = Database(trajdb.database)
    damaged, other = file.of_kind("chunk")[1:3]
    trajdb.sql(f"UPDATE trajdb_page SET data = zeroblob(17000000) WHERE id = {damaged.page_of('times')}")
    assert "too big" in trajdb.error("delete", min(ids_in(file, damaged)))
    deleted = min(ids_in(file, other))
    trajdb.run("delete", deleted)
    expect_loss(trajdb, [row for row in sound if row[0] != deleted], ids_in(file, damaged))


def test_damage_to_the_dictionary_spares_what_does_not_use_it(trajdb, checkins):
    trajdb.ingest(checkins(80) + "apart,,1,2,own\n")
    sound = trajdb.rows("export")
    [places] = Database(trajdb.database).of_kind("places")
    trajdb.sql(f"DELETE FROM trajdb_page WHERE id = {places.id}")
    lost = {name for name, is_lost, _ in problems(trajdb) if is_lost == "true"}
    assert "apart" not in lost and len(lost) > 70
    expect_loss(trajdb, sound, lost)


@pytest.mark.parametrize(
    "edit",
    [
        "DELETE FROM trajdb_manifest",
        "UPDATE trajdb_manifest SET checksum = 1",
        "DROP TABLE trajdb_manifest",
        "PRAGMA user_version = 0",
    ],
)
def test_without_its_manifest_or_version_everything_can_be_saved(trajdb, sound, edit):
    trajdb.sql(edit)
    for command in COMMANDS:
        assert command == ["export"] or "is damaged" in trajdb.error(*command)
    assert {is_lost for _, is_lost, _ in problems(trajdb)} == {"false"}
    assert trajdb.rows("export", "--skip-damaged") == sound


def test_a_total_loss_is_said_to_be_one(trajdb, sound):
    trajdb.sql("DROP TABLE trajdb_page")
    for command in [["check"], ["export", "--skip-damaged"]]:
        assert "no trajectory could be read" in trajdb.run(*command, status=1)[1]


def test_a_part_from_an_earlier_state_is_not_believed(trajdb, sound):
    trajdb.sql("CREATE TABLE old_parts AS SELECT * FROM trajdb_part")
    trajdb.sql("CREATE TABLE old_pages AS SELECT * FROM trajdb_page")
    trajdb.ingest("id,lat,lon\nt1,5,6\n", "--replace", name="new.csv")
    replaced = trajdb.rows("export")
    trajdb.sql("REPLACE INTO trajdb_part SELECT * FROM old_parts")
    trajdb.sql("REPLACE INTO trajdb_page SELECT * FROM old_pages")
    for command in [*COMMANDS, ["export", "t1"]]:
        assert "do not agree" in trajdb.error(*command)
    assert ["", "false", "two trajectories have the same id"] in problems(trajdb)
    assert trajdb.rows("export", "--skip-damaged") == replaced


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ("UPDATE stat_info SET points = 1e9 WHERE id = 't5'", ["t5", "false", "its row of stat_info is wrong"]),
        ("UPDATE stat_info SET last_time_us = NULL WHERE id = 't5'", ["t5", "false", "its row of stat_info is wrong"]),
        ("UPDATE stat_info SET length_m = 1 WHERE id = 't5'", ["t5", "false", "its row of stat_info is wrong"]),
        ("DELETE FROM trajdb_attribute WHERE id = 't5'", ["t5", "false", "it has no row in trajdb_attribute"]),
        ("DELETE FROM stat_info WHERE id = 't5'", ["t5", "false", "it has no row in stat_info"]),
        (
            "INSERT INTO stat_info VALUES ('x', 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)",
            ["x", "false", "stat_info has a row for it, but it is not stored"],
        ),
        ("DROP TABLE stat_info", ["", "false", "stat_info cannot be read in full: no such table: main.stat_info"]),
        ("INSERT INTO trajdb_page VALUES (0, x'00')", ["", "false", "1 of its pages belong to no part"]),
    ],
)
def test_an_edit_that_loses_nothing_is_found_and_changes_no_answer(trajdb, sound, edit, expected):
    questions = [["list"], ["info"], ["export"], ["topk", "--query", "t5"]]
    answers = [trajdb.run(*question) for question in questions]
    trajdb.sql(edit)
    assert problems(trajdb) == [expected]
    assert [trajdb.run(*question) for question in questions] == answers
    trajdb.run("check", "-o", "problems.csv", status=1)
    assert expected[2] in (trajdb.folder / "problems.csv").read_text()


@pytest.mark.parametrize("count", ["words", "labels", "places", "trajectories", "label bytes", "terms", "points"])
@pytest.mark.parametrize("more", [1, 2**30])
def test_forged_counts(trajdb, sound, count, more):
    file = Database(trajdb.database)
    chunk = file.of_kind("chunk")[0]
    chunk.counts[count] += more
    pages = len(list(chunk.pages()))
    chunk.checksums = (chunk.checksums * pages)[:pages]
    file.manifest[0] += pages
    file.save()
    # Only an export reads the text, and it reads no terms.
    for command in ["check", "export"] if count == "label bytes" else ["check", "list", "topk --all"]:
        process = trajdb.start(*command.split(), stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert b"is damaged" in process.communicate()[1]
        assert os.waitstatus_to_exitcode(status) == 1 and usage.ru_maxrss < 400_000


@pytest.mark.parametrize(
    ("kind", "column", "value"),
    [
        ("chunk", "point places", 10**6),
        ("chunk", "lengths", 0),
        ("chunk", "lengths", 2**32 - 1),
        ("chunk", "radii", math.nan),
        ("chunk", "times", 2**62),
        ("chunk", "ids", ord("z")),
        ("chunk", "ids", 0),
        ("places", "latitudes", 90.5),
        ("places", "longitudes", math.nan),
        ("places", "place labels", 10**6),
        ("labels", "labels", 0xFF),
    ],
)
def test_forged_values(trajdb, sound, kind, column, value):
    file = Database(trajdb.database)
    part = file.of_kind(kind)[0]
    file.forge_column(part, column, [value, *file.columns(part)[column][1:]])
    file.save()
    assert "malformed" in trajdb.error("export")
    assert any(is_lost == "true" for _, is_lost, _ in problems(trajdb))


@pytest.mark.parametrize(
    ("column", "value"), [("term counts", 2**31), ("term words", 10**6), ("term words", 0), ("term weights", -1.0)]
)
def test_forged_terms_stop_queries_but_not_the_export(trajdb, sound, column, value):
    file = Database(trajdb.database)
    [part] = file.of_kind("labels")
    file.forge_column(part, column, [value for _ in file.columns(part)[column]])
    file.save()
    for command in [["topk", "--query", "t1"], ["check"]]:
        assert "is damaged" in trajdb.run(*command, status=1)[1]
    assert {is_lost for _, is_lost, _ in problems(trajdb)} == {"false"}
    assert trajdb.rows("export") == sound


def test_forging_alone_is_no_damage(trajdb, sound):
    file = Database(trajdb.database)
    for part in file.parts:
        for column, values in file.columns(part).items():
            if values:
                file.forge_column(part, column, values)
    file.save()
    assert trajdb.rows("check") == [] and trajdb.rows("export") == sound
