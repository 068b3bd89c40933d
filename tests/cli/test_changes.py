"""list, delete, --replace and --append."""

import pytest
from second_reader import Database

HEADER = "id,time,lat,lon,keywords\n"
TWO = HEADER + "a,1700000000,0,0.25,x y\na,1700000060,0,0.75,x\nb,,5,6,\n"


def latitudes(trajdb, name):
    return [int(row[2]) for row in trajdb.rows("export", name)]


def test_list(trajdb):
    trajdb.ingest(TWO)
    assert trajdb.run("list")[0].splitlines() == [
        "id,points,keywords,first_time,last_time,min_lat,max_lat,min_lon,max_lon,radius_m,length_m,duration_s",
        "a,2,3,2023-11-14T22:13:20Z,2023-11-14T22:14:20Z,0,0,0.25,0.75,27798.7,55597.5,60",
        "b,1,0,,,5,5,6,6,0.0,0.0,",
    ]
    assert [(row["id"], row["first_time"]) for row in trajdb.json("list", "b")] == [("b", None)]
    assert "did you mean 'a'" in trajdb.error("list", "A")


def test_delete_is_all_or_nothing(trajdb):
    trajdb.ingest(TWO + "c,,1,2,\n")
    assert "no trajectory has the id 'B'; did you mean 'b'" in trajdb.error("delete", "a", "B")
    assert "deleted 2 trajectories with 3 points" in trajdb.run("delete", "a", "a", "--ids", "-", stdin="c\r\n")[1]
    assert [row[0] for row in trajdb.rows("list")] == ["b"]
    assert trajdb.sql("SELECT id FROM stat_info") == [("b",)]


def test_an_emptied_database_still_serves(trajdb, checkins):
    trajdb.ingest(checkins(300))
    trajdb.run("delete", *(f"t{n}" for n in range(300)))
    assert Database(trajdb.database).parts == []
    assert trajdb.json("info")["trajectories"] == 0
    for command in ["list", "export", "check", "topk --all", "join -k 1", "topk --query-file in.csv"]:
        assert trajdb.rows(*command.split()) == []
    assert trajdb.run("matrix")[0] == "id\n"
    trajdb.run("matrix", "-o", "none.npy")
    assert b"'shape': (0, 0)" in (trajdb.folder / "none.npy").read_bytes()
    assert "the database is empty" in trajdb.error("topk", "--query", "t1")
    trajdb.ingest(TWO)
    assert trajdb.rows("topk", "--query", "a")[0][2] == "b"


def test_delete_gives_the_space_back(trajdb, checkins):
    header, *rows = checkins(6000).splitlines(keepends=True)
    trajdb.ingest(header + "".join(rows))
    trajdb.run("delete", "--ids", trajdb.write("ids", "".join(f"t{n}\n" for n in range(600, 6000))))
    trajdb.ingest(header + "".join(row for row in rows if int(row[1:].partition(",")[0]) < 600), "--db", "fresh.db")
    assert trajdb.database.stat().st_size <= 1.5 * (trajdb.folder / "fresh.db").stat().st_size
    assert trajdb.sql("PRAGMA freelist_count") == [(0,)]


def test_text_that_only_a_deleted_trajectory_had_goes_with_it(trajdb, checkins):
    trajdb.ingest(checkins(500) + "t250x,,1,2,secret\n")
    assert any(b"secret" in column for column in text_columns(trajdb))
    trajdb.run("delete", "t250x")
    assert not any(b"secret" in column for column in text_columns(trajdb))


def text_columns(trajdb):
    file = Database(trajdb.database)
    return [bytes(file.columns(part)[name]) for part in file.parts for name in ("words", "labels")]


def wordless_track(name, count):
    return "".join(f"{name},{1600000000 + n},{n / 1e4},{name[1:]},\n" for n in range(count))


def test_tidying_goes_by_what_uses_the_dictionary(trajdb):
    texts = [" ".join(f"w{venue}x{n}" for n in range(40)) for venue in range(300)]
    visits = "".join(f"t{n // 10},,{n % 300 / 100},1,{texts[n % 300]}\n" for n in range(900))
    trajdb.ingest(HEADER + visits + "".join(wordless_track(f"g{n}", 1500) for n in range(6)))
    dictionary = Database(trajdb.database).manifest[1]
    for turn in range(4):
        trajdb.ingest(HEADER + f"g0,{1700000000 + turn},1,1,\n", "--append")
        trajdb.ingest(HEADER + wordless_track("g1", 1400 + turn), "--replace")
    assert Database(trajdb.database).manifest[1] == dictionary
    trajdb.run("delete", *(f"t{n}" for n in range(90)))
    assert not any(b"w1x1" in column for column in text_columns(trajdb))


def test_a_trajectory_with_much_text_has_a_chunk_to_itself(trajdb):
    trajdb.ingest(HEADER + "a,,1,1,\n" + "".join(f"b,,2,2,{n}{'x' * 4000}\n" for n in range(9)) + "c,,3,3,\n")
    assert [part.counts["points"] for part in Database(trajdb.database).of_kind("chunk")] == [1, 9, 1]


def test_replace(trajdb):
    trajdb.ingest(TWO)
    changed = HEADER + "a,,7,7,\nb,,5,6,\nc,,8,8,\n"
    assert "use --replace or --append" in trajdb.refusal(changed)
    said = trajdb.ingest(changed, "--replace")
    assert "1 trajectory was already stored" in said and "replaced 1 trajectory and added 1 trajectory" in said
    assert [row[:3] for row in trajdb.rows("export")] == [["a", "", "7"], ["b", "", "5"], ["c", "", "8"]]


@pytest.mark.parametrize(
    ("stored", "given", "expected"),
    [
        ("1@10 3@30", "4@40 2@20", [1, 2, 3, 4]),
        ("1@10 3@30", "3@30 4@40", [1, 3, 4]),
        ("2@10", "1@10 2@10 3@10", [2, 1, 3]),
        ("1@10", "1@10 1@10", [1, 1]),
        ("1@10 1@10", "1@10", [1, 1]),
        ("1@10", "1@20", [1, 1]),
        ("1@ 2@", "1@ 2@ 1@ 3@", [1, 2, 1, 3]),
        ("3@30", "2@ 1@10", [3, 2, 1]),
    ],
)
def test_append_adds_what_is_not_stored_and_sorts_again(trajdb, stored, given, expected):
    def rows(points):
        pairs = (point.split("@") for point in points.split())
        return HEADER + "".join(f"a,{second and f'2024-01-01T00:00:{second}'},{lat},0,\n" for lat, second in pairs)

    trajdb.ingest(rows(stored))
    trajdb.ingest(rows(given), "--append")
    assert latitudes(trajdb, "a") == expected
    before = trajdb.database.read_bytes()
    assert "already stored, unchanged" in trajdb.ingest(rows(given), "--append")
    assert trajdb.database.read_bytes() == before


def test_a_point_with_other_words_is_another_point(trajdb):
    trajdb.ingest(TWO)
    assert "extended 1 trajectory" in trajdb.ingest(HEADER + "b,,5,6,new\n", "--append")
    assert [row[4] for row in trajdb.rows("export", "b")] == ["", "new"]
