"""The file's format: each version stays readable, version 1 can be upgraded, and docs/format.md specifies both."""

import csv
import io
import math
import os
import random
import shutil
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from second_reader import KINDS, NO_TIME, Database, length_of, split_frames

NOBODY = 65534
HEADER = "id,time,lat,lon,keywords\n"

VERSIONS = {"v1": 1, "v1-used": 1, "v2": 2}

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


def expect_answers(trajdb, kept, version, **options):
    assert cells_of(trajdb.run("check", **options)[0])[1:] == []
    for name, question in QUESTIONS.items():
        expected = cells_of((kept / name).read_bytes().decode())
        if name == "info.csv":
            expected[1][expected[0].index("format_version")] = str(version)
        found = cells_of(trajdb.run(*question.split(), **options)[0])
        # Later releases may add columns at the end.
        assert [row[: len(expected[0])] for row in found] == expected and len(expected) > 1


def as_exported(name, time_us, lat, lon, keywords, text, _):
    time = None if time_us == NO_TIME else datetime(1970, 1, 1) + timedelta(microseconds=time_us)
    return name, time, lat, lon, keywords, text


def expect_readers_to_agree(trajdb):
    """Returns the second reader's trajectories, which it has held to the stored summaries, totals and ledgers."""
    file = Database(trajdb.database)
    stored = file.trajectories()
    if file.version == 2:
        lengths = dict(trajdb.sql("SELECT id, length_m FROM stat_info JOIN trajdb_attribute USING (id)"))
        assert lengths == pytest.approx({name: length_of(points) for name, points in stored.items()})
    exported = [
        (name, time and datetime.strptime(time, "%Y-%m-%dT%H:%M:%S" + (".%fZ" if "." in time else "Z")), *rest)
        for name, time, *rest in (row.values() for row in trajdb.json("export"))
    ]
    assert [as_exported(name, *point) for name in sorted(stored) for point in stored[name]] == exported
    words = {word for points in stored.values() for point in points for word in point[-1]}
    info = trajdb.json("info")
    assert (info["trajectories"], info["points"], info["words"]) == (len(stored), len(exported), len(words))
    assert trajdb.rows("check") == []
    return stored


def delete_and_ingest_again(trajdb, *ids):
    some = trajdb.run("export", *ids)[0]
    trajdb.run("delete", *ids)
    trajdb.ingest(some)


# ---- The kept files ----


def test_the_kept_files_have_what_their_readme_says(trajdb):
    first, used, second = (Database(trajdb.root / "tests/format" / name / "trajdb.db") for name in VERSIONS)
    assert {part.kind for part in first.parts} == set(KINDS[:5])
    assert max(part.counts["points"] for part in first.parts) > 2**17
    assert {"chunk", "loose"} <= {part.kind for part in used.parts}
    assert {part.kind for part in second.parts} == set(KINDS) and len(second.of_kind("ledger")) > 1
    assert {part.version for part in second.of_kind("places")} == {1, 2}
    assert max(part.counts["points"] for part in second.parts) > 2**15


@pytest.mark.parametrize(("name", "version"), VERSIONS.items())
def test_a_kept_file_gives_its_answers_and_is_not_touched(trajdb, name, version):
    kept = use_kept(trajdb, name)
    expect_answers(trajdb, kept, version)
    expect_readers_to_agree(trajdb)
    assert trajdb.database.read_bytes() == (kept / "trajdb.db").read_bytes()


def test_version_1_is_queried_where_it_cannot_be_written(trajdb):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(trajdb.program.with_name("libtrajdb.so.0"), folder)
        trajdb.program = shutil.copy(trajdb.program, folder)
        trajdb.folder, trajdb.database = Path(folder), Path(folder, "trajdb.db")
        kept = use_kept(trajdb, "v1")
        trajdb.database.chmod(0o444)
        trajdb.folder.chmod(0o555)
        user = {"user": NOBODY} if os.geteuid() == 0 else {}
        expect_answers(trajdb, kept, 1, **user)
        assert "read-only" in trajdb.error("upgrade", **user)
        assert trajdb.database.read_bytes() == (kept / "trajdb.db").read_bytes()
        trajdb.folder.chmod(0o700)


def test_version_2_has_its_attributes_and_defaults_and_takes_changes(trajdb):
    kept = use_kept(trajdb, "v2")
    assert [row[-2:] for row in trajdb.rows("list", "--where=rating", "--show=owner,rating")] == [
        ["Ann", "4.5"],
        ["007", "3"],
    ]
    assert trajdb.json("defaults")["eps_m"] == 250
    delete_and_ingest_again(trajdb, "t1", "u3", "walk", "odd")
    expect_answers(trajdb, kept, 2)


# ---- Upgrading ----


@pytest.mark.parametrize("name", ["v1", "v1-used"])
def test_upgrade_keeps_everything_and_a_second_upgrade_does_nothing(trajdb, name):
    kept = use_kept(trajdb, name)
    rows = trajdb.sql("SELECT * FROM stat_info ORDER BY id")
    assert "from format version 1 to 2" in trajdb.run("upgrade")[1]
    assert trajdb.sql("PRAGMA user_version") == [(2,)]
    assert [row[:-1] for row in trajdb.sql("SELECT * FROM stat_info ORDER BY id")] == rows
    expect_answers(trajdb, kept, 2)
    assert expect_readers_to_agree(trajdb) == Database(kept / "trajdb.db").trajectories()
    upgraded = trajdb.database.read_bytes()
    assert "already has format version 2" in trajdb.run("upgrade")[1]
    assert trajdb.database.read_bytes() == upgraded


@pytest.mark.parametrize(
    "change",
    [
        "delete music-01 new-01",
        "ingest new.csv",
        "ingest late.csv --replace",
        "ingest late.csv --append",
        "ingest early.csv --append",
    ],
)
def test_the_first_change_upgrades_and_keeps_the_rest(trajdb, change):
    kept = use_kept(trajdb, "v1-used")
    trajdb.write("new.csv", HEADER + "added,1800000000,1,2,museum unheard\n")
    trajdb.write("late.csv", HEADER + "music-01,1800000000,1,2,museum unheard\n")
    trajdb.write("early.csv", HEADER + "music-01,1600000000,1,2,museum unheard\n")
    expected = Database(kept / "trajdb.db").trajectories()
    point = (1, 2, "museum unheard", "", {"museum": (1, 0), "unheard": (1, 0)})
    late, early = (1800000000 * 10**6, *point), (1600000000 * 10**6, *point)
    expected |= {
        "delete music-01 new-01": {"music-01": [], "new-01": []},
        "ingest new.csv": {"added": [late]},
        "ingest late.csv --replace": {"music-01": [late]},
        "ingest late.csv --append": {"music-01": [*expected["music-01"], late]},
        "ingest early.csv --append": {"music-01": [early, *expected["music-01"]]},
    }[change]
    trajdb.run(*change.split())
    assert trajdb.sql("PRAGMA user_version") == [(2,)]
    assert expect_readers_to_agree(trajdb) == {name: points for name, points in expected.items() if points}


def test_version_1_gives_its_answers_after_changes(trajdb, kept):
    delete_and_ingest_again(trajdb, "t1", "t20", "odd")
    expect_answers(trajdb, kept, 2)


def test_a_change_that_fails_or_changes_nothing_does_not_upgrade(trajdb, kept):
    assert "nobody" in trajdb.error("delete", "t1", "nobody")
    assert "already stored with different points" in trajdb.refusal(HEADER + "t1,,1,2,\n")
    assert "unchanged" in trajdb.ingest(trajdb.run("export", "t1")[0])
    assert trajdb.database.read_bytes() == (kept / "trajdb.db").read_bytes()


def test_an_upgrade_keeps_the_users_table_and_view(trajdb):
    used = use_kept(trajdb, "v1-used")

    def expect_everything(version):
        expect_answers(trajdb, used, version)
        assert "art-02" in trajdb.error("export", "art-02")
        assert trajdb.sql("SELECT * FROM visitor INDEXED BY visitor_country ORDER BY country") == [
            ("art-02", "Chile", None),
            ("music-01", "Japan", b"\x00\xff"),
            ("new-01", "Österreich", None),
        ]
        assert trajdb.sql("SELECT * FROM visit ORDER BY day") == [("music-01", "Japan", 6), ("new-01", "Österreich", 2)]

    expect_everything(1)
    delete_and_ingest_again(trajdb, "new-01", "music-30")
    expect_everything(2)


@pytest.mark.parametrize(
    "addition",
    [
        "CREATE INDEX mine ON stat_info (points)",
        "CREATE TRIGGER mine AFTER DELETE ON stat_info BEGIN DELETE FROM visitor WHERE day = old.id; END",
    ],
)
def test_an_upgrade_keeps_what_a_user_has_added_to_stat_info(trajdb, addition):
    used = use_kept(trajdb, "v1-used")
    trajdb.sql(addition)
    trajdb.run("upgrade")
    assert trajdb.sql("SELECT sql FROM sqlite_master WHERE name = 'mine'") == [(addition,)]
    assert trajdb.sql("SELECT count(*) FROM visitor") == [(3,)]
    expect_answers(trajdb, used, 2)


def test_an_upgrade_keeps_a_users_column_of_stat_info(trajdb):
    used = use_kept(trajdb, "v1-used")
    trajdb.sql("ALTER TABLE stat_info ADD COLUMN note TEXT")
    trajdb.sql("UPDATE stat_info SET note = 'mine' WHERE id = 'art-01'")
    trajdb.run("upgrade")
    assert trajdb.sql("SELECT id, note FROM stat_info WHERE note NOT NULL") == [("art-01", "mine")]
    expect_answers(trajdb, used, 2)


def test_an_upgrade_makes_way_for_its_own_length(trajdb):
    used = use_kept(trajdb, "v1-used")
    trajdb.sql("ALTER TABLE stat_info ADD COLUMN length_m DEFAULT 7")
    assert "yours is renamed own_length_m" in trajdb.run("upgrade")[1]
    assert trajdb.sql("SELECT DISTINCT own_length_m FROM stat_info") == [(7,)]
    expect_answers(trajdb, used, 2)


def test_version_1_is_filtered_as_it_is_and_gains_attributes_by_an_upgrade(trajdb):
    used = use_kept(trajdb, "v1-used")
    question = [
        "topk",
        "--query=art-01",
        "--where=points > 6 AND source LIKE 'm%'",
        "--different=source",
        "--show=source",
    ]
    before = trajdb.rows(*question)
    assert len(before) == 10 and all(row[2] == row[4] and row[2].startswith("m") for row in before)
    assert "'trajdb upgrade' adds length_m" in trajdb.error("list", "--where=length_m > 0", status=2)
    assert trajdb.database.read_bytes() == (used / "trajdb.db").read_bytes()
    trajdb.run("ingest", "--attributes", trajdb.write("fans.csv", "id,fan\nart-01,Ann\n"))
    assert trajdb.rows(*question) == before
    assert [row[0] for row in trajdb.rows("list", "--where=fan = 'Ann' AND length_m > 0")] == ["art-01"]
    expect_answers(trajdb, used, 2)


def test_the_defaults_are_the_end_of_the_manifest(trajdb, kept):
    trajdb.run("defaults", "--measure=lcss", "--eps=2km", "--alpha=0")
    assert Database(trajdb.database).defaults() == {"alpha": 0, "eps_m": 2000, "measure": "lcss"}
    trajdb.run("defaults", "--reset")
    assert Database(trajdb.database).defaults() == {}
    expect_answers(trajdb, kept, 2)


# ---- The second reader ----


def walk(name, steps):
    """Rows whose places all differ."""
    return "".join(f"{name},{1600000000 + n},{48 + math.sin(n / 900) / 20:.6f},{16 + n / 2e5:.6f},\n" for n in steps)


def test_the_second_reader_reads_a_new_file(trajdb, checkins):
    walks = "".join(walk(f"walk{count}", range(count)) for count in (16, 17, 112, 113, 40000))
    trajdb.ingest(checkins(900) + walks + "terms,,-90,180,b a:0.5 b a\n")
    file = Database(trajdb.database)
    assert {part.kind for part in file.parts} == {"words", "labels", "places", "chunk", "ledger"}
    [long] = [part for part in file.parts if part.counts["points"] == 40000]
    assert [count for column, count in long.pages() if column == "times"] == [32768, 7232]
    assert long.directory["latitudes"].slice_values == 4096
    stored = expect_readers_to_agree(trajdb)
    assert list(stored["terms"][0][-1].items()) == [("a", (1, 0.5)), ("b", (2, 0))]


def test_visits_in_no_pattern_are_packed(trajdb):
    rng = random.Random(1)
    trajdb.ingest("id,lat,lon\n" + "".join(f"t{n // 50},{rng.randrange(4000) / 100},0\n" for n in range(30000)))
    file = Database(trajdb.database)
    chunk = file.of_kind("chunk")[0]
    [[page]] = trajdb.sql(f"SELECT data FROM trajdb_page WHERE id = {chunk.page_of('point places')}")
    assert next(split_frames(page))[0] == 128 + 12
    expect_readers_to_agree(trajdb)


def test_the_second_reader_follows_a_live_feed(trajdb, checkins):
    trajdb.ingest(checkins(80) + walk("walk", range(100)) + "timeless,,1,2,\n")
    tails = []
    for turn in range(12):
        # The walk outgrows its tail, and every turn gives another trajectory its first tail.
        visits = "".join(f"{name},{1800000000 + turn},-{turn},{turn},w1 new{turn}\n" for name in ("t50", f"t{turn}"))
        rows = visits + walk("walk", range(100 + 20 * turn, 120 + 20 * turn)) + f"timeless,,3,{turn},\n"
        trajdb.ingest(HEADER + rows, "--append")
        expect_readers_to_agree(trajdb)
        tails.append(sum(part.counts["points"] for part in Database(trajdb.database).of_kind("tail")))
    assert tails[:4] == [23, 46, 69, 12]
    trajdb.run("delete", "t50", "t3")
    trajdb.ingest(HEADER + "t11,,5,6,other\n", "--replace")
    stored = expect_readers_to_agree(trajdb)
    assert "t50" not in stored and len(stored["t11"]) == 1 and "new3" not in Database(trajdb.database).word_points()


def test_a_loss_in_a_large_vocabulary_is_a_ledger_of_its_own(trajdb):
    rows = (f"t{n},,1,2,{' '.join(f'w{n}x{word}' for word in range(1000))}\n" for n in range(132))
    trajdb.ingest(HEADER + "".join(rows) + "gone,,3,4,w0x0 rare\n")
    trajdb.run("delete", "gone")
    file = Database(trajdb.database)
    assert file.columns(file.of_kind("ledger")[-1])["word points"] == [-1, -1]
    assert len(expect_readers_to_agree(trajdb)) == 132


def test_only_the_trajectories_that_change_get_a_new_stamp(trajdb, checkins):
    trajdb.ingest(checkins(80))
    before = Database(trajdb.database).stamps()
    trajdb.ingest(HEADER + "t1,1800000000,1,2,\nt2,1600000000,1,2,\n", "--append")
    trajdb.ingest(HEADER + "t3,,1,2,\n", "--replace")
    trajdb.run("delete", "t4")
    after = Database(trajdb.database).stamps()
    assert {name for name in before if before[name] != after.get(name)} == {"t1", "t2", "t3", "t4"}


@pytest.mark.parametrize(
    ("kind", "column", "index", "change", "complaint", "problem"),
    [
        ("chunk", "summaries", 1, 1, "an outline is wrong", "its summary in the index is wrong"),
        ("chunk", "summaries", -1, -100, "a box is wrong", "its summary in the index is wrong"),
        ("chunk", "first times", 0, -1, "a span is wrong", "its summary in the index is wrong"),
        ("tail", "last times", 0, 1, "a span is wrong", "its summary in the index is wrong"),
        ("chunk", "totals", -1, 1, "the totals are wrong", "the totals of part"),
        ("ledger", "word points", 0, 1, "the ledgers are wrong", "its counts of words are wrong"),
    ],
)
def test_both_readers_find_what_disagrees_with_the_points(trajdb, kind, column, index, change, complaint, problem):
    trajdb.ingest(HEADER + walk("a", range(40)) + "b,1700000000,1,2,x\n" + walk("c", range(40)))
    trajdb.ingest(HEADER + "b,1700000060,1,3,\n", "--append")
    file = Database(trajdb.database)
    [part] = file.of_kind(kind)
    values = part.totals if column == "totals" else file.columns(part)[column]
    values[index] += change
    if column != "totals":
        file.forge_column(part, column, values)
    file.save()
    with pytest.raises(AssertionError, match=complaint):
        Database(trajdb.database).trajectories()
    assert problem in trajdb.run("check", status=1)[0]


# ---- What a later release may write ----

LATER_QUESTIONS = [["info"], ["list"], ["export"], ["export", "t1"], ["topk", "--query", "t1"], ["check"]]


@pytest.fixture
def answers(trajdb, checkins):
    """The answers to LATER_QUESTIONS of the database that it makes, which has a part of every kind."""
    trajdb.ingest(checkins(80))
    trajdb.ingest(HEADER + "t1,1800000000,1,2,w1\nlone,,3,4,\n", "--append")
    assert {part.kind for part in Database(trajdb.database).parts} == set(KINDS)
    return [trajdb.run(*question) for question in LATER_QUESTIONS]


def test_an_unknown_column_is_skipped(trajdb, answers):
    file = Database(trajdb.database)
    stored = file.trajectories()
    for part in file.parts:
        file.forge_unknown_column(part, 40, [b"not", b"even", b"zstd"])
    file.save()
    assert [trajdb.run(*question) for question in LATER_QUESTIONS] == answers
    assert expect_readers_to_agree(trajdb) == stored
    delete_and_ingest_again(trajdb, "t1", "t2", "lone")
    assert expect_readers_to_agree(trajdb) == stored


def test_an_unknown_column_that_is_needed_is_refused(trajdb, answers):
    file = Database(trajdb.database)
    file.forge_unknown_column(file.of_kind("chunk")[-1], 40, [b"later"], needed=True)
    file.save()
    for command in [*LATER_QUESTIONS, ["delete", "t1"], ["upgrade"], ["export", "--skip-damaged"]]:
        assert "upgrade trajdb" in trajdb.error(*command)
    with pytest.raises(AssertionError, match="an unknown column is needed"):
        Database(trajdb.database)


def test_the_directory_decides_the_order_and_the_sizes(trajdb, answers):
    file = Database(trajdb.database)
    stored = file.trajectories()
    contents = [file.columns(part) for part in file.parts]
    file.frames.clear()
    for part, columns in zip(file.parts, contents, strict=True):
        part.directory = dict(reversed(part.directory.items()))
        for extent in part.directory.values():
            extent.page_values, extent.slice_values = 150, 50
        part.id, part.checksums = file.manifest[0], [0 for _ in part.pages()]
        file.manifest[0] += len(part.checksums)
        for column in (name for name, values in columns.items() if values):
            file.forge_column(part, column, columns[column])
    file.save()
    assert [trajdb.run(*question) for question in LATER_QUESTIONS] == answers
    assert expect_readers_to_agree(trajdb) == stored
