import json

import pytest

# On the equator, where 0.009 degrees are 1000.7557 m.
STREET = "id,lat,lon,keywords\nq,0,1,cafe\nnear,0,1.009,bar\nsame,0,1,cafe\nfar,0,9,cafe\nnone,0,9,\nalso,0,9,\n"


def ranking(trajdb, *options):
    return [(row[2], row[3]) for row in trajdb.rows("topk", "--query", "q", *options)]


def test_output_in_each_format(trajdb):
    trajdb.ingest(STREET)
    query = ["topk", "--query", "q", "--max-dist", "2km", "-k", 3]
    assert trajdb.run(*query) == ("query,rank,id,score\nq,1,same,2.000000\nq,2,far,1.000000\nq,3,near,0.499622\n", "")
    assert trajdb.json(*query)[2] == {"query": "q", "rank": 3, "id": "near", "score": 0.499622}
    assert trajdb.run(*query, "--format", "table")[0].splitlines() == [
        "query  rank  id       score",
        "q         1  same  2.000000",
        "q         2  far   1.000000",
        "q         3  near  0.499622",
    ]


def test_a_large_k_gives_all_others_with_ties_by_id_and_a_note_on_zeros(trajdb):
    trajdb.ingest(STREET)
    assert [name for name, _ in ranking(trajdb, "-k", 10**30)] == ["same", "far", "also", "near", "none"]
    assert "--max-dist larger than 1000 m" in trajdb.run("topk", "--query", "q")[1]


@pytest.mark.parametrize(
    ("length", "score"),
    [("2000", "0.999244"), ("2000m", "0.999244"), ("2 KM", "0.999244"), ("1mi", "0.756318"), ("1nmi", "0.919270")],
)
def test_alpha_and_lengths(trajdb, length, score):
    trajdb.ingest(STREET)
    assert ranking(trajdb, "--alpha", 1, "--max-dist", length)[1] == ("near", score)


def test_idf_and_no_idf(trajdb):
    # The idf of "rare" is ln(4/2) + 1, and that of "common" 1.
    trajdb.ingest("id,lat,lon,text\nq,1,1,common rare\nb,1,1,common\nc,1,1,Common!\n")
    assert ranking(trajdb, "--alpha", 0)[0] == ("b", "1.017085")
    assert ranking(trajdb, "--alpha", 0, "--no-idf")[0] == ("b", "1.414214")


def test_a_trajectory_alone_has_no_matches(trajdb):
    trajdb.ingest("id,lat,lon\nq,1,1\n")
    assert trajdb.run("topk", "--query", "q")[0] == "query,rank,id,score\n"
    assert trajdb.json("topk", "--query", "q") == []


def test_queries_are_answered_in_the_order_given(trajdb):
    trajdb.ingest(STREET)
    ids = trajdb.write("ids.txt", "\ufeffsame\r\n\r\nfar\r\nsame")
    assert [row[0] for row in trajdb.rows("topk", "-k1", "--query", "q", "--queries", ids)] == [
        "q",
        "same",
        "far",
        "same",
    ]
    assert trajdb.run("topk", "-k1", "--queries", "-", stdin="q\n")[0].endswith("q,1,same,2.000000\n")
    assert "has no ids" in trajdb.error("topk", "--queries", trajdb.write("ids.txt", "\n"))
    assert "cannot read absent" in trajdb.error("topk", "--queries", "absent")


def test_threads_and_batches_change_no_byte(trajdb, checkins):
    trajdb.ingest(checkins(1500))
    ids = trajdb.write("ids.txt", "".join(f"t{n}\n" for n in range(40)))
    together = trajdb.run("topk", "--queries", ids, "--device", "cpu")[0]
    assert trajdb.run("--threads", 1, "--device", "cpu", "topk", "--queries", ids)[0] == together
    assert together.endswith(trajdb.run("topk", "--query", "t39")[0].split("\n", 1)[1])


def test_a_very_long_query(trajdb, long_query):
    trajdb.ingest(long_query)
    assert trajdb.rows("topk", "--query", "long", "--max-dist", "1km", "--device", "cpu") == [
        ["long", "1", "short", "1.250000"]
    ]


def test_stats(trajdb):
    trajdb.ingest(STREET + "q,0,1,\n")
    stats = json.loads(trajdb.run("topk", "--query", "q", "-k1", "--stats", "--threads", 1)[1])
    assert stats["load_ms"] > 0 and stats["query_ms"] > 0
    names = ["device", "kernel", "threads", "point_pairs", "point_pairs_scored"]
    assert [stats[name] for name in names] == ["cpu", "fused", 1, 10, 10]


@pytest.mark.parametrize(
    ("asked", "suggested"), [("Katrina", "'Katrina-2005'?"), ("rita-2050", "'Rita-2005'?"), ("zzzzzz", "begin with")]
)
def test_an_unknown_id_suggests_near_ones(trajdb, asked, suggested):
    trajdb.ingest("id,lat,lon\nKatrina-2005,1,1\nRita-2005,1,1\nWilma-2005,1,1\n")
    message = trajdb.error("topk", "--query", "Rita-2005", "--query", asked)
    assert f"'{asked}'" in message and suggested in message


@pytest.mark.parametrize("device", ["gpu", "gpu:99"])
def test_asking_for_a_gpu_that_is_not_there(trajdb, device):
    trajdb.environment["CUDA_VISIBLE_DEVICES"] = ""
    trajdb.ingest(STREET)
    assert "no usable GPU: " in trajdb.error("topk", "--query", "q", "--device", device)
    assert "no usable GPU: " in trajdb.error("selftest", "--device", device)
