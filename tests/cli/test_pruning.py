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
