"""search, held to the plain definition and to answers that can be worked out by hand."""

import json
import random

import plain_questions as plain
import pytest
from scenes import SETTINGS, as_csv, on_globe, wander

LABELS = ["Café", "cafe bar", "wine-bar", "CAFÉ museum", "museum", "Straße", "park bar wine", ""]
WORDS = ["cafe", "Café Bar", "wine", "bar wine museum", "strasse", "park unknown", ""]


@pytest.mark.parametrize("setting", ["city", "180_degrees", "north_pole", "ocean"])
def test_the_plain_definition(trajdb, setting):
    rng = random.Random(setting)
    venues = [(None, *on_globe(setting, *corner), rng.choice(LABELS)) for corner in wander(rng, 40)]
    tracks = {f"t{n:03}": rng.choices(venues, k=rng.randint(1, 7)) for n in range(120)}
    trajdb.ingest(as_csv(tracks))
    max_dist_m = SETTINGS[setting][2]
    for turn in range(8):
        stops = [rng.choice(WORDS) for _ in range(1 + turn % 3)]
        stops = [
            words if words and rng.random() < 0.3 else "{} @{},{}".format(words, *on_globe(setting, *wander(rng, 1)[0]))
            for words in stops
        ]
        ordered, k = turn % 2 == 1, rng.choice([1, 10, 200])
        matches = plain.stop_matches(tracks, stops, max_dist_m)
        scores = sorted((-round(plain.best_score(own, ordered), 6), name) for name, own in matches.items())
        rows = trajdb.rows("search", *stops, "-k", k, "--max-dist", max_dist_m, *["--ordered"] * ordered)
        assert [(-float(score), name) for _, name, score, _ in rows] == [pair for pair in scores if pair[0] < 0][:k]
        for _, name, score, taken in rows:
            indexes = [None if index == "none" else int(index) for index in taken.split()]
            assert plain.score_of(matches[name], indexes) == pytest.approx(float(score), abs=6e-7)
            assert not ordered or plain.is_in_order(indexes)


@pytest.mark.parametrize("places_repeat", [True, False])
def test_pruning_changes_nothing(trajdb, checkins, places_repeat):
    rng = random.Random(1)
    walks = {
        f"t{n}": [
            (None, 48 + n % 40 / 400 + y / 1e3, 16 + n // 40 / 400 + x / 1e3, f"w{rng.randrange(60)}")
            for x, y in wander(rng, 1 + n % 50)
        ]
        for n in range(1500)
    }
    trajdb.ingest(checkins(1500) if places_repeat else as_csv(walks))
    for stops in [
        ["w1 @48.05,16.05", "w2 w3", "w4"],
        ["@48.01,16.01", "@48.09,16.02"],
        ["w1", "w2", "nothing"],
        ["w5", "@48,16"],
    ]:
        out, notes = trajdb.run("search", *stops, "--ordered", "--stats")
        stats = json.loads(notes.splitlines()[-1])
        assert (
            len(out.splitlines()) == 11
            and out == trajdb.run("search", *stops, "--ordered", "--no-prune", "--threads=1")[0]
        )
        assert stats["point_pairs_scored"] < stats["point_pairs"] / 2


@pytest.fixture
def days(trajdb):
    trajdb.ingest(
        "id,lat,lon,text\na,0,0,Museum\na,0,0.01,Café\nb,0,0.01,cafe\nb,0,0,museum\nc,0,0.02,café\nd,0,0,park\n"
    )


def test_order_and_place(trajdb, days):
    assert trajdb.run("search", "museum", "cafe", "--ordered")[0].splitlines() == [
        "rank,id,score,stops",
        "1,a,1.000000,0 1",
        "2,b,0.500000,none 0",
        "3,c,0.500000,none 0",
    ]
    assert [row[1:] for row in trajdb.rows("search", "museum", "cafe", "--threshold=0.6")] == [
        ["a", "1.000000", "0 1"],
        ["b", "1.000000", "1 0"],
    ]
    near = trajdb.rows("search", "cafe", "--near=0,0.02", "--max-dist=1111.9508m")
    assert [row[1:3] for row in near] == [["c", "1.000000"], ["a", "0.500000"], ["b", "0.500000"]]
    assert trajdb.rows("search", "cafe", "--show=source", "--where", "id > 'b'") == [["1", "c", "1.000000", "0", "c"]]


def test_an_unknown_word_gets_near_spellings(trajdb, days):
    out, notes = trajdb.run("search", "musuem")
    assert out == "rank,id,score,stops\n" and notes == "no point has the word 'musuem'; did you mean 'museum'?\n"
    trajdb.database.unlink()
    trajdb.ingest("lat,lon\n1,2\n")
    assert "since the database has no words" in trajdb.run("search", "cafe")[1]


def test_geojson(trajdb, days):
    drawn = json.loads(trajdb.run("search", "museum", "cafe @0,0.011", "-k1", "--format=geojson")[0])["features"]
    assert [
        (one["properties"]["role"], one["properties"].get("stop"), one["geometry"]["coordinates"]) for one in drawn
    ] == [
        ("stop", 2, [0.011, 0]),
        ("hit", None, [[0, 0], [0.01, 0]]),
        ("matched", 1, [0, 0]),
        ("matched", 2, [0.01, 0]),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "needs from 1 to 64 stops"),
        (["cafe"] * 65, "it has 65"),
        ([" ".join(f"w{n}" for n in range(65))], "at most 64 different words"),
        (["cafe", "!?"], "stop 2, '!?': it has neither words nor a place"),
        (["", "--near=1,2"], "neither words nor a place"),
        (["cafe @home"], "'home' is not a position"),
        (["@1,2 cafe"], "'cafe' follows the position"),
        (["cafe", "--near=100,2"], "--near: the position 100,2 is out of range"),
        (["cafe", "--threshold=1.5"], "from 0 to 1"),
        (["cafe", "--stop=bar"], "all stops with --stop"),
    ],
)
def test_wrong_usage(trajdb, days, arguments, cause):
    assert cause in trajdb.error("search", *arguments, status=2)
