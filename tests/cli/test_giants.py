"""One very long trajectory among short ones."""

import json

import pytest


@pytest.mark.parametrize("options", ["", "--alpha 1", "--measure lcss", "--measure frechet"])
def test_its_scores_are_those_of_compare(trajdb, with_giant, options):
    """`compare` goes point by point, and shares no kernel with a search."""
    trajdb.ingest(with_giant)
    options = options.split()
    as_query = {row[2]: row[3] for row in trajdb.rows("topk", "--query=t5giant", "-k150", *options)}
    assert len(as_query) == 150
    for other in ("t0", "t77"):
        expected = trajdb.json("compare", other, "t5giant", *options)["score"]
        as_match = {row[2]: row[3] for row in trajdb.rows("topk", "--query", other, "-k150", *options)}
        assert float(as_query[other]) == float(as_match["t5giant"]) == expected


@pytest.mark.parametrize("job", ["topk --all -k3", "join --threshold 0.7", "join -k 40 --alpha 1"])
def test_pruning_and_threads_change_nothing(trajdb, with_giant, job):
    trajdb.ingest(with_giant)
    out, notes = trajdb.run(*job.split(), "--no-prune", "--threads=1", "--stats")
    stats = json.loads(notes.splitlines()[-1])
    assert stats["point_pairs_scored"] == stats["point_pairs"]
    assert trajdb.run(*job.split())[0] == out and "t5giant" in out


def test_a_matrix_spares_it_from_meeting_itself(trajdb, long_query):
    """Three quarters of its points have words."""
    trajdb.ingest(long_query)
    out, notes = trajdb.run("matrix", "--max-dist=1km", "--stats")
    assert [[float(cell) for cell in row.split(",")[1:]] for row in out.splitlines()[1:]] == [[1.75, 1.25], [1.25, 2]]
    assert json.loads(notes.splitlines()[-1])["point_pairs_scored"] == 140000


def test_several_giants_and_one_from_outside(trajdb, with_giant):
    """A copy ties with its original, and comes after it."""
    rows = [row for row in with_giant.splitlines(keepends=True) if row.startswith("t5giant,")][:17000]
    short = with_giant.partition("t5giant,")[0]
    trajdb.ingest(short + "".join(name + row for name in "ab" for row in rows))
    trajdb.write("outside.csv", with_giant.splitlines(keepends=True)[0] + "".join(rows))
    found = trajdb.rows("topk", "--query-file=outside.csv", "--alpha=1", "-k2")
    assert [row[2:] for row in found] == [["at5giant", "2.000000"], ["bt5giant", "2.000000"]]
