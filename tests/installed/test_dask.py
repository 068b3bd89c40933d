"""trajdb.dask, on a cluster of worker processes on loopback."""

import os
import signal
import sqlite3
import time

import numpy as np
import pandas as pd
import pytest
import trajdb
import trajdb.dask
from distributed import Client, LocalCluster


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": 2, "threads_per_worker": 1}
    with LocalCluster(processes=True, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def walks():
    """A self-join by DTW with no pruning takes seconds."""
    steps = np.random.default_rng(1).normal(0, 1e-3, (2, 400, 400)).cumsum(axis=2).reshape(2, -1)
    with trajdb.open("walks.db") as db:
        db.ingest(pd.DataFrame({"id": np.arange(400).repeat(400), "lat": 48 + steps[0], "lon": 16 + steps[1]}))
        yield db


SLOWLY = {"threshold": "250km", "measure": "dtw", "no_prune": True, "device": "cpu"}


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found.compute().reset_index(drop=True), expected, check_exact=True)
    assert len(expected) > 0


@pytest.mark.parametrize("shards", [None, 1, 400])
def test_the_result_is_that_of_one_machine(client, db, shards):
    assert_same(
        trajdb.dask.topk_all(client, "trajdb.db", 3, shards=shards, alpha=0.3), db.topk(all=True, k=3, alpha=0.3)
    )


def test_joins_of_one_database_and_of_two(client, db):
    assert_same(trajdb.dask.join(client, "trajdb.db", 1.5), db.join(1.5))
    with trajdb.open("other.db") as other:
        other.ingest(db.export(keyword="opera"))
    assert_same(trajdb.dask.join(client, "trajdb.db", 1.5, with_="other.db"), db.join(1.5, with_="other.db"))


def test_meetings_of_one_database_and_of_two(client, db):
    assert_same(trajdb.dask.meet(client, "trajdb.db", "200m", for_="1min", shards=5), db.meet("200m", for_="1min"))
    assert_same(trajdb.dask.meet(client, "trajdb.db", 50, with_="trajdb.db", lag="1h"), db.meet(50, with_=db, lag="1h"))


def start_slow_join(client):
    """Returns it once a part is done and most are not, with the worker that holds that part."""
    earlier = client.who_has().keys()
    found = trajdb.dask.join(client, "walks.db", shards=24, **SLOWLY)
    for _ in range(6000):
        holders = [workers[0] for key, workers in client.who_has().items() if workers and key not in earlier]
        if holders:
            break
        time.sleep(0.01)
    assert 0 < len(holders) < 12
    return found, holders[0]


def test_a_worker_is_killed_in_mid_join(client, walks):
    expected = walks.join(**{**SLOWLY, "no_prune": False})
    processes = client.run(os.getpid)
    found, holder = start_slow_join(client)
    os.kill(processes[holder], signal.SIGKILL)
    assert_same(found, expected)
    assert processes[holder] not in client.run(os.getpid).values()
    client.wait_for_workers(2, timeout=60)


def test_a_change_during_a_run_is_an_error(client, walks):
    found, _ = start_slow_join(client)
    walks.delete(399)
    with pytest.raises(trajdb.ConflictError, match="has changed since the run began"):
        found.compute()
    assert_same(trajdb.dask.topk_all(client, "walks.db", 1), walks.topk(all=True, k=1))


def test_the_workers_keep_the_data(client, db):
    """Without the pages, any second reading would fail."""
    expected = db.join(1.5)
    assert_same(trajdb.dask.join(client, "trajdb.db", 1.5, shards=40), expected)
    with sqlite3.connect("trajdb.db") as connection:
        connection.execute("DELETE FROM trajdb_page")
    assert_same(trajdb.dask.join(client, "trajdb.db", 1.5), expected)


def test_errors_are_trajdbs(client, db):
    with pytest.raises(trajdb.NotFoundError):
        trajdb.dask.join(client, "none.db", 1)
    with pytest.raises(TypeError, match="unexpected option 'k'"):
        trajdb.dask.join(client, "trajdb.db", 1, k=3)
    with pytest.raises(trajdb.ArgumentError, match="no measure"):
        trajdb.dask.topk_all(client, "trajdb.db", measure="x").compute()


def test_workers_that_see_the_same_gpus_take_one_each(monkeypatch):
    monkeypatch.setattr(trajdb._native, "gpu_count", lambda: 2)
    places = {0: ("x", None), 1: ("x", None), 2: ("x", None), 3: ("y", "0,1"), 4: ("y", "1,0")}
    seats = trajdb.dask._seats(places)
    assert [trajdb.dask._device_for(None, seats[name]) for name in places] == [
        "auto",
        "auto:1",
        "auto:0",
        "auto",
        "auto",
    ]
    assert [trajdb.dask._device_for(device, 1) for device in ["gpu", "gpu:0", "cpu"]] == ["gpu:1", "gpu:0", "cpu"]


def test_attributes_filter_and_are_shown(client, db):
    ids = db.list()["id"]
    db.ingest(attributes=pd.DataFrame({"id": ids[:200], "user": np.arange(200) % 7}))
    options = {"different": "user", "where": "points > ?", "params": [3], "show": "user"}
    found = trajdb.dask.join(client, "trajdb.db", 1.5, exclude=iter(ids[::9]), **options).compute()
    expected = db.join(1.5, exclude=ids[::9], **options)
    pd.testing.assert_frame_equal(found.reset_index(drop=True).astype(expected.dtypes), expected)
    assert expected["b_user"].isna().any() and expected["b_user"].notna().any()
