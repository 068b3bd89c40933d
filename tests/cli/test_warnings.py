"""Results that are as defined, but probably not as meant."""

import pytest


def warnings(notes):
    return [line for line in notes.splitlines() if line.startswith("warning: ")]


def keywords(*cells):
    return "id,lat,lon,keywords\n" + "".join(f't{n},1,2,"{cell}"\n' for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    "cells",
    [
        ["['hour:9']", "['hour:23']"],
        ["cafe hour:9 day:3", "bar hour:23 day:1", "zoo hour:0 day:5"],
        ["zip:1010 cafe", "floor:3 bar", "hour:9"],
    ],
)
def test_weights_that_look_like_tags(trajdb, cells):
    [warning] = warnings(trajdb.ingest(keywords(*cells)))
    assert "with the weight" in warning and "=" in warning


@pytest.mark.parametrize(
    "cells",
    [
        ["hour=9", "hour=23"],
        ["hour:9.0", "hour:23.0"],
        ["cafe:0.8 bar:0.2", "cafe:2"],
        ["cafe:2 bar:3", "zoo:4 park:2", "opera:2 art:1"],
        ["17:1 42:1", "17:1"],
        ["{'hour': 9}"],
    ],
)
def test_weights_that_do_not(trajdb, cells):
    assert warnings(trajdb.ingest(keywords(*cells))) == []


def test_the_suggested_spelling_tells_tags_apart(trajdb):
    assert "write hour=23" in trajdb.ingest(keywords("hour:9", "hour:23"))
    trajdb.ingest(keywords("hour=9", "hour=23", "hour=9"), "--replace")
    assert [row[2:] for row in trajdb.rows("topk", "--query=t0", "--alpha=0")] == [
        ["t2", "2.000000"],
        ["t1", "0.000000"],
    ]


@pytest.mark.parametrize(
    ("query", "options", "cause"),
    [
        ("lat,lon,keywords\n1,2,x\n,,x\n", [], "1 of the queries' rows"),
        ("lat,lon,keywords\n1,2,x\n1,y,x\n0,0,x\n", ["--skip-bad", "--skip-zero"], "2 of the queries' rows"),
        ("id,lat,lon,keywords\na,1,2,x\na,1,2,x\nb,1,2,x\n", ["--min-points=2"], "1 of the queries had too few"),
        ("id,lat,lon,keywords\na,1,2,x\nb,1,2,unheard\n", [], "1 of the queries, such as 'b', have no word"),
        ("lat,lon,what\n1,2,x\n", [], "have no word that the database has"),
        ("lat,lon,keywords\n1,2,x:0\n", [], "have no word that the database has"),
        ("lat,lon,keywords\n1,2,x unheard\n1,2,\n", [], None),
        ("lat,lon\n1,2\n", ["--alpha=1"], None),
        ("lat,lon\n1,2\n", ["--measure=dtw"], None),
    ],
)
def test_a_query_that_loses_points_or_all_its_words(trajdb, query, options, cause):
    trajdb.ingest(keywords("x", "y"))
    found = warnings(trajdb.run("topk", "--query-file", trajdb.write("q.csv", query), *options)[1])
    assert [cause in warning for warning in found] == ([True] if cause else [])


def test_a_querys_words_against_a_database_with_none(trajdb):
    trajdb.ingest("lat,lon\n1,2\n")
    assert "has no words" in warnings(trajdb.run("topk", "--query-file", trajdb.write("q.csv", keywords("x")))[1])[0]
    assert warnings(trajdb.run("topk", "--query-file", "in.csv")[1]) == []


def test_a_default_max_dist_that_rests_on_one_stray_fix(trajdb):
    trajdb.ingest("id,lat,lon\n" + "".join(f"t{n},48,{16 + n / 1000}\n" for n in range(100)))
    assert trajdb.json("info")["max_dist_m"] == 1000 and warnings(trajdb.run("topk", "--query=t1")[1]) == []
    trajdb.ingest("id,lat,lon\nstray,48,16\nstray,0,0\n")
    for command in ["topk --query=t1", "join -k1", "compare t1 t2", "info"]:
        [warning] = warnings(trajdb.run(*command.split())[1])
        assert "rests on 1 of the 101 trajectories" in warning
    for option in ["--max-dist=1km", "--measure=dtw", "--alpha=0"]:
        assert warnings(trajdb.run("topk", "--query=t1", option)[1]) == []


def test_na_in_a_file_that_quotes_everything(trajdb):
    assert "were kept as text" in trajdb.ingest('"lat","lon","keywords"\n"1","2","NA"\n')
    assert "warning" not in trajdb.ingest('"lat","lon","keywords"\n1,2,"NA"\n')
    assert trajdb.rows("export")[0][4] == "NA"
