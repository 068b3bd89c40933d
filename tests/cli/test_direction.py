"""--direction, held to searches for trajectories that were reversed beforehand."""

import random

import pytest

ORDERED = ["frechet", "dtw", "dtw-mean", "lcss", "edr"]


def as_csv(tracks):
    return "id,lat,lon\n" + "".join(f"{name},{lat},{lon}\n" for name, track in tracks.items() for lat, lon in track)


@pytest.fixture
def routes(trajdb):
    """Parts of three routes, travelled both ways. Some go there and back, and score alike in both directions."""
    rng = random.Random(5)
    lines = [[(48 + way / 500 + n / 900, 16 + n * way / 2000) for n in range(40)] for way in range(3)]
    tracks = {}
    for number in range(36):
        part = rng.choice(lines)[rng.randrange(8) :][: rng.choice([1, 9, 17, 32])]
        tracks[f"t{number:02}"] = [part, part[::-1], part + part[::-1]][number % 3]
    trajdb.ingest(as_csv(tracks))
    trajdb.write("forwards.csv", as_csv(tracks))
    trajdb.write("backwards.csv", as_csv({name: track[::-1] for name, track in tracks.items()}))
    return tracks


def all_scores(trajdb, measure):
    """For each direction, the score of every query against every trajectory."""

    def search(path):
        rows = trajdb.rows("topk", "--query-file", path, "-k", 99, "--measure", measure, "--no-prune")
        return {(query, other): [score] for query, _, other, score in rows}

    same, opposite = search("forwards.csv"), search("backwards.csv")
    either = {
        pair: [*opposite[pair], "opposite"]
        if float(opposite[pair][0]) < float(same[pair][0])
        else [*same[pair], "same"]
        for pair in same
    }
    return {"opposite": opposite, "either": either}


@pytest.mark.parametrize("measure", ORDERED)
def test_every_command_agrees_with_reversed_queries(trajdb, routes, measure):
    for direction, scores in all_scores(trajdb, measure).items():
        options = ["--measure", measure, "--direction", direction]
        ranked = sorted(scores, key=lambda pair: (float(scores[pair][0]), pair))  # noqa: B023
        assert trajdb.rows("topk", "--all", "-k", 4, *options) == [
            [query, str(rank), pair[1], *scores[pair]]
            for query in routes
            for rank, pair in enumerate([(a, b) for a, b in ranked if a == query != b][:4], 1)
        ]
        pairs = [[a, b, *scores[a, b]] for a, b in ranked if a < b]
        assert trajdb.rows("join", "-k", 150, *options) == pairs[:150]
        threshold = pairs[100][2]
        within = sorted(pair for pair in pairs if float(pair[2]) <= float(threshold))
        assert trajdb.rows("join", "--threshold", threshold, *options) == within
        shards = [trajdb.rows("join", "--threshold", threshold, "--shard", f"{i}/2", *options) for i in range(2)]
        assert sorted(shards[0] + shards[1]) == within
        matrix = [float(cell) for row in trajdb.rows("matrix", *options) for cell in row[1:]]
        assert matrix == pytest.approx([float(scores[pair][0]) for pair in sorted(scores)], rel=2e-7, abs=2e-6)
        for a, b, score, *way in pairs[::40]:
            found = trajdb.json("compare", a, b, *options)
            assert [found["score"], found.get("direction")] == [float(score), way[0] if way else None]
    assert {way for _, way in scores.values()} == {"same", "opposite"}


def test_links_keep_the_stored_indexes(trajdb):
    trajdb.ingest(as_csv({"a": [(0, 1), (0, 2), (0, 3)], "b": [(0, 3), (0, 1)]}))
    found = trajdb.json("compare", "a", "b", "--measure=edr", "--direction=either")
    assert [(link["kind"], link["a_index"], link["a_lon"], link["b_index"]) for link in found["links"]] == [
        ("match", 2, 3, 0),
        ("a_only", 1, 2, None),
        ("match", 0, 1, 1),
    ]


def test_only_either_adds_a_column(trajdb, routes):
    def header(*arguments):
        return trajdb.run(*arguments, "--measure=frechet")[0].splitlines()[0]

    assert header("topk", "--all", "--direction=opposite") == "query,rank,id,score"
    assert header("topk", "--all", "--direction=either") == "query,rank,id,score,direction"
    assert header("join", "-k1", "--direction=either") == "a,b,score,direction"
    drawn = trajdb.run("topk", "--query=t00", "-k1", "--measure=dtw", "--direction=either", "--format=geojson")[0]
    assert '"direction": null' in drawn and drawn.count('"direction": "') == 1


def test_a_measure_without_order_ignores_it(trajdb, routes):
    out, err = trajdb.run("topk", "--all", "--measure=hausdorff", "--direction=opposite")
    assert out == trajdb.run("topk", "--all", "--measure=hausdorff")[0]
    assert "--direction is for frechet, " in err and "hausdorff ignores it" in err
    assert "--direction takes same, opposite or either" in trajdb.error("topk", "--all", "--direction=up", status=2)
