"""The Python package's commands."""

import datetime
import io
import logging
import multiprocessing
import os
import signal
import sqlite3
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import trajdb

BOX = (16.3, 48.1, 16.33, 48.3)


@pytest.mark.parametrize(
    ("call", "command"),
    [
        (lambda db: db.topk("music-01", k=10), "topk --query music-01"),
        (
            lambda db: db.topk(np.array(["art-02", "art-01"]), 2, no_idf=True),
            "topk --query art-02 --query art-01 -k2 --no-idf",
        ),
        (lambda db: db.topk(all=True, threshold=1.7, threads=1), "topk --all --threshold 1.7"),
        (
            lambda db: db.topk("art-01", alpha=1, max_dist="1mi", bbox=BOX),
            "topk --query art-01 --alpha 1 --max-dist 1mi --bbox 16.3,48.1,16.33,48.3",
        ),
        (
            lambda db: db.topk("art-01", measure="edr", eps=900, no_prune=True),
            "topk --query art-01 --measure edr --eps 900",
        ),
        (lambda db: db.join(threshold=1.5, device="cpu"), "join --threshold 1.5"),
        (lambda db: db.join("0.1km", measure="frechet"), "join --threshold 100 --measure frechet"),
        (
            lambda db: db.join(k=9, with_=Path("trajdb.db"), keyword=["opera", "music"]),
            "join -k9 --with trajdb.db --keyword opera --keyword music",
        ),
        (lambda db: db.join(k=9, with_=db), "join -k9 --with trajdb.db"),
        (lambda db: db.join(1.5, shard=(1, 3), gpu_memory="1GB"), "join --threshold 1.5 --shard 1/3"),
        (lambda db: db.topk(all=True, shard="2/3"), "topk --all --shard 2/3"),
        (lambda db: db.export(), "export"),
        (
            lambda db: db.export(since=datetime.date(2024, 7, 1), until=pd.Timestamp("2024-08-01T12:00+02:00")),
            "export --since 2024-07-01 --until 2024-08-01T10:00",
        ),
        (lambda db: db.list({"art-01"}).round({"radius_m": 1, "length_m": 1}), "list art-01"),
    ],
)
def test_the_results_are_the_commands(db, run, call, command):
    found = call(db)
    expected = pd.read_csv(io.StringIO(run("trajdb", *command.split())))
    pd.testing.assert_frame_equal(found, expected.astype(found.dtypes), check_exact=True)
    assert len(found) > 0


def test_no_results_keep_their_columns(db):
    assert db.topk([]).empty and db.topk([]).dtypes.equals(db.topk("art-01").dtypes)
    assert db.export([]).dtypes.equals(db.export().dtypes) and db.matrix([]).shape == (0, 0)


def test_a_matrix_suits_scikit_learn(db, run):
    from sklearn.cluster import DBSCAN
    from sklearn.metrics import silhouette_score

    distances = db.matrix(measure="frechet")
    run("trajdb", "matrix", "--measure=frechet", "-o", "m.npy")
    assert np.array_equal(distances, np.load("m.npy")) and distances.dtypes.iloc[0] == np.float32
    assert list(distances.index) == list(distances.columns) == Path("m.npy.ids").read_text().split()
    labels = DBSCAN(eps=600, metric="precomputed").fit_predict(distances)
    assert len(set(labels)) > 1 and -1 <= silhouette_score(distances, labels, metric="precomputed") <= 1


def test_compare_and_score(db):
    why = db.compare("music-01", "music-30")
    assert (why.score, why.spatial, why.textual, why.eps_m) == (1.504417, 0.833577, 0.67084, None)
    assert why.links.loc[0, "shared_words"] == "concert music" and db.score("music-01", "music-30") == why.score
    why = db.compare("music-01", "music-30", measure="frechet")
    assert round(why.links.loc[why.deciding_link, "distance_m"], 6) == why.score
    assert db.compare("music-01", "music-30", measure="edr", eps=500).links["b_index"].tolist() == [
        pd.NA,
        0,
        1,
        pd.NA,
        2,
    ]


def test_changes_info_and_check(db):
    info = db.info()
    assert (info.trajectories, info.points, info.max_dist_m, info.first_time) == (
        300,
        1661,
        2000,
        db.export()["time"].min(),
    )
    points = db.export("music-30")
    assert db.ingest(points.assign(lat=1), append=True).trajectories_extended == 1
    assert db.ingest(points, replace=True).trajectories_replaced == 1
    assert db.delete("music-30") == trajdb.DeleteReport(trajectories=1, points=3)
    assert db.topk("music-01", 1)["id"].item() == "music-18" and db.check().empty
    with sqlite3.connect("trajdb.db") as connection:
        connection.execute("DELETE FROM stat_info WHERE id = 'art-01'")
    assert db.check()[["id", "lost"]].values.tolist() == [["art-01", False]]


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda db: db.topk("music"), trajdb.NotFoundError, "no trajectory has the id 'music'; did you mean"),
        (lambda db: db.topk("art-01\0"), trajdb.NotFoundError, "NUL"),
        (lambda db: trajdb.open("none.db").info(), trajdb.NotFoundError, "no database at none.db"),
        (lambda db: trajdb.open(__file__), trajdb.DatabaseError, "not a trajdb database"),
        (lambda db: db.ingest("none.csv"), trajdb.FileError, "none.csv"),
        (lambda db: db.ingest(db.export("art-01").head(1)), trajdb.ConflictError, "art-01"),
        (lambda db: db.ingest([]), trajdb.ArgumentError, "empty"),
        (lambda db: db.topk(), trajdb.ArgumentError, "needs a query"),
        (lambda db: db.topk("art-01", k=0), trajdb.ArgumentError, "`k` takes a whole number from 1 up"),
        (lambda db: db.topk("art-01", alpha=-1), trajdb.ArgumentError, "`alpha` takes a number from 0 to 1"),
        (lambda db: db.topk("art-01", threshold=-1), trajdb.ArgumentError, "from 0 to 2"),
        (lambda db: db.topk("art-01", max_dist="5ft"), trajdb.ArgumentError, "not a length"),
        (lambda db: db.topk("art-01", device="gpu:99"), trajdb.GpuError, "no usable GPU"),
        (lambda db: db.list(bbox=(1, 2)), trajdb.ArgumentError, "four numbers"),
        (lambda db: db.topk("art-01", keywords="art"), TypeError, "unexpected option 'keywords'"),
        (lambda db: db.topk(1.5), TypeError, "an id is a str or an int"),
        (lambda db: db.close() or db.info(), trajdb.ArgumentError, "closed"),
    ],
)
def test_errors_are_exceptions_with_the_message(db, call, error, cause):
    with pytest.raises(error, match=cause):
        call(db)


def test_notes_are_logged(db, caplog):
    with caplog.at_level(logging.INFO, "trajdb"):
        db.topk("art-01", 300, alpha=1, max_dist=1)
    assert "some scores are 0" in caplog.text


def test_the_data_stays_loaded(db):
    """Damage to the pages would fail any second reading of them."""
    before = db.topk("art-01")
    with sqlite3.connect("trajdb.db") as connection:
        connection.execute("DELETE FROM trajdb_page")
    assert db.topk("art-01").equals(before) and before.attrs["stats"]["device"] == "cpu"
    with pytest.raises(trajdb.DatabaseError):
        trajdb.open("trajdb.db").topk("art-01")


def test_threads_may_share_a_database(db):
    ids = db.list()["id"]
    with ThreadPoolExecutor(4) as pool:
        assert pd.concat(pool.map(db.topk, ids), ignore_index=True).equals(db.topk(ids))


@pytest.fixture
def slow():
    """Scoring a with b takes minutes. Ctrl-C works, even in a shell's background job, which ignores it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with trajdb.open("slow.db") as db:
        db.ingest(pd.DataFrame({"id": ["a", "b"] * 900_000 + ["c", "d"], "lat": 1.0, "lon": 2.0}))
        yield db
    signal.signal(signal.SIGINT, before)


def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_call(slow):
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        slow.topk("a", measure="dtw", device="cpu")
    assert time.monotonic() - start < 20 and slow.score("c", "d") == 2


def in_a_child(call):
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(not call()), daemon=True)
    child.start()
    child.join(30)
    return child.exitcode == 0


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_query(db):
    expected = db.topk(all=True)
    assert in_a_child(lambda: db.topk(all=True).equals(expected))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_so_can_one_that_is_forked_during_a_call(slow):
    outcomes = []

    def fork_and_stop():
        outcomes.append(in_a_child(lambda: slow.score("c", "d") == 2))
        os.kill(os.getpid(), signal.SIGINT)

    threading.Timer(1, fork_and_stop).start()
    with pytest.raises(KeyboardInterrupt):
        slow.score("a", "b", measure="dtw")
    assert outcomes == [True]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_on_a_gpu_the_data_stays_and_a_forked_child_takes_the_cpu(db):
    try:
        first = db.topk(all=True, device="gpu")
    except trajdb.GpuError as error:
        pytest.skip(str(error))
    assert first.equals(db.topk(all=True, device="cpu"))
    assert db.matrix(threads=1).attrs["stats"]["device"] == "gpu"  # too small a job to start it for
    assert in_a_child(lambda: db.matrix(threads=1).attrs["stats"]["device"] == "cpu" and db.close() is None)
    assert in_a_child(lambda: db.topk(all=True).equals(first))
    assert in_a_child(lambda: pytest.raises(trajdb.GpuError, db.topk, "art-01", device="gpu").match("forked"))
    assert db.topk(all=True, device="gpu").equals(first)


def test_the_worked_example(run, root, sample):
    from matplotlib.image import imread

    printed = run(sys.executable, root / "examples/cluster.py", sample, "clusters.png")
    clusters = pd.read_csv(io.StringIO(printed), index_col="id")["cluster"]
    assert len(clusters) == 300 and clusters.nunique() == 6 and imread("clusters.png").std() > 0
    with trajdb.open("trajdb.db") as db:
        db.ingest(sample)
        twins = db.join(0, measure="hausdorff")
    assert len(twins) > 0 and twins["a"].map(clusters).equals(twins["b"].map(clusters))


def test_either_direction_adds_a_column(db):
    found = db.topk("art-01", 30, measure="frechet", direction="either")
    assert list(found.columns) == ["query", "rank", "id", "score", "direction"]
    best = found[found.direction == "opposite"].iloc[0]
    why = db.compare("art-01", best.id, measure="frechet", direction="either")
    assert (why.score, why.direction) == (best.score, "opposite")
    assert db.score("art-01", best.id, measure="frechet", direction="opposite") == best.score
    assert found.attrs["stats"]["strategy"].startswith("bound by summaries")
