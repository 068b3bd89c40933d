"""classify, held to votes that are counted from the rows of topk."""

import json
import random
from collections import Counter, defaultdict

import pytest
from sqlite_shell import ask

LINE = "id,lat,lon,kind\na,0,1,tug\nb,0,1.001,7\nc,0,1.003,7\nd,0,1.0004,\nfar,9,9,\n"


@pytest.fixture
def people(trajdb):
    """Each person has a few haunts of their own in one small town. Every seventh week has no label."""
    rng = random.Random(1)
    haunts = [[(48 + rng.random() / 20, 16 + rng.random() / 20, rng.randrange(9)) for _ in range(5)] for _ in range(30)]
    rows = (
        "w{:03},{:.5f},{:.5f},w{},".format(
            week, *rng.choice(haunts[week % 30] if rng.random() < 0.7 else rng.choice(haunts))
        )
        + (f"p{week % 30}" if week % 7 else "")
        + f",{week // 100}\n"
        for week in range(300)
        for _ in range(3)
    )
    trajdb.ingest("id,lat,lon,keywords,person,year\n" + "".join(rows), "--keep=person,year")
    return dict(trajdb.sql("SELECT id, person FROM trajdb_attribute"))


def votes(trajdb, people, k, *options):
    """Each trajectory's label and confidence. Of labels with as many votes, the first that was counted wins."""
    voters = defaultdict(list)
    for query, _, name, score in trajdb.rows("topk", "--all", "-k300", *options):
        if people[name] and len(voters[query]) < k:
            voters[query].append(people[name] if score != "0.000000" or "--measure=dtw" in options else None)
    best = {query: Counter(filter(None, own)).most_common(1) or [("", 0)] for query, own in voters.items()}
    return {query: [label, f"{count / k:.4f}"] for query, [(label, count)] in best.items()}


@pytest.mark.parametrize("k", [1, 4])
@pytest.mark.parametrize("options", [[], ["--measure=dtw"], ["--alpha=1", "--max-dist=5m", "--different=year"]])
def test_guesses_and_their_accuracy(trajdb, people, k, options):
    expected = votes(trajdb, people, k, *options)
    command = ["classify", "--label=person", *[f"-k{k}"] * (k > 1), *options]
    assert trajdb.rows(*command) == [[name, *expected[name]] for name in sorted(people) if not people[name]]
    assert trajdb.rows(*command, "--query=w012", "--query=w007") == [[n, *expected[n]] for n in ["w012", "w007"]]
    correct = [expected[name][0] == person for name, person in people.items() if person]
    (row,) = trajdb.rows(*command, "--evaluate")
    assert [*row[:2], row[6]] == [f"{sum(correct) / len(correct):.4f}", "257", str(k)]


def test_a_label_keeps_its_type_and_nothing_in_common_gives_none(trajdb):
    trajdb.ingest(LINE, "--keep=kind")
    guesses = {k: trajdb.json("classify", "--label=KIND", "--max-dist=1km", "-k", k) for k in [1, 2, 3, 99]}
    assert [(own[0]["label"], own[0]["confidence"]) for own in guesses.values()] == [
        ("tug", 1),
        ("tug", 0.5),
        (7, 0.6667),
        (7, 0.6667),
    ]
    assert guesses[3][1] == {"id": "far", "label": None, "confidence": 0}
    assert trajdb.rows("classify", "--label=kind", "--max-dist=1km", "--where=id <> 'a'")[0] == ["d", "7", "1.0000"]


def test_a_query_file(trajdb):
    trajdb.ingest(LINE, "--keep=kind")
    command = ["classify", "--label=kind", "--query-file", trajdb.write("new.csv", "id,lat,lon\nx,0,1.002\na,0,0.9\n")]
    assert trajdb.rows(*command, "--measure=frechet") == [["a", "tug", "1.0000"], ["x", "7", "1.0000"]]
    feature = json.loads(trajdb.run(*command, "--measure=frechet", "--format=geojson")[0])["features"][0]
    assert feature["properties"].items() >= {"role": "labelled", "id": "a", "label": "tug"}.items()
    assert feature["geometry"]["coordinates"] == [0.9, 0]
    trajdb.write("new.csv", "id,lat,lon,kind\nx,0,1.002,ferry\n")
    assert trajdb.rows(*command, "--measure=frechet", "--keep=kind", "--show=kind") == [["x", "7", "1.0000", "ferry"]]


def test_each_row_of_a_tuning_is_an_evaluation(trajdb, people):
    before = trajdb.database.read_bytes()
    out, notes = trajdb.run("classify", "--label=person", "--tune")
    assert out.startswith("accuracy,trajectories,measure,alpha,max_dist_m,eps_m,k\n") and "optimistic" in notes
    rows = [line.split(",") for line in out.splitlines()[1:]]
    assert [row[0] for row in rows] == sorted((row[0] for row in rows), reverse=True)
    assert len({tuple(row[2:]) for row in rows}) == len(rows) and len({row[2] for row in rows}) == 7
    for row in rows[::3]:
        setting = zip(["measure", "alpha", "max-dist", "eps"], row[2:6], strict=True)
        options = [f"--{name}={value}" for name, value in setting if value]
        assert trajdb.rows("classify", "--label=person", "--evaluate", *options) == [row]
    assert trajdb.database.read_bytes() == before


def test_saving_the_best(trajdb, people):
    (usual,) = trajdb.rows("classify", "--label=person", "--evaluate")
    rows = trajdb.rows("classify", "--label=person", "--tune", "--save")
    assert usual in rows and rows[0][0] > usual[0]
    assert trajdb.rows("classify", "--label=person", "--evaluate") == rows[:1]


def test_saving_stores_only_what_was_judged_and_says_what_it_cannot_store(trajdb):
    trajdb.ingest(LINE, "--keep=kind")
    save = ["classify", "--label=kind", "--tune", "--save"]
    assert "--no-idf cannot be stored" in trajdb.run(*save, "--measure=sts", "--no-idf")[1]
    assert "alpha" not in trajdb.rows("defaults")[0][-1]
    assert "--direction cannot be stored" in trajdb.run(*save, "--measure=dtw", "--direction=either")[1]


def test_stored_defaults_do_not_narrow_a_tuning(trajdb, people):
    trajdb.run("defaults", "--alpha=0", "--measure=frechet")
    tune = ["classify", "--label=person", "--tune", "--where=year = 1"]
    assert len({row[4] for row in trajdb.rows(*tune, "--measure=sts") if row[3] != "0"}) > 5
    assert "ignores" not in trajdb.run(*tune, "--eps=50m")[1]


def test_what_is_given_is_not_tuned(trajdb, people):
    rows = trajdb.rows("classify", "--label=person", "--tune", "--measure=sts", "--alpha=0.3", "--where=year = 1")
    assert {(row[1], *row[2:4]) for row in rows} == {("86", "sts", "0.3")} and len(rows) > 5


def test_from_sql(trajdb, people):
    for query, command in [
        ("trajdb_classify('person', 3)", "-k3"),
        ("trajdb_classify('person') WHERE for_id = 'w001'", "--query=w001"),
        ("trajdb_evaluate('person') WHERE k = 2 AND measure = 'edr'", "--evaluate -k2 --measure=edr"),
        ("trajdb_evaluate('person') WHERE tune = 1 AND measure = 'lcss' AND alpha IS NULL", "--tune --measure=lcss"),
    ]:
        assert ask(trajdb, f"SELECT * FROM {query}") == trajdb.json("classify", "--label=person", *command.split())
    expected = [row for row in trajdb.json("classify", "--label=person") if row["label"] == "p7"]
    assert ask(trajdb, "SELECT * FROM trajdb_classify('person') WHERE label = 'p7'") == expected != []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "needs --label"),
        ("--label=knid", "kind"),
        ("--label=kind --save", "--save goes with --tune"),
        ("--label=kind --evaluate --query=a", "take no query"),
        ("--label=kind --query=a --query-file=in.csv", "not both"),
        ("--label=kind --tune -o map.html", "cannot be drawn"),
    ],
)
def test_wrong_usage(trajdb, arguments, cause):
    trajdb.ingest(LINE, "--keep=kind")
    assert cause in trajdb.error("classify", *arguments.split(), status=2)


def test_no_label_to_learn_from_or_none_to_guess(trajdb):
    trajdb.ingest(LINE, "--keep=kind")
    assert "has a value of 'kind'" in trajdb.error("classify", "--label=kind", "--where=kind IS NULL")
    assert "try --evaluate" in trajdb.run("classify", "--label=source")[1]
