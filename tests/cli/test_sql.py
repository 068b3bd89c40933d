"""The SQL extension, in the sqlite3 shell."""

import signal
import time

import pytest
from sqlite_shell import ask, shell, start_shell


@pytest.fixture
def stored(trajdb, checkins):
    trajdb.ingest(checkins(60) + "17,,1,2,\n")
    return trajdb


@pytest.mark.parametrize(
    ("function", "command"),
    [
        ("trajdb_topk('t17', 10)", "topk --query t17"),
        ("trajdb_topk(17)", "topk --query 17"),
        ("trajdb_topk('t17', 3, 'frechet')", "topk --query t17 -k 3 --measure frechet"),
        ("trajdb_topk('t17', NULL, NULL, 1, '2km')", "topk --query t17 --alpha 1 --max-dist 2km"),
        ("trajdb_topk('t17') WHERE measure = 'edr' AND eps = 2500", "topk --query t17 --measure edr --eps 2500"),
        ("trajdb_topk('t17') WHERE threshold = 0.5", "topk --query t17 --threshold 0.5"),
        ("trajdb_topk WHERE k = 2", "topk --all -k 2"),
        ("trajdb_topk WHERE for_id = 't1' OR for_id = 't2'", "topk --query t1 --query t2"),
        ("trajdb_join(0.6)", "join --threshold 0.6"),
        ("trajdb_join('3km', 'hausdorff')", "join --threshold 3km --measure hausdorff"),
        ("trajdb_join WHERE k = 5", "join -k 5"),
        ("trajdb_passes('48.05,16.05', '100m')", "passes --route 48.05,16.05 --within 100m"),
        (
            "trajdb_passes(NULL, 6000, 't1') WHERE direction = 'either'",
            "passes --query t1 --within 6km --direction either",
        ),
        ("trajdb_meet('200m', '10s')", "meet --within 200m --for 10s"),
        ("trajdb_meet(50) WHERE for_id = 't1' AND lag = '5min'", "meet --within 50 --query t1 --lag 5min"),
        ("trajdb_search('w1', 3)", "search w1 -k 3"),
        ("trajdb_search(json_array('w1', 'w2@48,16')) WHERE ordered = 1", "search w1 w2@48,16 --ordered"),
        ("trajdb_points('t17')", "export t17"),
        ("trajdb_points", "export"),
        ("trajdb_topk('t17') WHERE no_idf = 1 AND device = 'cpu' AND threads = 1", "topk --query t17 --no-idf"),
        ("trajdb_topk('t17') WHERE no_idf = FALSE", "topk --query t17"),
        ("trajdb_topk('t17') WHERE bbox = '16,48,16.01,48.01'", "topk --query t17 --bbox 16,48,16.01,48.01"),
        ("trajdb_topk('t17') WHERE keyword = 'w1 w2'", "topk --query t17 --keyword w1 --keyword w2"),
        ("trajdb_join(0.6) WHERE since = '2023-11-14T22:45Z'", "join --threshold 0.6 --since 2023-11-14T22:45Z"),
        ("trajdb_points WHERE until = 1700000000 AND keyword = 'w3'", "export --until 1700000000 --keyword w3"),
    ],
)
def test_the_results_are_the_commands(stored, function, command):
    assert ask(stored, f"SELECT * FROM {function}") == stored.json(*command.split()) != []


@pytest.mark.parametrize("measure", ["sts", "hausdorff", "frechet", "dtw", "dtw-mean", "lcss", "edr"])
def test_a_score_is_that_of_topk(stored, measure):
    scores = (
        f"SELECT id, trajdb_score('t1', id, '{measure}', NULL, NULL, '2km') AS score FROM stat_info WHERE id != 't1'"
    )
    ranked = stored.json("topk", "--query=t1", "-k99", "--measure", measure, "--eps=2km")
    assert {row["id"]: row["score"] for row in ask(stored, scores)} == {row["id"]: row["score"] for row in ranked}


def test_the_stretch_of_a_part_is_in_hidden_columns(stored):
    for function in ["trajdb_topk('t1', 3, 'dtw')", "trajdb_nearest('t1', 'dtw')"]:
        found = ask(stored, f"SELECT *, from_index, to_index FROM {function} WHERE part = 1 LIMIT 3")
        assert found == stored.json("topk", "--query=t1", "-k3", "--measure=dtw", "--part")
        assert ask(stored, f"SELECT from_index FROM {function} LIMIT 1") == [{"from_index": None}]


def test_the_direction_of_passes_is_both_a_column_and_an_option(stored):
    line = """'{"type": "LineString", "coordinates": [[16.03, 48.05], [16.06, 48.05]]}'"""
    found = f"SELECT id, from_index, direction FROM trajdb_passes(NULL, '700m', {line})"
    either = ask(stored, f"{found} WHERE direction = 'either'")
    for way, condition in [
        ("same", ""),
        ("same", "WHERE direction != 'x'"),
        ("opposite", "WHERE direction = 'opposite'"),
    ]:
        assert ask(stored, f"{found} {condition}") == [row for row in either if row["direction"] == way] != []


def test_results_join_to_the_users_tables(stored):
    stored.sql("CREATE TABLE mine AS SELECT id AS trip, 'by ' || id AS owner FROM stat_info")
    best = {row["query"]: row["id"] for row in stored.json("topk", "--all", "-k1")}
    for tables in ["mine, trajdb_topk(mine.trip, 1)", "trajdb_topk(mine.trip, 1), mine"]:
        assert {row["trip"]: row["id"] for row in ask(stored, f"SELECT trip, id FROM {tables}")} == best
    assert ask(stored, "SELECT owner FROM trajdb_topk('t1', 1) JOIN mine ON trip = id") == [
        {"owner": "by " + best["t1"]}
    ]
    outer = "SELECT trip, id FROM mine LEFT JOIN trajdb_topk('t1', 1) ON id = trip"
    assert [row["trip"] for row in ask(stored, outer) if row["id"]] == [best["t1"]]
    nested = "SELECT count(*) AS n FROM trajdb_topk('t1', 3) AS near, trajdb_topk(near.id, 4)"
    assert ask(stored, nested) == [{"n": 12}]


def test_it_takes_part_in_the_hosts_transaction(stored):
    results, err = shell(
        stored,
        """BEGIN EXCLUSIVE; CREATE TABLE saved AS SELECT * FROM trajdb_topk('t1');
        INSERT INTO saved SELECT * FROM trajdb_topk('t2'); SELECT count(*) AS n FROM saved; ROLLBACK;
        SELECT count(*) AS n FROM sqlite_master WHERE name = 'saved'""",
    )
    assert (results, err) == ([[{"n": 20}], [{"n": 0}]], "")


def test_it_holds_no_lock_and_sees_changes(stored):
    count = "SELECT count(*) AS n FROM trajdb_topk('t1', 999);"
    delete = f".system env -u LD_PRELOAD {stored.program} delete t2 2>/dev/null"
    assert shell(stored, f"{count}\n{delete}\n{count}") == ([[{"n": 60}], [{"n": 59}]], "")


@pytest.mark.parametrize("name", ["trajdb_manifest", "trajdb_part", "trajdb_page", "stat_info"])
def test_a_temporary_table_may_have_the_name_of_one_of_trajdbs(stored, name):
    question = "SELECT * FROM trajdb_topk('t1'), trajdb_points('t2')"
    assert ask(stored, f"CREATE TEMP TABLE {name} (x); {question}") == ask(stored, question) != []


def test_null_gives_nothing(stored):
    assert ask(stored, "SELECT * FROM trajdb_topk(NULL)") == ask(stored, "SELECT * FROM trajdb_points(NULL)") == []
    assert ask(stored, "SELECT trajdb_score('t1', NULL) AS score") == [{"score": None}]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("SELECT * FROM trajdb_topk('t177')", "trajdb_topk: no trajectory has the id 't177'; did you mean 't17'"),
        ("SELECT * FROM trajdb_topk('t1' || char(0) || 'x')", "NUL"),
        ("SELECT * FROM trajdb_topk('t1', 0)", "`k` takes a whole number"),
        ("SELECT * FROM trajdb_topk('t1', 'frechet')", "`k` takes a whole number"),
        ("SELECT * FROM trajdb_topk('t1', 1, 'lcss', '1km')", "`alpha` takes a number from 0 to 1, not '1km'"),
        ("SELECT * FROM trajdb_topk('t1', 1, 'sts', -1)", "`alpha` takes a number from 0 to 1"),
        ("SELECT * FROM trajdb_join(3)", "from 0 to 2"),
        ("SELECT * FROM trajdb_join", "a join needs"),
        ("SELECT trajdb_score('t1', 't2', 'x')", "trajdb_score: no measure is named 'x'"),
        ("SELECT * FROM trajdb_topk('t1') WHERE threshold >= 1", "threshold is an argument"),
        ("SELECT * FROM trajdb_topk('t1', NULL) WHERE k < 3", "k is an argument"),
        ("SELECT * FROM trajdb_topk WHERE (for_id = 't1' AND k = 2) OR (for_id = 't2' AND k = 3)", "is an argument"),
        ("SELECT (SELECT score FROM trajdb_topk(id, 1)) FROM stat_info", "qualify a column"),
        ("DELETE FROM trajdb_points", "may not be modified"),
        ("UPDATE trajdb_page SET data = x'00'; SELECT * FROM trajdb_topk('t1')", "is damaged"),
        ("PRAGMA application_id = 1; SELECT * FROM trajdb_points('t1')", "is not a trajdb database"),
        (
            "DROP TABLE trajdb_manifest;"
            "CREATE VIEW trajdb_manifest AS SELECT 1 AS id, 1 AS checksum, trajdb_score('t1', 't2') AS data;"
            "SELECT * FROM trajdb_topk('t1')",
            "called trajdb again",
        ),
    ],
)
def test_errors_name_the_cause(stored, statement, cause):
    results, err = shell(stored, statement)
    assert results == [] and cause in err


def test_ctrl_c_stops_a_query(trajdb):
    trajdb.ingest("id,lat,lon\n" + "a,1,1\nb,2,2\n" * 400000)
    process = start_shell(trajdb, "SELECT trajdb_score('a', 'b', 'dtw')")
    time.sleep(1.5)
    process.send_signal(signal.SIGINT)
    assert "interrupted" in process.communicate(timeout=20)[1]


def test_an_option_by_name_may_come_from_another_table(stored):
    found = ask(
        stored,
        "CREATE TABLE wanted(word); INSERT INTO wanted VALUES ('w1'), ('w2');"
        "SELECT id FROM trajdb_topk('t17', 3), wanted WHERE keyword = word || ' w3' ORDER BY word, rank",
    )
    expected = [stored.json("topk", "--query=t17", "-k3", "--keyword=w3", "--keyword", word) for word in ("w1", "w2")]
    assert [row["id"] for row in found] == [row["id"] for rows in expected for row in rows]


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("keyword = 'w1' AND keyword = 'w2'", "keyword is an argument; give it once"),
        ("since > '2020-01-01'", "since is an argument"),
        ("no_idf = 'maybe'", "`no_idf` takes true or false, not 'maybe'"),
        ("since = '2021-01-01' AND until = '2020-01-01'", "`since` is later than `until`"),
        ("kernel = 'staged' AND device = 'cpu'", "use `kernel = 'fused'`"),
    ],
)
def test_a_wrong_option_is_named_as_sql_writes_it(stored, condition, cause):
    assert cause in shell(stored, f"SELECT * FROM trajdb_topk('t17') WHERE {condition}")[1]


def test_the_direction_reads_as_that_of_each_match(stored):
    expected = stored.json("topk", "--query=t17", "--measure=dtw", "--direction=either")
    search = "SELECT *, direction FROM trajdb_topk('t17', 10, 'dtw') WHERE direction = 'either'"
    assert ask(stored, search) == expected and {row["direction"] for row in expected} == {"same", "opposite"}
    for condition in ["direction <> 'same'", "direction = 'opposite'"]:
        assert "give it once" in shell(stored, f"SELECT * FROM ({search}) WHERE {condition}")[1]
    picked = ask(stored, f"WITH found AS MATERIALIZED ({search}) SELECT * FROM found WHERE direction = 'opposite'")
    assert picked == [row for row in expected if row["direction"] == "opposite"]
    best = next(row for row in expected if row["direction"] == "opposite")
    score = f"SELECT trajdb_score('t17', '{best['id']}', 'dtw', NULL, NULL, NULL, NULL, 'either') AS score"
    assert ask(stored, score) == [{"score": best["score"]}]


def test_a_search_for_stops_follows_changes(trajdb):
    trajdb.ingest("id,lat,lon,text\na,0,0,Museum\na,0,0.01,Café\nb,0,0.01,cafe\nd,0,0,park\n")
    trajdb.write("more.csv", "id,lat,lon,text\nb,0,0,zoo\ne,0,0,Park café\n")
    found = "SELECT id, score, stops FROM trajdb_search('park cafe zoo');\n"
    changes = (
        f".shell {trajdb.program} ingest more.csv --replace 2>/dev/null\n.shell {trajdb.program} delete d 2>/dev/null\n"
    )
    (before, after), _ = shell(trajdb, found + changes + found)
    assert after == [{name: row[name] for name in after[0]} for row in trajdb.json("search", "park cafe zoo")] != before
