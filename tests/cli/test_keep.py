"""How attributes come in, change and go out again."""

import json

import pytest

SHIPS = """id,time,lat,lon,type,name,speed
a,1700000000,1,1,,,1
a,1700000060,1,2,80,Anna,2
b,1700000000,2,1,70,007,3
b,1700000060,2,2,70,007,4
c,1700000000,3,1,,,5
"""
STORED = [("a", "a", 80, "Anna"), ("b", "b", 70, "007"), ("c", "c", None, None)]
HOSTILE = ["=1+1", "'=x", 'say "hi"', "a,b", "x\ny", "</script>", "'); DROP TABLE stat_info; --", "NA", "12", "-1.5"]


def attributes(trajdb):
    return trajdb.sql("SELECT * FROM trajdb_attribute ORDER BY id")


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


@pytest.fixture
def ships(trajdb):
    trajdb.ingest(SHIPS, "--keep=type,name")
    return trajdb


def test_a_trajectory_takes_its_first_value_that_is_not_empty(trajdb):
    notes = trajdb.ingest(SHIPS, "--keep=type,name")
    assert attributes(trajdb) == STORED and "set attributes of 2 trajectories" in notes and "disagree" not in notes


def test_first_means_first_in_time_and_a_note_counts_who_disagrees(trajdb):
    header, *rows = SHIPS.splitlines()
    notes = trajdb.ingest("\n".join([header, *reversed(rows)]), "--keep=speed")
    assert [row[2] for row in attributes(trajdb)] == [1, 3, 5] and "the rows of 2 trajectories" in notes


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[("7", 7), ("-7", -7), ("0", 0), (" 7 ", 7), ("80.0", 80.0), ("-0.50", -0.5), ("1e-05", 1e-5)],
        *[("9223372036854775807", 2**63 - 1), ('"7"', "7"), ("NA", None), ('"NA"', "NA")],
        *[(text, text) for text in ["007", "+43", "400e12", "1.2.3", "9223372036854775808", "inf", "0x10", "Ünï"]],
    ],
)
def test_numbers_stay_numbers_and_codes_stay_text(trajdb, cell, value):
    trajdb.ingest(f"id,lat,lon,code\na,1,1,{cell}\n", "--keep=code")
    assert repr(attributes(trajdb)[0][2]) == repr(value)


@pytest.mark.parametrize(
    "content",
    [
        "id,lat,lon,draft,n\na,1.5,1,2.5,7\n",
        "id;lat;lon;draft;n\r\na;1,5;1;2,5;7\r\n",
        '"id","lat","lon","draft","n"\n"a","1.5","1","2.5","7"\n',
        "\ufeffID\tLat\tLon\tDraft\tN\na\t1.5\t1\t2.5\t7\n",
        '{"type": "Feature", "properties": {"id": "a", "draft": 2.5, "n": 7},'
        ' "geometry": {"type": "Point", "coordinates": [1, 1.5]}}',
    ],
)
def test_the_way_of_saving_changes_no_value(trajdb, content):
    trajdb.ingest(content, "--keep=draft,n", name="in.geojson" if content[0] == "{" else "in.csv")
    assert repr(attributes(trajdb)) == repr([("a", "a", 2.5, 7)])


@pytest.mark.parametrize(
    ("row", "value", "warns"),
    [
        ('a,1.5,1,"1,400"', "1,400", True),
        ('a,1.5,1,"12,250.75"', "12,250.75", True),
        ("a;1,5;1;1\u00a0250,75", "1\u00a0250,75", True),
        ("a;1,5;1;1.400", 1.4, True),
        ("a;1,5;1;1,400", 1.4, False),
        ("a;1.5;1;1.400", 1.4, False),
        ("a,1.5,1,1.400", 1.4, False),
        ('a,1.5,1,"1,40"', "1,40", False),
    ],
)
def test_what_may_be_a_thousands_separator_gets_a_warning(trajdb, row, value, warns):
    notes = trajdb.ingest(row[1].join(["id", "lat", "lon", "crew"]) + f"\n{row}\n", "--keep=crew")
    assert (attributes(trajdb)[0][2], "thousands separator" in notes) == (value, warns)


def test_each_trip_has_its_source_and_its_own_values(trajdb):
    trajdb.ingest(
        "id,time,lat,lon,cargo\nx#1,1700000000,1,1,oil\nx#1,1700090000,1,2,\nx#1,1700090060,1,2,ore\n",
        "--keep=cargo",
        "--split-gap=1h",
    )
    assert [row[1:] for row in attributes(trajdb)] == [("x#1", "oil"), ("x#1", "ore")]
    trajdb.run("ingest", "--attributes", trajdb.write("owners.csv", "id,owner\nx#1,Ann\n"))
    assert [row[3] for row in attributes(trajdb)] == ["Ann", "Ann"]


def test_keeping_a_source_that_the_file_lacks_leaves_the_usual_source(trajdb):
    trajdb.ingest(SHIPS, "--keep=source,type,name")
    assert attributes(trajdb) == STORED


def test_a_kept_column_changes_no_score_and_may_have_a_role_too(trajdb, checkins):
    trajdb.ingest(checkins(30), "--db=plain.db")
    trajdb.ingest(checkins(30), "--keep=keywords AS first_words,time")
    assert trajdb.rows("topk", "--all") == trajdb.rows("topk", "--all", "--db=plain.db")
    assert {row[3] for row in attributes(trajdb)} == {1700000000}


# ---- Later changes ----


def test_a_second_ingest_adds_columns_and_a_third_changes_nothing(trajdb):
    trajdb.ingest(SHIPS)
    trajdb.ingest(SHIPS, "--keep=type,name")
    before = trajdb.database.read_bytes()
    assert "set attributes of 0" in trajdb.ingest(SHIPS, "--keep=TYPE,name")
    assert attributes(trajdb) == STORED and trajdb.database.read_bytes() == before


def test_append_fills_only_missing_values_and_replace_overwrites(ships):
    later = "id,time,lat,lon,type\na,1700000120,1,3,81\nc,1700000120,3,3,30\n"
    assert "keep a value other than the file's: 1" in ships.ingest(later, "--append", "--keep=type")
    assert [row[2:] for row in attributes(ships)] == [(80, "Anna"), (70, "007"), (30, None)]
    ships.ingest(later.replace(",30", ","), "--replace", "--keep=type")
    assert [row[2:] for row in attributes(ships)] == [(81, "Anna"), (70, "007"), (None, None)]


def test_attributes_outlast_changes_that_do_not_name_them_and_go_with_their_trajectory(ships, checkins):
    ships.ingest("id,time,lat,lon\na,1700000120,1,3\n", "--append")
    ships.ingest("id,lat,lon\nb,5,5\n", "--replace")
    ships.ingest(checkins(300))
    ships.run("delete", "--where=id LIKE 't%'")  # which tidies the file
    assert attributes(ships) == STORED and ships.rows("check") == []
    ships.run("delete", "a")
    assert b"Anna" not in ships.database.read_bytes()
    ships.ingest(SHIPS, "--replace")
    assert attributes(ships)[0] == ("a", "a", None, None)


def test_a_table_sets_attributes_of_what_is_stored(ships):
    notes = ships.run("ingest", "--attributes=-", stdin="name,id,flag\nAda,a,AT\n,b,DE\nZoe,z,FR\n")[1]
    assert "1 of the ids in --attributes, such as 'z', are not stored" in notes
    assert [row[2:] for row in attributes(ships)] == [(80, "Ada", "AT"), (70, None, "DE"), (None, None, None)]


def test_points_and_a_table_come_in_one_transaction(trajdb):
    trajdb.ingest(SHIPS, "--attributes", trajdb.write("flags.csv", "id,flag\nc,AT\n"), "--keep=type")
    assert [row[2:] for row in attributes(trajdb)] == [(80, None), (70, None), (None, "AT")]
    assert "no id in --attributes" in trajdb.refusal(
        "id,lat,lon\nd,1,1\n", "--attributes", trajdb.write("f.csv", "id,x\nq,1\n")
    )


def test_the_output_of_list_can_be_edited_and_read_back(ships):
    ships.run("ingest", "--attributes=-", stdin=ships.run("list", "--show=type,name")[0].replace("Anna", "Ada"))
    assert attributes(ships) == [("a", "a", 80, "Ada"), *STORED[1:]]


def test_a_users_constraint_refuses_the_whole_change(ships):
    ships.sql("CREATE UNIQUE INDEX one_name ON trajdb_attribute (name)")
    assert "UNIQUE constraint" in ships.refusal("id,lat,lon,name\nd,1,1,Anna\n", "--keep=name")


@pytest.mark.parametrize(
    ("options", "cause", "status"),
    [
        (["--keep=colour"], "no column 'colour' for --keep; the columns are id, time, lat, lon, type, name, speed", 1),
        (["--keep=type,TYPE"], "twice", 2),
        (["--keep=type,"], "an empty name", 2),
        (["--keep=type", "--keep=name"], "join the two with a comma", 2),
        (["--keep=speed AS length_m"], "speed AS own_length_m", 2),
        (["--keep=type AS " + "x" * 129], "128 bytes", 2),
        (["--keep=" + ",".join(f"type AS t{n}" for n in range(65))], "at most 64", 2),
        (["--attributes=missing.csv"], "missing.csv", 1),
    ],
)
def test_refusals(ships, options, cause, status):
    assert cause in ships.error("ingest", "in.csv", *options, status=status)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("", "it is empty"),
        ("id,flag\n", "it has no rows"),
        ("ship,flag\na,AT\n", "Name the id with --id"),
        ("id,flag,FLAG\na,1,2\n", "twice"),
        (f"id,flag\na,{'x' * 70000}\n", "flags.csv:2: the value of 'flag' is past the limit of 64 KiB"),
    ],
    ids=range(5),
)
def test_a_table_that_cannot_be_used(ships, table, cause):
    assert cause in ships.error("ingest", "--attributes", ships.write("flags.csv", table))


def test_a_constant_column_is_suggested_for_keep_and_not_for_text(trajdb):
    rows = "".join(f"s{n % 3},1,{n},WYR337{n % 3},Ship {'ABC'[n % 3]},{n}.5,visit place{n}\n" for n in range(30))
    notes = trajdb.ingest("id,lat,lon,call_sign,ship,speed,remark\n" + rows)
    assert "--text could take: remark\n" in notes and "constant along a trajectory: call_sign, ship\n" in notes


# ---- Going out ----


def test_show_adds_columns_to_every_result(ships):
    assert ships.json("topk", "--query=a", "-k1", "--show=name,type")[0] | {"score": 0} == {
        "query": "a",
        "rank": 1,
        "id": "b",
        "score": 0,
        "name": "007",
        "type": 70,
    }
    assert list(ships.json("join", "-k1", "--show=name,type")[0])[3:] == ["a_name", "a_type", "b_name", "b_type"]
    assert [row[-2:] for row in ships.rows("list", "--show=type,source")] == [["80", "a"], ["70", "b"], ["", "c"]]
    assert [row["name"] for row in ships.json("export", "c", "a", "--show=name")] == ["Anna", "Anna", None]
    features = json.loads(ships.run("topk", "--query=a", "--show=type", "--format=geojson")[0])["features"]
    assert [(one["properties"]["id"], one["properties"]["type"]) for one in features] == [row[0:3:2] for row in STORED]


def test_a_shown_name_never_hides_a_column(trajdb):
    trajdb.ingest(SHIPS, "--keep=type AS score,name AS role")
    assert list(trajdb.json("topk", "--query=a", "--show=score,length_m")[0])[3:] == [
        "score",
        "attribute_score",
        "length_m",
    ]
    found = json.loads(trajdb.run("export", "a", "--show=role", "--format=geojson")[0])["features"][0]["properties"]
    assert (found["role"], found["attribute_role"]) == ("track", "Anna")


@pytest.mark.parametrize("name", ["out.csv", "out.geojson"])
def test_export_and_ingest_carry_names_and_values_over_as_text(trajdb, name):
    names = [*HOSTILE[:4], *HOSTILE[5:7], "user", "category", "x", "time", "text", "role"]
    values = [*HOSTILE, 12, -1.5, 80.0, None]
    trajdb.ingest(
        "id,time,lat,lon\n" + "".join(f"t{n:02},{1700000000 + p},{n},{p}\n" for n in range(14) for p in (0, 1))
    )
    for column in map(quoted, names):
        trajdb.sql(f"ALTER TABLE trajdb_attribute ADD {column}")
        for n, value in enumerate(values):
            trajdb.sql(f"UPDATE trajdb_attribute SET {column} = ? WHERE id = 't{n:02}'", value)
    before, points, listed = attributes(trajdb), trajdb.rows("export"), trajdb.json("info")["attributes"]
    assert [row[names[2]] for row in trajdb.json("list", "--show", listed)] == values
    assert not any(cell.startswith("=") for row in trajdb.rows("list", "--show", listed) for cell in row)
    assert ",'=1+1," in trajdb.run("list", "--show", listed)[0].splitlines()[0]
    trajdb.run("export", "--show", listed, "-o", name)
    trajdb.database.unlink()
    trajdb.run("ingest", name, "--keep", listed)
    assert repr(attributes(trajdb)) == repr(before) and trajdb.rows("export") == points
