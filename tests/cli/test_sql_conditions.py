"""How the conditions and joins of a statement reach the search, and attached files."""

import json

import pytest
from sqlite_shell import ask, shell

LINE = json.dumps({"type": "LineString", "coordinates": [[16.01, 48.02], [16.05, 48.07]]})


@pytest.fixture
def stored(trajdb, checkins):
    trajdb.ingest(checkins(200))
    trajdb.sql("ALTER TABLE trajdb_attribute ADD user")
    trajdb.sql("UPDATE trajdb_attribute SET user = substr(id, 2) % 25")
    trajdb.sql("CREATE TABLE mine AS SELECT id AS trip FROM trajdb_attribute WHERE user = 6")
    return trajdb


def topk(stored, options):
    return stored.json("topk", *options.split())


def ids(rows):
    return [row["id"] for row in rows]


# ---- trajdb_nearest ----


@pytest.mark.parametrize("measure", ["sts", "frechet", "lcss"])
def test_nearest_gives_every_other_trajectory_best_first(stored, measure):
    expected = topk(stored, f"--query=t1 -k999 --measure={measure}")
    assert ask(stored, f"SELECT * FROM trajdb_nearest('t1', '{measure}')") == expected and len(expected) == 199


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT id FROM trajdb_nearest('t1') JOIN trajdb_attribute USING (id) WHERE user = 6 ORDER BY rank LIMIT 5",
        "SELECT id FROM mine JOIN trajdb_nearest('t1') ON id = trip ORDER BY score DESC LIMIT 5",
        "SELECT id FROM trajdb_nearest('t1') WHERE id IN mine LIMIT 5",
        "SELECT id FROM trajdb_nearest WHERE query = 't1' AND \"where\" = 'user = 6' AND rank <= 5",
        "SELECT id FROM trajdb_topk('t1', 5) WHERE id IN (SELECT trip FROM mine)",
        "SELECT id FROM trajdb_topk('t1', 5) WHERE \"where\" = 'user = ?' AND params = json_array(6)",
        "SELECT id FROM trajdb_topk('t1', 5) WHERE among = (SELECT json_group_array(trip) FROM mine)",
    ],
)
def test_the_ways_to_filter_before_the_limit(stored, statement):
    assert ids(ask(stored, statement)) == ids(topk(stored, "--query=t1 -k5 --where=user=6"))


@pytest.mark.parametrize("measure", ["sts", "lcss"])
def test_nearest_goes_on_after_its_last_row_although_the_filter_has_changed(stored, measure):
    script = f"""CREATE TABLE seen (trip);
        INSERT INTO seen SELECT id FROM trajdb_nearest('t1', '{measure}') WHERE "where" = 'id NOT IN seen' LIMIT 150;
        SELECT trip AS id FROM seen"""
    assert ids(ask(stored, script)) == ids(topk(stored, f"--query=t1 -k150 --measure={measure}"))


def test_an_unknown_name_in_quotes_is_not_taken_for_text(stored):
    assert "no such column: usr" in shell(stored, """SELECT * FROM trajdb_topk('t1') WHERE "where" = '"usr" <> 6'""")[1]


def test_the_two_runs_of_a_right_join_never_see_different_rows(stored):
    join = "SELECT id FROM mine RIGHT JOIN trajdb_topk('t1', 60) ON trip = id {} id IN mine ORDER BY rank"
    assert ids(ask(stored, join.format("WHERE"))) == [
        one for one in ids(topk(stored, "--query=t1 -k60")) if int(one[1:]) % 25 == 6
    ]
    assert "give the list as `among`" in shell(stored, join.format("AND"))[1]


def test_each_run_of_a_subquery_has_its_own_list(stored):
    best = (
        "SELECT id FROM trajdb_topk('t1', 1) WHERE id IN (SELECT a.id FROM trajdb_attribute AS a WHERE user = column1)"
    )
    found = ask(stored, f"SELECT ({best}) AS id FROM (VALUES (3), (4))")
    assert ids(found) == [topk(stored, f"--query=t1 --where=user={user}")[0]["id"] for user in (3, 4)]


def test_a_join_on_topk_still_comes_after_its_k(stored):
    expected = [one for one in ids(topk(stored, "--query=t1")) if int(one[1:]) % 25 > 12]
    found = ask(
        stored, "SELECT id FROM trajdb_topk('t1') JOIN trajdb_attribute USING (id) WHERE user > 12 ORDER BY rank"
    )
    assert ids(found) == expected and 0 < len(expected) < 10


def test_lists_of_ids_narrow_the_matches_and_not_the_queries(stored):
    found = ask(
        stored, "SELECT * FROM trajdb_topk WHERE k = 1 AND id IN ('t3', 't4', 'x', NULL) AND id IN ('t4', 't5')"
    )
    assert len(found) == 199 and set(ids(found)) == {"t4"}


def test_same_and_different_by_name(stored):
    assert ask(stored, "SELECT * FROM trajdb_topk('t1') WHERE same = 'user'") == topk(stored, "--query=t1 --same=user")
    pairs = stored.json("join", "-k5", "--different=user")
    assert ask(stored, "SELECT * FROM trajdb_join WHERE k = 5 AND different = 'user'") == pairs


def test_a_query_may_be_geojson(stored):
    expected = topk(stored, f"--query-file={stored.write('query.geojson', LINE)} -k20 --measure=dtw")
    assert ask(stored, f"SELECT * FROM trajdb_nearest('{LINE}', 'dtw') LIMIT 20") == expected
    assert ask(stored, f"SELECT trajdb_score('{LINE}', '{expected[0]['id']}', 'dtw') AS s") == [
        {"s": expected[0]["score"]}
    ]
    assert "the query" in shell(stored, f"SELECT * FROM trajdb_nearest('{LINE[:-5]}')")[1]


# ---- Conditions that serve as the argument ----


def test_a_condition_on_the_first_column_reads_only_that_trajectory(trajdb):
    """The whole table would take hours."""
    trajdb.ingest("id,lat,lon\nq,1,1\n" + "a,1,1\nb,2,2\n" * 400000)
    search = "SELECT id FROM trajdb_topk WHERE measure = 'dtw' AND no_prune = 1 AND query = 'q'"
    assert ids(ask(trajdb, search)) == ["a", "b"]


@pytest.mark.parametrize(
    ("table", "condition", "count"),
    [
        ("trajdb_topk", "query = 't7'", 10),
        ("trajdb_topk", "query IN ('t7', 'unknown', 't8')", 20),
        ("trajdb_topk", "query = 'T7' COLLATE NOCASE", 10),
        ("trajdb_topk", "query = 'unknown' OR query = NULL", 0),
        ("trajdb_topk('t8')", "query = 't7'", 0),
        ("trajdb_points", "trajectory_id IN mine AND time = '2023-11-14T22:13:20Z'", 8),
    ],
)
def test_such_a_condition_keeps_its_meaning(stored, table, condition, count):
    afterwards = (
        f"WITH whole AS MATERIALIZED (SELECT * FROM {table}) SELECT * FROM whole WHERE {condition} ORDER BY 1, 2"
    )
    found = ask(stored, f"SELECT * FROM {table} WHERE {condition} ORDER BY 1, 2")
    assert found == ask(stored, afterwards) and len(found) == count


@pytest.mark.parametrize("join", ["RIGHT", "FULL"])
@pytest.mark.parametrize(
    ("call", "column"),
    [
        ("trajdb_topk('t1', 60)", "id"),
        ("trajdb_nearest('t1')", "id"),
        ("trajdb_points('t6')", "trajectory_id"),
        ("trajdb_join('2km', 'hausdorff')", "b"),
    ],
)
def test_a_function_on_either_side_of_an_outer_join(stored, join, call, column):
    stored_rows = f"CREATE TEMP TABLE found AS SELECT * FROM {call};"
    for tables in [f"mine {join} JOIN {{}} AS f", f"{{}} AS f {join} JOIN mine"]:
        statement = f"SELECT * FROM {tables} ON trip = {column} ORDER BY 1, 2, 3, 4"
        assert ask(stored, statement.format(call)) == ask(stored, stored_rows + statement.format("found")) != []


# ---- Attached files ----


def test_an_application_keeps_its_own_main_database(stored):
    script = """ATTACH 'trajdb.db' AS "my ""tracks"; CREATE TABLE trajdb_attribute (id, user);
        CREATE TABLE friend AS SELECT 6 AS user;
        SELECT * FROM trajdb_topk('t1', 5) WHERE "where" = 'user IN friend AND points > 0'"""
    assert ask(stored, script, main="app.db") == topk(stored, "--query=t1 -k5 --where=user=6")


def test_db_names_one_of_several_files(stored):
    stored.ingest("id,lat,lon\nt1,1,1\nx,1,1\n", "--db=other.db")
    attach = "ATTACH 'trajdb.db' AS one; ATTACH 'other.db' AS two;"
    assert "several trajdb files" in shell(stored, attach + "SELECT * FROM trajdb_topk('t1')", main=":memory:")[1]
    swapped = "SELECT id FROM trajdb_topk('t1', 1) WHERE db = 'two'; DETACH two; ATTACH 'trajdb.db' AS two;"
    results, err = shell(stored, attach + swapped * 2, main=":memory:")
    assert ([ids(rows) for rows in results], err) == ([["x"], ids(topk(stored, "--query=t1 -k1"))], "")
    assert "no database is attached as 'x'" in shell(stored, "SELECT * FROM trajdb_points WHERE db = 'x'")[1]


def test_an_update_counts_at_once_and_until_it_is_rolled_back(stored):
    count = "SELECT count(*) AS n FROM trajdb_nearest('t1') WHERE same = 'user';"
    results, err = shell(stored, f"{count} BEGIN; UPDATE trajdb_attribute SET user = 1; {count} ROLLBACK; {count}")
    assert (results, err) == ([[{"n": 7}], [{"n": 199}], [{"n": 7}]], "")


def test_stored_defaults_hold_in_sql(stored):
    defaults = stored.json("defaults", "--measure=frechet")
    assert ask(stored, "SELECT * FROM trajdb_defaults") == [defaults]
    assert ask(stored, "SELECT * FROM trajdb_topk('t1')") == topk(stored, "--query=t1 --measure=frechet")
