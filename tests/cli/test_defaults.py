"""The defaults that a database stores."""

import pytest


@pytest.fixture
def stored(trajdb, checkins):
    trajdb.ingest(checkins(30))
    return trajdb


@pytest.mark.parametrize("options", ["--measure frechet", "--alpha 0.9 --max-dist 700m", "--measure lcss --eps 2km"])
def test_stored_defaults_act_as_options_until_they_are_reset(stored, options):
    questions = [["topk", "--query=t1"], ["join", "-k3"], ["matrix"], ["compare", "t1", "t2"]]
    usual = [stored.run(*question)[0] for question in questions]
    given = [stored.run(*question, *options.split())[0] for question in questions]
    stored.run("defaults", *options.split())
    assert [stored.run(*question)[0] for question in questions] == given != usual
    stored.run("defaults", "--reset")
    assert [stored.run(*question)[0] for question in questions] == usual


def test_an_option_wins_and_a_threshold_has_the_stored_measures_unit(stored):
    by_words = stored.rows("topk", "--query=t1")
    stored.run("defaults", "--measure=hausdorff")
    assert stored.rows("topk", "--query=t1", "--measure=sts") == by_words
    assert (
        stored.rows("join", "--threshold=3km") == stored.rows("join", "--threshold=3000", "--measure=hausdorff") != []
    )


def test_defaults_add_up_and_outlast_changes(stored, checkins):
    automatic = stored.json("defaults")
    assert automatic == {
        "measure": "sts",
        "alpha": 0.5,
        "max_dist_m": stored.json("info")["max_dist_m"],
        "eps_m": 100,
        "stored": "",
    }
    stored.run("defaults", "--max-dist=50m")
    stored.run("defaults", "--alpha=0")
    stored.ingest(checkins(300, prefix="u"))
    stored.run("delete", "--where=1")
    assert stored.json("defaults") == automatic | {"alpha": 0, "max_dist_m": 50, "stored": "alpha,max_dist"}
    assert stored.json("info")["max_dist_m"] == 50
    assert stored.json("defaults", "--reset", "--eps=5")["stored"] == "eps"


def test_looking_or_repeating_writes_nothing(stored):
    stored.run("defaults", "--alpha=1")
    before = stored.database.read_bytes()
    assert stored.json("defaults") == stored.json("defaults", "--alpha=1") and stored.database.read_bytes() == before


def test_refusals(trajdb):
    assert "no database" in trajdb.error("defaults", "--alpha=1")
    trajdb.ingest("id,lat,lon\na,1,1\n")
    assert "no measure is named 'x'" in trajdb.error("defaults", "--measure=x", status=2)
    assert "from 0 to 2" in trajdb.error("topk", "--all", "--threshold=2.1", status=2)
