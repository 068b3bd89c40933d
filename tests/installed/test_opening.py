"""The ways to open a database, and what it offers as a Python object."""

import math
import os
import pickle
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import trajdb


def points(ids, **more):
    return pd.DataFrame({"id": ids, "lat": 1 + np.arange(len(ids)) / 1000, "lon": 1, **more})


def test_len_and_in_follow_the_file():
    with trajdb.open("new.db") as db:
        assert db and len(db) == 0 and "17" not in db
        with trajdb.open("new.db") as writer:
            writer.ingest(points(["17", "a", "a"]))
            assert len(db) == 2 and all(one in db for one in ["17", 17, np.int64(17), "a"])
            assert not any(one in db for one in ["A", "", None, 17.5, np.array([17, 18]), "a\0", "\ud800"])
            writer.delete("a")
        assert len(db) == 1 and "a" not in db and db.topk(17).empty


def test_words():
    with trajdb.open("new.db") as db:
        db.ingest(points(["a", "a", "b", "c"], keywords=["Zoo bar", "zoo zoo", "art zoo", "gone"]))
        db.delete("c")
        rare = pytest.approx(math.log(4 / 2) + 1)
        assert db.words().to_dict("list") == {
            "word": ["zoo", "art", "bar"],
            "points": [3, 1, 1],
            "idf": [1, rare, rare],
        }


def test_a_pickle_has_the_full_path_and_the_options(db):
    pickled = pickle.dumps(trajdb.open("trajdb.db", read_only=True))
    os.mkdir("elsewhere")
    os.chdir("elsewhere")
    with pickle.loads(pickled) as copy:
        assert len(pickled) < 1000 and copy.topk("music-01").equals(db.topk("music-01"))
        with pytest.raises(trajdb.ArgumentError, match="read-only"):
            copy.delete("music-01")


def test_read_only_refuses_every_change(db):
    state = db.state()
    with trajdb.open(db.path, read_only=True) as reader:
        for change in [
            lambda: reader.ingest("missing.csv"),
            lambda: reader.delete(keyword="opera"),
            lambda: reader.defaults(alpha=1),
            lambda: reader.classify("source", tune=True, save=True),
        ]:
            with pytest.raises(trajdb.ArgumentError, match="opened as read-only"):
                change()
        assert reader.defaults() == db.defaults() and reader.check().empty and reader.state() == state
    with pytest.raises(trajdb.NotFoundError):
        trajdb.open("missing.db", read_only=True)


def test_a_timeout(db):
    with trajdb.open(db.path, timeout=0.05) as hasty, closing(sqlite3.connect(db.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        for wait in [hasty.info, lambda: hasty.delete("music-01"), lambda: trajdb.open(db.path, timeout=0)]:
            with pytest.raises(trajdb.BusyError, match=r"for 0(\.05)? seconds"):
                wait()
        other.rollback()
        assert "music-01" in hasty
    for timeout in [-1, math.nan]:
        with pytest.raises(trajdb.ArgumentError, match="timeout"):
            trajdb.open(db.path, timeout=timeout)


def test_integer_ids():
    with trajdb.open("new.db", int_ids=True) as db:
        db.ingest(points([10, -9, 2**63 - 1], a=["1", "2", "3"]), keep="a")
        assert db.list(show="a")[["id", "a"]].values.tolist() == [[-9, "2"], [10, "1"], [2**63 - 1, "3"]]
        frames = [db.topk(10)[["query", "id"]], db.join(k=1)[["a", "b"]], db.export()[["trajectory_id"]]]
        assert all((frame.dtypes == np.int64).all() for frame in [*frames, db.topk(10, where="0")[["id"]]])
        assert db.matrix().loc[10, -9] == pytest.approx(db.score(10, -9), abs=1e-6)
        db.ingest(points(["007", "-0", "x", str(2**63)]))
        assert set(db.list()["id"]) == {10, -9, 2**63 - 1, "007", "-0", "x", str(2**63)}
