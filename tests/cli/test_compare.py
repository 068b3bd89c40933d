"""compare: the score and why."""

import csv
import io

import pytest
from test_distances import DEGREE_M, along_the_equator


def path(trajdb, measure):
    links = trajdb.json("compare", "a", "b", "--measure", measure)["links"]
    return [(link["kind"], link["a_index"], link["b_index"]) for link in links]


def test_sts_has_its_shares_and_each_best_match(trajdb):
    trajdb.ingest("id,lat,lon,keywords\na,0,0,x y\nb,0,0,z\nb,0,3,y x\nb,0,9,\n")
    found = trajdb.json("compare", "a", "b", "--max-dist", 4 * DEGREE_M, "--no-idf")
    assert [(link["kind"], link["b_index"], link["similarity"], link["shared_words"]) for link in found["links"]] == [
        ("a_to_b", 1, 0.625, "x y"),
        ("b_to_a", 0, 0.5, ""),
        ("b_to_a", 1, 0.625, "x y"),
        ("b_to_a", 2, 0, ""),
    ]
    assert [link["distance_m"] / DEGREE_M for link in found["links"]] == pytest.approx([3, 0, 3, 9])
    assert (found["score"], found["spatial"], found["textual"]) == (1, 0.333333, 0.666667)


def test_it_agrees_with_topk(trajdb, checkins):
    trajdb.ingest(checkins(25))
    for _, _, other, score in trajdb.rows("topk", "--query", "t3", "-k", 30):
        assert trajdb.json("compare", "t3", other)["score"] == float(score)


def test_hausdorff_and_frechet_name_the_deciding_points(trajdb):
    trajdb.ingest(along_the_equator(a=[0, 5, 2, 9], b=[0, 9]))
    for measure, expected in [("hausdorff", (1, 1)), ("frechet", (1, 0))]:
        found = trajdb.json("compare", "a", "b", "--measure", measure)
        assert (found["deciding_a_index"], found["deciding_b_index"]) == expected


@pytest.mark.parametrize("measure", ["frechet", "dtw", "lcss", "edr"])
def test_a_tie_goes_to_the_diagonal(trajdb, measure):
    trajdb.ingest(along_the_equator(a=[1, 1, 1], b=[1, 1, 1]))
    assert [link[1:] for link in path(trajdb, measure)] == [(0, 0), (1, 1), (2, 2)]


def test_alignments(trajdb):
    trajdb.ingest(along_the_equator(a=[1, 2, 3, 7], b=[2, 4, 7, 8, 9]))
    assert [link[1:] for link in path(trajdb, "dtw")] == [(0, 0), (1, 0), (2, 1), (3, 2), (3, 3), (3, 4)]
    assert path(trajdb, "edr") == [
        ("a_only", 0, None),
        ("match", 1, 0),
        ("mismatch", 2, 1),
        ("match", 3, 2),
        ("b_only", None, 3),
        ("b_only", None, 4),
    ]
    assert trajdb.json("compare", "a", "b", "--measure=lcss")["matches"] == 2


def test_a_table_unless_asked_and_text_stays_text(trajdb):
    trajdb.ingest('id,lat,lon,keywords\n"\x1b[2Ja",1,1,=w\n=b,1,1,=w\n')
    table = trajdb.run("compare", "\x1b[2Ja", "=b")[0]
    assert "\x1b" not in table and ["score", "2.000000"] in [line.split() for line in table.splitlines()]
    rows = list(csv.DictReader(io.StringIO(trajdb.run("compare", "\x1b[2Ja", "=b", "--format=csv")[0])))
    assert [(row["b"], row["score"], row["shared_words"]) for row in rows] == [("'=b", "2.000000", "'=w")] * 2


def test_wrong_operands(trajdb):
    trajdb.ingest(along_the_equator(alpha=[1], beta=[2]))
    assert "two trajectories" in trajdb.error("compare", "alpha", status=2)
    assert "did you mean 'beta'" in trajdb.error("compare", "alpha", "betta")


@pytest.mark.parametrize("options", ["--measure=sts", "--measure=dtw --direction=either", "--format=geojson"])
def test_a_trajectory_from_a_file_is_explained_as_if_stored(trajdb, checkins, options):
    trajdb.ingest(checkins(20))
    trajdb.run("export", "t1", "-o", "one.csv")
    expected = trajdb.run("compare", "t1", "t2", *options.split())[0]
    assert trajdb.run("compare", "--query-file=one.csv", "t2", *options.split())[0] == expected
    assert trajdb.run("compare", "--query-file=in.csv", "t1", "t2", *options.split())[0] == expected


def test_a_file_of_several_needs_the_id_of_one_and_scores_as_in_topk(trajdb, checkins):
    trajdb.ingest(checkins(20))
    trajdb.write("new.csv", "id,lat,lon,keywords\np,48,16,w1 unheard\nq,48.05,16,w2\n")
    assert "the query has 2 trajectories" in trajdb.error("compare", "--query-file=new.csv", "t2", status=2)
    for match in trajdb.json("topk", "--query-file=new.csv", "-k2"):
        assert trajdb.json("compare", "--query-file=new.csv", match["query"], match["id"])["score"] == match["score"]
