"""topk --part, held to a table for every stretch."""

import random

import plain_questions as plain
import pytest
from scenes import as_csv, on_globe, wander


def timeless(setting, corners):
    return [(None, *on_globe(setting, *corner)) for corner in corners]


@pytest.mark.parametrize("measure", ["frechet", "dtw"])
@pytest.mark.parametrize("setting", ["city", "180_degrees", "north_pole", "ocean"])
def test_the_plain_definition(trajdb, measure, setting):
    """The tracks keep to a few places, so that many stretches tie."""
    rng = random.Random(setting)
    places = wander(rng, 9)
    tracks = {f"t{n:02}": timeless(setting, rng.choices(places, k=rng.choice([1, 2, 5, 14]))) for n in range(14)}
    trajdb.ingest(as_csv(tracks))
    expected = []
    for query, own in tracks.items():
        ways = {"same": own, "opposite": own[::-1]}
        found = {
            name: [(way, *plain.best_stretch(ways[way], track, measure)) for way in ways]
            for name, track in tracks.items()
        }
        best = sorted((min(both, key=lambda one: one[1])[1], name) for name, both in found.items() if name != query)
        expected += [[query, name, *min(found[name], key=lambda one: one[1])] for _, name in best[:5]]
    rows = trajdb.rows("topk", "--all", "-k5", "--part", "--measure", measure, "--direction=either")
    assert [
        [query, name, way, float(score), int(first), int(last)] for query, _, name, score, way, first, last in rows
    ] == expected


@pytest.mark.parametrize("measure", ["frechet", "dtw"])
def test_the_middle_fifth_finds_its_track(trajdb, measure):
    rng = random.Random(1)
    tracks = {
        f"t{n:03}": timeless("city", [(x + 30 * (n % 7), y) for x, y in wander(rng, 5 * (1 + n), 0.5)])
        for n in range(100)
    }
    trajdb.ingest(as_csv(tracks))
    fifths = {name: (2 * len(track) // 5, 3 * len(track) // 5) for name, track in tracks.items()}
    trajdb.write("parts.csv", as_csv({name: tracks[name][first:end] for name, (first, end) in fifths.items()}))
    command = ["topk", "--query-file=parts.csv", "--part", "--measure", measure, "-k3"]
    rows = trajdb.rows(*command)
    assert rows[::3] == [
        [name, "1", name, "0.000000", str(first), str(end - 1)] for name, (first, end) in fifths.items()
    ]
    assert rows == trajdb.rows(*command, "--no-prune")


def test_only_some_measures_and_topk_take_it(trajdb):
    trajdb.ingest("id,lat,lon\na,1,1\nb,2,2\n")
    assert "--part is for frechet and dtw, not for sts" in trajdb.error("topk", "--all", "--part", status=2)
    assert "not an option of join" in trajdb.error("join", "-k1", "--part", "--measure=dtw", status=2)
    trajdb.run("defaults", "--measure=dtw")
    assert trajdb.run("topk", "--all", "--part", "--show=source")[0].startswith(
        "query,rank,id,score,from_index,to_index,source\n"
    )
