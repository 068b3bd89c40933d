"""Pruning changes the work and never the answer."""

import json
import random

import pytest


def tracks(count):
    """Straight drives between a few hubs, with no words and no repeated place."""
    rng = random.Random(1)
    hubs = [(48 + rng.random(), 16 + rng.random()) for _ in range(12)]
    rows = []
    for number in range(count):
        (lat, lon), (end_lat, end_lon) = ([value + rng.gauss(0, 0.004) for value in hub] for hub in rng.sample(hubs, 2))
        rows += [f"t{number},{lat + (end_lat - lat) * i / 150},{lon + (end_lon - lon) * i / 150}\n" for i in range(150)]
    return "id,lat,lon\n" + "".join(rows)


def regulars(count):
    """People who keep to the venues of one district."""
    rng = random.Random(1)
    venues = [
        [f"{48 + d // 8 / 20 + rng.random() / 200:.5f},{16 + d % 8 / 20:.5f},w{rng.randrange(99)}" for _ in range(40)]
        for d in range(64)
    ]
    rows = (f"t{number},{rng.choice(venues[number % 64])}\n" for number in range(count) for _ in range(20))
    return "id,lat,lon,keywords\n" + "".join(rows)


@pytest.mark.parametrize("command", ["topk --all -k 3", "topk --all --threshold 1.6", "join --threshold 1.6"])
@pytest.mark.parametrize("content", [tracks(300), regulars(3000)], ids=["tracks", "regulars"])
def test_most_pairs_are_pruned(trajdb, content, command):
    trajdb.ingest(content)
    options = [*command.split(), "--max-dist", "2km", "--device", "cpu", "--threads", 1, "--stats"]
    pruned, pruned_notes = trajdb.run(*options)
    unpruned, unpruned_notes = trajdb.run(*options, "--no-prune")
    assert pruned == unpruned and pruned.count("\n") > 20
    some, every = (json.loads(notes.splitlines()[-1]) for notes in (pruned_notes, unpruned_notes))
    assert every["point_pairs_scored"] == every["point_pairs"] == some["point_pairs"]
    assert 0 < some["point_pairs_scored"] < some["point_pairs"] / 2


def travellers(count):
    """People in 40 cities. `twin` is abroad, with the words that only `odd` has."""
    rng = random.Random(1)
    rows = ["odd,0,0,zoo\n", "twin,60,100,zoo\n"]
    for number in range(count):
        city = number % 40
        for venue in (rng.randrange(12) for _ in range(10)):
            rows.append(f"t{number},{city + venue / 500},{3 * city},w{(venue + city) % 17}\n")
    return "id,lat,lon,keywords\n" + "".join(rows)


@pytest.mark.parametrize("alpha", [0.3, 0.5, 0.9])
def test_a_far_city_is_passed_over_only_if_it_holds_no_match(trajdb, alpha):
    trajdb.ingest(travellers(4000))
    options = ["topk", "--alpha", alpha, "--max-dist", "2km", "--device", "cpu"]
    # A city has 100 people, so a k of 150 needs people from other cities.
    for job in (
        "--query t0",
        "--query t0 -k 150",
        "--query odd",
        "--query t7 --query odd",
        "--query t0 --threshold 0.9",
    ):
        assert trajdb.run(*options, *job.split())[0] == trajdb.run(*options, *job.split(), "--no-prune")[0]
    _, notes = trajdb.run(*options, "--query", "t0", "--stats")
    stats = json.loads(notes.splitlines()[-1])
    assert stats["point_pairs_scored"] < stats["point_pairs"] / 20
    if alpha < 0.9:
        assert trajdb.run(*options, "--query", "odd", "-k", 1)[0].endswith(f"odd,1,twin,{2 * (1 - alpha):.6f}\n")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("topk --all --kernel fast", "no kernel is named 'fast'"),
        ("topk --all --kernel staged --device cpu", "only topk by sts on a GPU"),
        ("join -k 1 --kernel pairwise", "only topk by sts on a GPU"),
        ("matrix --kernel sparse", "only topk by sts on a GPU"),
    ],
)
def test_a_kernel_that_does_not_serve(trajdb, command, cause):
    trajdb.ingest(tracks(2))
    assert cause in trajdb.error(*command.split(), status=2)


def test_a_published_kernel_needs_a_gpu(trajdb):
    trajdb.environment["CUDA_VISIBLE_DEVICES"] = ""
    trajdb.ingest(tracks(2))
    assert trajdb.error("topk", "--all", "--kernel", "sparse").endswith("use --kernel fused")
    assert len(trajdb.rows("topk", "--all", "--kernel", "fused")) == 2
